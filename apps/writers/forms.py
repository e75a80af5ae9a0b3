from typing import Any, ClassVar

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Exhibit, Person
from apps.portal.dispatch import LARGEST_ID
from apps.portal.forms import FilesField, Form, JSONField
from apps.portal.pages import LAST_PAGE
from apps.writers.findings.searches import CHARACTER_SETS, METHODS
from apps.writers.models import Allograph, ComparisonChart, Sample, Writer, Writing

CONDITIONS = ("written_on", "origin", "generation", "pen", "surface", "disguise_suspected", "light_ink")
SCANS_HELP = _("PNG, JPEG, TIFF or PDF, also with many pages. Choose several, or drop them here.")
ENROL_HELP = _("For a known writer. Examiners of other cases may then search the characters, under a code.")
REASON_HELP = _("Why you need it, such as the request that it answers. It goes on record.")
ANY, ALLOGRAPH = _("Any"), _("Allograph type")


def allograph_field(empty: Any, label: Any = ALLOGRAPH) -> forms.ModelChoiceField[Allograph]:
    types = Allograph.objects.order_by("name")
    return forms.ModelChoiceField(types, label=label, empty_label=empty, required=False)


def id_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=LARGEST_ID)


def page_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=LAST_PAGE, initial=1, widget=forms.HiddenInput)


class FoldedForm(Form):
    """Its page folds the fields in `rare` away, under `folded_title`."""

    template_name = "writers/folded_form.html"
    rare: ClassVar[tuple[str, ...]] = ()
    folded_title = _("More settings")

    def folded(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.rare]

    def is_unfolded(self) -> bool:
        return self.is_bound and any(
            field.errors or field.name in self.changed_data for field in self.folded()
        )


class UploadForm(FoldedForm):
    rare = (*CONDITIONS, "dpi", "exhibit")
    folded_title = _("Date, writing conditions and resolution")
    model = Writing
    model_fields = CONDITIONS
    dpi = forms.FloatField(
        label=_("Resolution (dpi)"),
        help_text=_("Only if the files lack it, or have it wrong."),
        required=False,
    )
    exhibit = forms.ModelChoiceField(
        Exhibit.objects.order_by("position"), label=_("Exhibit"), empty_label=_("A new one"), required=False
    )


class ScansForm(UploadForm):
    files = FilesField(label=_("Scans"), help_text=SCANS_HELP)  # type: ignore[assignment]
    one_document = forms.BooleanField(label=_("These files are the pages of one document"), required=False)
    title = forms.CharField(
        label=_("Title"), help_text=_("Without one, the file's name."), max_length=200, required=False
    )


class HandwritingForm(ScansForm):
    field_order = ["kind", "person", "name", "enrolled"]
    kind = forms.ChoiceField(
        label=_("Whose writing is it?"), choices=Writer.Kind, initial="unknown", widget=forms.RadioSelect
    )
    person = forms.ModelChoiceField(
        Person.objects.order_by("pk"), label=_("Person"), empty_label=_("Not named"), required=False
    )
    name = forms.CharField(label=_("Or a name or description"), max_length=200, required=False)
    enrolled = forms.BooleanField(
        label=_("Enrol in the reference collection"), help_text=ENROL_HELP, required=False
    )
    files = FilesField(label=_("Scans"), help_text=SCANS_HELP, required=False)


class CropsForm(UploadForm):
    files = FilesField(  # type: ignore[assignment]
        label=_("Crops"), help_text=_("One character in each picture. Choose up to 1,999, or drop them here.")
    )
    table = forms.FileField(
        label=_("Table of labels"),
        help_text=_(
            "CSV or xlsx with the columns file and character, and at will document, page, type, distinctive."
        ),
        required=False,
    )
    character = forms.CharField(
        label=_("Or the character that all of them show"), max_length=8, required=False
    )
    title = forms.CharField(label=_("Title of their document"), max_length=200, required=False)


class ImportForm(UploadForm):
    files = CropsForm.base_fields["files"]  # type: ignore[assignment]
    table = forms.FileField(
        label=_("Table of labels"),
        help_text=_(
            "CSV or xlsx with the columns file, writer and character, and at will document, page, type, distinctive."
        ),
    )
    kind = forms.ChoiceField(
        label=_("Whose writing is it?"), choices=Writer.Kind, initial="known", widget=forms.RadioSelect
    )
    enrolled = HandwritingForm.base_fields["enrolled"]


class WriterForm(Form):
    model = Writer
    model_fields = ("name", "person", "notes")


class WritingForm(Form):
    model = Writing
    model_fields = ("title", "writer", *CONDITIONS)


class ResolutionForm(Form):
    dpi = forms.FloatField(label=_("Resolution (dpi)"), required=False)
    pixels = forms.FloatField(label=_("Or a length on a scanned ruler, in pixels"), required=False)
    millimetres = forms.FloatField(label=_("That length in millimetres"), required=False)
    whole_document = forms.BooleanField(label=_("For all pages of this document"), required=False)


class AllographForm(Form):
    model = Allograph
    model_fields = ("name", "characters", "description", "in_use")


class CutForm(Form):
    outline = JSONField(label=_("Outline"), help_text=_("Corners as [[x, y], …], in the page's pixels."))
    rotation = forms.FloatField(
        label=_("Rotation"), help_text=_("Degrees clockwise by which to turn the crop."), initial=0
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=Sample.Kind, initial=Sample.Kind.CHARACTER)
    character = forms.CharField(label=_("Character, or what the crop reads"), required=False)
    allograph = allograph_field(_("None"))
    distinctive = forms.BooleanField(label=_("Distinctive"), required=False)


class SampleForm(Form):
    model = Sample
    model_fields = ("character", "allograph", "distinctive", "removed")
    version = forms.IntegerField(
        label=_("The version that you saw"), widget=forms.HiddenInput, min_value=1, required=False
    )

    def prepare(self) -> None:
        self.initial |= {name: self.row.serializable_value(name) for name in self.fields}  # type: ignore[operator]
        self.narrow("allograph", Allograph.objects.filter(Q(in_use=True) | Q(pk=self.row.allograph_id or 0)))


class RelabelForm(Form):
    samples = forms.ModelMultipleChoiceField(
        Sample.objects.all(),
        label=_("Samples"),
        widget=forms.MultipleHiddenInput,
        error_messages={"required": _("Go back, and tick the samples to change.")},
    )
    character = forms.CharField(label=_("Character"), required=False)
    allograph = allograph_field(_("As it is"))
    without_allograph = forms.BooleanField(label=_("Take the allograph type off"), required=False)
    distinctive = forms.NullBooleanField(label=_("Distinctive"), required=False)
    removed = forms.NullBooleanField(label=_("Removed"), required=False)


class RevisionForm(Form):
    revision = forms.IntegerField(label=_("The revision that you have"), required=False)


class SheetForm(Form):
    writer = forms.ModelChoiceField(
        Writer.objects.order_by("pk"), label=_("Writer"), empty_label=ANY, required=False
    )
    document = forms.ModelChoiceField(
        Writing.objects.order_by("pk"), label=_("Document"), empty_label=ANY, required=False
    )
    characters = forms.CharField(label=_("Characters"), max_length=200, required=False)
    allograph = allograph_field(ANY, _("Type"))
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", ANY), *Sample.Kind.choices], required=False)
    distinctive = forms.BooleanField(label=_("Distinctive"), required=False)
    removed = forms.BooleanField(label=_("Removed"), required=False)


class FindForm(SheetForm):
    page = page_field()


class CollectionForm(Form):
    reason = forms.CharField(label=_("Reason"), help_text=REASON_HELP, max_length=500, required=False)
    codes = forms.CharField(label=_("Only these codes"), max_length=2000, required=False)
    page = page_field()


class IdentifyForm(FoldedForm):
    rare = (
        *("codes", "written_from", "written_until"),
        *("characters", "chosen", "allograph", "distinctive_only", "top"),
    )
    folded_title = _("Choose writers, characters and the length of the list")
    reason = forms.CharField(label=_("Reason for the search"), help_text=REASON_HELP, max_length=500)
    among = forms.ChoiceField(
        label=_("Search among"),
        choices=[
            ("all", _("The reference collection and this case's known writers")),
            ("case", _("This case's known writers only")),
        ],
        initial="all",
        widget=forms.RadioSelect,
    )
    method = forms.ChoiceField(
        label=_("Method"),
        help_text=_(
            "The Biografo vote is the published method that Intaglio's own improves on, kept for comparison."
        ),
        choices=METHODS,
        initial="default",
        widget=forms.RadioSelect,
    )
    codes = forms.CharField(
        label=_("Only these writers"),
        help_text=_("Such as W-000012, W-000031."),
        max_length=20_000,
        required=False,
    )
    written_from = forms.DateField(
        label=_("Only known documents written from"),
        help_text=_("With either date, documents that have none are left out."),
        required=False,
    )
    written_until = forms.DateField(label=_("And until"), required=False)
    characters = forms.ChoiceField(label=_("Characters"), choices=CHARACTER_SETS, initial="all")
    chosen = forms.CharField(
        label=_("Only these characters"), help_text=_("Such as “a d g 7”."), max_length=500, required=False
    )
    allograph = allograph_field(ANY, _("Only this allograph type (a way to build a letter)"))
    distinctive_only = forms.BooleanField(
        label=_("Only questioned samples flagged as distinctive"), required=False
    )
    top = forms.IntegerField(label=_("Length of the list"), min_value=1, max_value=100, initial=10)


class ValidateForm(Form):
    questioned = forms.IntegerField(
        label=_("Most samples in a search"), min_value=1, max_value=500, initial=30
    )


class CompareForm(Form):
    model = ComparisonChart
    model_fields = ("characters", "distinctive_only")
    known = forms.ModelChoiceField(
        Writer.objects.filter(kind=Writer.Kind.KNOWN).order_by("pk"),
        label=_("Known writer"),
        empty_label=_("Choose one of this case"),
        required=False,
    )
    code = forms.CharField(label=_("Or a code in the reference collection"), max_length=40, required=False)
    reason = forms.CharField(
        label=_("Reason"), help_text=_("Needed for a writer of another case."), max_length=500, required=False
    )
    field_order = ["known", "code", "reason"]


class ChartForm(Form):
    model = ComparisonChart
    model_fields = ("remarks", "characters", "distinctive_only")


class ChartSampleForm(Form):
    sample = id_field()


class OverlayForm(Form):
    questioned = id_field()
    known = id_field()
