"""The supervisor's side: commenting on a report, and returning, approving or releasing it."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case, ExaminationRequest, Standing
from apps.documents import files
from apps.reports import contents, printing, sealing
from apps.reports.drafting import lock, move, refuse_altered_findings, refuse_unless
from apps.reports.models import Report, ReportSection, ReviewComment, ReviewRound
from apps.reports.sections import Lapse, lapses
from apps.reports.wording import wording_of
from intaglio.errors import BadInput

State = Report.State


def queue_of(user: User) -> QuerySet[Report]:
    """What `user` can decide on, as `Report.reviewers` has it, the most pressing first."""
    brought_in = user.memberships.filter(standing=Standing.REVIEWER).values("case")
    waiting = Report.objects.filter(
        Q(laboratory=user.unit_id) | Q(case__in=brought_in), state__in=Report.WITH_REVIEWER
    )
    return waiting.exclude(contributors=user).order_by(F("request__due_on").asc(nulls_last=True), "pk")


def may_decide(user: User, report: Report) -> bool:
    return report.state in Report.WITH_REVIEWER and report.reviewers().filter(pk=user.pk).exists()


@audited()
def comment(user: User, report: Report, *, text: str, about: str = "") -> ReviewComment:
    lock(report, Report.OPEN)
    said = report.comments.create(author=user, text=text, about=about)
    record(user, "added", said)
    return said


@audited()
def return_report(user: User, report: Report, *, note: str = "") -> None:
    lock(report, Report.WITH_REVIEWER)
    current = report.rounds.latest("number")
    if note:
        comment(user, report, text=note)
    elif not report.comments.filter(author=user, written_at__gte=current.submitted_at).exists():
        raise BadInput(_("Say what should change, here or in a comment on a section."))
    _decide(user, report, current, State.RETURNED)
    text = _("Report %(number)s was returned with comments.") % {"number": report.number}
    notify([report.author, current.submitted_by], text, report, actor=user)


def approve(user: User, report: Report, *, round: int) -> None:
    """For a laboratory where one supervisor checks a report and another, or a later day, releases it."""
    refuse_altered_findings(lapses(report))
    with audited():
        lock(report, [State.SUBMITTED])
        current = _reviewed_round(user, report, round)
        _decide(user, report, current, State.APPROVED)
        text = _("Report %(number)s is approved, and waits for release.") % {"number": report.number}
        notify([report.author, *report.reviewers()], text, report, actor=user)


def release(
    user: User,
    report: Report,
    *,
    round: int,
    out_of_date: Iterable[ReportSection] = (),
    lapsed: dict[ReportSection, Lapse] | None = None,
) -> None:
    """`round` is the submission that `user` read; `out_of_date`, the stale sections that they accept.

    Finding what has `lapsed` is slow, so a caller who has just done so passes it on.
    """
    refuse_unless(report, Report.WITH_REVIEWER)
    _reviewed_round(user, report, round)
    stale = refuse_altered_findings(lapses(report) if lapsed is None else lapsed)
    for section in stale:
        if section not in out_of_date:
            message = _(
                "“%(title)s” is out of date. Return the report, or accept that finding by ticking it."
            )
            raise BadInput(message % {"title": section})

    # Setting and sealing take a second, so they come before the lock, and the checks are made again under it.
    now, signer = timezone.now(), sealing.signer()
    printed = contents.of_report(report, stale, contents.Release(user, now, signer is not None))
    pdf = printing.typeset("report", printed)
    pdf = sealing.seal(pdf, signer) if signer else pdf
    with audited():
        lock(report, Report.WITH_REVIEWER)
        current = _reviewed_round(user, report, round)
        report.released_by, report.released_at, report.printed = user, now, printed
        report.pdf, report.is_sealed = files.store(pdf, "application/pdf"), signer is not None
        if logo := printed["logo"]:  # A copy may have to be set after the letterhead has changed.
            report.pictures.get_or_create(file_id=logo["sha256"])
        accepted = [section.key for section in stale]
        _decide(user, report, current, State.RELEASED, sha256=report.pdf_id, out_of_date=accepted)
        _deliver(user, report)


def _reviewed_round(user: User, report: Report, number: int) -> ReviewRound:
    """The current round, once it is sure that `user` may vouch for it and has read what it now says."""
    if report.contributors.filter(pk=user.pk).exists():
        raise BadInput(_("You contributed to this report, so another supervisor has to review it."))
    if not may_decide(user, report):
        message = _(
            "Only a supervisor of %(laboratory)s, or one brought in to supervise the case, reviews this."
        )
        raise BadInput(message % {"laboratory": report.laboratory})
    if report.case.state != Case.State.OPEN:
        raise BadInput(_("The case is closed. Reopen it first."))
    current = report.rounds.latest("number")
    if current.number != number:
        raise BadInput(_("The report was edited and submitted again after you opened it. Read it again."))
    if current.wording != wording_of(report):
        raise BadInput(
            _(
                "An item's details changed after the report was submitted. Return it, for the examiner to check."
            )
        )
    return current


def _decide(user: User, report: Report, current: ReviewRound, state: str, **details: object) -> None:
    if current.state != ReviewRound.State.APPROVED or state != State.RELEASED:  # An approver stays on record.
        current.reviewed_by, current.reviewed_at = user, timezone.now()
    current.state = state
    current.save()
    move(report, state)
    record(user, str(state), report, round=current.number, **details)


def _deliver(user: User, report: Report) -> None:
    told = {report.author, report.case.owner}
    if request := ExaminationRequest.objects.select_for_update().filter(pk=report.request_id or 0).first():
        told.add(request.requested_by)
        if request.is_pending:
            amend(user, request, state=ExaminationRequest.State.ANSWERED)
    text = _("Report %(number)s is released.") % {"number": report.number}
    if report.replaces:
        text += " " + _("It replaces %(number)s.") % {"number": report.replaces.number}
    notify((person for person in told if report.permits(person)), text, report, actor=user)
