"""A page's pixels, and what is known of a file without them."""

import io
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

_STRIP_PIXELS = 1_000_000
_PLACEHOLDER_DPI = (72, 96, 120, 144, 192)  # those of screens, written by programs that know no better
_PLAUSIBLE_DPI = (50, 50_000)


@dataclass(frozen=True, eq=False)
class Scan:
    """An upright page on white, with square pixels: H x W if it has no colour, else H x W x 3 in sRGB."""

    pixels: Pixels
    dpi: float | None

    @cached_property
    def grey(self) -> Pixels:
        """Luma, as ITU-R BT.601 defines it."""
        if self.pixels.ndim == 2:
            return self.pixels
        height, width = self.pixels.shape[:2]
        grey = np.empty((height, width), np.uint8)
        for rows in strips(width, height):
            grey[rows] = np.asarray(Image.fromarray(self.pixels[rows]).convert("L"))
        return grey


@dataclass(frozen=True)
class Description:
    """A file's type and pages, with the size and resolution of its first page as a Scan."""

    media_type: str
    pages: int
    width: int
    height: int
    dpi: float | None


def strips(width: int, height: int) -> list[slice]:
    """Bands of rows, so that a large page is never copied whole."""
    step = max(1, _STRIP_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]


def believed_dpi(stated: float) -> float | None:
    """A stated resolution, unless it is a placeholder. Storage per metre turns 300 into 299.9994."""
    if not _PLAUSIBLE_DPI[0] <= stated <= _PLAUSIBLE_DPI[1] or round(stated) in _PLACEHOLDER_DPI:
        return None
    return (
        float(round(stated)) if abs(stated - round(stated)) < max(0.02, stated * 3e-4) else round(stated, 2)
    )


def shrunk(width: int, height: int, dpi: float | None, longest: int | None) -> tuple[int, int, float | None]:
    """A page's size and resolution when no side may be over `longest`."""
    if longest is None or max(width, height) <= longest:
        return width, height, dpi
    shrink = longest / max(width, height)
    return max(1, round(width * shrink)), max(1, round(height * shrink)), dpi and dpi * shrink


def png(pixels: Pixels, dpi: float | None = None) -> bytes:
    content = io.BytesIO()
    # A scan's grain never repeats, so looking only for runs is both quicker and smaller.
    Image.fromarray(pixels).save(content, "PNG", dpi=(dpi, dpi) if dpi else None, compress_type=zlib.Z_RLE)
    return content.getvalue()
