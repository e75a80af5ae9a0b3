"""The ranked list on a search's page, with the samples behind each place."""

from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.gate import Right
from apps.portal.parts import Download
from apps.writers.models import Sample, Writer, code_of
from apps.writers.services import collection, crops
from apps.writers.services.identification import candidates_of
from apps.writers.services.intake import comparable_with
from intaglio.handwriting import plates

COLUMNS = 10
PAIRS_A_CHARACTER = 2


def speaking(candidate: dict[str, Any], side: str) -> list[str]:
    """The characters that speak "for" or "against" a candidate, the most telling first."""
    characters = [one for one in candidate["characters"] if one["speaks"] == side]
    return [one["character"] for one in sorted(characters, key=lambda one: -abs(one["weight"]))]


def writers_of(analysis: Analysis) -> dict[int, Writer]:
    """Those that were erased since are missing."""
    ids = [candidate["writer"] for candidate in candidates_of(analysis)]
    return Writer.objects.select_related("case__owner").in_bulk(ids)


def ranked_list(user: User, analysis: Analysis) -> dict[str, Any]:
    writers = writers_of(analysis)
    readable = set(Writer.restrict(user).filter(pk__in=writers))
    listed = []
    for place, candidate in enumerate(candidates_of(analysis), 1):
        writer = writers.get(candidate["writer"])
        listed.append(
            {
                "place": place,
                "rank": candidate["rank"],
                "id": candidate["writer"],
                "code": code_of(candidate["writer"]),
                "writer": writer if writer in readable else None,
                "case_number": writer.case.number if writer else "",
                "owner": writer.case.owner.name if writer else "",
                "available": bool(writer and (writer.enrolled or writer.case_id == analysis.case_id)),
                "for": speaking(candidate, "for"),
                "against": speaking(candidate, "against"),
            }
        )
    return {
        "candidates": listed,
        "may_go_on": analysis.permits(user, Right.EXAMINE),
        "collection_changed": collection.has_changed_since(analysis),
    }


def nearest_samples(user: User, analysis: Analysis, *, place: int) -> Download:
    """Drawn anew each time, so that a writer who is erased or withdrawn is no longer shown."""
    candidates = candidates_of(analysis)
    if not 1 <= place <= len(candidates):
        raise Http404
    pairs = [
        (one, *pair)
        for one in candidates[place - 1]["characters"]
        for pair in one["pairs"][:PAIRS_A_CHARACTER]
        if pair[1] is not None
    ]
    assert analysis.case is not None
    samples = Sample.objects.select_related("page")
    shown = samples.filter(writer=analysis.subject_id).in_bulk([pair[1] for pair in pairs])
    shown |= samples.filter(writer__in=comparable_with(analysis.case)).in_bulk([pair[2] for pair in pairs])
    signs = {"for": _("for"), "against": _("against"), "neither": ""}
    cells = []
    for index, (character, *ids) in enumerate(pairs):
        line, column = divmod(index, COLUMNS)
        top = line * (2 * plates.ROW + 2 * plates.CAPTION)
        cells.append(plates.Cell(column, top, f"{character['character']} {signs[character['speaks']]}"))
        cells += [
            plates.Cell(column, top + plates.CAPTION + row * plates.ROW, pixels=crops.pixels_of(shown[pk]))
            for row, pk in enumerate(ids)
            if pk in shown
        ]
    return Download(plates.plate(cells, COLUMNS), "image/svg+xml")
