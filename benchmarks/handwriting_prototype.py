"""The baseline: a plain two-covariance model that learns from the known writers alone.

Crops are normalised by their moments to 40 px and described by 12 soft gradient directions in 5 x 5 Gaussian
cells (square root, PCA to 100), with aspect, slant and relative outline length. Each character has a model of
50 dimensions, shrunk toward the pooled covariances, and one more model holds general habits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from intaglio.handwriting.ink import ink_of, redraw
from intaglio.handwriting.shape import moments

Array = NDArray[Any]
SIDE, COMPONENTS, DIMENSIONS, FLOOR = 40, 100, 50, -6.0
POOLED_SAMPLES, POOLED_WRITERS = 300, 150
CELLS = np.exp(-0.5 * ((np.arange(SIDE) - np.arange(3.5, SIDE, 8)[:, None]) / 4) ** 2).astype(np.float32)


def describe(images: Iterable[Array]) -> Array:
    rows = []
    for image in images:
        ink = ink_of(np.array(image))
        y, x, tall, wide, slant = moments(ink)
        height, width = 4.6 * np.sqrt(np.array([tall, wide]) * max(tall, wide))
        down, right = np.gradient(redraw(ink, y - height / 2, x - width / 2, height, width, SIDE, SIDE))
        strength, angle = np.hypot(down, right).ravel(), np.arctan2(down, right).ravel() * (6 / np.pi) + 12
        planes, low, pixel = np.zeros((12, SIDE * SIDE), np.float32), angle.astype(int), np.arange(SIDE**2)
        planes[low % 12, pixel] = strength * (1 - (angle - low))
        planes[(low + 1) % 12, pixel] = strength * (angle - low)
        cells = CELLS @ planes.reshape(12, SIDE, SIDE) @ CELLS.T / strength.sum()
        rows.append(np.append(np.sqrt(cells), [np.log(tall / wide), slant, np.log(strength.sum())]))
    return np.array(rows)


def statistics(x: Array, writer_of: Array, writers: int) -> tuple[Array, Array, Array]:
    """Return each writer's count and mean, and the scatter within writers."""
    counts, sums = np.bincount(writer_of, minlength=writers), np.zeros((writers, x.shape[1]))
    np.add.at(sums, writer_of, x)
    means = sums / np.maximum(counts, 1)[:, None]
    return counts, means, x.T @ x - sums.T @ means


def log_ratios(x: Array, counts: Array, means: Array, within: Array, between: Array) -> Array:
    b, axes = eigh(between, within)
    b, axes = np.maximum(b[-DIMENSIONS:], 0), axes[:, -DIMENSIONS:]
    k = 1 - 1 / (counts[:, None] * b + 1)
    y, centre, variance = x @ axes, k * (means @ axes), 1 + b * (1 - k)
    constant = (centre**2 / variance + np.log(variance / (1 + b))).sum(axis=1)
    return y**2 @ (1 / (1 + b) - 1 / variance).T / 2 + y @ (centre / variance).T - constant / 2


def compare(known: Array, writers: Array, characters: Array, questioned: Array, asked: Array) -> Array:
    """Return floored log ratios: a row for each questioned sample, a column for each writer in order."""
    names, writer_of = np.unique(writers, return_inverse=True)
    basis = np.zeros((known.shape[1], COMPONENTS + 3))
    basis[:-3, :-3] = np.linalg.eigh(np.cov(known[:, :-3].T))[1][:, -COMPONENTS:]
    basis[-3:, -3:] = np.eye(3)
    x, y = known @ basis, questioned @ basis
    cells = {}
    for character in np.unique(characters):
        rows = characters == character
        y[asked == character] -= x[rows].mean(axis=0)
        x[rows] -= x[rows].mean(axis=0)
        cells[character] = statistics(x[rows], writer_of[rows], len(names))

    counts, means, scatter = statistics(x, writer_of, len(names))
    general = scatter / (len(x) - len(names))
    ratios = log_ratios(y, counts, means, general, np.cov(means.T) - general * (1 / counts).mean())

    # Where nobody wrote a character twice, the variation across a writer's characters has to stand in.
    freedom = {character: n.sum() - np.count_nonzero(n) for character, (n, _, _) in cells.items()}
    pooled_within = (sum(s for _, _, s in cells.values()) + 50 * general) / (sum(freedom.values()) + 50)
    within, between = {}, {}
    for character, (n, m, s) in cells.items():
        within[character] = (s + POOLED_SAMPLES * pooled_within) / (freedom[character] + POOLED_SAMPLES)
        between[character] = m.T @ m - within[character] * (1 / n[n > 0]).sum()
    pooled_between = sum(between.values()) / sum(np.count_nonzero(n) for n, _, _ in cells.values())
    for character, (n, m, _) in cells.items():
        shrunk = (between[character] + POOLED_WRITERS * pooled_between) / (
            np.count_nonzero(n) + POOLED_WRITERS
        )
        ratios[asked == character] += log_ratios(y[asked == character], n, m, within[character], shrunk)
    return np.where(np.isin(asked, characters)[:, None], np.logaddexp(ratios, FLOOR), 0)
