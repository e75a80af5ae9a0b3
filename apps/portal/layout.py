"""What goes on a page: its buttons, tables, facts and sections, each filtered by the gate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from typing import Any

from django.db.models import Model
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format, localize
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.gate import Gated, Right, Viewer
from apps.portal.parts import Action, Column, Endpoint, Listing, Panel, Reading, Section, parts, resource_of

LISTING_ROWS = 10


@dataclass(frozen=True)
class Button:
    slug: str
    title: StrOrPromise
    url: str
    place: str
    posts: bool
    filtered: bool
    """A reading of a whole list, such as an export, takes the list's filters along."""


@dataclass(frozen=True)
class Cell:
    label: str
    value: Any
    text: str
    fit: str
    """Short values stay on one line; long ones get the full width."""
    code: str = ""
    """The stored value of a state, which picks the colour of its badge."""
    url: str = ""


def buttons(user: Viewer, model: type[Gated], row: Gated | None = None) -> list[Button]:
    @cache
    def permits(right: Right) -> bool:
        return row is not None and row.permits(user, right)

    offered = []
    for endpoint in parts(Endpoint):
        if endpoint.on is not model or (endpoint.roles is None) == (row is None) or "<" in endpoint.slug:
            continue
        allowed = permits(endpoint.right) if endpoint.roles is None else user.holds(endpoint.roles)
        if allowed and (endpoint.offered is None or endpoint.offered(user, row)):
            has_page = not isinstance(endpoint, Reading) or endpoint.template
            url = reverse(endpoint.name if has_page else f"api:{endpoint.name}", args=[row.pk] if row else [])
            posts = isinstance(endpoint, Action) and endpoint.at_once
            offered.append(
                Button(
                    endpoint.slug, endpoint.title, url, endpoint.button, posts, row is None and not has_page
                )
            )
    return offered


def plain(value: Any) -> Any:
    """Any value as a person reads it."""
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, datetime):
        return date_format(timezone.localtime(value), "j M Y, H:i")
    if isinstance(value, date):
        return date_format(value, "j M Y")
    return "–" if value is None or value == "" else value


def _labelled(row: Model, columns: Sequence[Column]) -> list[tuple[str, str]]:
    field: Any = row._meta.get_field
    pairs = (one if isinstance(one, tuple) else (one, field(one).verbose_name) for one in columns)
    return [(path, capfirst(str(label))) for path, label in pairs]


def _cell(row: Model, path: str, label: str) -> Cell:
    *steps, name = path.split(".")
    holder: Any = row
    for step in steps:
        holder = getattr(holder, step, None)
    value, code = getattr(holder, name) if holder is not None else None, ""
    if display := getattr(holder, f"get_{name}_display", None):
        value, code = display(), str(value) if name in ("state", "urgency") else ""
    text = str(localize(plain(value)))
    length = 0 if isinstance(value, date) else len(text)
    fit = (
        "blank"
        if value is None or value == ""
        else "short"
        if length <= 14
        else "long"
        if length > 60
        else ""
    )
    return Cell(label, value, text, fit, code)


def table(rows: Iterable[Gated], columns: Sequence[Column]) -> list[dict[str, Any]]:
    rows = list(rows)
    labelled = _labelled(rows[0], columns) if rows else []
    return [{"url": row.get_absolute_url(), "cells": [_cell(row, *one) for one in labelled]} for row in rows]


def facts(user: Viewer, row: Gated, columns: Sequence[Column]) -> list[Cell]:
    """Empty facts are left out, and so is one that is a row which the gate hides."""
    shown = []
    for fact in (_cell(row, *one) for one in _labelled(row, columns)):
        if isinstance(fact.value, Gated):
            if fact.value.permits(user):
                shown.append(replace(fact, url=fact.value.get_absolute_url()))
        elif fact.fit != "blank":
            shown.append(fact)
    return shown


def breadcrumbs(user: Viewer, row: Gated | None) -> list[Gated]:
    above = []
    while row := row.parent if row else None:
        if row.permits(user):
            above.append(row)
    return above[::-1]


def sections(user: Viewer, row: Gated | None, offered: Sequence[Button] = ()) -> list[dict[str, Any]]:
    on = type(row) if row else None
    shown = []
    for section in sorted(parts(Section), key=lambda section: section.order):
        if section.on is not on or not user.holds(section.roles):
            continue
        if isinstance(section, Listing):
            template, context = "portal/listing.html", _listing(user, row, section, offered)
        else:
            assert isinstance(section, Panel)
            template, context = section.template, section.context(user, row)
        if context is not None:
            shown.append({"template": template, "context": context, "side": section.side})
    return shown


def _listing(
    user: Viewer, row: Gated | None, listing: Listing, offered: Sequence[Button]
) -> Mapping[str, Any] | None:
    related = listing.rows(user, row)
    resource = resource_of(related.model)
    rows = resource.rows(related.filter(related.model.allowed(user, Right.VIEW)))
    rows = rows if rows.ordered else rows.order_by(resource.ordering)
    found, more = list(rows[: LISTING_ROWS + 1] if listing.more else rows), ""
    if listing.more and len(found) > LISTING_ROWS:
        query = f"{listing.more}={row.pk}" if row else listing.more
        found, more = found[:LISTING_ROWS], f"{reverse(f'{resource.model._meta.model_name}-list')}?{query}"
    if not found and not listing.empty:
        return None
    return {
        "title": listing.title,
        "rows": table(found, listing.columns or resource.columns),
        "empty": listing.empty,
        "buttons": [button for button in offered if button.slug in listing.actions],
        "more": more,
    }
