"""What goes on a page: its buttons, tables, facts and sections, each filtered by the gate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

from django.db.models import Model
from django.urls import reverse
from django.utils.text import capfirst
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
    label: StrOrPromise
    value: Any
    code: str = ""
    """The stored value of a state, which picks the colour of its badge."""
    url: str = ""

    @property
    def fit(self) -> str:
        """Short values stay on one line; long ones get the full width."""
        if self.value in (None, ""):
            return "blank"
        length = 0 if isinstance(self.value, date) else len(str(self.value))
        return "short" if length <= 14 else "long" if length > 60 else ""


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


def cell(row: Model, column: Column) -> Cell:
    path, label = column if isinstance(column, tuple) else (column, row._meta.get_field(column).verbose_name)  # type: ignore[union-attr]
    *steps, name = path.split(".")
    holder: Any = row
    for step in steps:
        holder = getattr(holder, step, None)
    value = getattr(holder, name) if holder is not None else None
    if display := getattr(holder, f"get_{name}_display", None):
        return Cell(capfirst(label), display(), str(value) if name in ("state", "urgency") else "")
    return Cell(capfirst(label), value)


def table(rows: Iterable[Gated], columns: Sequence[Column]) -> list[dict[str, Any]]:
    return [
        {"url": row.get_absolute_url(), "cells": [cell(row, column) for column in columns]} for row in rows
    ]


def facts(user: Viewer, row: Gated, columns: Sequence[Column]) -> list[Cell]:
    """Empty facts are left out, and so is one that is a row which the gate hides."""
    shown = []
    for fact in (cell(row, column) for column in columns):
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
