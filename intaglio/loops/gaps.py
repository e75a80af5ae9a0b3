"""Finding a loop that the pen left open, and its gap."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from intaglio.loops.centre_lines import MARGIN, Mask, closed_curves, read_stroke, smooth
from intaglio.loops.fourier import polygon_area
from intaglio.loops.limits import WIDEST_GAP
from intaglio.loops.sets import Floats

DIRECTIONS = ("right", "upper right", "top", "upper left", "left", "lower left", "bottom", "lower right")


@dataclass(frozen=True)
class OpenLoop:
    """The curve that bridging would give, and the gap's place and width. Points are (x, y) in the picture."""

    curve: Floats
    gap: tuple[float, float]
    width: int

    @property
    def side(self) -> str:
        right, down = self.gap - self.curve.mean(axis=0)
        return DIRECTIONS[round(math.atan2(-down, right) / math.tau * 8) % 8]


def open_loop(ink: Mask, box: tuple[slice, slice], widest: float) -> OpenLoop | None:
    """Thicken the ink around `box` until it encloses paper: the gap is where that loop is farthest from ink."""
    reach = math.ceil(min(WIDEST_GAP, widest) / 2) + 1
    start = np.maximum([side.start - 2 * reach for side in box], 0)
    near = ink[start[0] : box[0].stop + 2 * reach, start[1] : box[1].stop + 2 * reach]
    distances = ndimage.distance_transform_edt(~np.pad(near, reach + MARGIN))
    corner = start - reach - 2 * MARGIN
    for growth in np.unique(np.geomspace(1, reach, 12).round()):
        if ndimage.label(distances > growth)[1] < 2 or not (thick := read_stroke(distances <= growth)).holes:
            continue
        pixels = max(closed_curves(thick), key=polygon_area)
        clearance = distances[tuple(pixels.astype(int).T)]
        curve = (smooth(pixels, 1.5) + corner)[:, ::-1]
        x, y = curve[np.argmax(clearance)].tolist()
        return OpenLoop(curve, (x, y), max(1, math.ceil(2 * clearance.max() - 1)))
    return None
