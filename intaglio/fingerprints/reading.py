"""Find the print in a prepared picture and run the network on it. Nothing here is calibrated yet."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from intaglio.fingerprints import canvas
from intaglio.fingerprints.arrays import Grey, Mask
from intaglio.fingerprints.canvas import CELL, MARGIN, WINDOW, WORKING_DPI
from intaglio.fingerprints.model import Logits, Model
from intaglio.fingerprints.preparation import MM_PER_INCH, Prepared, Resolution, Unfit, too_small
from intaglio.fingerprints.ridges import clarity

_CELL_MM2 = (CELL * MM_PER_INCH / WORKING_DPI) ** 2
LEAST_MM2 = 40
MOST_MM2 = 1500
"""Of ridged skin. A flat impression has 100 to 300 mm², and a large rolled thumb about 900."""
LEAST_CLARITY = 6
"""A typical print has 45, and about one in a thousand of SOCOFing's has less than this."""


@dataclass(frozen=True)
class Reading:
    logits: Logits
    box: tuple[float, float, float, float]
    """Left, top, right and bottom of the maps, in pixels of the scan. It may overhang the scan's edge."""
    area_mm2: float
    inverted: bool
    resolution: Resolution


def read(prepared: Prepared, model: Model) -> Reading:
    grey = prepared.grey
    logits, top, left = _run(grey, model)
    skin = _one_print(logits.maps[1] > 0)
    rows, columns = np.nonzero(skin)
    tip = (top + CELL * int(rows[0]), left + round(CELL * (columns.mean() + 0.5)))

    if grey.size > 3 * CELL**2 * len(rows) and grey.size > 3 * WINDOW[0] * WINDOW[1]:
        # Mostly paper: look again at the print alone, so that lettering neither sets the tones nor alarms.
        first = np.maximum((top + CELL * (rows.min() - 3), left + CELL * (columns.min() - 3)), 0)
        print_alone = grey[
            first[0] : top + CELL * (rows.max() + 4), first[1] : left + CELL * (columns.max() + 4)
        ]
        logits, top, left = _run(print_alone, model)
        skin = _one_print(logits.maps[1] > 0)
        _require_ridges(print_alone, skin, top, left)
        top, left = top + int(first[0]), left + int(first[1])
    else:
        _require_ridges(grey, skin, top, left)

    if grey.shape[0] > WINDOW[0] + 8 or grey.shape[1] > WINDOW[1] + 8:
        # Hand and finger were learnt from fingertips that fill one window.
        y = max(0, min(tip[0] - MARGIN, grey.shape[0] - WINDOW[0]))
        x = max(0, min(tip[1] - WINDOW[1] // 2, grey.shape[1] - WINDOW[1]))
        fingertip, _, _ = _run(grey[y : y + WINDOW[0], x : x + WINDOW[1]], model)
        logits = replace(logits, place=fingertip.place, female=fingertip.female)

    height, width = (CELL * side for side in skin.shape)
    x0, y0, x1, y1 = ((edge + MARGIN) / prepared.factor for edge in (left, top, left + width, top + height))
    return Reading(
        logits, (x0, y0, x1, y1), int(skin.sum()) * _CELL_MM2, prepared.inverted, prepared.resolution
    )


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


def _require_ridges(grey: Grey, skin: Mask, top: int, left: int) -> None:
    """A check that owes nothing to the network, which has not met every kind of picture."""
    pixels = skin.repeat(CELL, 0).repeat(CELL, 1)[-top:, -left:][: grey.shape[0], : grey.shape[1]]
    if clarity(canvas.stretch(grey), pixels) < LEAST_CLARITY:
        raise Unfit(
            "poor",
            "The ridges are too faint or smudged to judge, or this is not a fingerprint. Take the print "
            "again. If the fingertip itself is smooth, examine it directly.",
        )
