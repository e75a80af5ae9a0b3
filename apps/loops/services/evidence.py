"""What a likelihood ratio is computed from, as the case stands now."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis
from apps.analyses.services import Arrays, is_frozen_from
from apps.gate import Right
from apps.loops.models import LikelihoodRatio, Loop, LoopSet
from apps.loops.services import measuring, sets
from apps.writers.models import Sample, Writer, Writing, code_of
from apps.writers.services.samples import exhibits_of
from intaglio import loops
from intaglio.errors import BadInput
from intaglio.loops.limits import HARMONICS

DECISIVE = ("left_out_loops", "disguise", "copies")


@dataclass(frozen=True)
class Evidence:
    inputs: dict[str, Arrays]
    parameters: dict[str, Any]


def gather(ratio: LikelihoodRatio) -> Evidence:
    """Of another case's writer it holds the code, the features and nothing that anyone typed."""
    if ratio.reference is None:
        raise BadInput(_("The known writer's case has been erased."))
    background, choices = ratio.background, ratio.choices
    inputs: dict[str, Arrays] = {}
    described: dict[str, Any] = {}
    left_out, copies, disguise = [], [], choices["disguise"]
    for side, loop_set in ratio.sides().items():
        is_own = loop_set.case_id == ratio.case_id
        if not (is_own or loop_set.writer.enrolled):
            raise BadInput(_("The known writer has left the reference collection."))
        rows = _rows(ratio, loop_set)
        if pages := sets.unsized_pages(rows):
            message = _("Pages of %(code)s have no resolution. Ask the owner of case %(case)s to state it.")
            elsewhere = {"code": code_of(loop_set.writer_id), "case": loop_set.case.number}
            raise sets.resolution_missing(pages) if is_own else BadInput(message % elsewhere)
        # Four harmonics are what tells a loop that is also in the background.
        measured = sets.features(rows, side, max(choices["harmonics"], HARMONICS))
        inputs[side] = loops.LoopSet.of(measured, loop_set.procedure, loop_set.unit).arrays()
        left_out += [
            {"side": side, **_decision(loop, is_own)} for loop in rows if loop.state == Loop.State.LEFT_OUT
        ]
        scanned = {loop.sample.page for loop in rows if loop.sample}
        disguise |= any(page.writing.disguise_suspected for page in scanned)
        copies += (
            [side] if any(page.writing.generation == Writing.Generation.COPY for page in scanned) else []
        )
        described[side] = {
            "name": name_of(loop_set, ratio.case_id),
            "resolutions": sorted({(round(page.dpi), page.dpi_origin) for page in scanned if page.dpi}),
            "removed": loop_set.loops.filter(number=1, sample__removed=True).count(),
            "refused": _count(loop for loop in rows if loop.state == Loop.State.REFUSED),
            "warnings": _count(loop for loop in rows if loop.state == Loop.State.USED),
            "taken_in": [
                _decision(loop, is_own) for loop in rows if loop.state == Loop.State.USED and loop.reason
            ],
        }
    described["background"] = {
        "id": background.pk,
        "name": background.title,
        "population": background.population,
        "writers": background.writer_count,
        "loops": background.loop_count,
        "harmonics": background.harmonics,
    }
    found = {"left_out_loops": left_out, "leave_out_writers": _people(ratio), "disguise": disguise}
    return Evidence(inputs, {**choices, **found, "copies": copies, "described": described})


def has_changed(analysis: Analysis) -> bool:
    ratio = analysis.subject
    if ratio is None or not ratio.background.is_ready:
        return True
    try:
        now = gather(ratio)
    except BadInput:
        return True
    letters = letters_of(ratio)
    return (
        any(now.parameters[name] != analysis.parameters[name] for name in DECISIVE)
        or not set(now.parameters["leave_out_writers"]) <= set(analysis.parameters["leave_out_writers"])
        or not all(is_frozen_from(analysis, side, arrays) for side, arrays in now.inputs.items())
        or any(
            measuring.unmeasured(one).filter(character__in=letters).exists() for one in ratio.sides().values()
        )
    )


def exhibits_weighed(analysis: Analysis) -> Iterator[int]:
    ratio = analysis.subject
    for side in filter(None, ratio.sides().values()):
        if side.table:
            yield side.table.exhibit_id
        else:
            cut = side.writer.samples.filter(
                character__in=letters_of(ratio), cut_at__lte=analysis.requested_at
            )
            yield from exhibits_of(cut)


def name_of(loop_set: LoopSet, case_id: int) -> str:
    if loop_set.writer is None:
        return loop_set.name
    writer = loop_set.writer
    return f"{writer.name} ({writer.code})" if writer.case_id == case_id else writer.code


def letters_of(ratio: LikelihoodRatio) -> list[str]:
    """The letters to look for in a writer's samples."""
    return list(ratio.choices["letters"] or list(filter(None, ratio.background.letters)) or measuring.LETTERS)


def _rows(ratio: LikelihoodRatio, loop_set: LoopSet) -> list[Loop]:
    rows = loop_set.current()
    return list(rows.filter(sample__character__in=letters_of(ratio)) if loop_set.writer_id else rows)


def _decision(loop: Loop, is_own: bool) -> dict[str, str]:
    if loop.decided_by and not is_own:
        return {"label": loop.label, "reason": _("Decided in the writer's own case."), "by": _("An examiner")}
    return {"label": loop.label, "reason": loop.reason, "by": loop.decided_by.name if loop.decided_by else ""}


def _count(rows: Iterable[Loop]) -> list[list[Any]]:
    return [
        list(pair) for pair in sorted(Counter(one["code"] for loop in rows for one in loop.remarks).items())
    ]


def _people(ratio: LikelihoodRatio) -> list[str]:
    """The background's codes for the people in the case, and for writers since withdrawn from the collection."""
    case, background = ratio.case, ratio.background
    withdrawn = background.sets.filter(writer__enrolled=False).values_list("writer", flat=True)
    names = [
        *case.writers.exclude(name__in=(_("Known writer"), _("Unknown writer"))).values_list(
            "name", flat=True
        ),
        *case.people.values_list("name", flat=True),
        *case.loop_sets.exclude(table=None).values_list("table_writer", flat=True),
    ]
    named = set(map(background.code_for, names))
    coded = {background.code_for(code_of(pk)) for pk in (*withdrawn, *_involved_writers(ratio, named))}
    return sorted({*named, *coded, *ratio.choices["also_leave_out"]}.intersection(background.codes))


def _involved_writers(ratio: LikelihoodRatio, named: set[str]) -> Iterator[int]:
    """The case's writers and the known one, and those in the background who share their scan, person or name.

    A name counts only where the examiner may read it: else trying names would tell whose a code is.
    """
    background, known = ratio.background, ratio.reference and ratio.reference.writer
    held = Writer.objects.filter(loop_sets__backgrounds=background)
    involved = Writer.objects.filter(Q(case=ratio.case_id) | Q(pk=known.pk if known else None))
    scans = Sample.objects.filter(writer__in=involved).values("file")
    yield from involved.values_list("pk", flat=True)
    yield from held.filter(person__in=involved.values("person")).values_list("pk", flat=True)
    yield from (
        Sample.objects.filter(writer__in=held, file__in=scans).values_list("writer", flat=True).distinct()
    )
    for pk, *names in held.filter(Writer.allowed(ratio.made_by, Right.VIEW)).values_list(
        "pk", "name", "person__name"
    ):
        if named.intersection(map(background.code_for, filter(None, names))):
            yield pk
