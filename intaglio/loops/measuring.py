"""Finding the loops of a scan and measuring them, with a reason for each that cannot be measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from intaglio.errors import BadInput
from intaglio.loops.centre_lines import MARGIN, Mask, centre_between_edges, closed_curves, read_stroke, smooth
from intaglio.loops.fourier import describe, explain, outline, polygon_area, radii
from intaglio.loops.gaps import OpenLoop, open_loop
from intaglio.loops.ink import find_ink
from intaglio.loops.limits import WIDEST_GAP
from intaglio.loops.procedure import Procedure
from intaglio.loops.resolution import area_mm2
from intaglio.loops.sets import Floats
from intaglio.methods import Result
from intaglio.progress import Progress, silent

SMALLEST_RADIUS = 4.0
COARSE_RADIUS = 10.0
OVERHANG = 1.5
"""Pixels by which a curve may double back along a ray, as pixel steps do, and still count as star-shaped."""
MOST_HOLES = 20_000
OUTWEIGHS = 4.0
"""Beside closed loops, an open one counts from this many times their area. The bay of an e or g has less."""


@dataclass(frozen=True)
class Remark:
    """Why a loop was refused, or what to bear in mind about one that was measured.

    Refusals are `blank`, `inverted`, `crowded`, `open`, `filled`, `tiny` and `centre_outside`. Warnings are
    `coarse`, `several`, `beside_open`, `not_star_shaped` and `gap_closed`. `at` is the place meant, as (x, y).
    """

    code: str
    reason: str
    at: tuple[float, float] | None = None


@dataclass(frozen=True)
class MeasuredLoop:
    """Points are (x, y) in the picture: y runs downwards, and the first pixel's centre is (0, 0)."""

    area_px: float
    a: Floats
    b: Floats
    centre: tuple[float, float]
    centre_line: Floats
    warnings: tuple[Remark, ...]

    @property
    def reconstruction(self) -> Floats:
        """The curve that the coefficients describe."""
        distances = radii(self.a, self.b, max(64, 4 * len(self.a))) * math.sqrt(self.area_px)
        return np.asarray(outline(distances) * [1, -1] + self.centre)


@dataclass(frozen=True)
class Measurement:
    """Loops from left to right. Where there are none, `refused` always says why."""

    loops: list[MeasuredLoop]
    refused: list[Remark]


def measure_loops(
    pixels: NDArray[Any],
    procedure: Procedure | None = None,
    close_gap: float = 0,
    progress: Progress = silent,
) -> Measurement:
    """Measure every closed loop of a crop or a page: uint8 grey or RGB, or Boolean with True for white.

    In a crop whose main loop is open, a gap of up to `close_gap` pixels is bridged. That is for an examiner
    to decide.
    """
    procedure = procedure or Procedure()
    if not 0 <= close_gap <= WIDEST_GAP:
        raise BadInput(f"A gap to be closed must be from 0 to {WIDEST_GAP} pixels wide.")
    inkiness = find_ink(pixels, procedure.light_ink)
    if inkiness is None:
        return Measurement([], [Remark("blank", "No ink stands out from the paper. Check the crop.")])
    if remark := _unreadable(inkiness > 0):
        return Measurement([], [remark])
    strokes, _ = ndimage.label(inkiness > 0, np.ones((3, 3)))
    boxes = ndimage.find_objects(strokes)

    found: list[MeasuredLoop | Remark] = []
    for label, box in enumerate(boxes, 1):
        progress((label - 1) / len(boxes), "Measuring loops")
        window = tuple(slice(side.start - MARGIN, side.stop + MARGIN) for side in box)
        corner = np.array([side.start - MARGIN for side in window])
        ink = strokes[window] == label
        if min(ink.shape) >= 2 * MARGIN + 3 and ndimage.label(~ink)[1] > 1:
            found += _measure_stroke(ink, inkiness[window], corner, procedure)
    loops = [each for each in found if isinstance(each, MeasuredLoop)]
    refused = [each for each in found if isinstance(each, Remark)]
    if not found:
        main = _without_loop(strokes, procedure, close_gap)
    elif any(remark.code != "tiny" for remark in refused):
        main = None
    else:
        main = _beside_closed(strokes, loops, procedure, close_gap)
    if isinstance(main, MeasuredLoop):
        loops.append(main)
    elif main:
        lesser = Remark(
            "beside_open", "A larger loop in this crop is open, so this may be only a curl of it."
        )
        loops = [replace(loop, warnings=(*loop.warnings, lesser)) for loop in loops]
        refused.insert(0, main)
    return Measurement(sorted(loops, key=lambda loop: loop.centre), refused)


def _unreadable(ink: Mask) -> Remark | None:
    inner = ink[MARGIN:-MARGIN, MARGIN:-MARGIN]
    if inner.mean() > 0.6 and np.concatenate([*inner[[0, -1]], *inner.T[[0, -1]]]).mean() > 0.9:
        reason = (
            "What was taken for ink surrounds the writing. Check whether it is light on dark, and say so."
        )
        return Remark("inverted", reason)
    if ndimage.label(~ink)[1] > MOST_HOLES:
        return Remark(
            "crowded", f"The ink has over {MOST_HOLES:,} holes, so it is not handwriting alone. Crop it."
        )
    return None


def _measure_stroke(
    ink: Mask, inkiness: Floats, corner: NDArray[Any], procedure: Procedure
) -> Iterator[MeasuredLoop | Remark]:
    stroke = read_stroke(ink, procedure.thinned)
    warnings = []
    if len(stroke.holes) > 1:
        reason = f"One of {len(stroke.holes)} loops in joined ink, each measured alone."
        warnings.append(Remark("several", reason))
    inkiness = np.where(stroke.ink & ~ink, inkiness.max(), inkiness)
    for pixels in closed_curves(stroke):
        curve = smooth(pixels, 1.5)
        if stroke.pen_width >= 2 and not procedure.thinned:
            curve = centre_between_edges(curve, inkiness, stroke.pen_width)
        yield _measure_curve((curve + corner)[:, ::-1], procedure, warnings)


def _place(curve: Floats) -> tuple[float, float]:
    x, y = curve.mean(axis=0).tolist()
    return x, y


def _measure_curve(curve: Floats, procedure: Procedure, warnings: list[Remark]) -> MeasuredLoop | Remark:
    radius = math.sqrt(polygon_area(curve) / math.pi)
    size = f"The loop's radius is only {math.floor(radius * 10) / 10} pixels"
    if radius < SMALLEST_RADIUS:
        return Remark("tiny", f"{size}, too small to measure. Scan it at a finer resolution.", _place(curve))
    shape = describe(curve * [1, -1], procedure.harmonics, procedure.samples)
    if shape is None:
        reason = "The loop is so bent that its centre lies outside it, and this method cannot describe it."
        return Remark("centre_outside", reason, _place(curve))
    if radius < COARSE_RADIUS:
        warnings = [*warnings, Remark("coarse", f"{size}, so its shape is rough. A finer scan is better.")]
    if shape.overhang > OVERHANG:
        reason = "The loop is not star-shaped: seen from its centre it doubles back. The outer part is used."
        warnings = [*warnings, Remark("not_star_shaped", reason)]
    centre = float(shape.centre[0]), -float(shape.centre[1])
    return MeasuredLoop(shape.area, shape.a, shape.b, centre, curve, tuple(warnings))


def _largest(strokes: NDArray[Any]) -> tuple[Mask, tuple[slice, slice]]:
    largest = strokes == 1 + np.argmax(np.bincount(strokes.ravel())[1:])
    return largest, ndimage.find_objects(largest.astype(np.uint8))[0]


def _without_loop(strokes: NDArray[Any], procedure: Procedure, close_gap: float) -> MeasuredLoop | Remark:
    """Say whether the ink is filled in or open, and where; or bridge the gap if that was asked for."""
    largest, box = _largest(strokes)
    extent = max(side.stop - side.start for side in box)
    at = _place(np.argwhere(largest)[:, ::-1].astype(float) - MARGIN)
    if extent < 2 * SMALLEST_RADIUS:
        return Remark("tiny", "The ink is too small to hold a loop. Scan it at a finer resolution.", at)
    if read_stroke(np.pad(largest[box], MARGIN)).pen_width > extent / 4:
        return Remark("filled", "The loop is filled with ink, so it has no centre line. Leave it out.", at)
    if found := open_loop(strokes > 0, box, max(extent / 2, close_gap)):
        return _refuse_or_bridge(found, procedure, close_gap)
    return Remark("open", "The ink encloses no paper: the loop is open, or there is none.", at)


def _beside_closed(
    strokes: NDArray[Any], loops: list[MeasuredLoop], procedure: Procedure, close_gap: float
) -> MeasuredLoop | Remark | None:
    """The open loop of a letter in which only a curl, or a bit of its neighbour, is closed."""
    least = OUTWEIGHS * max((loop.area_px for loop in loops), default=math.pi * SMALLEST_RADIUS**2)
    _, box = _largest(strokes)
    extent = max(side.stop - side.start for side in box)
    spans = np.ptp(np.nonzero(strokes), axis=1)
    if 3 * extent < max(spans):  # a page, where every c and u is open
        return None
    if np.prod(spans + 2 * MARGIN) < least:  # no room for it
        return None
    found = open_loop(ndimage.binary_fill_holes(strokes > 0), box, extent / 2)
    area = polygon_area(found.curve) if found else 0
    if found is None or area < least or found.width > math.sqrt(area / math.pi) / 2:
        return None
    return _refuse_or_bridge(found, procedure, close_gap)


def _refuse_or_bridge(loop: OpenLoop, procedure: Procedure, close_gap: float) -> MeasuredLoop | Remark:
    if loop.width <= close_gap:
        reason = f"A gap of about {loop.width} px at the {loop.side} was closed on the examiner's decision."
        return _measure_curve(loop.curve, procedure, [Remark("gap_closed", reason, loop.gap)])
    reason = (
        f"The loop is open at the {loop.side}, by about {loop.width} px. Check the crop, or leave it out."
    )
    return Remark("open", reason, loop.gap)


def measurement_result(measurement: Measurement, dpi: float | None, curves: bool = True) -> Result:
    """A measurement as JSON. Without a resolution, `area_mm2` is None."""

    def remark(each: Remark) -> Result:
        return {"code": each.code, "reason": each.reason, "at": each.at and list(each.at)}

    loops = []
    for loop in measurement.loops:
        drawn = {"centre_line": loop.centre_line, "reconstruction": loop.reconstruction} if curves else {}
        loops.append(
            {
                "area_px": loop.area_px,
                "area_mm2": None if dpi is None else area_mm2(loop.area_px, dpi),
                "a": loop.a.tolist(),
                "b": loop.b.tolist(),
                "centre": list(loop.centre),
                "harmonics": [vars(harmonic) for harmonic in explain(loop.a, loop.b)],
                "warnings": [remark(each) for each in loop.warnings],
                **{name: points.round(2).tolist() for name, points in drawn.items()},
            }
        )
    return {"dpi": dpi, "loops": loops, "refused": [remark(each) for each in measurement.refused]}
