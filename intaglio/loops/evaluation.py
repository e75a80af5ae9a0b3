"""Weighing a case: the calibrated, bounded likelihood ratio, or the reason why there is none."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from intaglio.errors import BadInput
from intaglio.loops.background import LOOP_WEIGHT, POPULATIONS_KEPT, Background, Fit, Population, Refusal
from intaglio.loops.coverage import require_covered
from intaglio.loops.model import Models, Samples, scores
from intaglio.loops.sets import Floats, LoopSet, require_alike
from intaglio.progress import Progress, silent

MINIMUM_REFERENCE = 2
MINIMUM_QUESTIONED = 1
STRETCH = 1.5
"""A side counts for at most this many times the loops that the background's mock cases had on that side."""
MOST_PAIRS = 250_000
BATCH = 20


@dataclass(frozen=True)
class Case:
    """The loops that can be compared: those of letters that both sides and the background have."""

    reference: LoopSet
    questioned: LoopSet
    population: Population
    fit: Fit

    @property
    def weights(self) -> tuple[float, float]:
        """The share of its loops that the reference counts for, and that the questioned side does."""
        return (
            min(1, STRETCH * self.fit.reference_loops / len(self.reference)),
            min(1, STRETCH * self.fit.questioned_loops / len(self.questioned)),
        )

    def sample(self, loops: LoopSet) -> Samples:
        return self.population.background.summarise(loops).take(np.array([0]), self.fit.letters)

    def scores(self, reference: Samples, questioned: Samples, models: Models) -> Floats:
        """The score of two samples under each of the models."""
        one, two = (LOOP_WEIGHT * weight for weight in self.weights)
        both = Samples.join([reference.weighted(one), questioned.weighted(two)])
        comparisons = np.array([(model, 0, 1) for model in range(len(models.mu))])
        return scores(both, comparisons, models, self.fit.chosen.nw)


@dataclass(frozen=True)
class Ratio:
    case: Case
    score: float
    """The model's own ln LR, which overstates the evidence and is not for reporting."""
    log10_lr: float


@dataclass(frozen=True)
class Comparison:
    reference: str
    questioned: str
    log10_lr: float | None
    reason: str | None = None
    bounds: tuple[float, float] | None = None


def _require_comparable(reference: LoopSet, questioned: LoopSet, background: Background) -> None:
    sets = {
        "the reference": reference,
        "the questioned loops": questioned,
        "the background": background.loops,
    }
    require_alike(sets)
    for name, loops in sets.items():
        if len(loops) and loops.harmonics < background.harmonics:
            raise BadInput(
                f"Only {loops.harmonics} harmonics were measured for {name}, and {background.harmonics} are "
                "compared. Measure more, or compare fewer."
            )


def _require_enough(reference: LoopSet, questioned: LoopSet, which: str) -> None:
    if len(reference) < MINIMUM_REFERENCE or len(questioned) < MINIMUM_QUESTIONED:
        raise Refusal(
            f"Too few loops{which}: {len(reference)} reference and {len(questioned)} questioned, where at "
            f"least {MINIMUM_REFERENCE} and {MINIMUM_QUESTIONED} are needed."
        )


def _prepare(reference: LoopSet, questioned: LoopSet, population: Population, progress: Progress) -> Case:
    reference, questioned = reference.distinct(), questioned.distinct()
    _require_enough(reference, questioned, "")
    if twice := set(reference.identities) & set(questioned.identities):
        reference = reference[np.array([key not in twice for key in reference.identities])]
        _require_enough(reference, questioned, " once those entered on both sides are out of the reference")

    background = population.background
    named = {*reference.characters.tolist(), *questioned.characters.tolist(), *background.letters} - {""}
    if len(named) == len(background.letters) == 1:  # a table of one letter often does not name it
        reference, questioned = (
            replace(loops, characters=np.repeat(background.letters, len(loops)))
            for loops in (reference, questioned)
        )
    one, two = background.letter_indices(reference), background.letter_indices(questioned)
    shared = np.array(sorted(set(one.tolist()) & set(two.tolist()) & set(population.letters.tolist())), int)
    if not len(shared):
        letters = (
            ", ".join(sorted({letter or "unlabelled" for letter in each}))
            for each in (
                reference.characters,
                questioned.characters,
                np.take(background.letters, population.letters),
            )
        )
        raise Refusal(
            "No letter can be compared: the reference has {}; the questioned loops are {}; "
            "the background has enough of {}.".format(*letters)
        )
    reference, questioned = reference[np.isin(one, shared)], questioned[np.isin(two, shared)]
    _require_enough(reference, questioned, " of letters that both sides and the background have")
    design = population.design(shared, len(reference), len(questioned))
    return Case(reference, questioned, population, population.fit(design, progress))


def weigh_against(
    reference: LoopSet, questioned: LoopSet, population: Population, progress: Progress = silent
) -> Ratio:
    case = _prepare(reference, questioned, population, progress)
    fit, calibration = case.fit, case.fit.chosen.calibration
    samples = {"reference": case.sample(case.reference), "questioned": case.sample(case.questioned)}
    for side, sample in samples.items():
        require_covered(side, sample, fit, population.background.columns)
    if calibration.lower == calibration.upper:
        raise Refusal(
            "With so few loops the background's own writers cannot be told apart, so no ratio can be "
            "calibrated. Add loops to the case, or writers to the background."
        )
    score = case.scores(samples["reference"], samples["questioned"], fit.model)
    return Ratio(case, float(score[0]), float(calibration.log10_lr(score)[0]))


def _left_out(background: Background, loops: LoopSet) -> frozenset[int]:
    return background.involved(loops.writers.tolist(), loops)


def weigh(
    reference: LoopSet,
    questioned: LoopSet,
    background: Background,
    leave_out: Iterable[str] = (),
    progress: Progress = silent,
) -> Ratio:
    """Weigh “one writer” against “two writers”, or raise `Refusal`.

    The writers of both samples, and those named in `leave_out`, are left out of the background.
    """
    _require_comparable(reference, questioned, background)
    left_out = background.involved(leave_out) | _left_out(background, reference)
    population = background.population(left_out | _left_out(background, questioned))
    return weigh_against(reference, questioned, population, progress)


def compare_writers(
    reference: LoopSet, questioned: LoopSet, background: Background, progress: Progress = silent
) -> list[Comparison]:
    """Weigh each writer of `reference` against each of `questioned`, exactly as `weigh` would."""
    _require_comparable(reference, questioned, background)
    known, unknown = reference.by_writer(), questioned.by_writer()
    if len(known) * len(unknown) > MOST_PAIRS:
        raise BadInput(
            f"{len(known):,} reference and {len(unknown):,} questioned writers make more than "
            f"{MOST_PAIRS:,} pairs. Split the tables."
        )
    of_known, of_unknown = (
        {name: _left_out(background, loops) for name, loops in side.items()} for side in (known, unknown)
    )
    pairs = {(one, two): of_known[one] | of_unknown[two] for one in known for two in unknown}
    # Pairs that leave out the same writers and are alike in size follow each other, and share one fit.
    order = sorted(pairs, key=lambda pair: (sorted(pairs[pair]), len(known[pair[0]]), len(unknown[pair[1]])))
    runs = [list(run) for _, run in groupby(order, pairs.__getitem__)]
    batches = [run[start : start + BATCH] for run in runs for start in range(0, len(run), BATCH)]

    def compare(one: str, two: str) -> Comparison:
        try:
            ratio = weigh_against(known[one], unknown[two], background.population(pairs[one, two]))
        except Refusal as refusal:
            return Comparison(one, two, None, str(refusal))
        line = ratio.case.fit.chosen.calibration
        return Comparison(one, two, ratio.log10_lr, bounds=(line.lower, line.upper))

    results: dict[tuple[str, str], Comparison] = {}
    # Each set of writers left out needs a calibration of its own, and several cores can each take one.
    pool = ThreadPoolExecutor(max(1, min(len(runs), os.cpu_count() or 1, POPULATIONS_KEPT // 2)))
    try:
        for compared in pool.map(lambda batch: {pair: compare(*pair) for pair in batch}, batches):
            results |= compared
            progress(len(results) / len(pairs), "Weighing the pairs")
    finally:
        pool.shutdown(cancel_futures=True)
    return [results[pair] for pair in pairs]
