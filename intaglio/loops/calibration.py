"""From the model's score to a ratio that can be reported: logistic calibration and empirical bounds."""

import math
from dataclasses import dataclass

import numpy as np

from intaglio.loops.sets import Floats

LN_10 = math.log(10)


@dataclass(frozen=True)
class Calibration:
    """ln LR = alpha + beta · score, with log₁₀ LR held between `lower` and `upper`."""

    alpha: float
    beta: float
    lower: float
    upper: float

    def unbounded(self, scores: Floats) -> Floats:
        return (self.alpha + self.beta * scores) / LN_10

    def log10_lr(self, scores: Floats) -> Floats:
        return np.clip(self.unbounded(scores), self.lower, self.upper)


def calibrate(same: Floats, different: Floats, writers: int) -> Calibration:
    """Fit to the scores of same-writer and different-writer comparisons among so many writers."""
    alpha, beta = _logistic(same, different, penalty=1 / writers)
    return Calibration(
        alpha, beta, *bounds((alpha + beta * same) / LN_10, (alpha + beta * different) / LN_10)
    )


def _logistic(same: Floats, different: Floats, penalty: float) -> tuple[float, float]:
    """Newton's method, each class weighing ½. The penalty ½β² keeps β finite when the classes separate."""
    sign = np.repeat([1.0, -1.0], [len(same), len(different)])
    weight = np.repeat([0.5 / len(same), 0.5 / len(different)], [len(same), len(different)])
    design = np.stack([sign, sign * np.concatenate([same, different])])
    ridge = np.array([1e-9, penalty])

    def assess(line: Floats) -> tuple[float, Floats]:
        losses = np.logaddexp(0, -line @ design)
        return float(weight @ losses + ridge @ line**2 / 2), -np.expm1(-losses)

    line = np.zeros(2)
    cost, wrong = assess(line)
    for _ in range(100):
        slope = ridge * line - design @ (weight * wrong)
        step = np.linalg.solve((design * (weight * wrong * (1 - wrong))) @ design.T + np.diag(ridge), slope)
        if slope @ step < 1e-12:
            break
        while (tried := assess(line - step))[0] > cost:
            step /= 2
        line, (cost, wrong) = line - step, tried
    # A score that points the wrong way is no evidence; it is never turned round.
    return (float(line[0]), float(line[1])) if line[1] > 0 else (0.0, 0.0)


def bounds(same: Floats, different: Floats) -> tuple[float, float]:
    """The empirical lower and upper bound (ELUB; Vergeer and others, 2016) of these log₁₀ ratios.

    They end the range of thresholds T around 1 at which deciding by the ratios costs no more than ignoring
    them, even after one more misleading ratio of each kind:

        (1 + #{same ≤ T}) / (Nₛ + 1) + T · (1 + #{different > T}) / (N_d + 1) ≤ min(1, T)
    """
    return 0.0 - _upper_bound(-different, -same), _upper_bound(same, different)


def _upper_bound(same: Floats, different: Floats) -> float:
    values = np.concatenate([same, different])
    starts = np.unique(np.append(values[values > 0], 0))
    missed = (1 + np.searchsorted(np.sort(same), starts, side="right")) / (len(same) + 1)
    above = len(different) - np.searchsorted(np.sort(different), starts, side="right")
    # Between two observed ratios the cost is linear in T, and reaches 1 at `limits`.
    limits = np.log10(np.maximum((1 - missed) * (len(different) + 1) / (1 + above), 1e-300))
    first = np.argmax(limits < np.append(starts[1:], np.inf))
    return float(max(limits[first], starts[first]))
