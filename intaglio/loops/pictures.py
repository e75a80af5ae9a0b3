"""The points of each picture, as JSON. Drawing them is left to the page and the report."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from intaglio.loops.evaluation import Case
from intaglio.loops.fourier import explain, outline, radii
from intaglio.loops.metrics import best_calibrated, cross_entropy
from intaglio.loops.sets import Floats, LoopSet

OUTLINE_POINTS = 72
CURVE_POINTS = 201


def rounded(values: NDArray[Any], places: int = 4) -> Any:
    return (values.astype(float).round(places) + 0.0).tolist()


def mean_shapes(case: Case) -> list[dict[str, Any]]:
    """For each letter, the commonest first, both mean outlines at unit area with y upwards.

    `inner` and `outer` lie one standard deviation of the radius from the mean.
    """
    letters, counts = np.unique(case.questioned.characters, return_counts=True)
    harmonics = case.population.background.harmonics
    return [
        {
            "character": letter,
            "reference": _mean_shape(case.reference[case.reference.characters == letter], harmonics),
            "questioned": _mean_shape(case.questioned[case.questioned.characters == letter], harmonics),
        }
        for letter in letters[np.argsort(-counts, kind="stable")].tolist()
    ]


def _mean_shape(loops: LoopSet, harmonics: int) -> dict[str, Any]:
    a, b = loops.a[:, : harmonics + 1], loops.b[:, : harmonics + 1]
    distances = radii(a, b, OUTLINE_POINTS)
    mean, spread = distances.mean(axis=0), distances.std(axis=0, ddof=int(len(loops) > 1))
    return {
        "loops": len(loops),
        "area": float(np.exp(np.log(loops.areas).mean())),
        "mean": rounded(outline(mean)),
        "inner": rounded(outline(np.maximum(mean - spread, 0))),
        "outer": rounded(outline(mean + spread)),
        "harmonics": [vars(harmonic) for harmonic in explain(a.mean(axis=0), b.mean(axis=0))],
    }


def writer_map(case: Case) -> dict[str, Any]:
    """Writers' means and the case's loops, on the two axes that best separate the background's writers.

    Each loop is taken from its letter's mean, and the unit is one writer's standard deviation.
    """
    from scipy.linalg import eigh

    fit, background = case.fit, case.population.background
    share = fit.writers.counts.sum(axis=0)
    B, W = (np.average(matrices[0], axis=0, weights=share) for matrices in (fit.model.B, fit.model.W))
    axes = np.pad(eigh(B, W)[1][:, ::-1], ((0, 0), (0, 1)))[:, :2]
    axes *= np.where(axes[0] < 0, -1, 1)
    counts = fit.writers.counts.sum(axis=1)
    sums = (fit.writers.counts[..., None] * (fit.writers.means - fit.model.mu)).sum(axis=1)
    result = {"writers": rounded(sums[counts > 0] / counts[counts > 0, None] @ axes, 3)}
    for side, loops in (("reference", case.reference), ("questioned", case.questioned)):
        centres = fit.model.mu[0, np.searchsorted(fit.letters, background.letter_indices(loops))]
        points = (background.features(loops) - centres) @ axes
        result[side] = {"mean": rounded(points.mean(axis=0), 3), "loops": rounded(points, 3)}
    return result


def tippett(same: Floats, different: Floats) -> dict[str, Any]:
    """For each kind of comparison, the share whose ratio is at least each `log10_lr`."""
    both = np.concatenate([same, different, [0]])
    grid = np.linspace(both.min() - 0.1, both.max() + 0.1, CURVE_POINTS)
    shares = {
        kind: rounded(1 - np.searchsorted(np.sort(values), grid) / len(values))
        for kind, values in (("same", same), ("different", different))
    }
    return {"log10_lr": rounded(grid), **shares}


def calibration_plot(same: Floats, different: Floats) -> list[dict[str, Any]]:
    """The steps of the isotonic regression: ratios `from` … `to` behaved like `observed`, all as log₁₀.

    Well-calibrated steps lie on the diagonal. `observed` is None for a step of one kind of comparison only.
    """
    given, best = np.concatenate([same, different]), np.concatenate(best_calibrated(same, different))
    return [
        {
            "from": float(given[best == level].min()),
            "to": float(given[best == level].max()),
            "observed": float(level) if np.isfinite(level) else None,
            "same": int((best[: len(same)] == level).sum()),
            "different": int((best[len(same) :] == level).sum()),
        }
        for level in np.unique(best)
    ]


def cross_entropy_plot(same: Floats, different: Floats) -> dict[str, Any]:
    """Bits lost at each prior by the `reported` ratios, by `best_calibrated` ones and by `neutral` ones."""
    priors = np.linspace(-3, 3, 61)
    kinds = {
        "reported": (same, different),
        "best_calibrated": best_calibrated(same, different),
        "neutral": (np.zeros(1), np.zeros(1)),
    }
    curves = {name: np.array([cross_entropy(*pair, odds) for odds in priors]) for name, pair in kinds.items()}
    return {"log10_prior_odds": rounded(priors), **{name: rounded(bits) for name, bits in curves.items()}}
