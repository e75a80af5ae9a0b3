"""The Biografo description of a character: the gradient features of Srihari et al. (2002)."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from intaglio.handwriting.ink import Grey, Plane, ink_of, redraw

HEIGHT = 120
WIDEST = 8 * HEIGHT
GRID = 4
DIRECTIONS = 12
GRADIENT_BYTES = GRID * GRID * DIRECTIONS
TOTAL = 400
"""A stored byte is TOTAL x the square root of a bin's share, which keeps small bins exact enough."""

Mask = NDArray[np.uint8]


@njit(cache=True)
def otsu(ink: Plane) -> float:
    """The threshold, in steps of 1/255, that makes the variance between ink and paper greatest."""
    counts = np.zeros(256)
    for value in ink.ravel():
        counts[min(max(int(value * 255 + 0.5), 0), 255)] += 1
    below, moment = np.cumsum(counts), np.cumsum(counts * np.arange(256))
    between = (moment[-1] * below - moment * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    return (int(np.argmax(between)) + 0.5) / 255


@njit(cache=True)
def _box(mask: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    rows, columns = np.flatnonzero(mask.sum(axis=1)), np.flatnonzero(mask.sum(axis=0))
    return rows[0], columns[0], rows[-1] - rows[0] + 1, columns[-1] - columns[0] + 1


@njit(cache=True)
def _spread(mask: Mask, least: int) -> Mask:
    """Keep the pixels with at least `least` of their 3 x 3 in ink: 9 erodes and 1 dilates."""
    result = np.zeros_like(mask)
    for y in range(1, mask.shape[0] - 1):
        column = mask[y - 1] + mask[y] + mask[y + 1]
        for x in range(mask.shape[1] - 2):
            result[y, x + 1] = column[x] + column[x + 1] + column[x + 2] >= least
    return result


@njit(cache=True)
def silhouette(grey: Grey) -> Mask:
    """Threshold, drop the margins, scale to HEIGHT, open and close. Two pixels of paper surround it."""
    ink = ink_of(grey)
    threshold = otsu(ink)
    top, left, height, width = _box(ink > threshold)
    columns = min(max(round(width * HEIGHT / height), GRID), WIDEST)
    # The grey ink is scaled and then cut, so that a small crop gets a smooth outline and not a staircase.
    scaled = redraw(ink, top - 0.5, left - 0.5, float(height), float(width), HEIGHT, columns)
    mask = np.zeros((HEIGHT + 4, columns + 4), np.uint8)
    mask[2:-2, 2:-2] = scaled > min(threshold, scaled.max() / 2)
    opened = _spread(_spread(mask, 9), 1)
    # Opening would wipe out a hairline.
    return _spread(_spread(opened if 2 * opened.sum() > mask.sum() else mask, 1), 9)


@njit(cache=True)
def direction_shares(mask: Mask) -> NDArray[np.float64]:
    """Count the Sobel directions in each cell of the grid, as shares of all edge pixels."""
    bins = np.empty((9, 9), np.int64)
    for down in range(-4, 5):
        for right in range(-4, 5):
            bins[down + 4, right + 4] = int(math.atan2(down, right) / math.tau * DIRECTIONS + 12.001) % 12
    plane = mask.astype(np.int32)
    height, width = plane.shape[0] - 2, plane.shape[1] - 2
    counts = np.zeros((GRID, GRID, DIRECTIONS))
    for y in range(height):
        rise, column = plane[y + 2] - plane[y], plane[y] + 2 * plane[y + 1] + plane[y + 2]
        for x in range(width):
            down, right = rise[x] + 2 * rise[x + 1] + rise[x + 2], column[x + 2] - column[x]
            if down or right:
                counts[y * GRID // height, x * GRID // width, bins[down + 4, right + 4]] += 1
    return counts.ravel() / max(float(counts.sum()), 1.0)


def gradient_features(grey: Grey) -> NDArray[np.uint8]:
    stored = np.rint(TOTAL * np.sqrt(direction_shares(silhouette(grey))))
    return np.array(np.minimum(stored, 255), np.uint8)
