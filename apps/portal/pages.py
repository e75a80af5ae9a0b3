"""The pages that parts become."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.gate import Gated, Viewer
from apps.portal import dispatch, layout, waits
from apps.portal.parts import Action, Download, Endpoint, Reading, Resource, resource_of
from apps.portal.search import is_searchable

PAGE_ROWS = 25
LAST_PAGE = 10_000


def viewer(request: HttpRequest) -> Any:
    """The signed-in user: `LoginRequiredMiddleware` has turned everyone else away."""
    return request.user


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "portal/home.html", {"sections": layout.sections(viewer(request), None)})


@require_safe
def list_page(request: HttpRequest, resource: Resource) -> HttpResponse:
    user = viewer(request)
    rows, filters = dispatch.list_rows(user, resource, request.GET)
    asked = request.GET.get("page", "")
    page = min(max(int(asked[:9]), 1), LAST_PAGE) if asked.isdecimal() else 1
    # One row too many tells whether there is a next page, without counting a national table.
    found = _window(resource, rows, slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS + 1))
    context = {
        "resource": resource,
        "title": capfirst(resource.model._meta.verbose_name_plural),
        "rows": layout.table(found[:PAGE_ROWS], resource.columns),
        "filters": filters,
        "searchable": is_searchable(resource.model),
        "narrowed": any(value for name, value in request.GET.items() if name != "page"),
        "previous_page": page - 1,
        "next_page": page + 1 if len(found) > PAGE_ROWS else 0,
        "buttons": layout.buttons(user, resource.model),
    }
    return render(request, "portal/list.html", context)


@require_safe
def detail_page(request: HttpRequest, resource: Resource, pk: int) -> HttpResponse:
    user = viewer(request)
    row = dispatch.open_row(user, resource, pk)
    buttons = layout.buttons(user, resource.model, row)
    context = {
        "object": row,
        "title": str(row),
        "kind": capfirst(row._meta.verbose_name),
        "breadcrumbs": layout.breadcrumbs(user, row),
        "facts": layout.facts(user, row, resource.facts),
        "buttons": buttons,
        "sections": layout.sections(user, row, buttons),
    }
    return render(
        request, resource.template, {**context, **(resource.context(user, row) if resource.context else {})}
    )


@require_http_methods(["GET", "HEAD", "POST"])
def action_page(request: HttpRequest, action: Action, pk: int | None = None) -> HttpResponse:
    user = viewer(request)
    row = dispatch.target(user, action, pk)
    if request.method == "POST":
        form = dispatch.form_for(user, action, row, request.POST, request.FILES)
        if outcome := dispatch.perform(user, action, row, form, request.headers.get(waits.HEADER, "")):
            for warning in outcome.warnings:
                messages.warning(request, warning)
            if outcome.template:
                return render(request, outcome.template, {**_frame(user, action, row), **outcome.data})
            if action.done and not outcome.warnings:
                messages.success(request, str(action.done))
            onward = redirect(outcome.url or outcome.row or "home")
            # A script would follow a redirect unseen, and so use up the messages.
            return (
                HttpResponse(headers={"X-Go-To": onward.url}) if waits.HEADER in request.headers else onward
            )
    else:
        form = dispatch.form_for(user, action, row)
        if not action.edits:  # A link may fill in part of a form.
            form.initial = {
                **form.initial,
                **{name: request.GET[name] for name in request.GET if name in form.fields},
            }
    context = {**_frame(user, action, row), "action": action, "form": form}
    context |= action.context(user, row) if action.context else {}
    return render(request, action.template, context, status=400 if form.errors else 200)


@require_safe
def reading_page(
    request: HttpRequest, reading: Reading, pk: int | None = None, **path: Any
) -> HttpResponseBase:
    user = viewer(request)
    row = dispatch.target(user, reading, pk)
    query = dispatch.with_defaults(dispatch.form_for(user, reading, row), request.GET)
    form = dispatch.form_for(user, reading, row, query)
    result = dispatch.read(user, reading, row, form, path)
    if isinstance(result, Download):
        return dispatch.file_response(result)
    if result is None and not request.GET and not form.non_field_errors():
        form = dispatch.form_for(user, reading, row)  # Nothing was asked yet, so nothing is wrong yet.
    context = {**_frame(user, reading, row), "form": form, **(result or {})}
    return render(request, reading.template, context, status=400 if form.errors else 200)


def unreadable_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django refuses these before any form sees them."""
    reason = _(
        "A request may hold %(files)d files, %(fields)d fields and, besides its files, %(size).1f MB. "
        "If this one held more, send fewer at once."
    ) % {
        "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "fields": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS,
        "size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 10**6,
    }
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{_('That request could not be read')}. {reason}"}, status=400)
    return HttpResponse(render_to_string("400.html", {"reason": reason}), status=400)


def _window(resource: Resource, rows: QuerySet[Any], part: slice) -> list[Any]:
    """Sorting bare ids, and then fetching the few rows, is quicker than sorting whole rows with their joins."""
    if rows.query.annotations:  # Fetching anew would lose these.
        return list(rows[part])
    chosen = resource.model.objects.filter(pk__in=rows.values("pk")[part])
    return list(resource.rows(chosen).order_by(*rows.query.order_by))


def _frame(user: Viewer, endpoint: Endpoint, row: Gated | None) -> dict[str, Any]:
    back = reverse(f"{endpoint.on._meta.model_name}-list" if resource_of(endpoint.on).pages else "home")
    return {
        "object": row,
        "title": endpoint.title,
        "breadcrumbs": [*layout.breadcrumbs(user, row), row] if row else [],
        "back": row.get_absolute_url() if row else back,
    }
