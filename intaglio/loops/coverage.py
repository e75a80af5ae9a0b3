"""Whether a sample is of a kind that the background knows. Beyond that, a ratio would be extrapolation."""

import numpy as np

from intaglio.loops.background import Fit, Refusal
from intaglio.loops.model import Samples
from intaglio.loops.sets import Indices

FARTHEST = 6.0
"""Standard deviations between a sample's mean of any feature and the background's."""
SPREAD = 12.0
"""The factor by which a sample's variance may exceed, or fall short of, that of a background writer."""
SPREAD_FROM = 4
"""Degrees of freedom, below which a sample's variance says too little."""


def feature_name(column: int) -> str:
    return "size" if column == 0 else f"{'ba'[column % 2]}{(column + 1) // 2}"


def require_covered(side: str, sample: Samples, fit: Fit, columns: Indices) -> None:
    present = sample.counts[0] > 0
    n, mu, B, W = (x[0, present] for x in (sample.counts, fit.model.mu, fit.model.B, fit.model.W))
    within = np.diagonal(W, axis1=1, axis2=2)
    deviations = (sample.means[0, present] - mu) / np.sqrt(
        np.diagonal(B, axis1=1, axis2=2) + within / n[:, None]
    )
    distance = np.sqrt(np.average(deviations**2, axis=0, weights=n))
    worst = int(np.argmax(distance))
    if not distance[worst] <= FARTHEST:
        raise Refusal(
            f"The {side} loops lie outside what the background covers: their {feature_name(columns[worst])} "
            f"is {distance[worst]:.0f} standard deviations from its mean. Check their resolution and letter, "
            "or use a background of like writing."
        )
    freedom = (n - 1).sum()
    if freedom < SPREAD_FROM:
        return
    spread = (np.diagonal(sample.scatters[0, present], axis1=1, axis2=2) / within).sum(
        axis=0
    ).mean() / freedom
    if not 1 / SPREAD <= spread <= SPREAD:
        more, cause = (
            ("more", "several hands or disguise") if spread > 1 else ("less", "copied or traced loops")
        )
        raise Refusal(
            f"The {side} loops lie outside what the background covers: they vary far {more} than its "
            f"writers' loops do. Look for faulty measurements, and for {cause}."
        )
