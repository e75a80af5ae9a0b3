"""The OpenAPI description of each route, read from the same form that checks its requests."""

from collections.abc import Mapping
from typing import Any

from django import forms
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from apps.portal.dispatch import filters_of
from apps.portal.forms import FilesField
from apps.portal.parts import Action, Endpoint, Reading, Resource, resource_of
from apps.portal.search import is_searchable

_BINARY = {"type": "string", "format": "binary"}
# A subclass stands before its base.
_TYPES: list[tuple[type[forms.Field], dict[str, Any]]] = [
    (FilesField, {"type": "array", "items": _BINARY}),
    (forms.FileField, _BINARY),
    (forms.ModelMultipleChoiceField, {"type": "array", "items": {"type": "integer"}}),
    (forms.ModelChoiceField, {"type": "integer"}),
    (forms.MultipleChoiceField, {"type": "array", "items": {"type": "string"}}),
    (forms.BooleanField, {"type": "boolean"}),
    (forms.FloatField, {"type": "number"}),
    (forms.DecimalField, {"type": "number"}),
    (forms.IntegerField, {"type": "integer"}),
    (forms.DateTimeField, {"type": "string", "format": "date-time"}),
    (forms.DateField, {"type": "string", "format": "date"}),
    (forms.JSONField, {}),
    (forms.Field, {"type": "string"}),
]
_REFUSED = OpenApiResponse(OpenApiTypes.OBJECT, "What is wrong, by field; `non_field_errors` has the rest.")
_DONE = OpenApiResponse(
    OpenApiTypes.OBJECT,
    "The row that was made or changed, with the name of its `resource` and any `warnings`.",
)


def of_list(resource: Resource) -> dict[str, Any]:
    # Of an instance: a filter of the class knows no model, and would keep its field without a label for all pages.
    filters = filters_of(resource)(queryset=resource.model.objects.none()).filters
    fields = {name: one.field for name, one in filters.items()}
    if is_searchable(resource.model):
        fields["q"] = forms.CharField(label="Words to find, blind to case and accents", required=False)
    return {
        "operation_id": f"{resource.slug}-list",
        "tags": [resource.slug],
        "parameters": _parameters(fields),
    }


def of_detail(resource: Resource) -> dict[str, Any]:
    return {"operation_id": f"{resource.slug}-detail", "tags": [resource.slug]}


def of_action(action: Action) -> dict[str, Any]:
    fields = _fields(action)
    body: dict[str, Any] = {
        "type": "object",
        "properties": {name: _type(one) for name, one in fields.items()},
    }
    if not action.edits and (required := [name for name, one in fields.items() if _is_required(one)]):
        body["required"] = required
    uploads = any(isinstance(one, forms.FileField) for one in fields.values())
    return _heading(action) | {
        "description": str(action.intro),
        "request": {"multipart/form-data" if uploads else "application/json": body},
        "responses": {200: _DONE, 400: _REFUSED},
    }


def of_reading(reading: Reading) -> dict[str, Any]:
    return _heading(reading) | {
        "parameters": _parameters(_fields(reading)),
        "responses": {(200, "*/*"): OpenApiTypes.ANY, 400: _REFUSED},
    }


def _heading(endpoint: Endpoint) -> dict[str, Any]:
    return {
        "operation_id": endpoint.name,
        "summary": str(endpoint.title),
        "tags": [resource_of(endpoint.on).slug],
    }


def _fields(endpoint: Endpoint) -> dict[str, forms.Field]:
    return endpoint.form.borrowed_fields() | endpoint.form.base_fields


def _is_required(field: forms.Field) -> bool:
    return field.required and field.initial is None


def _type(field: forms.Field) -> dict[str, Any]:
    described = dict(next(described for kind, described in _TYPES if isinstance(field, kind)))
    fixed_choices = isinstance(field, forms.ChoiceField) and described.get("type") == "string"
    if fixed_choices and (values := [str(value) for value, _ in field.choices if value != ""]):  # type: ignore[attr-defined]
        described["enum"] = values
    return described | {
        "description": ". ".join(str(text) for text in (field.label, field.help_text) if text)
    }


def _parameters(fields: Mapping[str, forms.Field]) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(name, _type(field), required=_is_required(field)) for name, field in fields.items()
    ]
