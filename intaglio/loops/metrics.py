"""How good a set of ratios is. Each function takes the log₁₀ ratios of same and of different writers."""

import math

import numpy as np

from intaglio.loops.calibration import LN_10
from intaglio.loops.sets import Floats


def cross_entropy(same: Floats, different: Floats, log10_prior_odds: float) -> float:
    """Empirical cross-entropy: the bits of information still missing once the ratio is known."""
    prior = 1 / (1 + 10**-log10_prior_odds)
    if_same = np.logaddexp(0, -LN_10 * (same + log10_prior_odds)).mean()
    if_different = np.logaddexp(0, LN_10 * (different + log10_prior_odds)).mean()
    return float(prior * if_same + (1 - prior) * if_different) / math.log(2)


def cllr(same: Floats, different: Floats) -> float:
    """The cross-entropy at even odds: 0 is perfect, and always answering 1 scores 1."""
    return cross_entropy(same, different, 0)


def best_calibrated(same: Floats, different: Floats) -> tuple[Floats, Floats]:
    """The same ratios after isotonic regression (pool adjacent violators). Some may be infinite."""
    from scipy.optimize import isotonic_regression

    values, position = np.unique(np.concatenate([same, different]), return_inverse=True)
    for_same = np.bincount(position[: len(same)], minlength=len(values)) / len(same)
    weight = for_same + np.bincount(position[len(same) :], minlength=len(values)) / len(different)
    posterior = np.clip(isotonic_regression(for_same / weight, weights=weight).x, 0, 1)
    with np.errstate(divide="ignore"):
        best = (np.log10(posterior) - np.log10(1 - posterior))[position]
    return best[: len(same)], best[len(same) :]


def cllr_min(same: Floats, different: Floats) -> float:
    """The Cllr that perfect calibration would leave: what the ratios lack in discrimination."""
    return cllr(*best_calibrated(same, different))


def misleading_rates(same: Floats, different: Floats, ratio: float = 1) -> tuple[float, float]:
    """The share of same-writer ratios below 1/`ratio`, and of different-writer ratios above `ratio`."""
    return float(np.mean(same < -math.log10(ratio))), float(np.mean(different > math.log10(ratio)))
