"""The form behind every action and reading, on pages and in the API alike."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.backends.base.operations import BaseDatabaseOperations
from django.forms.models import fields_for_model
from django.utils.translation import gettext as _

from apps.gate import Gated, Right

LONGEST_TEXT = 20_000


class Form(forms.Form):
    """Knows who fills it in and on which row. An id in it can only name a row that passes the gate."""

    model: ClassVar[type[models.Model] | None] = None
    model_fields: ClassVar[Sequence[str]] = ()
    """Fields of `model` to ask for, ahead of those declared here."""

    template_name = "portal/form.html"
    is_stopped = False

    def __init__(self, data: Any = None, files: Any = None, *, user: Any, row: Any = None) -> None:
        super().__init__(data, files, label_suffix="", use_required_attribute=False)
        self.user, self.row = user, row
        self.fields = self.borrowed_fields() | self.fields
        self.prepare()
        self.order_fields(self.field_order)
        for field in self.fields.values():
            _choose_widget(field)
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = self._through_gate(field.queryset)

    @classmethod
    def borrowed_fields(cls) -> dict[str, forms.Field]:
        if cls.model is None:
            return {}
        return fields_for_model(cls.model, list(cls.model_fields), formfield_callback=_form_field)

    def prepare(self) -> None:
        """Fit choices and initial values to `self.user` and `self.row`."""

    def full_clean(self) -> None:
        try:
            super().full_clean()
        except OverflowError:  # As SQLite raises for an id of over 64 bits among several.
            self.add_error(None, _("A number or a date in this request is out of range."))

    def narrow(self, name: str, queryset: models.QuerySet[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = queryset

    def _through_gate(self, rows: models.QuerySet[Any]) -> models.QuerySet[Any]:
        assert issubclass(rows.model, Gated)
        rows = rows.filter(rows.model.allowed(self.user, Right.VIEW))
        return rows.filter(self.row.beside(rows.model)) if self.row else rows


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Several uploads at once. An empty file is passed on, so that it is refused alone and by name."""

    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        if not data and self.required:
            raise forms.ValidationError(_("Choose at least one file."), code="required")
        return list(data or [])


class JSONField(forms.JSONField):
    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except RecursionError as error:
            raise forms.ValidationError(_("The JSON is nested too deeply."), code="invalid") from error


def _form_field(column: models.Field[Any, Any], **options: Any) -> forms.Field | None:
    """A whole number must fit its column on PostgreSQL, to which an installation on SQLite may yet move."""
    field = column.formfield(**options)
    if isinstance(field, forms.IntegerField) and isinstance(column, models.IntegerField):
        least, most = BaseDatabaseOperations.integer_field_ranges[column.get_internal_type()]
        return column.formfield(**options, min_value=least, max_value=most)
    return field


def _choose_widget(field: forms.Field) -> None:
    if isinstance(field, forms.DateField) and not field.widget.is_hidden:
        field.widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
        field.input_formats = ["%Y-%m-%d"]  # 01/02/2026 means two different days to two readers.
    elif isinstance(field, forms.DateTimeField) and not field.widget.is_hidden:
        field.widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
        field.input_formats = ["%Y-%m-%dT%H:%M"]
    elif isinstance(field.widget, forms.Textarea) and not isinstance(field, forms.JSONField):
        if field.widget.attrs["rows"] == "10":
            field.widget.attrs["rows"] = 4
        field.validators.append(MaxLengthValidator(LONGEST_TEXT))
