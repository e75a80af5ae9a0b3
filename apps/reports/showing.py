"""A report on its page and in the API."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cases.models import Case
from apps.documents import files
from apps.documents.models import StoredFile
from apps.gate import LABORATORY, Right
from apps.portal import layout
from apps.portal.parts import Download
from apps.reports import contents, drafting, printing, sections
from apps.reports.models import Report, ReportSection
from apps.reports.wording import Change, changes, describe_item, items_of, wording_of
from intaglio.errors import BadInput


def page(user: User, report: Report) -> dict[str, Any]:
    held = list(report.sections.all())
    if report.printed:  # An exhibit may be described anew later; the report stays as it was released.
        items = [row[:2] for row in report.printed["items"]["rows"]]
        lapsed = {
            one["key"]: sections.Lapse.STALE for one in report.printed["findings"] if one["out_of_date"]
        }
    else:
        items, lapsed = [[item.number, describe_item(item)] for item in items_of(report)], {}
    context: dict[str, Any] = {"items": items}
    if user.holds(LABORATORY):
        context |= _for_the_laboratory(user, report, held)
        lapsed |= context["out_of_date"]
    findings = [
        {
            "section": section,
            "number": f"{contents.FINDINGS_CHAPTER}.{place}",
            "finding": _with_urls(section),
            "lapse": lapsed.get(section.key),
            "comments": context.get("comments", {}).get(section.key),
        }
        for place, section in enumerate(held, 1)
    ]
    return context | {"findings": findings}


def review(user: User, report: Report) -> dict[str, Any]:
    """What a reviewer needs beside the report."""
    lapsed = sections.lapses(report)
    since, changed = _changes(report)
    analyses = contents.analyses_of(report, list(report.sections.defer("finding")))
    return {
        "round": report.rounds.count(),
        "out_of_date": {section.key: lapse for section, lapse in lapsed.items()},
        "changed_since": since,
        "changes": changed,
        "analyses": [
            {"id": one.pk, "title": one.title, "state": one.state, "state_name": one.get_state_display()}
            | {"section": place}
            for one, place in analyses
        ],
        "reviewers": [person.pk for person in report.reviewers()],
    }


def findings_on_offer(user: User, case: Case) -> dict[str, Any]:
    return {
        "findings": [
            {"key": key, "title": offer.title, "url": offer.url, "is_stale": sections.is_stale(offer)}
            for key, offer in sections.offers_by_key(case).items()
        ]
    }


def released_pdf(user: User, report: Report) -> Download:
    if report.pdf is None:
        raise BadInput(_("This report is not released. Its draft can be previewed."))
    return Download(files.read(report.pdf), "application/pdf", f"{report.number}.pdf")


def draft_pdf(user: User, report: Report) -> Download:
    if report.pdf_id:
        raise BadInput(_("This report is released, and no longer a draft."))
    pdf = printing.typeset("report", contents.of_report(report, sections.lapses(report), None))
    return Download(pdf, "application/pdf", f"{report.number}-draft.pdf")


def picture(user: User, section: ReportSection, *, name: str) -> Download:
    for block in sections.pictures_in(section.finding):
        if block["name"] == name:
            return Download(files.read(StoredFile.objects.get(pk=block["sha256"])), block["media_type"])
    raise Http404


def _for_the_laboratory(user: User, report: Report, held: list[ReportSection]) -> dict[str, Any]:
    found = review(user, report)
    shown_parts = {"question", "opinion", "exhibits", *(section.key for section in held)}
    comments = defaultdict(list)
    for comment in report.comments.select_related("author"):
        comments[comment.about if comment.about in shown_parts else "whole"].append(comment)
    # A decision names the round that this page shows, so it cannot fall on words that came later.
    buttons = [
        replace(button, url=f"{button.url}?round={found['round']}")
        if button.slug in ("approve", "release")
        else button
        for button in layout.buttons(user, Report, report)
    ]
    in_review = report.state in Report.WITH_REVIEWER
    return found | {
        "is_laboratory": True,
        "comments": dict(comments),
        "buttons": buttons,
        "may_comment": any(button.slug == "comment" for button in buttons),
        "may_edit": report.is_open and report.permits(user, Right.EXAMINE),
        "must_update": any(lapse is not sections.Lapse.STALE for lapse in found["out_of_date"].values()),
        "no_reviewer": drafting.no_reviewer() if in_review and not found["reviewers"] else "",
        "is_own": in_review and user.is_supervisor and report.contributors.filter(pk=user.pk).exists(),
        "later": report.amendments.filter(state__in=Report.OPEN).first(),
    }


def _changes(report: Report) -> tuple[str, list[Change]]:
    """Since the last round that a supervisor decided on; failing that, the last at all, or the report amended."""
    if not report.is_open:
        return "", []
    rounds = list(report.rounds.all())
    current = rounds.pop() if report.state in Report.WITH_REVIEWER else None
    earlier = [one for one in rounds if one.reviewed_by_id] or rounds
    now = wording_of(report)
    if current and current.wording != now:
        return _("it was submitted"), changes(current.wording, now)
    if earlier:
        return _("round %(number)d") % {"number": earlier[-1].number}, changes(earlier[-1].wording, now)
    if report.replaces:
        return report.replaces.number, changes(report.replaces.rounds.latest("number").wording, now)
    return "", []


def _with_urls(section: ReportSection) -> dict[str, Any]:
    for block in sections.pictures_in(section.finding):
        block["url"] = reverse("api:reportsection-picture", args=[section.pk, block["name"]])
    finding: dict[str, Any] = section.finding
    return finding
