"""What the pages of sets, loops, ratios and backgrounds show."""

from collections import Counter
from statistics import median
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import showing as analyses
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.gate import Right
from apps.loops.findings.wording import REMARKS, length_text, scale_table, width_of
from apps.loops.models import Background, LikelihoodRatio, Loop, LoopSet
from apps.loops.services import backgrounds, measuring, scale, sets
from intaglio import loops
from intaglio.loops.tables import is_raw

MOST_SHOWN = 400
PLAUSIBLE_MILLIMETRES = (0.4, 12)
"""Across a handwritten loop."""
Page = dict[str, Any]


def set_summary(user: User, loop_set: LoopSet) -> Page:
    return _summary(loop_set, list(loop_set.current()))


def set_page(user: User, loop_set: LoopSet) -> Page:
    measurement = measuring.under_way([loop_set.pk])
    rows = list(loop_set.current())
    # What needs a look comes first, and so is never cut off.
    shown = sorted(rows, key=lambda loop: (loop.state == Loop.State.USED, loop.character))[:MOST_SHOWN]
    tiles = [
        {"loop": loop, "remarks": [REMARKS[remark["code"]] for remark in loop.remarks]}
        for loop in sorted(shown, key=lambda loop: loop.character)
    ]
    return {
        **_summary(loop_set, rows),
        "measurement": measurement,
        "tiles": tiles,
        "is_cut_off": len(rows) > MOST_SHOWN,
        "may_decide": loop_set.permits(user, Right.EXAMINE),
        "sides": _sides(loop_set),
    }


def _sides(loop_set: LoopSet) -> dict[str, int]:
    """What a comparison with this set starts from. Of two imported sets the questioned one comes first."""

    def is_known(one: LoopSet) -> bool:
        return bool(one.writer and one.writer.is_known)

    few = list(loop_set.case.loop_sets.select_related("writer").order_by("pk")[:3])
    if len(few) == 2:
        questioned, reference = sorted(few, key=is_known)
        return {"questioned": questioned.pk, "reference": reference.pk}
    return {"reference" if is_known(loop_set) else "questioned": loop_set.pk} if len(few) > 2 else {}


def _summary(loop_set: LoopSet, rows: list[Loop]) -> Page:
    states = Counter(loop.state for loop in rows)
    sizes = [loop.size for loop in rows if loop.state == Loop.State.USED and loop.size]
    across = width_of(median(sizes)) if sizes and not is_raw(loop_set.procedure) else None
    least, most = PLAUSIBLE_MILLIMETRES
    return {
        **{state: states[state] for state in Loop.State.values},
        "unmeasured": measuring.unmeasured(loop_set).count(),
        "across": across,
        "across_text": length_text(across, loop_set.unit) if across else "",
        "is_implausible": bool(across and loop_set.unit == loops.MILLIMETRES and not least <= across <= most),
        "unsized_pages": sets.unsized_pages(rows),
    }


def loop_shape(user: User, loop: Loop) -> Page:
    is_unscaled = is_raw(loop.loop_set.procedure)
    across = width_of(loop.size) if loop.size and not is_unscaled else None
    return {
        "is_unscaled": is_unscaled,
        "across": across,
        "across_text": length_text(across, loop.loop_set.unit) if across else "",
        "harmonics": loops.explain(loop.a, loop.b) if loop.a else [],
    }


def ratio_progress(user: User, ratio: LikelihoodRatio) -> Page:
    """As an analysis reports it. The measuring may run in another case, of which this tells nothing."""
    measurement = measuring.under_way([ratio.questioned_id, ratio.reference_id])
    ratio.refresh_from_db()  # The last measurement ends and the analysis starts in one transaction.
    if ratio.analysis:
        return analyses.progress(user, ratio.analysis)
    return _waiting(user, None if ratio.problem else measurement, 0, _("Measuring the loops"))


def ratio_page(user: User, ratio: LikelihoodRatio) -> Page:
    page = _following(ratio_progress(user, ratio), "api:likelihoodratio-progress", ratio.pk)
    if ratio.analysis and ratio.analysis.state == Analysis.State.DONE:
        return page | analyses.finding(user, ratio.analysis)
    own = [
        side for side in ratio.sides().values() if side and side.case_id == ratio.case_id and ratio.problem
    ]
    return page | {"unsized_pages": [page for side in own for page in sets.unsized_pages(side.current())]}


def background_progress(user: User, background: Background) -> Page:
    measurement = measuring.under_way(background.sets.values_list("pk", flat=True))
    background.refresh_from_db()
    if background.state != Background.State.MEASURING:
        return {"state": Analysis.State.DONE, "progress": 1, "step": "", "no_worker": False}
    counts = {"done": background.measured, "all": background.sets.count()}
    step = _("Measuring loops: %(done)d of %(all)d writers are done") % counts
    return _waiting(user, None if background.problem else measurement, counts["done"] / counts["all"], step)


def background_page(user: User, background: Background) -> Page:
    page = _following(background_progress(user, background), "api:background-progress", background.pk)
    page["validation"] = validation = backgrounds.standard_validations(background.pk).first()
    if validation and validation.state == Analysis.State.DONE:
        page |= analyses.finding(user, validation)
    return page


def suggestions(user: User, case: Case | None) -> Page:
    """The procedures and units in use, so that a table of a like source gets the very same words."""
    in_use = list(Background.objects.filter(state=Background.State.READY).values_list("procedure", "unit"))
    in_use += case.loop_sets.values_list("procedure", "unit").distinct() if case else []
    return {
        "procedures": sorted({procedure for procedure, _unit in in_use}),
        "units": sorted({loops.MILLIMETRES, *(unit for _procedure, unit in in_use)}),
    }


def scale_page(user: User) -> Page:
    in_force = scale.in_force(user)
    return {**in_force, "table": scale_table(in_force["steps"])}


def _waiting(user: User, measurement: Analysis | None, done: float, step: str) -> Page:
    if measurement is None:
        return {"state": Analysis.State.FAILED, "progress": done, "step": "", "no_worker": False}
    return analyses.progress(user, measurement) | {"progress": done, "step": step}


def _following(progress: Page, route: str, pk: int) -> Page:
    is_pending = progress["state"] in (Analysis.State.QUEUED, Analysis.State.RUNNING)
    return {"progress_url": reverse(route, args=[pk]) if is_pending else ""}
