import re
from contextlib import suppress
from typing import Any, ClassVar

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case, Person
from apps.loops.models import Background, LoopSet
from apps.loops.services import backgrounds, measuring, ratios, scale
from apps.portal.dispatch import LARGEST_ID
from apps.portal.forms import FilesField, Form
from apps.writers.models import Shortlisting, Writer, code_of
from apps.writers.services.samples import split_characters
from intaglio.errors import BadInput
from intaglio.loops.limits import HARMONICS, MOST_HARMONICS, MOST_SAMPLES, WIDEST_GAP
from intaglio.loops.resolution import LEAST_DPI, MOST_DPI
from intaglio.loops.sets import MILLIMETRES
from intaglio.loops.wording import DIFFERENT_WRITER, SAME_WRITER

THINNED = _("The ink is already thinned to one pixel")
READY = Background.objects.filter(state=Background.State.READY).defer("codes").order_by("-pk")


class LettersField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return sorted(set(split_characters(re.sub(r"[\s,;]", "", super().clean(value)))))


class NamesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in re.split(r"[,;\n]", super().clean(value)) if name.strip()]


class WritersField(NamesField):
    """Codes or ids, as a list of ids."""

    def clean(self, value: Any) -> list[Any]:
        found = [re.fullmatch(r"(?:W-)?(\d{1,15})", name, re.I) for name in super().clean(value)]
        if not all(found):
            raise forms.ValidationError(_("Write codes such as W-000012, with commas between them."))
        return [int(match[1]) for match in found if match]


class TidyForm(Form):
    """Keeps the fields that few people need behind “More settings”."""

    template_name = "loops/form.html"
    rare: ClassVar[tuple[str, ...]] = ()

    def rare_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.rare]


class ProcedureForm(TidyForm):
    rare: ClassVar[tuple[str, ...]] = ("harmonics", "angles", "thinned")

    letters = LettersField(
        label=_("Letters"),
        help_text=_("The samples of these are searched for loops."),
        initial=" ".join(measuring.LETTERS),
        max_length=200,
    )
    harmonics = forms.IntegerField(
        label=_("Harmonics"),
        help_text=_("More of them follow finer detail of a loop's shape."),
        initial=HARMONICS,
        min_value=1,
        max_value=64,
    )
    angles = forms.IntegerField(
        label=_("Angles"),
        help_text=_("The directions in which the distance from a loop's centre is taken."),
        initial=128,
        min_value=8,
        max_value=MOST_SAMPLES,
    )
    thinned = forms.BooleanField(label=THINNED, required=False)


class BuildForm(ProcedureForm):
    model = Background
    model_fields = ("name", "population")
    rare = (*ProcedureForm.rare, "writers", "most_writers")

    case = forms.ModelChoiceField(
        Case.objects.filter(Exists(Writer.objects.filter(case=OuterRef("pk"), enrolled=True))).order_by(
            "-pk"
        ),
        label=_("Writers"),
        empty_label=_("The whole reference collection"),
        help_text=_("Or only the enrolled writers of one case, such as a collection of volunteers."),
        required=False,
    )
    writers = WritersField(
        label=_("Only these writers"), help_text=_("Their codes, with commas between."), required=False
    )
    most_writers = forms.IntegerField(
        label=_("At most this many writers"),
        help_text=_("Of more, those added first are taken."),
        initial=backgrounds.USUAL_WRITERS,
        min_value=1,
        max_value=backgrounds.MOST_WRITERS,
    )
    field_order = ["name", "population", "case"]


class TableForm(Form):
    table = forms.FileField(
        label=_("Table"),
        help_text=_(
            "CSV, TSV or xlsx, with the columns writer, area, a1, b1, a2, b2 … or writer, a0, a1, b1 …, "
            "and page and character if they are known."
        ),
    )
    procedure = forms.CharField(
        label=_("Procedure"),
        help_text=_(
            "The program and settings that measured the loops. It is needed unless the table has a column "
            "for it: only loops of one procedure and unit are compared."
        ),
        max_length=170,
        required=False,
        widget=forms.TextInput({"list": "procedures"}),
    )
    unit = forms.CharField(
        label=_("Unit of length"),
        help_text=_("Such as “mm” or “px at 600 dpi”. It is needed unless the table has a column for it."),
        max_length=40,
        required=False,
        widget=forms.TextInput({"list": "units"}),
    )
    character = forms.CharField(
        label=_("Letter"),
        help_text=_("For a table of one letter that does not name it."),
        max_length=20,
        required=False,
    )


class ImportBackgroundForm(TableForm):
    model = Background
    model_fields = ("name", "population")


class ImportSetForm(TableForm):
    writer = forms.CharField(
        label=_("Writer"),
        help_text=_("Whose rows to take, if the table has several."),
        max_length=200,
        required=False,
    )
    pages = forms.CharField(
        label=_("Pages"),
        help_text=_("Such as “1, 2”. Leave it empty for all."),
        max_length=200,
        required=False,
    )
    part = forms.ChoiceField(
        label=_("Of those rows, take"),
        choices=[("all", _("All")), ("first", _("The first half")), ("second", _("The second half"))],
        initial="all",
    )
    name = forms.CharField(label=_("Name of the set"), max_length=200, required=False)
    field_order = ["table", "writer", "pages", "part"]


class ModelChoiceForm(TidyForm):
    harmonics = forms.IntegerField(
        label=_("Harmonics compared"),
        help_text=_("Usually 4."),
        min_value=1,
        max_value=MOST_HARMONICS,
        required=False,
    )
    nw = forms.FloatField(
        label=_("Degrees of freedom, nw"),
        help_text=_(
            "How alike writers are in their variability. Leave it empty, and the background decides."
        ),
        min_value=1,
        max_value=100_000,
        required=False,
    )
    constant_w = forms.BooleanField(label=_("All writers vary alike (constant W)"), required=False)

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("nw") and self.cleaned_data.get("constant_w"):
            self.add_error("nw", _("Choose either an nw or a constant W."))
        return self.cleaned_data


class ValidationForm(ModelChoiceForm):
    rare = ("harmonics", "nw", "constant_w")

    reference_loops = forms.IntegerField(
        label=_("Reference loops in a mock case"), initial=40, min_value=2, max_value=1000
    )
    questioned_loops = forms.IntegerField(
        label=_("Questioned loops in a mock case"), initial=10, min_value=1, max_value=1000
    )


class RatioForm(ModelChoiceForm):
    rare = ("letters", "harmonics", "nw", "constant_w", "also_leave_out", "thinned", "light_ink")

    background = forms.ModelChoiceField(
        READY,
        label=_("Background population"),
        help_text=_(
            "The other writers who could have written it. The people in this case are left out of it."
        ),
        empty_label=_("The latest that was measured in the same way"),
        required=False,
    )
    same_writer = forms.CharField(
        label=_("First proposition: the same writer"),
        initial=SAME_WRITER,
        max_length=500,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    different_writer = forms.CharField(
        label=_("Second proposition: different writers"),
        initial=DIFFERENT_WRITER,
        max_length=500,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    disguise = forms.BooleanField(
        label=_("Disguise is suspected"), help_text=_("No number is given then."), required=False
    )
    database_search = forms.NullBooleanField(
        label=_("Was the suspect found by a database search?"),
        help_text=_("If so, the report says that the ratio needs evidence independent of the search."),
        widget=forms.Select(
            choices=[
                ("", _("Yes if a search in Intaglio has listed them")),
                ("true", _("Yes")),
                ("false", _("No, they were a suspect already")),
            ]
        ),
        required=False,
    )
    letters = LettersField(
        label=_("Only these letters"),
        help_text=_("Leave it empty for all that both sides and the background have."),
        max_length=200,
        required=False,
    )
    also_leave_out = NamesField(
        label=_("Also leave out of the background"),
        help_text=_("Writers' codes, or their names in its table, with commas between."),
        max_length=2000,
        required=False,
    )


class MeasuredRatioForm(RatioForm):
    thinned = forms.BooleanField(label=THINNED, required=False)

    def prepare(self) -> None:
        with suppress(BadInput):
            usual = _("The latest like one: %(background)s") % {"background": ratios.usual_background()}
            self.fields["background"].empty_label = usual  # type: ignore[attr-defined]


class WritersRatioForm(MeasuredRatioForm):
    questioned_writer = forms.ModelChoiceField(
        Writer.objects.order_by("-kind", "pk"), label=_("Questioned writer"), empty_label=None
    )
    known_writer = forms.IntegerField(
        label=_("Known writer"), min_value=1, max_value=LARGEST_ID, widget=forms.Select
    )
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("For a known writer of another case. After a search, the search's reason is used."),
        max_length=2000,
        required=False,
    )
    field_order = ["questioned_writer", "known_writer", "reason"]

    def prepare(self) -> None:
        super().prepare()
        self.fields["known_writer"].widget.choices = self._known_writers

    def _known_writers(self) -> list[tuple[int, str]]:
        """The case's own, then by code those that a search has listed and the one that a link names."""
        own = self.row.writers.filter(kind=Writer.Kind.KNOWN).order_by("pk")
        listed = Q(pk__in=Shortlisting.objects.filter(questioned__case=self.row).values("known"))
        if re.fullmatch(r"[0-9]{1,15}", asked := str(self["known_writer"].value())):
            listed |= Q(pk=asked)
        others = Writer.objects.filter(listed, enrolled=True).exclude(case=self.row).order_by("pk")
        return [(one.pk, str(one)) for one in own] + [
            (pk, code_of(pk)) for pk in others.values_list("pk", flat=True)
        ]


class SetsRatioForm(RatioForm):
    questioned = forms.ModelChoiceField(
        LoopSet.objects.select_related("writer").order_by("pk"), label=_("Questioned loops")
    )
    reference = forms.ModelChoiceField(
        LoopSet.objects.select_related("writer").order_by("pk"), label=_("Reference loops")
    )
    field_order = ["questioned", "reference"]


def _resolution(label: Any) -> forms.FloatField:
    help_text = _("Needed unless the files record it, since size is compared in millimetres.")
    return forms.FloatField(
        label=label, help_text=help_text, min_value=LEAST_DPI, max_value=MOST_DPI, required=False
    )


class CropsRatioForm(MeasuredRatioForm):
    questioned_crops = FilesField(
        label=_("Crops from the questioned document"), help_text=_("One letter in each picture.")
    )
    questioned_dpi = _resolution(_("Resolution of the questioned crops (dpi)"))
    known_crops = FilesField(
        label=_("Crops from the suspect's writing"), help_text=_("At least two; twenty or more are better.")
    )
    known_dpi = _resolution(_("Resolution of the suspect's crops (dpi)"))
    character = forms.CharField(label=_("The letter that they show"), initial="o", max_length=10)
    suspect = forms.ModelChoiceField(
        Person.objects.order_by("pk"), label=_("Suspect"), empty_label=_("Not named"), required=False
    )
    light_ink = forms.BooleanField(label=_("The ink is light on a dark ground"), required=False)
    letters = None  # type: ignore[assignment]
    field_order = ["questioned_crops", "questioned_dpi", "known_crops", "known_dpi", "character", "suspect"]


class ReasonForm(Form):
    reason = forms.CharField(
        label=_("Reason"), help_text=_("It goes on record, and into the report."), max_length=500
    )


class GapForm(ReasonForm):
    pixels = forms.IntegerField(label=_("Widest gap to close, in pixels"), min_value=1, max_value=WIDEST_GAP)
    field_order = ["pixels"]


class RetireForm(Form):
    reason = forms.CharField(
        label=_("Reason"), help_text=_("Every examiner sees it, so name nobody."), max_length=500
    )


class TableOutForm(Form):
    kind = forms.ChoiceField(
        label=_("Kind of file"),
        choices=[("tsv", _("Tab-separated")), ("csv", "CSV"), ("xlsx", "Excel")],
        initial="tsv",
    )


class ScaleForm(Form):
    steps = forms.CharField(
        label=_("Steps"),
        help_text=_("One on each line, in rising order: the least ratio, then its word."),
        max_length=2000,
        widget=forms.Textarea({"rows": 8}),
    )

    def prepare(self) -> None:
        self.fields["steps"].initial = scale.as_text(self.user)


def suggestions(user: Any, row: Any) -> dict[str, Any]:
    """The procedures and units in use, so that a table of a like source gets the very same words."""
    in_use = list(READY.values_list("procedure", "unit"))
    in_use += row.loop_sets.values_list("procedure", "unit").distinct() if row else []
    return {
        "procedures": sorted({procedure for procedure, _unit in in_use}),
        "units": sorted({MILLIMETRES, *(unit for _procedure, unit in in_use)}),
    }
