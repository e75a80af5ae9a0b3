from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Person
from apps.documents.models import Document
from apps.fingerprints.models import (
    PLACES,
    Finger,
    Hand,
    PrintModel,
    PrintResult,
    PrintValidation,
    place_name,
)
from apps.fingerprints.services.intake import place_in_name
from apps.portal.forms import FilesField, Form

FORMATS = _("PNG, BMP, TIFF, JPEG or WSQ, with one upright fingertip in each file.")
NOT_KNOWN = [("", _("Not known"))]


class ResolutionForm(Form):
    dpi = forms.FloatField(
        label=_("Resolution (dpi)"),
        help_text=_("Leave it empty to use the file's. Either is checked against the spacing of the ridges."),
        min_value=1,
        max_value=50_000,
        required=False,
    )


class DeclarationForm(ResolutionForm):
    hand = forms.ChoiceField(label=_("Declared hand"), choices=NOT_KNOWN + Hand.choices, required=False)
    finger = forms.ChoiceField(label=_("Declared finger"), choices=NOT_KNOWN + Finger.choices, required=False)
    field_order = ["file", "hand", "finger", "dpi"]


class PrintFileForm(DeclarationForm):
    file = forms.FileField(label=_("The print"), help_text=FORMATS)


class PersonChoiceForm(Form):
    person = forms.ModelChoiceField(
        Person.objects.order_by("pk"),
        label=_("Taken from"),
        help_text=_("One of the people named in the case."),
        empty_label=_("Not stated"),
        required=False,
    )


class PrintForm(PrintFileForm, PersonChoiceForm):
    pass


FINGER_LABELS = {"_".join(place): lazy(place_name, str)(*place) for place in PLACES}


def _ten(field: type[forms.Field], *arguments: Any) -> Any:
    """A form with one such field for each finger."""
    fields = {name: field(*arguments, label=label, required=False) for name, label in FINGER_LABELS.items()}
    return type("TenFingersForm", (ResolutionForm,), fields)


class SheetForm(_ten(forms.FileField), PersonChoiceForm):  # type: ignore[misc]
    files = FilesField(  # type: ignore[assignment]
        label=_("All the prints at once"),
        help_text=_("If each name says which finger it shows, such as left_thumb.wsq or Right index.png."),
        required=False,
    )

    def fingers(self) -> list[forms.BoundField]:
        return [self[name] for name in FINGER_LABELS]


class ExhibitSheetForm(_ten(forms.ModelChoiceField, Document.objects.none())):  # type: ignore[misc]
    field_order = list(FINGER_LABELS)

    def prepare(self) -> None:
        pictures = self.row.documents.filter(pages=1).order_by("name")
        named = {place_in_name(name): pk for pk, name in pictures.values_list("pk", "name")}
        for name in FINGER_LABELS:
            self.narrow(name, pictures)
            self.initial[name] = named.get(place_in_name(name))


DECISIONS = {
    PrintResult.State.CONFIRMED: _("I confirm this result"),
    PrintResult.State.REJECTED: _("I reject it"),
    PrintResult.State.UNAIDED: _("I can judge this print by eye"),
    PrintResult.State.INCONCLUSIVE: _("It cannot be decided from this print"),
}


class DecisionForm(Form):
    model = PrintResult
    model_fields = ("alteration", "note")
    state = forms.ChoiceField(label=_("Your decision"), choices=DECISIONS, widget=forms.RadioSelect)
    field_order = ["state"]

    def prepare(self) -> None:
        state = self.fields["state"]
        assert isinstance(state, forms.ChoiceField)
        state.choices = [(decision, DECISIONS[decision]) for decision in self.row.decisions]
        if self.row.is_refusal:
            self.fields["alteration"].help_text = _("Needed if you can judge it.")
            self.fields["note"].help_text = _("It goes into the report.")
            self.fields["note"].required = True
        else:
            self.fields["alteration"].help_text = _("Needed when you reject the result.")
            self.fields["note"].help_text = _("Needed unless you confirm. It goes into the report.")
        if self.row.matter != PrintResult.Matter.ALTERATION:
            del self.fields["alteration"]


class ConfirmationForm(Form):
    results = forms.ModelMultipleChoiceField(
        PrintResult.objects.none(),
        label=_("The results that you have examined and confirm"),
        error_messages={"required": _("Tick at least one result.")},
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        still_open = self.row.results.filter(
            screening=self.row.screening_id, state=PrintResult.State.PROPOSED
        )
        self.narrow("results", still_open.select_related("fingerprint__document").order_by("pk"))


class ModelFileForm(Form):
    file = forms.FileField(
        label=_("The model"), help_text=_("The ONNX file from “intaglio fingerprint-train”.")
    )


class AcceptanceForm(Form):
    accepts = forms.BooleanField(
        label=_("I accept these terms and limits for casework, and our use is within the terms."),
        error_messages={"required": _("Tick the box to accept.")},
    )


class ValidationForm(ResolutionForm):
    network = forms.ModelChoiceField(
        PrintModel.objects.filter(card__isnull=False).order_by("-is_active", "-pk"),
        label=_("Model"),
        empty_label=None,
    )
    model = PrintValidation
    model_fields = ("description",)
    files = FilesField(  # type: ignore[assignment]
        label=_("The prints and their labels"),
        help_text=_(
            "Up to 2,000 files: the pictures, and one table with the columns file, subject and alteration (none, "
            "obliteration, central_rotation or z_cut), and optionally hand, finger, sex, dpi and original. "
            "Pictures named as in SOCOFing need no table."
        ),
    )
    field_order = ["files", "description", "network"]

    def prepare(self) -> None:
        self.initial = {
            "network": PrintModel.objects.filter(is_active=True).values_list("pk", flat=True).first()
        }
