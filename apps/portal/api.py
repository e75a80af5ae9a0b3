"""The API routes that parts become."""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from django import forms
from django.core.exceptions import ValidationError as DjangoValidationError
from django.db import DataError
from django.db.models import QuerySet
from django.http import HttpResponseBase, QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import pagination, serializers
from rest_framework.exceptions import NotFound, ParseError, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.gate import Gated
from apps.portal import dispatch, schema, waits
from apps.portal.forms import Form
from apps.portal.parts import Action, Download, Reading, Resource, resource_of

View = Callable[..., HttpResponseBase]


class Paging(pagination.CursorPagination):
    """Cursors, because counting or skipping rows gets slower as the table grows."""

    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return tuple(queryset.query.order_by)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, DjangoValidationError, DataError) as error:
            raise NotFound(self.invalid_cursor_message) from error


class AnyAccept(DefaultContentNegotiation):
    """A browser asks for a picture or a PDF by its type; errors are JSON all the same."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


@cache
def serializer_of(resource: Resource, *, detail: bool) -> type[serializers.ModelSerializer[Any]]:
    if not detail and not resource.detail_fields:
        return serializer_of(resource, detail=True)
    names = ["id", *resource.fields, *(resource.detail_fields if detail else ())]
    meta = type("Meta", (), {"model": resource.model, "fields": names, "read_only_fields": names})
    name = f"{resource.model.__name__}{'' if detail else 'Summary'}Serializer"
    return type(name, (serializers.ModelSerializer,), {"Meta": meta})


def serialize(row: Gated) -> dict[str, Any]:
    return dict(serializer_of(resource_of(type(row)), detail=True)(row).data)


def list_view(resource: Resource) -> View:
    class List(GenericAPIView[Any]):
        serializer_class = serializer_of(resource, detail=False)
        pagination_class = Paging

        @extend_schema(responses=serializer_class(many=True), **schema.of_list(resource))
        def get(self, request: Request) -> Response:
            rows, filters = dispatch.list_rows(_user(request), resource, request.query_params)
            if filters.errors:
                raise _refusal(filters)
            return self.get_paginated_response(
                self.get_serializer(self.paginate_queryset(rows), many=True).data
            )

    return List.as_view()


def detail_view(resource: Resource) -> View:
    class Detail(APIView):
        @extend_schema(responses=serializer_of(resource, detail=True), **schema.of_detail(resource))
        def get(self, request: Request, pk: int) -> Response:
            return Response(serialize(dispatch.open_row(_user(request), resource, pk)))

    return Detail.as_view()


def action_view(action: Action) -> View:
    class Perform(APIView):
        @extend_schema(**schema.of_action(action))
        def post(self, request: Request, pk: int | None = None) -> Response:
            user = _user(request)
            row = dispatch.target(user, action, pk)
            blank = dispatch.form_for(user, action, row)
            data = dispatch.with_defaults(blank, _body(blank, request))
            form = dispatch.form_for(user, action, row, data, request.FILES)
            outcome = dispatch.perform(user, action, row, form, request.headers.get(waits.HEADER, ""))
            if outcome is None:
                raise _refusal(form)
            answer = {**outcome.data, "warnings": list(outcome.warnings)}
            if outcome.row and outcome.row.permits(user):
                answer = {"resource": resource_of(type(outcome.row)).slug, **serialize(outcome.row), **answer}
            return Response(answer)

    return Perform.as_view()


def reading_view(reading: Reading) -> View:
    class Read(APIView):
        content_negotiation_class = AnyAccept

        @extend_schema(**schema.of_reading(reading))
        def get(self, request: Request, pk: int | None = None, **path: Any) -> HttpResponseBase:
            user = _user(request)
            row = dispatch.target(user, reading, pk)
            query = dispatch.with_defaults(dispatch.form_for(user, reading, row), request.query_params)
            form = dispatch.form_for(user, reading, row, query)
            result = dispatch.read(user, reading, row, form, path)
            if result is None:
                raise _refusal(form)
            return (
                dispatch.file_response(result) if isinstance(result, Download) else Response(_plain(result))
            )

    return Read.as_view()


def _user(request: Request) -> Any:
    return request.user


def _body(form: Form, request: Request) -> QueryDict:
    try:
        return _as_form_data(form, request.data)
    except RecursionError as error:  # Python reads deeper JSON than it can write again.
        raise ParseError(_("The JSON is nested too deeply.")) from error


def _refusal(form: forms.Form) -> ValidationError:
    return ValidationError(
        {
            "non_field_errors" if name == "__all__" else name: [str(error) for error in errors]
            for name, errors in form.errors.items()
        }
    )


def _plain(value: Any) -> Any:
    """Lets a reading hand its page rows and dataclasses, and still answer in JSON."""
    if isinstance(value, Gated):
        return serialize(value)
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | QuerySet):
        return [_plain(item) for item in value]
    return value


def _as_form_data(form: Form, body: Any) -> QueryDict:
    """A JSON body as the strings that a browser would have sent."""
    if not isinstance(body, Mapping):
        raise ValidationError({"non_field_errors": [_("Send a JSON object.")]})
    if unknown := [name for name in body if name not in form.fields and name != "csrfmiddlewaretoken"]:
        raise ValidationError({_as_text(name): [_("There is no such field.")] for name in unknown})
    if isinstance(body, QueryDict):
        return body
    data = QueryDict(mutable=True)
    for name, value in body.items():
        if isinstance(form.fields.get(name), forms.JSONField):
            data[name] = json.dumps(value)
        else:
            data.setlist(name, [_as_text(item) for item in (value if isinstance(value, list) else [value])])
    return data


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a character; no database can.
    return "" if value is None else json.dumps(value)
