"""What a report says, part by part as plain text: what a review approves, and what two rounds are compared on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from django.utils.translation import gettext as _

from apps.cases.models import Exhibit
from apps.reports.models import Report, ReportSection

Wording = dict[str, str]
CONTEXT_WORDS = 12
LONGEST_COMPARISON = 2000
"""In words. Beyond it, common words are not matched one by one, which would take long."""


@dataclass(frozen=True)
class Change:
    key: str
    heading: str
    pieces: list[tuple[str, str]]
    """`same`, `removed` or `added`, and the words."""


def own_headings() -> dict[str, str]:
    """The parts of a report that are no finding."""
    return {
        "title": _("Title"),
        "amendment": _("Amendment"),
        "question": _("Question"),
        "opinion": _("Opinion and interpretation"),
        "exhibits": _("Items examined"),
        "deviations": _("Sampling and deviations"),
    }


def items_of(report: Report) -> list[Exhibit]:
    return list(report.exhibits.select_related("person").order_by("position"))


def describe_item(exhibit: Exhibit) -> str:
    lines = [exhibit.description]
    if exhibit.person:
        lines.append(_("Taken from: %(name)s") % {"name": exhibit.person.name})
    if exhibit.seal:
        lines.append(_("Seal or bag: %(seal)s") % {"seal": exhibit.seal})
    return "\n".join(lines)


def wording_of(report: Report) -> Wording:
    return {
        "title": report.title,
        "amendment": report.amendment_reason,
        "question": report.question,
        "opinion": f"{_('Inconclusive.')}\n{report.opinion}" if report.inconclusive else report.opinion,
        "exhibits": "\n".join(f"{item.number} {describe_item(item)}" for item in items_of(report)),
        "deviations": report.deviations,
    } | {section.key: "\n".join(filter(None, _lines(section))) for section in report.sections.all()}


def changes(before: Wording, after: Wording) -> list[Change]:
    found = []
    for key in {**after, **before}:
        old, new = before.get(key, ""), after.get(key, "")
        if old != new:
            heading = own_headings().get(key) or (new or old).partition("\n")[0]
            found.append(Change(key, heading, _compare(old, new)))
    return found


def _lines(section: ReportSection) -> Iterator[str]:
    finding: dict[str, Any] = section.finding
    yield from (section.title, finding["conclusion"], section.remark)
    for block in finding["blocks"]:
        yield from (block["heading"], block.get("text", ""))
        for row in [block.get("columns", []), *block.get("rows", []), *block.get("pairs", [])]:
            yield " · ".join(map(str, row))
        if block["kind"] == "picture":
            yield f"{block['caption']} [{block['sha256'][:12]}]"
    yield from (finding["method"], *finding["limits"])


def _compare(old: str, new: str) -> list[tuple[str, str]]:
    before, after = (re.findall(r"\S+\s*", f"{text} ") for text in (old, new))
    if not before or not after:  # A whole part came or went; the report itself shows the rest.
        words = before or after
        shown = "".join(words[: 4 * CONTEXT_WORDS]) + ("…" if len(words) > 4 * CONTEXT_WORDS else "")
        return [("removed" if before else "added", shown)]
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > LONGEST_COMPARISON)
    pieces = []
    for verb, start, end, new_start, new_end in matcher.get_opcodes():
        words = before[start:end]
        if verb != "equal":
            pieces += [("removed", "".join(words)), ("added", "".join(after[new_start:new_end]))]
        elif len(words) > 3 * CONTEXT_WORDS:
            pieces.append(("same", "".join([*words[:CONTEXT_WORDS], "… ", *words[-CONTEXT_WORDS:]])))
        else:
            pieces.append(("same", "".join(words)))
    return [piece for piece in pieces if piece[1]]
