"""The shortest list of checks of which every known forgery fails at least one: a minimum hitting set."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from intaglio.errors import BadInput
from intaglio.lattice.accuracy import check_accuracy
from intaglio.lattice.matching import Closure, KnownSignatures
from intaglio.lattice.signatures import (
    FAILED,
    UNEXAMINED,
    Cells,
    as_cells,
    minimal_sets,
    pack,
    positions,
)
from intaglio.progress import Progress, portion, silent

MAX_STEPS = 100_000_000
"""Sets of failures looked at in one search. Past it the best list so far is given, marked as not proven."""
FOLDS = 5
FEWEST_HELD_OUT = 20


@dataclass(frozen=True)
class Checklist:
    checks: tuple[int, ...]  # highest accuracy first
    implied: tuple[Closure, ...]  # for each of them, what else holds for the forgeries that fail it
    alternatives: tuple[tuple[int, ...], ...]  # equally short lists, the best first
    uncovered: tuple[int, ...]  # documents that fail no check
    proven: bool  # that no list is shorter


@dataclass(frozen=True)
class Detection:
    """Forgeries caught by a checklist that was built without them, with Wilson's 95% interval."""

    caught: int
    documents: int
    rate: float
    low: float
    high: float


def shortest_checklist(
    table: ArrayLike,
    categories: Sequence[str] | None = None,
    *,
    alternatives: int = 5,
    progress: Progress = silent,
) -> Checklist:
    """Among the shortest lists, prefer that with the most categories, then the highest summed accuracy."""
    cells = as_cells(table)
    lists, proven = _search(cells, categories, 1 + alternatives, progress)
    known = KnownSignatures(cells)
    implied = tuple(
        known.closure(np.where(np.arange(known.checks) == check, FAILED, UNEXAMINED)) for check in lists[0]
    )
    return Checklist(lists[0], implied, tuple(lists[1:]), positions(~(cells == FAILED).any(axis=1)), proven)


def held_out_detection(
    table: ArrayLike, categories: Sequence[str] | None = None, *, progress: Progress = silent
) -> Detection | None:
    """Build the checklist on four fifths and try it on the rest, five times. None below 20 documents.

    A forgery that was not examined for the listed checks counts as missed, so the rate errs low.
    """
    cells = as_cells(table)
    n = len(cells)
    if n < FEWEST_HELD_OUT:
        return None
    folds = np.random.default_rng(0).permutation(n) % FOLDS
    caught = 0
    for fold in range(FOLDS):
        share = portion(progress, fold / FOLDS, (fold + 1) / FOLDS)
        lists, _ = _search(cells[folds != fold], categories, 1, share)
        caught += int((cells[folds == fold][:, list(lists[0])] == FAILED).any(axis=1).sum())
    z = 1.959964
    centre = (caught + z * z / 2) / (n + z * z)
    half = z * (caught * (n - caught) / n + z * z / 4) ** 0.5 / (n + z * z)
    return Detection(caught, n, caught / n, max(0.0, centre - half), min(1.0, centre + half))


def _search(
    cells: Cells, categories: Sequence[str] | None, wanted: int, progress: Progress
) -> tuple[list[tuple[int, ...]], bool]:
    """Branch and bound. Sets of checks are integers, with the most accurate check as the lowest bit."""
    if categories is not None and len(categories) != cells.shape[1]:
        raise BadInput(f"Give a category for each of the {cells.shape[1]} checks, not {len(categories)}.")
    # Whole numbers, so that equal sums compare as equal in any order.
    scores = np.array([round((share or 0) * 1e12) for share in check_accuracy(cells)], np.int64)
    order = np.argsort(-scores, kind="stable").tolist()
    score = {1 << place: int(scores[check]) for place, check in enumerate(order)}
    members: dict[str, int] = {}
    for place, check in enumerate(order):
        category = categories[check] if categories else ""
        members[category] = members.get(category, 0) | 1 << place

    best: list[tuple[int, int, int, int]] = []  # length, -categories, -score, checks
    stack = [(_smallest_failures(cells[:, order], progress), 0, 0, 0, 0)]
    steps = reported = 0
    while stack and (steps < MAX_STEPS or not best):
        failures, last, barred, chosen, total = stack.pop()
        steps += len(failures) + 20
        if steps - reported > 1_000_000:
            reported = steps
            progress(min(1.0, steps / MAX_STEPS), "Searching for the shortest checklist")
        failures = sorted([checks & ~barred for checks in failures if not checks & last], key=int.bit_count)
        if failures and not failures[0]:
            continue
        # Forgeries with no failure in common need a check each, at best the most accurate of each.
        needed, hope, taken = 0, total, 0
        for checks in failures:
            if not checks & taken:
                needed, hope, taken = needed + 1, hope + score[checks & -checks], taken | checks
        mixed = sum(1 for checks in members.values() if checks & chosen)
        within_reach = sum(1 for checks in members.values() if checks & (chosen | taken))
        bound = (chosen.bit_count() + needed, -min(mixed + needed, within_reach), -hope)
        if best and (bound[0] > best[0][0] or (len(best) == wanted and bound >= best[-1][:3])):
            continue
        if not failures:
            insort(best, (*bound, chosen))
            best = [entry for entry in best[:wanted] if entry[0] == best[0][0]]
            continue
        rest = failures[0]
        while rest:
            pick = 1 << (rest.bit_length() - 1)
            rest ^= pick
            stack.append((failures, pick, rest, chosen | pick, total + score[pick]))
    lists = [tuple(check for place, check in enumerate(order) if entry[3] >> place & 1) for entry in best]
    return lists, not stack


def _smallest_failures(cells: Cells, progress: Progress) -> list[int]:
    """A list that catches a forgery also catches all that fail the same checks and more: drop those."""
    failures = pack(cells == FAILED)
    smallest = minimal_sets(failures[failures.any(axis=1)], progress)
    return [int.from_bytes(checks.tobytes(), "little") for checks in smallest]
