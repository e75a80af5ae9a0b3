"""How far a ratio moves with another draw of background writers, or without any one loop."""

from dataclasses import dataclass

import numpy as np

from intaglio.loops.calibration import calibrate
from intaglio.loops.evaluation import Case
from intaglio.loops.model import fit_models
from intaglio.loops.sets import Floats
from intaglio.progress import Progress

RESAMPLES = 100


@dataclass(frozen=True)
class Omission:
    side: str
    label: str
    log10_lr: float


def resampled_ratios(case: Case, progress: Progress) -> Floats:
    """log₁₀ LR with model, calibration and bounds refitted to each bootstrap sample of the writers.

    The mock cases keep their scores, and count as often as their writers were drawn.
    """
    fit = case.fit
    count = len(fit.writers.counts)
    draws = np.random.RandomState(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    models = fit_models(fit.writers, draws.astype(float), fit.chosen.shrinkage)
    scores = case.scores(case.sample(case.reference), case.sample(case.questioned), models)
    same = fit.trials.same
    ratios = []
    for index, draw in enumerate(draws):
        progress(index / RESAMPLES, "Resampling the background")
        one, two = draw[fit.tried][fit.trials.writers].T
        repeats = np.where(same, one, one * two)
        if repeats[~same].any():
            values = (np.repeat(fit.chosen.scores[kind], repeats[kind]) for kind in (same, ~same))
            ratios.append(calibrate(next(values), next(values), len(fit.tried)).log10_lr(scores[index]))
    return np.array(ratios)


def omissions(case: Case, progress: Progress) -> list[Omission]:
    """log₁₀ LR without each loop in turn, under the case's own calibration."""
    sides = {"reference": case.reference, "questioned": case.questioned}
    whole = {side: case.sample(loops) for side, loops in sides.items()}
    result: list[Omission] = []
    for side, loops in sides.items():
        for row, label in enumerate(loops.labels.tolist() if len(loops) > 1 else []):
            progress(len(result) / (len(case.reference) + len(case.questioned)), "Leaving out each loop")
            samples = whole | {side: whole[side].without(case.sample(loops[row : row + 1]))}
            score = case.scores(samples["reference"], samples["questioned"], case.fit.model)
            result.append(Omission(side, label, float(case.fit.chosen.calibration.log10_lr(score)[0])))
    return result
