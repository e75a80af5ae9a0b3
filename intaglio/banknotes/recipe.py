"""The one way in which a scan of a note is turned into measurements."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pywt

from intaglio.banknotes.notes import Notes
from intaglio.errors import BadInput
from intaglio.images import Scan

FEATURES = ("variance", "skewness", "kurtosis", "entropy")
MM_PER_INCH = 25.4
SIDE_RANGE = (32, 4096)
SIZE_TOLERANCE = 0.25
DPI_TOLERANCE = 0.01


@dataclass(frozen=True)
class Region:
    """What the examiner marked, in pixels of the scan from its top left corner."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Recipe:
    """A reference set's resolution, and the size in pixels of the window that is measured on every note."""

    dpi: int
    width: int
    height: int

    def __post_init__(self) -> None:
        if not 150 <= self.dpi <= 9600:
            raise BadInput(f"Notes cannot be measured at {self.dpi} dpi. Scan them at 150 to 9,600 dpi.")
        if not all(SIDE_RANGE[0] <= side <= SIDE_RANGE[1] for side in (self.width, self.height)):
            raise BadInput(f"Mark a region whose sides are {SIDE_RANGE[0]} to {SIDE_RANGE[1]:,} pixels long.")

    @classmethod
    def like(cls, scan: Scan, region: Region) -> Self:
        """The recipe that the first note of a set lays down."""
        return cls(round(_resolution(scan)), region.width, region.height)

    @property
    def key(self) -> str:
        """What `Notes.measured_by` records. Its number goes up whenever `measure` changes."""
        return f"wavelet recipe 1, {self.dpi} dpi, {self.width} x {self.height} px"

    @classmethod
    def from_key(cls, key: str) -> Self:
        if not (parts := re.fullmatch(r"wavelet recipe 1, (\d+) dpi, (\d+) x (\d+) px", key)):
            raise BadInput(
                "This reference set was not measured from scans by this recipe, so no scan can be "
                "judged against it. Enter measurements made like its own, or choose a set made from scans."
            )
        return cls(*map(int, parts.groups()))

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.width * MM_PER_INCH / self.dpi, self.height * MM_PER_INCH / self.dpi

    def require_resolution(self, dpi: float) -> None:
        if abs(dpi / self.dpi - 1) > DPI_TOLERANCE:
            raise BadInput(
                f"The scan is at {dpi:.0f} dpi, and the reference set at {self.dpi} dpi. Resizing would "
                f"change the texture that is measured: scan the note again at {self.dpi} dpi."
            )

    def window(self, scan: Scan, region: Region) -> Region:
        """The pixels that are measured: the recipe's size, centred on the marked region."""
        self.require_resolution(_resolution(scan))
        if max(abs(region.width / self.width - 1), abs(region.height / self.height - 1)) > SIZE_TOLERANCE:
            width, height = self.size_mm
            raise BadInput(f"Mark the same part as on the reference notes: {width:.0f} × {height:.0f} mm.")
        x, y = region.x + (region.width - self.width) // 2, region.y + (region.height - self.height) // 2
        rows, columns = scan.pixels.shape[:2]
        if not (0 <= x <= columns - self.width and 0 <= y <= rows - self.height):
            raise BadInput("The measured region runs over the edge of the scan. Mark it further in.")
        return Region(x, y, self.width, self.height)

    def measure(self, scan: Scan, region: Region) -> list[float]:
        """The values of `FEATURES`.

        With c the detail coefficients of a two-level db2 transform of the grey levels (0 to 255), and mₖ
        their central moments: m₂, m₃ / m₂^1.5 and m₄ / m₂² − 3. Then −Σ p log₂ p over the 256 grey levels.
        """
        window = self.window(scan, region)
        grey = scan.grey[window.y : window.y + window.height, window.x : window.x + window.width]
        if np.ptp(grey) == 0:
            raise BadInput("The marked region is blank. Mark a printed part of the note.")
        _, *levels = pywt.wavedec2(grey.astype(np.float64), "db2", mode="symmetric", level=2)
        details = np.concatenate([band.ravel() for level in levels for band in level])
        details -= details.mean()
        squares = details * details
        m2, m3, m4 = squares.mean(), (squares * details).mean(), (squares * squares).mean()
        counts = np.bincount(grey.ravel())
        p = counts[counts > 0] / grey.size
        return [float(m2), float(m3 / m2**1.5), float(m4 / m2**2 - 3), float(-(p * np.log2(p)).sum())]

    def notes(self, marked: Sequence[tuple[Scan, Region]]) -> Notes:
        values = np.array([self.measure(scan, region) for scan, region in marked])
        return Notes(features=FEATURES, values=values, measured_by=self.key)


def _resolution(scan: Scan) -> float:
    if not scan.dpi:
        raise BadInput("The scan does not record its resolution. Enter it, or scan the note again.")
    return scan.dpi
