"""Telling ink from paper in a crop, and redrawing it at another size.

Only bare loops are compiled, here and in both descriptions. Array expressions, and kernels that call kernels,
take Numba seconds each, and a new installation would wait for that.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from intaglio.errors import BadInput

Grey = NDArray[np.uint8]
Plane = NDArray[np.float32]

LEAST_CONTRAST = 16
"""Grey levels by which the darkest ink must differ from the paper."""
COARSEST_GRAIN = 8
_LEVELS = np.arange(256.0)


def as_grey(crop: NDArray[np.uint8]) -> Grey:
    """Check a crop, and hand it to the kernels in the one layout for which they are compiled."""
    crop = np.asarray(crop)
    if crop.dtype != np.uint8 or not crop.size or not (crop.ndim == 2 or crop.shape[2:] == (3,)):
        raise BadInput(
            f"A crop must be a grey or RGB image of 8-bit values, but this one is {crop.dtype} "
            f"of shape {crop.shape}."
        )
    if crop.ndim == 3:
        return np.array(np.rint(crop @ np.array([0.299, 0.587, 0.114])), np.uint8, order="C")
    return np.array(crop, order="C")


@njit(cache=True)
def _quantile(counts: NDArray[np.int64], start: int, share: float) -> int:
    """Of the levels from `start` on."""
    total = seen = 0
    for level in range(start, len(counts)):
        total += counts[level]
    for level in range(start, len(counts)):
        seen += counts[level]
        if seen > share * total:
            return level
    return start


@njit(cache=True)
def _count_levels(grey: Grey, counts: NDArray[np.int64], steps: NDArray[np.int64]) -> None:
    """Count the grey levels and the steps between neighbours."""
    for y in range(grey.shape[0]):
        last = np.int64(grey[y, 0])
        for x in range(grey.shape[1]):
            value = np.int64(grey[y, x])
            counts[value] += 1
            steps[abs(value - last)] += 1
            last = value


def levels(grey: Grey) -> tuple[int, int, float]:
    """Return the grey level of the darkest ink, that of the paper, and the paper's grain (about one SD)."""
    counts, steps = np.zeros(256, np.int64), np.zeros(256, np.int64)
    _count_levels(grey, counts, steps)
    present = counts.nonzero()[0]
    darkest = int(present[0])
    middle = (darkest + int(present[-1]) + 1) // 2
    paper = _quantile(counts, middle, 0.5)
    # Stroke edges inflate the first estimate in a tight crop and shading the second, so take the lesser.
    # In a tight crop of a few pixels both are inflated, beyond what any paper shows.
    grain = min(_quantile(steps, 0, 0.5), _quantile(counts, middle, 0.84) - paper, COARSEST_GRAIN)
    return darkest, paper, float(grain)


def has_ink(grey: Grey) -> bool:
    darkest, paper, grain = levels(grey)
    return paper - darkest >= max(LEAST_CONTRAST, 6 * grain)


def ink_of(grey: Grey) -> Plane:
    """Return the ink from 0 (paper, with its grain) to 1 (the darkest stroke)."""
    darkest, paper, grain = levels(grey)
    contrast = paper - darkest
    palest = paper - min(max(0.1 * contrast, 4 * grain), 0.4 * contrast)
    table: Plane = np.maximum((palest - _LEVELS) / (palest - darkest), 0.0).astype(np.float32)
    return table.take(grey)


@njit(cache=True, fastmath=True)
def _resample_rows(plane: Plane, start: float, step: float, rows: Plane) -> None:
    """Catmull-Rom interpolation, widened when shrinking so that thin strokes are averaged and not missed."""
    width = max(step, 1.0)
    for row in range(len(rows)):
        centre = start + (row + 0.5) * step
        for source in range(max(int(centre - 2 * width), 0), min(int(centre + 2 * width) + 1, len(plane))):
            t = abs(source - centre) / width
            if t < 2:
                cubic = (1.5 * t - 2.5) * t * t + 1 if t < 1 else ((2.5 - 0.5 * t) * t - 4) * t + 2
                weight = np.float32(cubic / width)
                for x in range(plane.shape[1]):
                    rows[row, x] += weight * plane[source, x]


def redraw(
    ink: Plane, top: float, left: float, height: float, width: float, rows: int, columns: int
) -> Plane:
    """Resample a window, which may reach past the crop, to `rows` x `columns`. Pixel i spans i ± 0.5."""
    for start, extent, size in ((top, height, rows), (left, width, columns)):
        resampled = np.zeros((size, ink.shape[1]), np.float32)
        _resample_rows(ink, float(start), extent / size, resampled)
        ink = resampled.T.copy()
    return ink
