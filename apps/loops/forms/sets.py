import re
from typing import Any, ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.loops.services import measuring
from apps.portal.forms import Form
from apps.writers.forms import FoldedForm
from apps.writers.services.samples import split_characters
from intaglio.loops.limits import HARMONICS, MOST_SAMPLES, WIDEST_GAP

THINNED = _("The ink is already thinned to one pixel")


class LettersField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return sorted(set(split_characters(re.sub(r"[\s,;]", "", super().clean(value)))))


class ProcedureForm(FoldedForm):
    rare: ClassVar[tuple[str, ...]] = ("harmonics", "angles", "thinned")

    letters = LettersField(
        label=_("Letters"),
        help_text=_("The samples of these are searched for loops."),
        initial=" ".join(measuring.LETTERS),
        max_length=200,
    )
    harmonics = forms.IntegerField(
        label=_("Harmonics"),
        help_text=_("The waves that describe a loop's shape. More of them follow finer detail."),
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
            "A name for the program and settings that measured the loops. It is needed unless the table has "
            "a column for it. Use the same words each time: only loops of one procedure and unit are compared."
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


class ReasonForm(Form):
    reason = forms.CharField(
        label=_("Reason"), help_text=_("It goes on record, and into the report."), max_length=500
    )


class GapForm(ReasonForm):
    pixels = forms.IntegerField(label=_("Widest gap to close, in pixels"), min_value=1, max_value=WIDEST_GAP)
    field_order = ["pixels"]


class TableOutForm(Form):
    kind = forms.ChoiceField(
        label=_("Kind of file"),
        choices=[("tsv", _("Tab-separated")), ("csv", "CSV"), ("xlsx", "Excel")],
        initial="tsv",
    )
