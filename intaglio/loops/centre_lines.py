"""From ink to the closed centre line around each of its holes. Points are (row, column)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.measure import find_contours
from skimage.morphology import skeletonize

from intaglio.loops.sets import Floats

Mask = NDArray[np.bool_]

MARGIN = 2
"""Paper that a mask must have on every side."""
PROFILE_STEP = 0.5


@dataclass(frozen=True)
class Stroke:
    """Connected ink with its pinholes filled, and the holes that remain."""

    ink: Mask
    pen_width: float
    skeleton: Mask
    holes: list[tuple[int, int]]
    """A point in each."""


def read_stroke(ink: Mask, thinned: bool = False) -> Stroke:
    paper, count = ndimage.label(~ink)
    sizes = np.bincount(paper.ravel(), minlength=count + 1)
    # A ribbon's width is twice its area over its perimeter, of which pixel edges count 4/π too much.
    sides = np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1])
    pen_width = 8 / np.pi * sizes[0] / sides
    pinhole = sizes <= max(2, 0.3 * pen_width**2)
    pinhole[0], pinhole[1] = True, False  # the ink itself, and the paper around it
    solid = pinhole[paper]
    labels, first = np.unique(paper, return_index=True)
    holes = [divmod(int(at), ink.shape[1]) for at in first[(labels > 1) & ~pinhole[labels]]]
    return Stroke(solid, float(pen_width), solid if thinned else skeletonize(solid), holes)


def closed_curves(stroke: Stroke) -> Iterator[Floats]:
    """The skeleton around each hole as an ordered polygon, without its open branches."""
    cells, _ = ndimage.label(~stroke.skeleton)
    boxes = ndimage.find_objects(cells)
    for hole in stroke.holes:
        box = boxes[cells[hole] - 1]
        corner = np.maximum([side.start - MARGIN for side in box], 0)
        window = cells[corner[0] : box[0].stop + MARGIN, corner[1] : box[1].stop + MARGIN]
        # Skeleton that does not touch the outside is a branch into the hole, and so part of the inside.
        around, _ = ndimage.label((window != cells[hole]), np.ones((3, 3)))
        outside = (around == around[0, 0]) & (window > 0)
        outside[[0, -1]] = outside[:, [0, -1]] = True
        parts, _ = ndimage.label(~ndimage.binary_dilation(outside) | (window == cells[hole]))
        inside = parts == parts[tuple(hole - corner)]
        # The contour runs midway between an inside pixel and a pixel of the curve.
        contour = max(find_contours(inside, 0.5), key=len)[:-1]
        low, high = np.floor(contour).astype(int), np.ceil(contour).astype(int)
        pixels = np.where(inside[tuple(low.T)][:, None], high, low)
        yield pixels[(pixels != np.roll(pixels, 1, axis=0)).any(axis=1)] + corner.astype(float)


def smooth(curve: Floats, sigma: float) -> Floats:
    """Remove the pixel steps. Adding back the smoothed residual keeps the curve from shrinking."""
    once = ndimage.gaussian_filter1d(curve, sigma, axis=0, mode="wrap")
    result: Floats = once + ndimage.gaussian_filter1d(curve - once, sigma, axis=0, mode="wrap")
    return result


def centre_between_edges(curve: Floats, inkiness: Floats, pen_width: float) -> Floats:
    """Move each point to midway between the stroke's edges, where `inkiness` passes through zero.

    Thinning is right only to a pixel, and is pulled towards each tail. Where another stroke joins, the
    line follows the inner edge at the distance that it keeps on either side of the join.
    """
    tangents = ndimage.gaussian_filter1d(curve, max(2, pen_width / 2), axis=0, order=1, mode="wrap")
    normals = tangents[:, ::-1] * [1, -1] / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None]
    if np.sum(normals * (curve - curve.mean(axis=0))) < 0:
        normals = -normals
    reach = np.arange(0, 1.5 * pen_width + 2, PROFILE_STEP)

    def edge(direction: Floats) -> Floats:
        points = curve.T[:, :, None] + direction.T[:, :, None] * reach
        profile = ndimage.map_coordinates(inkiness, points, order=1, mode="nearest")
        last = np.argmax(profile <= 0, axis=1) - 1
        found = np.flatnonzero(last >= 0)
        ink, paper = profile[found, last[found]], profile[found, last[found] + 1]
        distances = np.full(len(curve), np.inf)
        distances[found] = (last[found] + ink / (ink - paper)) * PROFILE_STEP
        return distances

    inner = edge(-normals)
    widths = inner + edge(normals)
    seen = np.isfinite(widths)
    if seen.mean() < 0.3:
        return curve
    plain = np.flatnonzero(widths <= 1.25 * np.median(widths[seen]) + 0.5)
    widths = np.interp(np.arange(len(curve)), plain, widths[plain], period=len(curve))
    shifts = np.where(np.isfinite(inner), widths / 2 - inner, 0)
    return smooth(curve + normals * shifts[:, None], 1.5)
