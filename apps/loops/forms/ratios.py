import re
from contextlib import suppress
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Person
from apps.loops.forms.backgrounds import ModelChoiceForm
from apps.loops.forms.sets import THINNED, LettersField
from apps.loops.models import Background, LoopSet
from apps.loops.services import ratios
from apps.portal.dispatch import LARGEST_ID
from apps.portal.forms import FilesField
from apps.writers.models import Shortlisting, Writer, code_of
from intaglio.errors import BadInput
from intaglio.loops.resolution import LEAST_DPI, MOST_DPI
from intaglio.loops.wording import DIFFERENT_WRITER, SAME_WRITER


class NamesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in re.split(r"[,;\n]", super().clean(value)) if name.strip()]


class RatioForm(ModelChoiceForm):
    rare = ("letters", "harmonics", "nw", "constant_w", "also_leave_out", "thinned", "light_ink")

    background = forms.ModelChoiceField(
        Background.objects.filter(state=Background.State.READY).defer("codes").order_by("-pk"),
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
