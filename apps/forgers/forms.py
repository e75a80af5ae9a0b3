from datetime import date
from typing import Any
from uuid import uuid4

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case
from apps.forgers.models import BREADTH, Check, DocumentModel, Seizure, Series, Signature, Verdict
from apps.portal.forms import FilesField, Form
from intaglio import lattice

INTERVIEW = ("price", "city", "seller", "contact", "statement")
SPECIMEN_ONLY = _(
    "Every officer sees these, and other forces receive them. Use a specimen, never a person's document."
)
MEANINGS = [
    ("", "–"),
    ("reproduced", _("Reproduced")),
    ("failed", _("Failed")),
    ("unexamined", _("Not examined")),
]
KINDS = [
    ("mixed", _("Reproduced and failed")),
    ("failures", _("Failures only")),
    ("classic", _("Reproduced only")),
]


class DocumentModelForm(Form):
    model = DocumentModel
    model_fields = ("country", "kind", "series", "valid_from", "valid_until")

    def clean(self) -> None:
        given = self.cleaned_data
        if (given.get("valid_until") or date.max) < (given.get("valid_from") or date.min):
            self.add_error("valid_until", _("This is before the first day of issue."))


class SpecimensForm(Form):
    front = forms.FileField(label=_("Specimen picture of the front"), required=False, help_text=SPECIMEN_ONLY)
    back = forms.FileField(label=_("Specimen picture of the back"), required=False)


class DefineForm(DocumentModelForm, SpecimensForm):
    checks = forms.CharField(
        label=_("Checks"),
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text=_(
            "Things that an officer can look at and that forgers get wrong, one on each line. After a colon, say "
            "what a genuine document shows, as in “Coat of arms: The star has eight points.”"
        ),
    )
    field_order = ("country", "kind", "series", "checks", "front", "back")

    def clean_checks(self) -> list[dict[str, Any]]:
        checks = []
        for line in filter(str.strip, self.cleaned_data["checks"].splitlines()):
            name, _colon, instruction = line.partition(":")
            one = CheckWordsForm({"name": name, "instruction": instruction}, user=self.user)
            for field, errors in one.errors.items():
                raise forms.ValidationError(f"“{line[:40]}”, {one[field].label}: {errors[0]}")
            checks.append(one.cleaned_data)
        return checks


class CheckWordsForm(Form):
    model = Check
    model_fields = ("name", "instruction")


class SizeForm(Form):
    small = forms.BooleanField(label=_("As a thumbnail"), required=False)


class CheckForm(Form):
    model = Check
    model_fields = ("name", "category", "instruction", "side", "x", "y", "width", "height")
    validator = forms.ChoiceField(
        label=_("Validator"),
        choices=[("", _("None: the officer judges by eye")), *lattice.VALIDATORS.items()],
        required=False,
        help_text=_("For a data check: it judges what the officer types, and the officer confirms."),
    )

    def prepare(self) -> None:
        self.fields["category"].help_text = _(
            "Of equally short checklists, officers get one that mixes categories."
        )

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("validator") and given.get("category") != Check.Category.DATA:
            self.add_error("validator", _("Only a check in the category “Data” can have a validator."))
        if given.get("x", 0) + given.get("width", 0) > BREADTH:
            self.add_error("width", _("The region runs off the specimen, which is 1000 wide."))


class ChangeCheckForm(CheckForm):
    position = forms.IntegerField(
        label=_("Position"), min_value=1, help_text=_("Its place in the order in which the checks are asked.")
    )


class MarksForm(Form):
    """A check in neither list was not examined."""

    reproduced = forms.ModelMultipleChoiceField(Check.objects.all(), label=_("Reproduced"), required=False)
    failed = forms.ModelMultipleChoiceField(Check.objects.all(), label=_("Failed"), required=False)

    def clean(self) -> None:
        for check in set(self.cleaned_data.get("reproduced", ())) & set(self.cleaned_data.get("failed", ())):
            self.add_error(None, _("“%(check)s” cannot be both reproduced and failed.") % {"check": check})

    def marks(self) -> list[dict[str, Any]]:
        """Each check with its two boxes, for `forgers/marks_field.html`."""
        chosen = {name: {str(one) for one in self[name].value() or ()} for name in ("reproduced", "failed")}
        checks = self.fields["failed"].queryset.order_by("position")  # type: ignore[attr-defined]
        rows = [{"check": one, **{name: str(one.pk) in chosen[name] for name in chosen}} for one in checks]
        return [row for row in rows if not row["check"].is_retired or row["reproduced"] or row["failed"]]


class SeizureForm(Form):
    model = Seizure
    model_fields = ("document_number", "place", "seized_on", *INTERVIEW)


class NewSeizureForm(SeizureForm):
    key = forms.UUIDField(
        label=_("Key"),
        help_text=_("A random UUID. A seizure that is sent twice under one key is recorded once."),
        initial=uuid4,
        widget=forms.HiddenInput,
    )
    reference = forms.CharField(
        label=_("Force's reference"),
        help_text=_("The incident number. If a case has it already, the document joins that case."),
        max_length=80,
        required=False,
    )
    case = forms.ModelChoiceField(
        Case.objects.all(), label=_("Case"), required=False, widget=forms.HiddenInput
    )
    photos = FilesField(label=_("Photographs"), required=False)

    def prepare(self) -> None:
        for field in self.fields.values():
            field.show_hidden_initial = False
        self.fields["seized_on"].initial = timezone.localdate()


class RecordForm(NewSeizureForm, MarksForm):
    typed = forms.CharField(label=_("Typed from the document"), required=False, widget=forms.Textarea)


class ReferForm(NewSeizureForm):
    description = forms.CharField(
        label=_("What it claims to be"), help_text=_("The country and the kind of document."), max_length=150
    )


class VerdictForm(MarksForm):
    model = Seizure
    model_fields = ("grounds",)
    state = forms.ChoiceField(label=_("Verdict"), choices=Verdict.choices[1:], widget=forms.RadioSelect)

    def prepare(self) -> None:
        seizure = self.row
        signature = seizure.signature
        checks = signature.document_model.checks.all() if signature else Check.objects.none()
        self.initial = {"state": seizure.state, "grounds": seizure.grounds}
        for name, mark in (("reproduced", "1"), ("failed", "0")):
            self.narrow(name, checks)
            self.initial[name] = [check.pk for check in checks if signature.mark(check) == mark]


class RestateForm(Form):
    state = forms.ChoiceField(label=_("Verdict"), choices=Verdict.choices[1:], widget=forms.RadioSelect)


class NameModelForm(Form):
    document_model = forms.ModelChoiceField(
        DocumentModel.objects.order_by("country"), label=_("Document model")
    )


class JudgeForm(Form):
    text = forms.CharField(label=_("What is printed"), max_length=300)


class ChooseForm(Form):
    q = forms.CharField(label=_("Country or kind of document"), max_length=100, required=False)


class PageForm(Form):
    page = forms.IntegerField(label=_("Page"), min_value=1, max_value=1_000_000, initial=1)


class AnalyseForm(Form):
    then = forms.ChoiceField(
        label=_("The page to show meanwhile"),
        choices=[("lattice", _("Lattice")), ("closure", _("Implications"))],
        required=False,
        widget=forms.HiddenInput,
    )


class ViewForm(Form):
    kind = forms.ChoiceField(label=_("Show"), choices=KINDS, initial="mixed")
    scope = forms.ChoiceField(
        label=_("How much"),
        choices=[("", _("Whole if small")), ("whole", _("Whole lattice")), ("overview", _("Overview"))],
        required=False,
    )
    around = forms.CharField(label=_("The code of a document to start from"), max_length=200, required=False)
    expanded = forms.CharField(label=_("The ids of nodes to open, with spaces between"), required=False)


class ConceptForm(PageForm):
    kind = forms.ChoiceField(label=_("Show"), choices=KINDS, initial="mixed")
    node = forms.CharField(label=_("The id of a node"))


class ExportForm(Form):
    form = forms.ChoiceField(
        label=_("Format"),
        choices=[
            ("xlsx", _("Excel workbook (.xlsx)")),
            ("csv", _("Comma-separated text (.csv)")),
            ("cxt", _("Formal context (.cxt), for other lattice programs")),
            ("exchange", _("Exchange file for another force: the model, its specimens and signatures")),
        ],
        widget=forms.RadioSelect,
    )


class UploadForm(Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "A table (.xlsx, .csv or .cxt) with the documents' ids in its first column, a column for each check, "
            "and 1 for reproduced, 0 for failed and ? for not examined. Or another force's exchange file (.json)."
        ),
    )
    document_model = forms.ModelChoiceField(
        DocumentModel.objects.order_by("country"),
        label=_("Add to"),
        empty_label=_("A new document model"),
        required=False,
    )


class ExplainForm(Form):
    mark = forms.ChoiceField(label=_("A mark such as X means"), choices=MEANINGS, required=False)
    blank = forms.ChoiceField(label=_("An empty cell means"), choices=MEANINGS, required=False)
    number_repeats = forms.BooleanField(
        label=_("Rows with the same id are different documents"), required=False
    )

    def prepare(self) -> None:
        self.initial = dict(self.row.options)


class ConfirmImportForm(DocumentModelForm):
    """Names the new model, unless the file or the upload has named one."""

    def prepare(self) -> None:
        if self.row.document_model_id or self.row.preview.get("exchange"):
            self.fields.clear()
        self.initial = {"country": self.row.name.rpartition(".")[0][:80], "kind": DocumentModel.Kind.OTHER}


class SeriesChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self) -> None:
        super().__init__(Series.objects.filter(size__gt=0).order_by("-size", "pk"), label=_("Series"))

    def label_from_instance(self, obj: Series) -> str:
        return f"{obj.code} ({obj.size}, {obj.get_state_display()})"


class ConfirmSeriesForm(Form):
    revision = forms.IntegerField(
        label=_("The revision that was looked at"),
        min_value=0,
        max_value=2**62,
        widget=forms.HiddenInput,
        initial=0,
    )

    def prepare(self) -> None:
        self.initial = {"revision": self.row.document_model.revision}


class MergeForm(Form):
    other = SeriesChoice()

    def prepare(self) -> None:
        self.narrow("other", self.fields["other"].queryset.exclude(pk=self.row.pk))  # type: ignore[attr-defined]


class LinkForm(Form):
    series = SeriesChoice()


class SplitForm(Form):
    documents = forms.ModelMultipleChoiceField(Signature.objects.all(), label=_("Documents to take out"))
    together = forms.BooleanField(label=_("They form a series of their own"), required=False)

    def prepare(self) -> None:
        self.narrow("documents", self.row.signatures.all())
