"""What an app offers, listed as `PARTS` in its `descriptor.py`.

A part is declared once and becomes both a page and an API route, so the two cannot drift apart.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import IO, Any, Literal

from django.apps import apps
from django.db.models import QuerySet
from django.urls import URLPattern
from django.utils.module_loading import module_has_submodule
from django_filters import FilterSet
from django_stubs_ext import StrOrPromise

from apps.gate import CASEWORKERS, Gated, Right, Role
from apps.portal.forms import Form

Column = str | tuple[str, StrOrPromise]
"""A field, or a dotted path to any attribute with its label."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Resource:
    """Rows of one model: `/<slug>/` and `/<slug>/<id>/`, as pages and under `/api/`."""

    model: type[Gated]
    slug: str
    fields: Sequence[str]
    """Fields and annotated properties in the API, besides `id`."""
    detail_fields: Sequence[str] = ()
    """Large fields that the API gives for one row only."""
    withholdable: Mapping[StrOrPromise, Sequence[str]] = field(default_factory=dict)
    """Named groups of fields, such as an interview, that a disclosure may leave out of these rows."""
    columns: Sequence[Column] = ()
    facts: Sequence[Column] = ()
    filters: Sequence[str] | type[FilterSet] = ()
    related: Sequence[str] = ()
    """Foreign keys that the columns and fields follow, fetched in the same query."""
    ordering: str = "-pk"
    roles: frozenset[Role] = CASEWORKERS
    pages: bool = True
    """False for rows that are shown only on another row's page."""
    intro: StrOrPromise = ""
    empty: StrOrPromise = ""
    template: str = "portal/detail.html"
    context: Callable[[Any, Any], Mapping[str, Any]] | None = None
    """`(user, row)`, for a template that extends the usual one."""

    def rows(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        rows = queryset.select_related(*self.related) if self.related else queryset
        columns = {column.name for column in self.model._meta.fields}
        return rows.defer(*columns.intersection(self.detail_fields))


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """`/<resource>/<id>/<slug>/`, or with `roles` one on the whole collection, `/<resource>/<slug>/`."""

    on: type[Gated]
    slug: str
    title: StrOrPromise
    right: Right
    roles: frozenset[Role] | None = None
    form: type[Form] = Form
    button: Literal["main", "plain", "examine", "more", "none"] = "plain"
    """Where the page of the row or list offers it: as a button, or in the menu of that name."""
    offered: Callable[[Any, Any], bool] | None = None
    """`(user, row)`: whether the button makes sense now. The service still checks for itself."""

    @property
    def name(self) -> str:
        return f"{self.on._meta.model_name}-{self.slug.split('/')[0]}"


@dataclass(frozen=True, kw_only=True)
class Action(Endpoint):
    """A change: a form page, and a POST in the API, that both call one service."""

    service: Callable[..., Gated | Outcome | None]
    """`(user, row, **fields)`, or `(user, **fields)` on a collection. The browser goes to the row it returns."""
    right: Right = Right.CHANGE
    intro: StrOrPromise = ""
    submit: StrOrPromise = ""
    done: StrOrPromise = ""
    edits: bool = False
    """The form starts from the row's values, and refuses to overwrite someone else's newer ones."""
    at_once: bool = False
    """The button acts without a page in between."""
    stoppable: bool = False
    """Its service counts its work with `waits`. A form with files needs no such word."""
    template: str = "portal/action.html"
    context: Callable[[Any, Any], Mapping[str, Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class Reading(Endpoint):
    """A GET in the API that gives JSON or a `Download`; with a template, also a page over the same data."""

    read: Callable[..., Mapping[str, Any] | Download]
    """`(user, row, **query and path values)`, or without the row on a collection."""
    right: Right = Right.VIEW
    template: str = ""
    logged: str = "viewed"
    """The act that the audit trail records for personal data; empty for tiles and polling."""


@dataclass(frozen=True)
class Outcome:
    """What a service returns when there is more to say than the row."""

    row: Gated | None = None
    warnings: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    """Added to the API's answer, and given to `template`."""
    template: str = ""
    """Shown in place of a redirect, for something that can be shown only once."""
    url: str = ""


@dataclass(frozen=True)
class Download:
    content: bytes | IO[bytes]
    media_type: str
    file_name: str = ""
    """With a name the browser saves the file; without one it shows it."""


@dataclass(frozen=True, kw_only=True)
class Section:
    """A part of a row's page, or with `on=None` of the home page."""

    on: type[Gated] | None
    order: int = 50
    side: bool = False
    roles: frozenset[Role] = CASEWORKERS


@dataclass(frozen=True, kw_only=True)
class Listing(Section):
    """A table of related rows, which pass the gate like any others."""

    title: StrOrPromise
    rows: Callable[[Any, Any], QuerySet[Any]]
    """`(user, row)`."""
    columns: Sequence[Column] = ()
    empty: StrOrPromise = ""
    """Without it, an empty table is left out."""
    actions: Sequence[str] = ()
    """Slugs of the page's own actions, offered beside the title."""
    more: str = ""
    """The filter of the rows' list page that shows them all. Without it, none is cut off."""


@dataclass(frozen=True, kw_only=True)
class Panel(Section):
    template: str
    context: Callable[[Any, Any], Mapping[str, Any] | None] = lambda user, row: {}
    """`(user, row)`; None leaves the panel out."""


@dataclass(frozen=True, kw_only=True)
class MenuItem:
    title: StrOrPromise
    route: str
    icon: str
    group: Literal["work", "reference", "oversight"]
    roles: frozenset[Role]
    order: int = 50


@dataclass(frozen=True)
class Route:
    """A view of the app's own, for the rare page that is no row, form or reading."""

    pattern: URLPattern


def app_modules(name: str) -> list[Any]:
    """The module of that name in each of our apps that has one, lowest app first."""
    ours = (config for config in apps.get_app_configs() if config.name.startswith("apps."))
    return [import_module(f"{app.name}.{name}") for app in ours if module_has_submodule(app.module, name)]


@cache
def _all_parts() -> tuple[object, ...]:
    return tuple(part for descriptor in app_modules("descriptor") for part in descriptor.PARTS)


def parts[Part](kind: type[Part]) -> list[Part]:
    return [part for part in _all_parts() if isinstance(part, kind)]


def resource_of(model: type[Gated]) -> Resource:
    return next(resource for resource in parts(Resource) if resource.model is model)
