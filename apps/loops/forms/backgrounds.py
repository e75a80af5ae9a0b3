from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case
from apps.loops.forms.sets import ProcedureForm, TableForm
from apps.loops.models import Background
from apps.loops.services import backgrounds, scale
from apps.portal.forms import Form
from apps.writers.forms import FoldedForm
from apps.writers.models import Writer
from apps.writers.services.identification import ids_in
from intaglio.errors import BadInput
from intaglio.loops.limits import MOST_HARMONICS


class WritersField(forms.CharField):
    """Codes or ids, as a list of ids."""

    def clean(self, value: Any) -> list[int]:
        try:
            return sorted(ids_in(codes)) if (codes := super().clean(value)) else []
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error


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


class ImportBackgroundForm(TableForm):
    model = Background
    model_fields = ("name", "population")


class ModelChoiceForm(FoldedForm):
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


class RetireForm(Form):
    reason = forms.CharField(
        label=_("Reason"), help_text=_("Every examiner sees it, so name nobody."), max_length=500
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
