"""What a page and its API route do alike: pass the gate, check the form, call the app, log the reading."""

import hashlib
import io
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.http import FileResponse, QueryDict
from django.utils.translation import gettext as _
from django_filters import FilterSet, ModelChoiceFilter, ModelMultipleChoiceFilter, NumberFilter
from django_filters.filterset import filterset_factory

from apps.audit.trail import audited, record
from apps.gate import Gated, Viewer, fetch, require
from apps.portal import waits
from apps.portal.forms import Form
from apps.portal.language import language_of_record, retold
from apps.portal.parts import Action, Download, Endpoint, Outcome, Reading, Resource
from apps.portal.search import is_searchable, search
from intaglio.errors import BadInput

LARGEST_ID = 2**63 - 1


def target(user: Viewer, endpoint: Endpoint, pk: int | None) -> Gated | None:
    if endpoint.roles is not None:
        require(user, endpoint.roles)
        return None
    assert pk is not None
    return fetch(user, endpoint.on, pk, endpoint.right)


def open_row(user: Viewer, resource: Resource, pk: int) -> Gated:
    row = fetch(user, resource.model, pk)
    if row.personal:
        record(user, "viewed", row)
    return row


class IdFilter(NumberFilter):  # type: ignore[misc]
    """Filters by a bare id: a list of choices would show which rows exist."""

    field_class = forms.IntegerField

    def get_max_validator(self) -> MaxValueValidator:
        return MaxValueValidator(LARGEST_ID)


@cache
def filters_of(resource: Resource) -> type[FilterSet]:
    declared = resource.filters
    filters = (
        declared if isinstance(declared, type) else filterset_factory(resource.model, fields=list(declared))
    )
    for name, one in filters.base_filters.items():
        if isinstance(one, ModelChoiceFilter | ModelMultipleChoiceFilter):
            filters.base_filters[name] = IdFilter(one.field_name, widget=forms.HiddenInput, min_value=0)
    return filters


def list_rows(user: Viewer, resource: Resource, query: QueryDict) -> tuple[QuerySet[Any], forms.Form]:
    """The rows that `user` may see and `query` asks for, and the filter form with any errors."""
    require(user, resource.roles)
    filters = filters_of(resource)(query, resource.rows(resource.model.restrict(user)))
    rows = filters.qs if filters.is_valid() else filters.queryset.none()
    if is_searchable(resource.model):
        rows = search(rows, query.get("q", ""))
    if resource.model.personal:
        asked = {name: query[name] for name in ["q", *filters.filters] if query.get(name)}
        record(user, "searched" if asked else "listed", resource.model, **asked)
    return rows.order_by(resource.ordering, "pk"), filters.form


def form_for(user: Viewer, endpoint: Endpoint, row: Gated | None, *bound: Any) -> Form:
    form = endpoint.form(*bound, user=user, row=row)
    if row and isinstance(endpoint, Action) and endpoint.edits:
        current = _current_values(form, row)
        form.initial = current | dict(form.initial) | {"seen": _digest(current)}
        form.fields["seen"] = forms.CharField(widget=forms.HiddenInput, required=False)
    return form


def with_defaults(form: Form, given: QueryDict) -> QueryDict:
    """Fill in what a caller left out with what the form's page would have shown."""
    data = QueryDict(mutable=True)
    for field in form:
        value = given.getlist(field.name) if field.name in given else field.value()
        if value is not None:
            data.setlist(field.name, value if isinstance(value, list) else [value])
    return data


def perform(user: Viewer, action: Action, row: Gated | None, form: Form, wait: str) -> Outcome | None:
    """Run the service, or return None with the reason among the form's errors."""
    if not form.is_valid():
        return None
    values = dict(form.cleaned_data)
    try:
        with waits.watched(user, wait) as too_late, audited() if action.edits else nullcontext():
            if row and action.edits:
                _refuse_if_changed(form, row, values.pop("seen"))
            with language_of_record():
                result = action.service(user, *([] if row is None else [row]), **values)
    except BadInput as error:
        form.add_error(None, retold(str(error)))
        return None
    except waits.Stopped:
        form.is_stopped = True
        form.add_error(None, _("You stopped this, and nothing was saved."))
        return None
    outcome = result if isinstance(result, Outcome) else Outcome(result or row)
    return replace(outcome, warnings=[retold(str(warning)) for warning in (*too_late, *outcome.warnings)])


def read(
    user: Viewer, reading: Reading, row: Gated | None, form: Form, path: Mapping[str, Any]
) -> Mapping[str, Any] | Download | None:
    """Run the reading, or return None with the reason among the form's errors."""
    if not form.is_valid():
        return None
    values = {**form.cleaned_data, **path}
    try:
        with nullcontext() if reading.template else language_of_record():  # A file may be kept or printed.
            result = reading.read(user, **values) if row is None else reading.read(user, row, **values)
    except BadInput as error:
        form.add_error(None, retold(str(error)))
        return None
    if reading.logged and (reading.on.personal or reading.logged != "viewed"):
        asked = {name: value for name, value in values.items() if value}
        record(user, reading.logged, row or reading.on, **{"part": reading.slug.split("/")[0]} | asked)
    return result


def file_response(download: Download) -> FileResponse:
    content = download.content
    response = FileResponse(
        io.BytesIO(content) if isinstance(content, bytes) else content,
        content_type=download.media_type,
        as_attachment=bool(download.file_name),
        filename="".join(letter if letter.isprintable() else "_" for letter in download.file_name),
        # A stored or drawn file is never a page of ours: it may style itself and do nothing else.
        headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"},
    )
    if download.file_name:  # Tells the page that its wait is over.
        response.set_cookie(
            "downloading", "1", max_age=10, secure=settings.SESSION_COOKIE_SECURE, samesite="Strict"
        )
    return response


def _current_values(form: Form, row: Gated) -> dict[str, Any]:
    return model_to_dict(row, fields=list(form.fields))


def _digest(values: Mapping[str, Any]) -> str:
    return hashlib.sha256(repr(sorted(values.items())).encode()).hexdigest()[:16]


def _refuse_if_changed(form: Form, row: Gated, seen: str) -> None:
    row.refresh_from_db(from_queryset=type(row).objects.select_for_update())
    current = _current_values(form, row)
    if not seen or seen == _digest(current):
        return
    form.data = form.data.copy()  # type: ignore[attr-defined]
    form.data["seen"] = _digest(current)
    theirs = [
        f"{form[name].label}: “{getattr(row, name)}”"
        for name in current
        if getattr(row, name) != form.cleaned_data[name]
    ]
    if theirs:
        message = _(
            "Someone else saved this while you were working. Your entries are kept below; theirs are: "
        )
        raise BadInput(f"{message}{'; '.join(theirs)}. {_('Save again to replace them.')}")
