from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Offer
from apps.cases.models import Case, ExaminationRequest, Exhibit
from apps.portal.forms import Form
from apps.portal.layout import plain
from apps.reports import drafting, sections
from apps.reports.models import Letterhead, Report, ReportSection, ReviewComment
from apps.reports.wording import own_headings

WORDS = ("title", "question", "opinion", "inconclusive", "deviations")


class ContentsForm(Form):
    findings = forms.MultipleChoiceField(
        label=_("Findings"),
        help_text=_("Those that you leave out are still listed, as analyses that were run."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    exhibits = forms.ModelMultipleChoiceField(
        Exhibit.objects.order_by("position"),
        label=_("Items examined"),
        help_text=_("An item that one of the findings rests on is listed whether you tick it or not."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        held = dict(self.row.sections.values_list("key", "title"))
        self.offer_findings(self.row.case, held)
        self.initial = {
            "findings": list(held),
            "exhibits": list(self.row.exhibits.values_list("pk", flat=True)),
        }

    def offer_findings(self, case: Case, held: dict[str, str]) -> list[str]:
        """List the case's findings beside those `held`, and return the keys of the current ones."""
        labels, current = dict(held), []
        for key, offer in sections.offers_by_key(case).items():
            note = _note_on(offer)
            started = plain(offer.analysis.requested_at) if offer.analysis else ""
            labels[key] = " · ".join(str(part) for part in (offer.title, started, note) if part)
            current += [] if note else [key]
        field: Any = self.fields["findings"]
        field.choices = list(labels.items())
        return current


class AnswerForm(ContentsForm):
    """A new report, filled in as far as the request and the case's findings allow."""

    model = Report
    model_fields = WORDS
    field_order = ["title", "question", "findings", "opinion", "inconclusive", "exhibits"]

    def prepare(self) -> None:
        self.start(self.row.case, self.row)

    def start(self, case: Case, request: ExaminationRequest | None) -> None:
        values = drafting.starting_values(self.user, case, request)
        self.initial = values | {"findings": self.offer_findings(case, {})}
        _room_for_the_opinion(self)


class DraftForm(AnswerForm):
    request = forms.ModelChoiceField(
        ExaminationRequest.objects.exclude(state="withdrawn").order_by("pk"),
        label=_("Answers the request"),
        required=False,
    )
    field_order = ["title", "request", *AnswerForm.field_order[1:]]

    def prepare(self) -> None:
        self.start(self.row, None)


class EditForm(Form):
    model = Report
    model_fields = ("amendment_reason", *WORDS)

    def prepare(self) -> None:
        if self.row.replaces_id:
            self.fields["amendment_reason"].required = True
        else:
            del self.fields["amendment_reason"]
        _room_for_the_opinion(self)


class AmendmentForm(Form):
    model = Report
    model_fields = ("amendment_reason",)

    def prepare(self) -> None:
        self.fields["amendment_reason"].required = True


class RemarkForm(Form):
    model = ReportSection
    model_fields = ("remark",)


class CommentForm(Form):
    model = ReviewComment
    model_fields = ("text",)
    about = forms.ChoiceField(label=_("Section"), required=False)
    field_order = ["about"]

    def prepare(self) -> None:
        field: Any = self.fields["about"]
        findings = self.row.sections.values_list("key", "title")
        field.choices = [("", _("The whole report")), *own_headings().items(), *findings]


class ReturnForm(Form):
    note = forms.CharField(
        label=_("What should change"),
        help_text=_("You can leave this empty if you have commented on the sections."),
        required=False,
        widget=forms.Textarea,
    )


class ApprovalForm(Form):
    round = forms.IntegerField(
        label=_("Round"), help_text=_("The round of review that you read."), widget=forms.HiddenInput
    )

    def prepare(self) -> None:
        self.initial = {"round": self.row.rounds.count()}


class ReleaseForm(ApprovalForm):
    out_of_date = forms.ModelMultipleChoiceField(
        ReportSection.objects.all(),
        label=_("Release although these findings are out of date"),
        help_text=_("What they were made from has changed since. The report will say so beside each."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        super().prepare()
        self.lapsed = sections.lapses(self.row)
        stale = [section.pk for section, lapse in self.lapsed.items() if not lapse.stops_release]
        self.narrow("out_of_date", ReportSection.objects.filter(pk__in=stale))

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"lapsed": self.lapsed}


class LetterheadForm(Form):
    model = Letterhead
    model_fields = ("name", "address", "accreditation")
    logo = forms.FileField(label=_("Logo"), help_text=_("A PNG, JPEG or PDF."), required=False)
    remove_logo = forms.BooleanField(label=_("Remove the present logo"), required=False)

    def prepare(self) -> None:
        head = Letterhead.of(self.row)
        self.initial = {name: getattr(head, name) for name in self.model_fields}


def _note_on(offer: Offer) -> Any:
    if sections.is_stale(offer):
        return _("out of date")
    return _("a repeat") if offer.analysis and offer.analysis.repeats_id else ""


def _room_for_the_opinion(form: Form) -> None:
    form.fields["question"].widget.attrs["rows"] = 2
    form.fields["opinion"].widget.attrs["rows"] = 8
    form.fields["opinion"].help_text = _(
        "Your answer to the question, and what it rests on. A draft can do without it; a submitted report cannot."
    )
    form.fields["deviations"].widget.attrs["rows"] = 2
