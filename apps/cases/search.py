"""The one search box: every resource whose model is searchable, through the gate."""

from typing import Any

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from apps.accounts.models import User
from apps.portal.layout import LISTING_ROWS
from apps.portal.parts import Resource, parts
from apps.portal.search import is_searchable, search


def search_everything(user: User, *, q: str) -> dict[str, Any]:
    found = []
    for resource in parts(Resource):
        meta = resource.model._meta
        if not (is_searchable(resource.model) and resource.pages and user.holds(resource.roles)):
            continue
        rows = list(
            search(resource.rows(resource.model.restrict(user)), q).order_by("-pk")[: LISTING_ROWS + 1]
        )
        more = (
            f"{reverse(f'{meta.model_name}-list')}?{urlencode({'q': q})}" if len(rows) > LISTING_ROWS else ""
        )
        if rows:
            title = capfirst(meta.verbose_name_plural)
            found.append(
                {"resource": resource.slug, "title": title, "rows": rows[:LISTING_ROWS], "more": more}
            )
    return {"found": found}
