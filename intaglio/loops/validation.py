"""How a background performs on mock cases whose writers it has not seen, not even for its calibration."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from intaglio.errors import BadInput
from intaglio.loops.background import Background, Design, Refusal
from intaglio.loops.evaluation import MINIMUM_QUESTIONED, MINIMUM_REFERENCE, weigh_against
from intaglio.loops.limits import MINIMUM_WRITERS
from intaglio.loops.sets import Floats
from intaglio.loops.trials import has_pages, panels
from intaglio.progress import Progress, silent

MINIMUM_VALIDATED = MINIMUM_WRITERS + 2
MOST_PANELS = 8
"""Of a background too large to be held out pair by pair. Each needs a calibration of its own."""


@dataclass(frozen=True)
class Validation:
    """The reported log₁₀ ratios, a refusal counting as 0, and the median numbers of loops behind them."""

    same: Floats
    different: Floats
    refused: int
    writers: int
    reference_loops: float
    questioned_loops: float
    pages_apart: bool


def validate_background(
    background: Background, reference_loops: int = 40, questioned_loops: int = 10, progress: Progress = silent
) -> Validation:
    """Weigh mock cases of up to so many loops just as real ones are weighed, or raise `Refusal`."""
    if reference_loops < MINIMUM_REFERENCE or questioned_loops < MINIMUM_QUESTIONED:
        raise BadInput(
            f"Validate with at least {MINIMUM_REFERENCE} reference and {MINIMUM_QUESTIONED} questioned loops."
        )
    letters = tuple(background.population(frozenset()).letters.tolist())
    splits = background.splits(Design(letters, reference_loops, questioned_loops))
    tried = [writer for writer, own in enumerate(splits) if own]
    paged = [writer for writer in tried if has_pages(background.writers[writer].pages)]
    pages_apart = len(paged) >= MINIMUM_VALIDATED
    tried = paged if pages_apart else tried
    if len(tried) < MINIMUM_VALIDATED:
        raise Refusal(
            f"Too few writers to validate: {len(tried)} have two or more loops, and {MINIMUM_VALIDATED} are "
            "needed, since two at a time are held out."
        )
    cases = [[(background.writers[i][r], background.writers[i][q]) for r, q in splits[i]] for i in tried]

    plan = panels(len(tried))
    if len(plan[0].writers) > 5:
        plan = plan[:MOST_PANELS]
    ratios: dict[bool, list[float]] = {True: [], False: []}
    reasons: Counter[str] = Counter()
    for done, panel in enumerate(plan):
        left_out = frozenset(tried[writer] for writer in panel.writers)
        for step, (one, two) in enumerate(panel.pairs):
            progress((done + step / len(panel.pairs)) / len(plan), "Weighing mock cases")
            for split, (_, questioned) in enumerate(cases[two]):
                reference = cases[one][split % len(cases[one])][0]
                try:
                    log10_lr = weigh_against(reference, questioned, background.population(left_out)).log10_lr
                except Refusal as refusal:
                    reasons[str(refusal)] += 1
                    log10_lr = 0
                ratios[one == two].append(log10_lr)
    if reasons.total() == len(ratios[True]) + len(ratios[False]):
        raise Refusal(f"Every mock case was refused. {reasons.most_common(1)[0][0]}")
    sizes = np.median([[len(side) for side in case] for own in cases for case in own], axis=0).tolist()
    same, different = np.array(ratios[True], float), np.array(ratios[False], float)
    return Validation(same, different, reasons.total(), len(tried), sizes[0], sizes[1], pages_apart)
