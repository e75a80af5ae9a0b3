"""What a report's PDF says. The letters in comments are those of ISO/IEC 17025:2017, 7.8.2.1."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Min
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.cases.models import CustodyEvent
from apps.documents.models import Document
from apps.gate import LABORATORY
from apps.reports.models import Report, ReportSection
from apps.reports.printing import day, moment, stationery
from apps.reports.wording import describe_item, items_of, own_headings

FINDINGS_CHAPTER = 4


@dataclass(frozen=True)
class Release:
    by: User
    at: datetime
    is_sealed: bool


def of_report(report: Report, lapsed: Collection[ReportSection], release: Release | None) -> dict[str, Any]:
    """Without a release, a draft."""
    with translation.override(settings.LANGUAGE_CODE):
        at = release.at if release else timezone.now()
        sections = list(report.sections.select_related("analysis__requested_by"))
        replaced = report.replaces
        return stationery(report.laboratory, title=report.title, number=report.number, at=at) | {  # a, b, d
            "watermark": "" if release else _("DRAFT"),
            "kind": _("Amended examination report") if replaced else _("Examination report"),
            "particulars": _particulars(report, release),
            "amendment": replaced and _amendment(report, replaced),
            "question": report.question,
            "opinion": report.opinion,
            "inconclusive": report.inconclusive,
            "items": _items(report),
            "findings": [_finding(section, section in lapsed) for section in sections],
            "analyses": _analyses(report, sections),
            "deviations": report.deviations or _("None is recorded."),  # k, n, p
            "statements": statements(release),
            "signatures": _signatures(report, release),
            "words": own_headings() | _words(report),
        }


def analyses_of(report: Report, sections: Sequence[ReportSection]) -> list[tuple[Analysis, str]]:
    """Every analysis run for the case, each with the number of the section that reports it, if one does."""
    places = {one.analysis_id: f"{FINDINGS_CHAPTER}.{place}" for place, one in enumerate(sections, 1)}
    analyses = report.case.analyses.select_related("requested_by").defer("result", "parameters")
    if report.released_at:
        analyses = analyses.filter(requested_at__lte=report.released_at)
    return [(analysis, places.get(analysis.pk, "")) for analysis in analyses.order_by("pk")]


def _particulars(report: Report, release: Release | None) -> list[tuple[str, str]]:
    case, request = report.case, report.request
    customer = request.requested_by if request else case.owner
    contact = [
        customer.name,
        customer.unit.name,
        customer.telephone or customer.email or customer.unit.contact,
    ]
    pairs = [
        (_("Report number"), report.number),
        (_("Date of issue"), day(release.at) if release else _("Not yet released")),  # j
        (_("Case"), case.number),
        (_("Force's reference"), case.reference),
        (_("Requested"), day(request.requested_at) if request else ""),
        (_("Examined"), _period(report)),  # i
        (_("Examiner"), report.author.name),
        (_("Prepared for"), _joined(contact, " · ")),  # e
    ]
    return [(label, value) for label, value in pairs if value]


def _period(report: Report) -> str:
    examined = CustodyEvent.objects.filter(exhibit__in=report.exhibits.all(), act=CustodyEvent.Act.EXAMINED)
    starts: list[Any] = [
        report.drafted_at,
        report.replaces and report.case.reports.get(position=report.position, version=1).drafted_at,
        report.sections.aggregate(at=Min("analysis__requested_at"))["at"],
        examined.aggregate(at=Min("at"))["at"],
    ]
    submitted = report.rounds.last() if report.state in Report.WITH_REVIEWER else None
    first, last = day(min(filter(None, starts))), day(submitted.submitted_at if submitted else timezone.now())
    return first if first == last else f"{first} – {last}"


def _amendment(report: Report, replaced: Report) -> str:
    assert replaced.released_at
    text = _(
        "This report replaces %(number)s of %(day)s (SHA-256 %(hash)s), which is no longer to be relied on."
    )
    values = {"number": replaced.number, "day": day(replaced.released_at), "hash": replaced.pdf_id}
    return f"{text % values}\n\n{report.amendment_reason}"


def _items(report: Report) -> dict[str, Any]:  # g, h
    items = items_of(report)
    receipts: dict[int, CustodyEvent] = {}
    events = CustodyEvent.objects.filter(exhibit__in=items, act=CustodyEvent.Act.RECEIVED)
    for event in events.select_related("recorded_by").order_by("pk"):
        # The laboratory's last receipt before the report, or failing that the first of all.
        by_laboratory = event.recorded_by.holds(LABORATORY) and event.at <= report.drafted_at
        if event.exhibit_id not in receipts or by_laboratory:
            receipts[event.exhibit_id] = event
    rows = []
    for item in items:
        receipt = receipts.get(item.pk)
        received = _receipt(receipt) if receipt else day(item.added_at)
        rows.append([item.number, describe_item(item), received])
    numbers = {item.pk: item.number for item in items}
    documents = Document.objects.filter(exhibit__in=items).order_by("exhibit__position", "pk")
    return {
        "columns": [_("Item"), _("Description"), _("Received, by whom, and condition")],
        "rows": rows,
        "file_columns": [_("Item"), _("File"), "SHA-256"],
        "files": [[numbers[one.exhibit_id], one.name, one.file_id] for one in documents],
    }


def _receipt(event: CustodyEvent) -> str:
    return _joined([f"{day(event.at)} · {event.holder}", event.note])


def _finding(section: ReportSection, is_lapsed: bool) -> dict[str, Any]:  # f, m
    record = []
    if analysis := section.analysis:
        record = [
            (_("Analysis"), f"{analysis.pk} · {_method(analysis)} · Intaglio {analysis.release}"),
            (_("Run"), _joined([moment(analysis.requested_at), analysis.requested_by], " · ")),
            *((_("Input “%(name)s”") % {"name": name}, sha) for name, sha in analysis.input_hashes.items()),
        ]
    own = {"key": section.key, "title": section.title, "remark": section.remark, "record": record}
    return {**section.finding, **own, "out_of_date": is_lapsed}


def _analyses(report: Report, sections: Sequence[ReportSection]) -> dict[str, Any]:
    rows = [
        [
            str(analysis.pk),
            analysis.title,
            _method(analysis),
            _joined([day(analysis.requested_at), analysis.requested_by]),
            str(analysis.get_state_display()),
            place or _("No"),
        ]
        for analysis, place in analyses_of(report, sections)
    ]
    return {
        "columns": [_("No."), _("Analysis"), _("Method"), _("Started"), _("State"), _("Reported")],
        "rows": rows,
    }


def _method(analysis: Analysis) -> str:
    return analysis.method + (f" v{analysis.method_version}" if analysis.method_version else "")


def statements(release: Release | None) -> list[str]:
    said = [
        _("The results relate only to the items examined, as they were received."),  # l
        _(
            "The question, and the descriptions and origin of the items, are as they were given to the laboratory."
        ),
        _(
            "Unless a deviation says otherwise, the work was done in the laboratory named on the first page."
        ),  # c
        _(
            "A computed result ranks or weighs evidence; it identifies nobody. The opinion is the examiner's own."
        ),
        _("This report may be reproduced only in full, unless the laboratory agrees otherwise."),
    ]
    if release:
        said.append(
            _("The laboratory keeps the SHA-256 of this file, against which any copy can be checked.")
        )
    if release and release.is_sealed:
        said.append(_("The file carries the laboratory's electronic seal (PAdES)."))
    return said


def _signatures(report: Report, release: Release | None) -> list[dict[str, str]]:  # o
    def line(role: str, person: User, at: datetime | None) -> dict[str, str]:
        return {"role": role, "name": person.name, "detail": _joined([person.unit.name, at and moment(at)])}

    current = report.rounds.last() if report.state in Report.WITH_REVIEWER else None
    lines = [line(_("Examiner"), report.author, current.submitted_at if current else None)]
    others = report.contributors.exclude(pk=report.author_id).select_related("unit").order_by("name", "pk")
    lines += [line(_("Contributed"), person, None) for person in others]
    if current and current.reviewed_by and not (release and release.by == current.reviewed_by):
        lines.append(line(_("Reviewed"), current.reviewed_by, current.reviewed_at))
    if release:
        return [*lines, line(_("Reviewed and authorised"), release.by, release.at)]
    return [*lines, {"role": _("Reviewed and authorised"), "name": _("Not yet released"), "detail": ""}]


def _words(report: Report) -> dict[str, Any]:
    return {
        "inconclusive": _("Inconclusive"),
        "findings": _("Findings"),
        "no_findings": _(
            "The opinion rests on the examiner's own examination. No computed finding is reported."
        ),
        "overview": [_("No."), _("Finding"), _("Conclusion"), _("Page")],
        "remark": _("Examiner's remark"),
        "method": _("Method"),
        "limits": _("Limits"),
        "record": _("Record of the computation, with the SHA-256 of its inputs"),
        "out_of_date": _("Out of date: what this finding was made from has changed since."),
        "figure": _("Figure"),
        "analyses": _("Every analysis run for the case"),
        "analyses_intro": _("The list is complete, whether or not an analysis is reported above."),
        "no_analyses": _("No analysis was run in this case."),
        "statements": _("Statements"),
        "authorisation": _("Authorisation"),
        "files": _("The files of the items, as received"),
        "end": _("End of report %(number)s") % {"number": report.number},  # d
    }


def _joined(parts: Iterable[object], between: str = "\n") -> str:
    return between.join(str(part) for part in parts if part)
