from django import forms
from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case
from apps.oversight.models import Disclosure, Erasure
from apps.oversight.withholding import items
from apps.portal.forms import Form


class RetentionForm(Form):
    model = Case
    model_fields = ("review_on", "legal_hold")

    def prepare(self) -> None:
        self.fields["review_on"].help_text = _(
            "The day on which a supervisor decides whether it is still needed."
        )
        self.fields["legal_hold"].help_text = _(
            "While a reason stands here, nothing in the case can be erased or destroyed."
        )


class ErasureForm(Form):
    model = Erasure
    model_fields = ("ground",)


class ConfirmErasureForm(Form):
    case_number = forms.CharField(label=_("Type the case's number to confirm"), max_length=20)


class DisclosureForm(Form):
    model = Disclosure
    model_fields = ("recipient", "purpose")


class WithholdForm(Form):
    model = Disclosure
    model_fields = ("withheld_because",)
    withheld = forms.MultipleChoiceField(
        label=_("Withhold"), required=False, widget=forms.CheckboxSelectMultiple
    )
    field_order = ["withheld"]

    def prepare(self) -> None:
        choices = [
            (item.key, ": ".join(filter(None, [item.public, item.private]))) for item in items(self.row)
        ]
        self.fields["withheld"].choices = choices  # type: ignore[attr-defined]
        # After a cancel or a failure, what was withheld stays ticked.
        self.initial = {"withheld": self.row.withheld, "withheld_because": self.row.withheld_because}
