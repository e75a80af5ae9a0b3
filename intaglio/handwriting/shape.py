"""The default method's description of a character: where its edges run, and in which direction."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from intaglio.handwriting.ink import Grey, Plane, ink_of, redraw

SIDE = 32
CELLS = 5
DIRECTIONS = 12
SHAPE_BYTES = CELLS * CELLS * DIRECTIONS


@njit(cache=True, fastmath=True)
def _directions(grey: Grey) -> Plane:
    ink = ink_of(grey)
    rows, columns = ink.sum(axis=1), ink.sum(axis=0)
    ys, xs = np.arange(len(rows)), np.arange(len(columns))
    y, x = (rows * ys).sum() / rows.sum(), (columns * xs).sum() / rows.sum()
    spread = max((rows * (ys - y) ** 2).sum(), (columns * (xs - x) ** 2).sum())
    span = 5 * math.sqrt(spread / rows.sum() + 0.1)
    plane = redraw(ink, y - span / 2, x - span / 2, span, span, SIDE, SIDE)
    cells = np.zeros((CELLS, CELLS, DIRECTIONS), np.float32)
    for i in range(1, SIDE - 1):
        for j in range(1, SIDE - 1):
            down, right = plane[i + 1, j] - plane[i - 1, j], plane[i, j + 1] - plane[i, j - 1]
            direction = int((math.atan2(down, right) / math.tau + 1) * DIRECTIONS + 0.5) % DIRECTIONS
            cells[i * CELLS // SIDE, j * CELLS // SIDE, direction] += math.hypot(down, right)
    return np.sqrt(cells.ravel() / cells.sum())


def shape_features(grey: Grey) -> NDArray[np.uint8]:
    return np.rint(255 * _directions(grey)).astype(np.uint8)
