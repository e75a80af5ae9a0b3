import re
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.banknotes.models import Banknote, BanknoteScan, BanknoteSet
from apps.banknotes.services import likeness, scans
from apps.cases.models import Exhibit
from apps.portal.forms import FilesField, Form
from intaglio import banknotes

IN_USE = BanknoteSet.objects.filter(is_current=True).order_by("currency", "denomination", "series")


class CurrencyField(forms.RegexField):
    def __init__(self) -> None:
        super().__init__(
            re.compile(r"\A[A-Z]{3}\Z"),
            label=_("Currency"),
            help_text=_("Its three-letter code, such as EUR."),
            error_messages={"invalid": _("Give the three-letter code, such as EUR or USD.")},
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").strip().upper()


class NamesField(forms.CharField):
    def __init__(self, label: StrOrPromise, help_text: StrOrPromise) -> None:
        super().__init__(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 2}))

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class MeasurementsField(forms.MultipleChoiceField):
    """One number for each measurement of the chosen set, all sent under one name."""

    def clean(self, value: Any) -> list[float]:
        message = _("Give a number for every measurement.")
        number = forms.FloatField(error_messages={"required": message, "invalid": message})
        return [number.clean(one) for one in value or [""]]


def cap_field() -> forms.FloatField:
    return forms.FloatField(
        label=_("Cap outliers at percentile"),
        help_text=_("With 1, the lowest and highest 1% of values are pulled in to the rest. 0 caps nothing."),
        min_value=0,
        max_value=25,
        initial=0,
    )


def dpi_field() -> forms.FloatField:
    return forms.FloatField(
        label=_("Resolution (dpi)"),
        help_text=_("Used only for a file that does not record its own."),
        min_value=150,
        max_value=9600,
        required=False,
    )


def serial_field() -> forms.CharField:
    return forms.CharField(
        label=_("Serial number"),
        help_text=_("Type ? for a character that you cannot read."),
        max_length=80,
        required=False,
    )


def exhibit_field() -> forms.ModelChoiceField[Exhibit]:
    exhibits = Exhibit.objects.order_by("position")
    return forms.ModelChoiceField(
        exhibits, label=_("Exhibit"), required=False, empty_label=_("A new exhibit")
    )


class SetForm(Form):
    model = BanknoteSet
    model_fields = ("denomination", "series", "source")
    currency = CurrencyField()
    field_order = ["currency"]


class TableForm(Form):
    table = forms.FileField(
        label=_("Table"), help_text=_("CSV or Excel, a row for each note, with or without a header.")
    )


class ImportForm(SetForm, TableForm):
    shown_first = ("table", "currency", "denomination", "series", "source", "names")

    names = NamesField(
        _("Names of the measurements"),
        _("For a table without a header: one a line, in order. Otherwise reports say “column 1”."),
    )
    label = forms.CharField(
        label=_("Class column"), help_text=_("Its name, or its number from 1."), required=False
    )
    genuine = forms.CharField(label=_("Label that means genuine"), required=False)
    all_genuine = forms.BooleanField(
        label=_("There is no class column: every note is genuine"), required=False
    )
    forged = NamesField(_("Labels that mean forged"), _("One a line. By default, all the other labels."))
    features = NamesField(_("Measurements"), _("One column a line. By default, all numeric columns but ids."))
    id_column = forms.CharField(label=_("Column of note ids"), required=False)
    group_column = forms.CharField(
        label=_("Column of groups"),
        help_text=_("Rows of one group, such as images of one note, are never tested against each other."),
        required=False,
    )


class ExploreForm(Form):
    clusters = forms.IntegerField(
        label=_("Number of clusters"),
        help_text=_("Besides 5, 10 and 20."),
        min_value=2,
        max_value=60,
        required=False,
    )
    cap = cap_field()
    depth = forms.IntegerField(label=_("Levels of the decision tree"), min_value=1, max_value=5, initial=3)


class CompareForm(Form):
    cap = cap_field()

    def prepare(self) -> None:
        self.initial = {"cap": self.row.cap}


def class_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Known to be"),
        choices=[("genuine", _("Genuine")), ("forged", _("Forged"))],
        widget=forms.RadioSelect,
    )


class ScansForm(Form):
    model = BanknoteScan
    model_fields = ("kind",)
    files = FilesField(label=_("Scans"), help_text=_("One note a file, all the same way up."))  # type: ignore[assignment]
    known_as = class_field()
    dpi = dpi_field()
    field_order = ["files", "known_as"]


class RelabelForm(Form):
    model = BanknoteScan
    model_fields = ("kind", "group")
    known_as = class_field()
    field_order = ["known_as"]

    def prepare(self) -> None:
        scan = self.row
        self.initial = {
            "known_as": "forged" if scan.forged else "genuine",
            "kind": scan.kind,
            "group": scan.group,
        }


class RegionForm(Form):
    """In pixels of the scan, from its top left corner."""

    x = forms.IntegerField(label=_("From the left (px)"), min_value=0, max_value=100_000)
    y = forms.IntegerField(label=_("From the top (px)"), min_value=0, max_value=100_000)
    width = forms.IntegerField(label=_("Width (px)"), min_value=1, max_value=100_000)
    height = forms.IntegerField(label=_("Height (px)"), min_value=1, max_value=100_000)


class MarkScanForm(RegionForm):
    and_the_rest = forms.BooleanField(
        label=_("Use this region for the other unmarked scans too"),
        help_text=_("Only if every note lay in the same place on the scanner."),
        required=False,
    )

    def prepare(self) -> None:
        example = self.row if self.row.region else scans.example_scan(self.row.reference)
        self.initial = dict(example.region or {}) if example else {}


class AgainstSet(Form):
    """Offers the sets in use that were measured as this form's notes are."""

    reference = forms.ModelChoiceField(IN_USE, label=_("Reference set"))
    takes_tables = True

    def suitable(self) -> QuerySet[BanknoteSet]:
        return IN_USE.all()

    def prepare(self) -> None:
        offered = self.suitable()
        if isinstance(self.row, Banknote):
            offered = offered.filter(currency=self.row.currency)
        self.narrow("reference", offered)
        if len(first := offered[:2]) == 1:
            self.initial = {"reference": first[0].pk}


class AgainstScans(AgainstSet):
    takes_tables = False

    def suitable(self) -> QuerySet[BanknoteSet]:
        return IN_USE.exclude(measured_by=banknotes.FROM_TABLE)


class MeasurementsForm(AgainstSet):
    measurements = MeasurementsField(
        label=_("Measurements"), help_text=_("In the order of the reference set's features.")
    )

    def suitable(self) -> QuerySet[BanknoteSet]:
        return IN_USE.filter(measured_by=banknotes.FROM_TABLE)

    def inputs(self) -> list[dict[str, Any]]:
        """For each set on offer, its measurements with whatever was typed."""
        chosen, typed = str(self["reference"].value()), self["measurements"].value() or []
        return [
            {
                "pk": reference.pk,
                "is_chosen": str(reference.pk) == chosen,
                "measurements": [
                    (name, typed[index] if str(reference.pk) == chosen and index < len(typed) else "")
                    for index, name in enumerate(reference.features)
                ],
            }
            for reference in self.suitable()
        ]


class NewNoteForm(MeasurementsForm):
    serial = serial_field()
    exhibit = exhibit_field()


class NoteScanForm(AgainstScans):
    scan = forms.FileField(
        label=_("Scan"), help_text=_("Made like those of the reference set, at its resolution.")
    )


class NewScanForm(NoteScanForm):
    serial = serial_field()
    exhibit = exhibit_field()


class DocumentForm(AgainstScans):
    serial = serial_field()


class MarkNoteForm(RegionForm, AgainstScans):
    dpi = dpi_field()


class BundleForm(TableForm, AgainstSet):
    exhibit = exhibit_field()


class SerialsForm(Form):
    model = Banknote
    model_fields = ("denomination",)
    currency = CurrencyField()
    serials = forms.CharField(
        label=_("Serial numbers"),
        help_text=_(
            "One line for each note, even if numbers repeat. Type ? for a character that you cannot read."
        ),
        widget=forms.Textarea({"rows": 6, "autocapitalize": "characters", "spellcheck": "false"}),
    )
    exhibit = exhibit_field()
    field_order = ["currency"]


class CorrectionForm(Form):
    model = Banknote
    model_fields = ("denomination",)
    currency = CurrencyField()
    serial = serial_field()
    field_order = ["serial", "currency"]


class LikenessForm(AgainstSet):
    def suitable(self) -> QuerySet[BanknoteSet]:
        return likeness.sets_with_forgeries(self.row)
