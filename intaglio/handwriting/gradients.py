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

_SOBEL = np.arange(-4, 5)
_BINS = (np.arctan2(_SOBEL[:, None], _SOBEL) / math.tau * DIRECTIONS + 12.001).astype(int) % DIRECTIONS
"""The direction of each gradient that Sobel's operator can find in a mask, from -4 on."""


def otsu(ink: Plane) -> float:
    """The threshold, in steps of 1/255, that makes the variance between ink and paper greatest."""
    counts = np.bincount((ink.ravel() * np.float64(255) + 0.5).astype(int), minlength=256).astype(float)
    below, moment = counts.cumsum(), (counts * np.arange(256)).cumsum()
    between = (moment[-1] * below - moment * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    return (int(between.argmax()) + 0.5) / 255


@njit(cache=True)
def _spread(mask: Mask, least: int, result: Mask) -> None:
    """Keep the pixels with at least `least` of their 3 x 3 in ink: 9 erodes and 1 dilates."""
    for y in range(mask.shape[0] - 2):
        for x in range(mask.shape[1] - 2):
            inked = 0
            for down in range(3):
                inked += mask[y + down, x] + mask[y + down, x + 1] + mask[y + down, x + 2]
            result[y + 1, x + 1] = inked >= least


def _spread_twice(mask: Mask, first: int, second: int) -> Mask:
    between, result = np.zeros_like(mask), np.zeros_like(mask)
    _spread(mask, first, between)
    _spread(between, second, result)
    return result


def silhouette(grey: Grey) -> Mask:
    """Threshold, drop the margins, scale to HEIGHT, open and close. Two pixels of paper surround it."""
    ink = ink_of(grey)
    threshold = np.float64(otsu(ink))
    inked = ink > threshold
    ys, xs = (np.flatnonzero(inked.any(axis=axis)).tolist() for axis in (1, 0))
    height, width = ys[-1] - ys[0] + 1, xs[-1] - xs[0] + 1
    columns = min(max(round(width * HEIGHT / height), GRID), WIDEST)
    # The grey ink is scaled and then cut, so that a small crop gets a smooth outline and not a staircase.
    scaled = redraw(ink, ys[0] - 0.5, xs[0] - 0.5, height, width, HEIGHT, columns)
    mask = np.zeros((HEIGHT + 4, columns + 4), np.uint8)
    mask[2:-2, 2:-2] = scaled > np.minimum(threshold, scaled.max() / 2)
    opened = _spread_twice(mask, 9, 1)
    # Opening would wipe out a hairline.
    return _spread_twice(opened if 2 * np.count_nonzero(opened) > np.count_nonzero(mask) else mask, 1, 9)


@njit(cache=True)
def _count_directions(plane: NDArray[np.int8], counts: NDArray[np.float64]) -> None:
    height, width = plane.shape[0] - 2, plane.shape[1] - 2
    for y in range(height):
        for x in range(width):
            falling, rising = plane[y + 2, x + 2] - plane[y, x], plane[y, x + 2] - plane[y + 2, x]
            down = falling - rising + 2 * (plane[y + 2, x + 1] - plane[y, x + 1])
            right = falling + rising + 2 * (plane[y + 1, x + 2] - plane[y + 1, x])
            if down or right:
                counts[y * GRID // height, x * GRID // width, _BINS[down + 4, right + 4]] += 1


def direction_shares(mask: Mask) -> NDArray[np.float64]:
    """Count the Sobel directions in each cell of the grid, as shares of all edge pixels."""
    counts = np.zeros((GRID, GRID, DIRECTIONS))
    _count_directions(mask.astype(np.int8), counts)
    return counts.ravel() / max(float(counts.sum()), 1.0)


def gradient_features(grey: Grey) -> NDArray[np.uint8]:
    stored = np.rint(TOTAL * np.sqrt(direction_shares(silhouette(grey))))
    return np.array(np.minimum(stored, 255), np.uint8)
