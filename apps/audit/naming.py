"""Naming an entry's subject as people know it, in the query that reads the entries.

A model's `known_by` lists the fields from which its `number`, or else its `str`, follows. They hold no case content,
since whoever reads the trail may not be let into the row.
"""

from typing import Any

from django.apps import apps
from django.db.models import Case, Expression, JSONField, OuterRef, Subquery, When
from django.db.models.functions import JSONObject
from django.utils.translation import gettext as _

EXHIBIT, CASE = "cases.exhibit", "cases.case"


def annotations() -> dict[str, Expression | Subquery]:
    named = (model for model in apps.get_models() if hasattr(model, "known_by"))
    choices = (When(subject_type=one._meta.label_lower, then=_fields(one, "subject_id")) for one in named)
    return {
        "subject_fields": Case(*choices),
        "exhibit_fields": _fields(apps.get_model(EXHIBIT), "exhibit_id"),
    }


def subject_of(entry: Any) -> str:
    """Its own name, or else its place. An id is given only where there is neither."""
    model = apps.get_model(entry.subject_type)
    kind = model._meta.verbose_name
    if entry.subject_id is None:
        return str(model._meta.verbose_name_plural)
    if entry.subject_type == CASE:
        return f"{kind} {entry.case_number}"
    if fields := getattr(entry, "subject_fields", None):
        return f"{kind} {_name(model, fields)}"
    if fields := getattr(entry, "exhibit_fields", None):
        return _("%(kind)s of exhibit %(number)s") % {
            "kind": kind,
            "number": _name(apps.get_model(EXHIBIT), fields),
        }
    if entry.case_id:
        return _("%(kind)s in case %(number)s") % {"kind": kind, "number": entry.case_number}
    return f"{kind} {entry.subject_id}"


def _fields(model: Any, column: str) -> Subquery:
    fields = JSONObject(**{name: name for name in model.known_by})
    return Subquery(model.objects.filter(pk=OuterRef(column)).values_list(fields), JSONField())


def _name(model: Any, fields: dict[str, Any]) -> str:
    row = model(**fields)
    return str(getattr(row, "number", row))
