"""The examiner's side: drafting, editing, submitting and amending a report."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Max
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case, ExaminationRequest, Exhibit
from apps.portal.parts import Outcome
from apps.reports import sections
from apps.reports.models import Report, ReportPicture, ReportSection, ReviewRound
from apps.reports.sections import Lapse
from apps.reports.wording import items_of, wording_of
from intaglio.errors import BadInput

State = Report.State


def starting_values(user: User, case: Case, request: ExaminationRequest | None = None) -> dict[str, Any]:
    """A new report answers the request that is with this examiner, if there is one."""
    request = request or case.requests.filter(examiner=user, state="assigned").order_by("pk").first()
    exhibits = list(request.exhibits.all()) if request else []
    if request and exhibits:  # Samples taken for the examination, such as a suspect's writing, are items too.
        exhibits += case.exhibits.filter(added_at__gt=request.requested_at).exclude(requests=request)
    return {
        "title": case.title,
        "request": request,
        "question": request.question if request else "",
        "exhibits": exhibits or list(case.exhibits.all()),
    }


def draft(
    user: User,
    case: Case,
    *,
    exhibits: Iterable[Exhibit] = (),
    findings: Sequence[str] = (),
    request: ExaminationRequest | None = None,
    **text: Any,
) -> Report:
    frozen = sections.freeze_chosen(case, findings)
    with audited():
        Case.objects.select_for_update().get(pk=case.pk)  # Two reports begun at once get two numbers.
        report = Report.objects.create(
            case=case,
            position=(case.reports.aggregate(last=Max("position"))["last"] or 0) + 1,
            request=request,
            laboratory=request.laboratory if request else user.unit,
            author=user,
            **text,
        )
        report.exhibits.set(exhibits)
        report.contributors.add(user)
        for finding in frozen:
            sections.keep(report, finding)
        record(user, "drafted", report, findings=list(findings))
    return report


def draft_answer(user: User, asked: ExaminationRequest, /, **values: Any) -> Report:
    return draft(user, asked.case, request=asked, **values)


def add_analysis(user: User, analysis: Analysis | None) -> Outcome:
    keys = [offer.key for offer in sections.offers_of(analysis)]
    if not keys or analysis is None or analysis.case is None:
        raise BadInput(_("This analysis has no finding that a report can carry."))
    return add_findings(user, analysis.case, keys)


def add_findings(user: User, case: Case, keys: Sequence[str]) -> Outcome:
    """Into the case's newest draft, or into a new report, whose opinion is asked for next."""
    report = case.reports.filter(state__in=Report.WITH_EXAMINER).order_by("pk").last()
    if report is None:
        report = draft(user, case, findings=keys, **starting_values(user, case))
        return Outcome(report, url=reverse("report-edit", args=[report.pk]))
    _take(user, report, sections.freeze_chosen(report.case, keys))
    return Outcome(report)


def edit(user: User, report: Report, **text: Any) -> None:
    with _editing(user, report):
        amend(user, report, **text)


def remark_on(user: User, section: ReportSection, *, remark: str) -> None:
    with _editing(user, section.report):
        amend(user, section, remark=remark)


def choose(user: User, report: Report, *, exhibits: Iterable[Exhibit], findings: Sequence[str]) -> None:
    """A finding that the report already has stays as it was frozen, and its exhibits stay listed."""
    held = set(report.sections.values_list("key", flat=True))
    frozen = sections.freeze_chosen(report.case, set(findings) - held)
    with _editing(user, report):
        _take(user, report, frozen, drop=held - set(findings))
        report.exhibits.set([*exhibits, *sections.exhibits_of(report)])
        record(user, "changed", report, exhibits=[item.number for item in items_of(report)])


def update_findings(user: User, report: Report) -> Outcome:
    """Take again what has changed, and drop what is gone. A stale analysis has to be run anew instead."""
    lapsed = sections.lapses(report)
    changed = [section.key for section, lapse in lapsed.items() if lapse in (Lapse.CHANGED, Lapse.DRIFTED)]
    gone = [section for section, lapse in lapsed.items() if lapse is Lapse.GONE]
    frozen = sections.freeze_chosen(report.case, changed)
    _take(user, report, frozen, drop={section.key for section in gone})
    notes = [_("“%(title)s” was taken again: read it.") % {"title": one.offer.title} for one in frozen]
    notes += [_("“%(title)s” was taken out.") % {"title": section.title} for section in gone]
    return Outcome(report, notes)


def submit(user: User, report: Report) -> Outcome:
    stale = refuse_altered_findings(sections.lapses(report))
    completed = sections.completed(report, stale)
    with audited():
        lock(report, Report.WITH_EXAMINER)
        _refuse_incomplete(report)
        if completed:
            _take(user, report, completed)
        report.contributors.add(user)
        number = report.rounds.count() + 1
        report.rounds.create(number=number, wording=wording_of(report), submitted_by=user)
        move(report, State.SUBMITTED)
        reviewers = list(report.reviewers())
        notify(reviewers, _("Report %(number)s is waiting for review.") % {"number": report.number}, report)
        record(user, "submitted", report, round=number)
    warnings = [
        _("Submitted, but “%(title)s” is out of date, and the reviewer will see that.") % {"title": section}
        for section in stale
    ]
    if not reviewers:
        warnings.append(no_reviewer())
    return Outcome(report, warnings)


@audited()
def discard(user: User, report: Report) -> None:
    """It stays on record, and keeps its number."""
    lock(report, Report.WITH_EXAMINER)
    move(report, State.DISCARDED)
    record(user, "discarded", report)


@audited()
def begin_amendment(user: User, released: Report, *, amendment_reason: str) -> Report:
    lock(released, [State.RELEASED])
    if later := released.amendments.exclude(state=State.DISCARDED).first():
        raise BadInput(_("%(number)s already amends this report. Work on that.") % {"number": later.number})
    versions = released.case.reports.filter(position=released.position)
    carried = ("case", "position", "request", "laboratory", "title", "question", "opinion", "inconclusive")
    report = Report.objects.create(
        **{name: getattr(released, name) for name in (*carried, "deviations")},
        version=versions.aggregate(last=Max("version"))["last"] + 1,
        replaces=released,
        amendment_reason=amendment_reason,
        author=user,
    )
    report.exhibits.set(released.exhibits.all())
    report.contributors.add(user, *released.contributors.all())
    for model in (ReportSection, ReportPicture):
        for part in model.objects.filter(report=released):
            part.pk, part.report = None, report
            part.save()
    record(user, "drafted", report, replaces=released.number, reason=amendment_reason)
    return report


def no_reviewer() -> str:
    return _(
        "No supervisor of the laboratory is free of this report, so nobody can release it yet. An "
        "administrator can invite one, or a supervisor of the case can bring in one from another unit, with "
        "“Add a colleague” on the case."
    )


def refuse_altered_findings(lapsed: dict[ReportSection, Lapse]) -> list[ReportSection]:
    """Refuse a report that concludes what its findings no longer do. Return its other out-of-date sections."""
    for section, lapse in lapsed.items():
        if lapse.stops_release:
            message = _("“%(title)s”: %(why)s An examiner has to update the report's findings first.")
            raise BadInput(message % {"title": section, "why": lapse.label})
    return list(lapsed)


def lock(report: Report, states: Sequence[str]) -> None:
    report.refresh_from_db(from_queryset=Report.objects.select_for_update())
    refuse_unless(report, states)


def refuse_unless(report: Report, states: Sequence[str]) -> None:
    if report.state in states:
        return
    if report.state == State.RELEASED:
        raise BadInput(_("This report is released and never changes. An examiner can amend it."))
    raise BadInput(
        _("That cannot be done to a report in the state “%(state)s”.") % {"state": State(report.state).label}
    )


def move(report: Report, state: str) -> None:
    report.state = state
    report.save()


@contextmanager
def _editing(user: User, report: Report) -> Iterator[None]:
    """Any change to the words makes `user` a contributor, and voids a review or an approval."""
    with audited():
        lock(report, Report.OPEN)
        before = wording_of(report)
        yield
        if wording_of(report) == before:
            return
        report.contributors.add(user)
        if report.state in Report.WITH_REVIEWER:
            voided = report.rounds.latest("number")
            voided.state = ReviewRound.State.VOIDED
            voided.save()
            record(user, f"voided the {'approval' if report.state == State.APPROVED else 'review'}", report)
            text = _("Report %(number)s was edited after you approved it, which voids the approval.")
            notify(filter(None, [voided.reviewed_by]), text % {"number": report.number}, report, actor=user)
            move(report, State.DRAFT)


def _take(user: User, report: Report, frozen: Sequence[sections.Frozen], drop: Iterable[str] = ()) -> None:
    with _editing(user, report):
        report.sections.filter(key__in=drop).delete()
        for finding in frozen:
            sections.keep(report, finding)
        if frozen or drop:
            record(user, "changed", report, taken=[one.offer.key for one in frozen], dropped=sorted(drop))


def _refuse_incomplete(report: Report) -> None:
    if not report.question:
        raise BadInput(_("Edit the report, and state the question that it answers."))
    if not report.opinion:
        raise BadInput(
            _("Edit the report, and give your opinion. It may be that the examination is inconclusive.")
        )
    if not report.exhibits.exists():
        raise BadInput(_("A report names the items examined. Choose them under “Findings and items”."))
