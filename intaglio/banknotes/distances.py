"""Scales on which notes can be compared, and the nearest notes on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from intaglio.banknotes.notes import Floats, Indices
from intaglio.progress import Progress, silent

CELLS = 2_000_000
"""The size of the largest block of distances held at once."""
REACH = 10
"""Standard deviations beyond which a value pulls a model no further."""


def percentiles(values: Floats, at: list[float]) -> Floats:
    """By the empirical distribution with averaging (Hyndman and Fan's definition 2)."""
    return np.asarray(np.percentile(values, at, axis=0, method="averaged_inverted_cdf"))


def spread(values: Floats) -> Floats:
    """Each column's standard deviation. A constant column gets a billionth of its size, never zero."""
    floor = 1e-9 * np.abs(values).max(axis=0)
    return np.asarray(np.maximum(values.std(axis=0), np.where(floor > 1e-100, floor, 1e-9)))


def _tamed(values: Floats) -> Floats:
    """Pull in wild values, so that one mistyped figure does not set a column's scale."""
    low = np.quantile(values, 0.01, axis=0, method="higher")
    high = np.quantile(values, 0.99, axis=0, method="lower")
    room = np.where(high > low, high - low, np.inf)
    return np.asarray(np.clip(values, low - room, high + room))


@dataclass(frozen=True, eq=False)
class Scaling:
    """z = (x − centre) / scale, with x held between `low` and `high`."""

    centre: Floats
    scale: Floats
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, values: Floats, cap: float = 0) -> Self:
        """With `cap`, values are held between that percentile and its mirror."""
        low, high = percentiles(values, [cap, 100 - cap])
        tame = _tamed(np.clip(values, low, high))
        centre, scale = tame.mean(axis=0), spread(tame)
        bounds = (low, high) if cap else (centre - REACH * scale, centre + REACH * scale)
        return cls(centre, scale, *bounds)

    def __call__(self, values: Floats) -> Floats:
        return (np.clip(values, self.low, self.high) - self.centre) / self.scale

    def unbounded(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale


def decorrelating(z: Floats) -> Floats:
    """The matrix that takes the correlations out of standardised values.

    The d × d correlations of n notes are first shrunk towards the identity by d / (n + d), at least 1%.
    """
    count, width = z.shape
    shrinkage = max(width / (count + width), 0.01)
    variances, axes = np.linalg.eigh((1 - shrinkage) * z.T @ z / count + shrinkage * np.eye(width))
    return np.asarray(axes / np.sqrt(variances))


@dataclass(frozen=True, eq=False)
class Whitening:
    """Coordinates in which Euclidean distance is the Mahalanobis distance of one class of notes."""

    centre: Floats
    matrix: Floats

    @classmethod
    def fit(cls, values: Floats) -> Self:
        tame = _tamed(values)
        centre, scale = tame.mean(axis=0), spread(tame)
        return cls(centre, decorrelating((tame - centre) / scale) / scale[:, None])

    def __call__(self, values: Floats) -> Floats:
        return (values - self.centre) @ self.matrix


def blocks(count: int, width: int) -> list[slice]:
    """Row ranges over which a `count` × `width` matrix can be worked in bounded memory."""
    step = max(1, CELLS // width)
    return [slice(start, start + step) for start in range(0, count, step)]


def squared_distances(queries: Floats, points: Floats) -> Floats:
    squares: Floats = queries @ (-2 * points.T)
    squares += np.einsum("ij,ij->i", points, points)
    squares += np.einsum("ij,ij->i", queries, queries)[:, None]
    return squares


def nearest(
    points: Floats, queries: Floats, count: int = 1, progress: Progress = silent
) -> tuple[Floats, Indices]:
    """The distances and rows of the `count` points nearest to each query, nearest first."""
    count = min(count, len(points))
    # A k-d tree pays only in few dimensions, and only for more than a few queries.
    if points.shape[1] <= 8 and len(queries) > 50:
        from scipy.spatial import KDTree

        distances, found = KDTree(points, balanced_tree=False).query(queries, list(range(1, count + 1)))
        return distances, found
    rows = np.empty((len(queries), count), dtype=np.intp)
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    for block in blocks(len(queries), len(points)):
        progress(block.start / len(queries), "Finding the nearest notes")
        closeness = queries[block] @ points.T
        closeness -= half_norms
        for rank in range(count):
            rows[block, rank] = best = closeness.argmax(axis=1)
            closeness[np.arange(len(best)), best] = -np.inf
    return np.linalg.norm(points[rows] - queries[:, None], axis=2), rows
