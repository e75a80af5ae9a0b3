"""From a scan to a positive at the working resolution, or to a refusal."""

import math
from dataclasses import dataclass

import numpy as np

from intaglio.errors import BadInput
from intaglio.fingerprints import canvas
from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.canvas import WORKING_DPI
from intaglio.fingerprints.ridges import is_negative, ridge_period

MM_PER_INCH = 25.4
_TYPICAL_MM = 0.45
_POSSIBLE_MM = (0.26, 0.70)
"""From ridge to ridge."""
_LEAST_DPI = 150
"""Any coarser and ridges do not show. A file that shows them and claims less has a screen's 72, 96 or 120."""
LEAST_CONTRAST = 12
"""In grey levels. Less is blank paper."""
_LEAST_SIDE = 40
_MOST_WORKING_PIXELS = 4_000_000
"""A little more than an A4 page."""


class Unfit(BadInput):
    """The picture cannot be screened. `cause` is one of blank, not_a_print, small, poor, several, large."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True)
class Resolution:
    dpi: float
    source: str
    """examiner, file or ridges."""
    ridge_mm: float
    note: str | None
    """Set when a stated resolution was overruled."""


@dataclass(frozen=True)
class Prepared:
    grey: Grey
    """Reduced, without its margin, dark on light."""
    factor: float
    inverted: bool
    resolution: Resolution


def prepare(grey: Grey, dpi: float | None = None, file_dpi: float | None = None) -> Prepared:
    if dpi is not None and not (math.isfinite(dpi) and dpi > 0):
        raise BadInput(f"A resolution of {dpi:g} dpi is impossible. Give a positive number, or none.")
    if min(grey.shape) < _LEAST_SIDE:
        raise too_small()
    if np.ptp(grey) < LEAST_CONTRAST:
        raise Unfit("blank", "The picture is blank. Check that it is the right file or page.")
    period = ridge_period(grey)
    if period is None:
        raise Unfit(
            "not_a_print",
            "No ridges can be made out: this is not a fingerprint, or it is too blurred or coarse. "
            "Take it again at 500 dpi. If the fingertip itself is smooth, examine it directly.",
        )
    resolution = resolve(period, dpi, file_dpi)
    factor = _factor(period, resolution.dpi)
    if grey.size * factor**2 > _MOST_WORKING_PIXELS:
        raise Unfit("large", "Going by its detail, the picture is larger than a page. Crop it to one print.")
    if min(grey.shape) * factor < _LEAST_SIDE:
        raise too_small()
    working = reduce(grey, factor, inverted=False)
    inverted = is_negative(working)
    return Prepared(reduce(grey, factor, inverted) if inverted else working, factor, inverted, resolution)


def reduce(grey: Grey, factor: float, inverted: bool) -> Grey:
    return canvas.trim(canvas.resize(255 - grey if inverted else grey, factor))


def too_small() -> Unfit:
    return Unfit(
        "small",
        "The picture holds too few clear ridges: it is too small, or blurred. Take the whole fingertip.",
    )


def resolve(period: float, dpi: float | None, file_dpi: float | None) -> Resolution:
    """Believe the examiner, then the file, if that gives a human ridge spacing. Else go by the ridges."""
    length = period * MM_PER_INCH
    overruled: list[str] = []
    for source, stated in (("examiner", dpi), ("file", file_dpi)):
        if stated is None:
            continue
        if stated >= _LEAST_DPI and _POSSIBLE_MM[0] <= length / stated <= _POSSIBLE_MM[1]:
            return Resolution(stated, source, length / stated, _note(overruled, stated))
        overruled.append(f"the {source}'s {stated:.0f} dpi")
    # The usual resolutions come first: they keep the true size of the print, which tells of the finger.
    usual = [d for d in (500, 1000) if 0.36 <= length / d <= 0.58]
    found = WORKING_DPI if period <= 4.7 else usual[0] if usual else round(length / _TYPICAL_MM, -1)
    return Resolution(float(found), "ridges", length / found, _note(overruled, found))


def _note(overruled: list[str], used: float) -> str | None:
    if not overruled:
        return None
    return f"The spacing of the ridges does not fit {' or '.join(overruled)}, so {used:.0f} dpi was used."


def _factor(period: float, dpi: float) -> float:
    """Reduce to the working resolution, but keep the period within what the network was trained on."""
    factor = min(max(WORKING_DPI / dpi, 2.6 / period), 3.8 / period)
    # Ridges that are already about as fine as pixels allow would only be blurred by resampling.
    return 1.0 if factor > 0.8 or period <= 4.2 else factor
