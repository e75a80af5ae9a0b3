"""The default method's description of a character: where its edges run, and in which direction.

Nothing in it depends on the crop's size or margins, or on the darkness of the ink.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from intaglio.handwriting.ink import Grey, Plane, ink_of, redraw
from intaglio.handwriting.prior import Matrix, Prior, shipped_prior

SIDE = 32
SPAN = 4.6
"""The side of the window, in standard deviations of the ink."""
BLUR = 0.7
CELLS = 5
DIRECTIONS = 12
_CENTRES = (np.arange(CELLS) + 0.5) * SIDE / CELLS - 0.5
CELL_WEIGHTS = np.exp(-2 * ((np.arange(SIDE)[:, None] - _CENTRES) * CELLS / SIDE) ** 2).astype(np.float32)
_OFFSETS = np.arange(SIDE)[:, None] - np.arange(SIDE)
_BELL = np.exp(-0.5 * (_OFFSETS / BLUR) ** 2) * (abs(_OFFSETS) <= round(3 * BLUR))
BLUR_WEIGHTS = (_BELL / _BELL[SIDE // 2].sum()).astype(np.float32)

SHAPE_BYTES = 96
STEP = 0.2
"""The size of one step of a stored byte, where one writer's samples vary by about 1."""


@njit(cache=True, fastmath=True)
def moments(ink: Plane) -> tuple[float, float, float, float, float]:
    """Return the ink's centre (y, x), its standard deviations, and their correlation. Far specks are ignored."""
    top, bottom, left, right = 0, ink.shape[0], 0, ink.shape[1]
    for _ in range(3):
        mass = y = x = yy = xx = xy = 0.0
        for i in range(top, bottom):
            for j in range(left, right):
                weight = ink[i, j]
                mass, y, x = mass + weight, y + weight * i, x + weight * j
                yy, xx, xy = yy + weight * i * i, xx + weight * j * j, xy + weight * i * j
        y, x = y / mass, x / mass
        yy, xx, xy = max(yy / mass - y * y, 0), max(xx / mass - x * x, 0), xy / mass - x * y
        reach = 3.5 * math.sqrt(max(yy, xx)) + 1
        top, bottom = max(int(y - reach), 0), min(int(y + reach) + 1, ink.shape[0])
        left, right = max(int(x - reach), 0), min(int(x + reach) + 1, ink.shape[1])
    least = 0.005 * (yy + xx) + 0.01
    tall, wide = math.sqrt(yy + least), math.sqrt(xx + least)
    return y, x, tall, wide, xy / (tall * wide)


@njit(cache=True, fastmath=True)
def _stroke_width(plane: Plane) -> float:
    """The σ of a stroke with a Gaussian profile."""
    ink = edges = 1e-20
    for i in range(1, SIDE - 1):
        for j in range(1, SIDE - 1):
            ink += plane[i, j] ** 2
            edges += (plane[i + 1, j] - plane[i - 1, j]) ** 2 + (plane[i, j + 1] - plane[i, j - 1]) ** 2
    return math.sqrt(2 * ink / edges)


@njit(cache=True, fastmath=True)
def _edge_energy(plane: Plane, faint: float, lines: Plane) -> tuple[float, float]:
    """Gather each line's squared gradient by direction and cell. Return its sum, and the gradient's."""
    total = length = 1e-20
    for i in range(1, SIDE - 1):
        for j in range(1, SIDE - 1):
            down, right = plane[i + 1, j] - plane[i - 1, j], plane[i, j + 1] - plane[i, j - 1]
            energy = down * down + right * right
            if energy > faint:
                total, length = total + energy, length + math.sqrt(energy)
                angle = (math.atan2(down, right) / math.tau + 1) * DIRECTIONS
                first, second = int(angle) % DIRECTIONS * CELLS, (int(angle) + 1) % DIRECTIONS * CELLS
                share = energy * (angle - int(angle))
                for cell in range(CELLS):
                    lines[i, first + cell] += (energy - share) * CELL_WEIGHTS[j, cell]
                    lines[i, second + cell] += share * CELL_WEIGHTS[j, cell]
    return total, length


def measures(grey: Grey) -> Matrix:
    """Edge energy in 5 x 5 soft cells and 12 directions, then aspect, slant, outline length and boldness."""
    ink = ink_of(grey)
    y, x, tall, wide, slant = moments(ink)
    # Half-way to a square: a narrow character is widened, yet stays narrower than a round one.
    height, width = SPAN * math.sqrt(tall * max(tall, wide)), SPAN * math.sqrt(wide * max(tall, wide))
    plane = redraw(ink, y - height / 2, x - width / 2, height, width, SIDE, SIDE)
    plane = BLUR_WEIGHTS @ np.maximum(plane, 0) @ BLUR_WEIGHTS
    plane *= np.sqrt(plane)
    darkest, lines = float(plane.max()), np.zeros((SIDE, DIRECTIONS * CELLS), np.float32)
    total, length = _edge_energy(plane, 1e-5 * darkest**2, lines)
    energy, outline = (CELL_WEIGHTS.T @ lines).ravel() / total, length / (darkest + 1e-20)
    boldness = min(max(_stroke_width(plane), 0.5), SIDE)
    whole = np.array([math.log(tall / wide), slant, math.log(outline + 1), math.log(boldness)], np.float32)
    return np.concatenate((np.cbrt(energy), 0.45 * whole))


def as_bytes(measured: Matrix, prior: Prior) -> NDArray[np.uint8]:
    steps = (measured - prior.centre) @ prior.projection / STEP + 128.5
    stored: NDArray[np.uint8] = np.minimum(np.maximum(steps, 0), 255).astype(np.uint8)
    return stored


def as_vectors(features: NDArray[Any]) -> Matrix:
    return (features.astype(np.float32) - 128) * np.float32(STEP)


def shape_features(grey: Grey) -> NDArray[np.uint8]:
    return as_bytes(measures(grey), shipped_prior())
