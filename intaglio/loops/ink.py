"""Telling ink from paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import threshold_otsu

from intaglio.errors import BadInput
from intaglio.loops.centre_lines import MARGIN
from intaglio.loops.sets import Floats

LEAST_CONTRAST = 25
PALEST = 0.35
"""The palest ink, as a share of the mean ink's contrast: a ballpoint's upstrokes are faint."""


def find_ink(pixels: NDArray[Any], light_ink: bool) -> Floats | None:
    """A picture above zero on ink and below on paper, with a margin of paper. None if it is blank."""
    if pixels.dtype not in (np.uint8, np.bool_) or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise BadInput("A picture must be an array of uint8 grey or RGB values, or a Boolean one.")
    if not pixels.size:
        return None
    grey = np.asarray(Image.fromarray(pixels).convert("L"))
    grey = _evenly_lit(255 - grey if light_ink else grey)
    counts = np.array(Image.fromarray(grey).histogram(), float)
    if np.count_nonzero(counts) < 2:
        return None
    levels = np.arange(256.0)
    cut = int(threshold_otsu(hist=counts)) + 1
    ink, paper = (np.average(levels[part], weights=counts[part]) for part in (slice(cut), slice(cut, None)))
    if paper - ink < LEAST_CONTRAST:
        return None
    grain = np.sqrt(np.average((levels[cut:] - paper) ** 2, weights=counts[cut:]))
    depth = np.clip(4 * grain, PALEST * (paper - ink), (paper - ink) / 2)
    return np.pad((paper - depth - levels).astype(np.float32)[grey], MARGIN, constant_values=-depth)


def _evenly_lit(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Take out the plane that fits the paper, found as the upper quartile by reweighted least squares."""
    rows, columns = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in grey.shape)
    down, across = (slice(None, None, 1 + side // 32) for side in grey.shape)
    y, x = np.meshgrid(rows[down], columns[across], indexing="ij")
    design, values = np.stack([np.ones(y.size), y.ravel(), x.ravel()]), grey[down, across].ravel()
    plane = np.array([np.quantile(values, 0.75), 0, 0])
    for _ in range(12):
        residuals = values - plane @ design
        weighted = design * np.where(residuals > 0, 3, 1) / np.maximum(np.abs(residuals), 1)
        plane += np.linalg.solve(weighted @ design.T + 1e-6 * np.eye(3), weighted @ residuals)
    _, down_slope, across_slope = plane.tolist()
    if abs(down_slope) + abs(across_slope) < LEAST_CONTRAST / 2:
        return grey
    level = grey - down_slope * rows[:, None] - across_slope * columns
    return np.asarray(level.clip(0, 255).round(), np.uint8)
