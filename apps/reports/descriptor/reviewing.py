from django.utils.translation import gettext_lazy as _

from apps.gate import LABORATORY, SUPERVISORS, Right
from apps.portal.parts import Action, Listing, Panel, Reading, Resource
from apps.reports import forms, review, showing
from apps.reports.descriptor.reading import DUE, NUMBER
from apps.reports.models import Report, ReviewComment, ReviewRound

State = Report.State

PARTS = [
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
