"""Find the print in a prepared picture and run the network on it. Nothing here is calibrated yet."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy import ndimage

from intaglio.fingerprints import canvas
from intaglio.fingerprints.arrays import Grey, Mask
from intaglio.fingerprints.canvas import CELL, MARGIN, WINDOW, WORKING_DPI
from intaglio.fingerprints.model import Logits, Model
from intaglio.fingerprints.preparation import (
    LEAST_CONTRAST,
    MM_PER_INCH,
    Prepared,
    Resolution,
    Unfit,
    too_small,
)
from intaglio.fingerprints.ridges import texture

_CELL_MM2 = (CELL * MM_PER_INCH / WORKING_DPI) ** 2
_TILE = 320
LEAST_MM2 = 40
MOST_MM2 = 1500
"""Of ridged skin. A flat impression has 100 to 300 mm², and a large rolled thumb about 900."""
MOST_STRAIGHTNESS = 0.99
LEAST_TEXTURE = (4, 0.15)
SOUND_TEXTURE = (10, 0.25)
"""Clarity and purity. Of SOCOFing's prints about 0.1% fall below the least, and 2% below the sound."""
SURE_SKIN = 4.5
"""Between the two, the network must be this sure of the skin: a median logit, so about 99%."""


@dataclass(frozen=True)
class Reading:
    logits: Logits
    box: tuple[float, float, float, float]
    """Left, top, right and bottom of the maps, in pixels of the scan. It may overhang the scan's edge."""
    area_mm2: float
    inverted: bool
    resolution: Resolution


def read(prepared: Prepared, model: Model) -> Reading:
    grey, origin = prepared.grey, (0, 0)
    if grey.size > 4 * WINDOW[0] * WINDOW[1]:
        # Look at the print alone, so that a card's lettering neither sets the tones nor raises an alarm.
        rows, columns = _locate(grey, model)
        grey, origin = grey[rows, columns], (rows.start, columns.start)
    logits, top, left = _run(grey, model)
    skin = _one_print(logits.maps[1] > 0)
    _require_ridges(grey, skin, top, left, sure=bool(np.median(logits.maps[1][skin]) > SURE_SKIN))

    if grey.shape[0] > WINDOW[0] + 8 or grey.shape[1] > WINDOW[1] + 8:
        # Hand and finger were learnt from fingertips that fill one window.
        down, across = np.nonzero(skin)
        y = max(0, min(top + CELL * int(down[0]) - MARGIN, grey.shape[0] - WINDOW[0]))
        middle = left + round(CELL * (across.mean() + 0.5))
        x = max(0, min(middle - WINDOW[1] // 2, grey.shape[1] - WINDOW[1]))
        fingertip, _, _ = _run(grey[y : y + WINDOW[0], x : x + WINDOW[1]], model)
        logits = replace(logits, place=fingertip.place, female=fingertip.female)

    top, left = top + origin[0] + MARGIN, left + origin[1] + MARGIN
    height, width = (CELL * side for side in skin.shape)
    x0, y0, x1, y1 = (edge / prepared.factor for edge in (left, top, left + width, top + height))
    area = int(skin.sum()) * _CELL_MM2
    return Reading(logits, (x0, y0, x1, y1), area, prepared.inverted, prepared.resolution)


def _locate(grey: Grey, model: Model) -> tuple[slice, slice]:
    """The rows and columns of the one print on a page. Tiles keep the network's memory small."""
    paper = np.pad(grey, [(0, -side % 8) for side in grey.shape], mode="edge")
    skin = np.zeros((paper.shape[0] // CELL, paper.shape[1] // CELL), bool)
    for top, left in product(*(range(0, side, _TILE) for side in paper.shape)):
        tile = paper[top : top + _TILE, left : left + _TILE]
        if np.ptp(tile) >= LEAST_CONTRAST:
            cells = np.s_[top // CELL : (top + _TILE) // CELL, left // CELL : (left + _TILE) // CELL]
            skin[cells] = model.run(canvas.ink(tile)).maps[1] > 0
    rows, columns = (
        slice(CELL * max(int(cells.min()) - 3, 0), CELL * (int(cells.max()) + 4))
        for cells in np.nonzero(_one_print(skin))
    )
    return rows, columns


def _run(grey: Grey, model: Model) -> tuple[Logits, int, int]:
    """Lay the picture on paper whose sides suit the network. Returns that paper's top and left too."""
    height, width = (max(least, -(-side // 8) * 8) for side, least in zip(grey.shape, WINDOW, strict=True))
    top, left = (height - grey.shape[0] + 1) // 2, (width - grey.shape[1]) // 2
    ink = np.zeros((height, width), np.float32)
    ink[top : top + grey.shape[0], left : left + grey.shape[1]] = canvas.ink(grey)
    return model.run(ink), -top, -left


def _one_print(skin: Mask) -> Mask:
    # Parts that only a crease or a cut divides are one print.
    parts, _ = ndimage.label(ndimage.maximum_filter(skin, 3))
    areas = np.bincount(parts[skin], minlength=2) * _CELL_MM2
    second, largest = np.sort(areas)[-2:]
    if largest < LEAST_MM2 / 4:
        raise Unfit(
            "not_a_print",
            "No fingerprint was found: the picture shows something else, or the print is too poor. "
            "Check the file, or take the print again.",
        )
    if largest < LEAST_MM2:
        raise too_small()
    if largest > MOST_MM2 or second >= max(LEAST_MM2, 0.3 * largest):
        raise Unfit("several", "The picture shows more than one fingertip. Crop it to one print.")
    chosen: Mask = skin & (parts == areas.argmax())
    return chosen


def _require_ridges(grey: Grey, skin: Mask, top: int, left: int, sure: bool) -> None:
    """Measure the ridges themselves, since the network has not met every kind of picture."""
    pixels = skin.repeat(CELL, 0).repeat(CELL, 1)[-top:, -left:][: grey.shape[0], : grey.shape[1]]
    found = texture(canvas.stretch(grey), pixels)
    if found.straightness > MOST_STRAIGHTNESS:
        raise Unfit(
            "not_a_print",
            "The lines are all parallel: this is a ruling, or a scrap of a print. Take the whole fingertip.",
        )
    clarity, purity = LEAST_TEXTURE if sure else SOUND_TEXTURE
    if found.clarity < clarity or found.purity < purity:
        raise Unfit(
            "poor",
            "The ridges are too faint or smudged to judge, or this is not a fingerprint. Take the print "
            "again. If the fingertip itself is smooth, examine it directly.",
        )
