from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Unit
from apps.analyses.models import Analysis
from apps.cases.models import Case, ExaminationRequest, Exhibit
from apps.gate import CASEWORKERS, EVERYONE, EXAMINERS, LABORATORY, SUPERVISORS, Right, Role
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource
from apps.reports import drafting, exhibits, forms, letterheads, review, sections, showing
from apps.reports.models import Letterhead, Report, ReportSection, ReviewComment, ReviewRound

State = Report.State
NUMBER = ("number", _("number"))
DUE = ("request.due_on", _("due"))
IN_A_CASE = ("title", NUMBER, "state", "released_at")

REPORTS = [
    MenuItem(
        title=_("Reports"),
        route="report-list",
        icon="file-earmark-text",
        group="work",
        roles=CASEWORKERS,
        order=45,
    ),
    Resource(
        model=Report,
        slug="reports",
        fields=(
            *("number", "case", "request", "laboratory", "version", "replaces", "amendment_reason", "state"),
            *("title", "question", "opinion", "inconclusive", "deviations", "author", "drafted_at"),
            *("released_by", "released_at", "pdf", "is_sealed"),
        ),
        detail_fields=("exhibits", "contributors", "printed"),
        columns=("title", NUMBER, "state", "author", "released_at"),
        facts=(
            "state",
            "request",
            "laboratory",
            "author",
            "drafted_at",
            "released_by",
            "released_at",
            "replaces",
        ),
        filters=("state", "case", "request", "author"),
        related=("author", "request"),
        empty=_("An examiner drafts a report from a case. Officers see it here once it is released."),
        template="reports/report.html",
        context=showing.page,
    ),
    Resource(
        model=ReportSection,
        slug="report-sections",
        fields=("report", "key", "title", "analysis", "remark", "frozen_at"),
        detail_fields=("finding",),
        filters=("report",),
        ordering="pk",
        pages=False,
    ),
    Reading(
        on=ReportSection,
        slug="picture/<slug:name>",
        title=_("A picture in a report"),
        read=showing.picture,
        logged="",
    ),
    Reading(
        on=Report,
        slug="pdf",
        title=_("Download the PDF"),
        read=showing.released_pdf,
        offered=lambda user, report: report.state == State.RELEASED,
        logged="downloaded",
        button="main",
    ),
    Listing(
        on=Case,
        title=_("Reports"),
        rows=lambda user, case: case.reports.all(),
        columns=IN_A_CASE,
        more="case",
        order=5,
    ),
    Listing(
        on=ExaminationRequest,
        title=_("Reports"),
        rows=lambda user, request: request.reports.all(),
        columns=IN_A_CASE,
        order=5,
    ),
    Listing(
        on=None,
        title=_("Released reports"),
        rows=lambda user, row: (
            Report.objects.filter(state=State.RELEASED)
            .exclude(amendments__state=State.RELEASED)
            .order_by("-released_at")
        ),
        columns=("title", NUMBER, "released_at"),
        more="state=released",
        roles=frozenset({Role.OFFICER}),
        order=25,
    ),
]

DRAFTING = [
    Action(
        on=Case,
        slug="draft-report",
        title=_("Draft a report"),
        submit=_("Save the draft"),
        right=Right.EXAMINE,
        form=forms.DraftForm,
        service=drafting.draft,
    ),
    Reading(
        on=Case,
        slug="findings",
        title=_("The findings that a report can take"),
        right=Right.EXAMINE,
        read=showing.findings_on_offer,
        button="none",
    ),
    Action(
        on=ExaminationRequest,
        slug="draft-report",
        title=_("Draft the report"),
        submit=_("Save the draft"),
        right=Right.EXAMINE,
        form=forms.AnswerForm,
        service=drafting.draft_answer,
        offered=lambda user, asked: (
            asked.is_pending and not asked.reports.filter(state__in=Report.OPEN).exists()
        ),
        button="main",
    ),
    Action(
        on=Analysis,
        slug="add-to-report",
        title=_("Put in the report"),
        right=Right.EXAMINE,
        service=drafting.add_analysis,
        offered=lambda user, analysis: bool(sections.offers_of(analysis)),
        at_once=True,
    ),
    Action(
        on=Report,
        slug="submit",
        title=_("Submit for review"),
        done=_("The report is with the supervisors. You are told when it is returned or released."),
        right=Right.EXAMINE,
        service=drafting.submit,
        offered=lambda user, report: report.state in Report.WITH_EXAMINER,
        at_once=True,
        button="main",
    ),
    Action(
        on=Report,
        slug="edit",
        title=_("Edit the report"),
        right=Right.EXAMINE,
        form=forms.EditForm,
        service=drafting.edit,
        offered=lambda user, report: report.is_open,
        edits=True,
        template="reports/edit.html",
        context=lambda user, report: {"report": report, "findings": report.sections.all()},
    ),
    Action(
        on=Report,
        slug="choose-contents",
        title=_("Findings and items"),
        submit=_("Save"),
        right=Right.EXAMINE,
        form=forms.ContentsForm,
        service=drafting.choose,
        offered=lambda user, report: report.is_open,
        template="reports/edit.html",
        context=lambda user, report: {"report": report},
    ),
    Action(
        on=Report,
        slug="update-findings",
        title=_("Update the findings"),
        right=Right.EXAMINE,
        service=drafting.update_findings,
        at_once=True,
        button="none",
    ),
    Action(
        on=ReportSection,
        slug="remark",
        title=_("Remark on a finding"),
        right=Right.EXAMINE,
        form=forms.RemarkForm,
        service=drafting.remark_on,
        edits=True,
        template="reports/edit.html",
        context=lambda user, section: {"report": section.report, "findings": [section]},
    ),
    Reading(
        on=Report,
        slug="draft",
        title=_("Preview the PDF"),
        right=Right.CHANGE,
        read=showing.draft_pdf,
        offered=lambda user, report: report.is_open,
        logged="downloaded",
    ),
    Action(
        on=Report,
        slug="discard",
        title=_("Discard the draft"),
        intro=_("It stays on record in the laboratory, but can no longer be edited or released."),
        right=Right.EXAMINE,
        service=drafting.discard,
        offered=lambda user, report: report.state in Report.WITH_EXAMINER,
        button="more",
    ),
    Action(
        on=Report,
        slug="amend",
        title=_("Amend"),
        intro=_("This report stays as it is. A new version names it, and replaces it once it is released."),
        submit=_("Draft the new version"),
        right=Right.EXAMINE,
        form=forms.AmendmentForm,
        service=drafting.begin_amendment,
        offered=lambda user, report: (
            report.state == State.RELEASED and not report.amendments.exclude(state=State.DISCARDED).exists()
        ),
    ),
    Listing(
        on=None,
        title=_("Your reports in progress"),
        rows=lambda user, row: Report.objects.filter(state__in=Report.OPEN, contributors=user),
        columns=("title", NUMBER, "state", DUE),
        more="state=",
        roles=EXAMINERS,
        order=25,
    ),
]

REVIEW = [
    Reading(
        on=Report,
        slug="review",
        title=_("What changed, what is out of date, and every analysis"),
        right=Right.CHANGE,
        read=showing.review,
        button="none",
    ),
    Action(
        on=Report,
        slug="comment",
        title=_("Comment"),
        form=forms.CommentForm,
        service=review.comment,
        offered=lambda user, report: report.is_open,
        button="none",
    ),
    Action(
        on=Report,
        slug="release",
        title=_("Release"),
        intro=_(
            "You authorise this report in your own name. It goes to whoever asked for it, and can never be changed."
        ),
        submit=_("Release the report"),
        done=_("The report is released."),
        right=Right.SUPERVISE,
        form=forms.ReleaseForm,
        service=review.release,
        offered=review.may_decide,
        button="main",
    ),
    Action(
        on=Report,
        slug="return",
        title=_("Return"),
        submit=_("Return the report"),
        done=_("The report is back with its examiner."),
        right=Right.SUPERVISE,
        form=forms.ReturnForm,
        service=review.return_report,
        offered=lambda user, report: report.state in Report.WITH_REVIEWER,
    ),
    Action(
        on=Report,
        slug="approve",
        title=_("Approve, and release later"),
        intro=_("The report stays in the queue, marked as checked by you. Any edit voids your approval."),
        right=Right.SUPERVISE,
        form=forms.ApprovalForm,
        service=review.approve,
        offered=lambda user, report: report.state == State.SUBMITTED and review.may_decide(user, report),
        button="more",
    ),
    Resource(
        model=ReviewRound,
        slug="review-rounds",
        fields=("report", "number", "state", "submitted_by", "submitted_at", "reviewed_by", "reviewed_at"),
        detail_fields=("wording",),
        filters=("report",),
        roles=LABORATORY,
        pages=False,
    ),
    Panel(
        on=Report,
        template="reports/rounds.html",
        context=lambda user, report: (
            {"rounds": rounds}
            if (rounds := report.rounds.select_related("submitted_by", "reviewed_by").defer("wording"))
            else None
        ),
        roles=LABORATORY,
        side=True,
    ),
    Resource(
        model=ReviewComment,
        slug="review-comments",
        fields=("report", "about", "text", "author", "written_at"),
        filters=("report",),
        roles=LABORATORY,
        pages=False,
    ),
    Listing(
        on=None,
        title=_("Reports to review"),
        rows=lambda user, row: review.queue_of(user),
        columns=("title", NUMBER, "state", "author", DUE),
        empty=_("No report is waiting for you."),
        more="state=submitted",
        roles=SUPERVISORS,
        order=15,
    ),
]

STATIONERY = [
    Resource(
        model=Letterhead,
        slug="letterheads",
        fields=("unit", "name", "address", "accreditation", "logo"),
        filters=("unit",),
        roles=EVERYONE,
        pages=False,
    ),
    Reading(on=Letterhead, slug="logo", title=_("Logo"), read=letterheads.logo),
    Action(
        on=Unit,
        slug="set-letterhead",
        title=_("Set the letterhead"),
        intro=_(
            "It heads the unit's reports and custody histories. Released reports keep the one they have."
        ),
        submit=_("Save"),
        form=forms.LetterheadForm,
        service=letterheads.set_letterhead,
    ),
    Panel(
        on=Unit,
        template="reports/letterhead.html",
        context=lambda user, unit: {"letterhead": head} if (head := Letterhead.of(unit)).pk else None,
        roles=EVERYONE,
        order=10,
    ),
    Reading(
        on=Exhibit,
        slug="label",
        title=_("Print the label"),
        read=exhibits.label,
        logged="printed",
        button="more",
    ),
    Reading(
        on=Exhibit,
        slug="custody-history",
        title=_("Print the chain of custody"),
        read=exhibits.custody_history,
        logged="printed",
        button="more",
    ),
]

PARTS = [*REPORTS, *DRAFTING, *REVIEW, *STATIONERY]
