"""Crops laid out for the eye: one over another, or many on a captioned plate."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from intaglio.handwriting.cutting import Grey
from intaglio.images import png

OVERLAY_SIDE = 240
_FILL, _EDGE = np.array([240, 165, 120]), np.array([10, 45, 110])
_CELL, _GAP, _LINE = 64, 6, 18
_SHARPEST = 3 * _CELL  # Pixels in a cell: enough for print.


@dataclass(frozen=True)
class Cell:
    """A place on a plate, counted in cells across and in points down. Without pixels it is only its caption."""

    column: float
    top: float
    caption: str = ""
    pixels: Grey | None = None
    columns: int = 1


ROW = _CELL + _GAP
CAPTION = _LINE
"""The heights of a row of crops and of a line of captions, in points."""


def overlay(questioned: Grey, known: Grey) -> Grey:
    """The questioned ink filled, under the known ink in outline. Both are dark on light.

    Their centres coincide and their sizes are made equal; slant and proportions stay as written.
    """
    below, above = (_centred(crop) for crop in (questioned, known))
    solid = Image.fromarray(np.where(above > 0.4, 255, 0).astype(np.uint8))
    edge = np.array(solid.filter(ImageFilter.MaxFilter(3))) - np.array(solid.filter(ImageFilter.MinFilter(3)))
    edge = np.array(Image.fromarray(edge).filter(ImageFilter.SMOOTH))[..., None] / 255
    paper = 255 + np.minimum(1.5 * below, 1)[..., None] * (_FILL - 255)
    picture: Grey = np.rint(paper + edge * (_EDGE - paper)).astype(np.uint8)
    return picture


def plate(cells: Sequence[Cell], columns: int) -> bytes:
    """An SVG that holds its pictures."""
    height = max((cell.top + (CAPTION if cell.pixels is None else ROW) for cell in cells), default=CAPTION)
    size = {"width": str(columns * ROW), "height": str(height), "viewBox": f"0 0 {columns * ROW} {height}"}
    svg = Element("svg", size | {"font-family": "Inter, Noto Sans, sans-serif", "font-size": "12"})
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    for cell in cells:
        left, width = cell.column * ROW + 1, cell.columns * ROW - _GAP
        if cell.pixels is None:
            SubElement(svg, "text", x=str(left), y=str(cell.top + 13), fill="#16211f").text = cell.caption
            continue
        image = Image.fromarray(cell.pixels)
        image.thumbnail((_SHARPEST * cell.columns, _SHARPEST))
        place = {"x": str(left), "y": str(cell.top + 1), "width": str(width), "height": str(_CELL)}
        content = base64.b64encode(png(np.array(image))).decode()
        SubElement(svg, "image", place, href=f"data:image/png;base64,{content}")
        SubElement(svg, "rect", place, fill="none", stroke="#b4bfbb")
    drawn: bytes = tostring(svg, encoding="utf-8")
    return drawn


def _centred(crop: Grey) -> NDArray[np.float32]:
    """Ink from 0 to 1, about its centre, at a size set by its radius of gyration."""
    darkest, paper = float(crop.min()), float(np.percentile(crop, 70))
    ink = np.clip(((paper - crop) / max(paper - darkest, 1) - 0.15) / 0.7, 0, 1).astype(np.float32)
    if not ink.any():
        return np.zeros((OVERLAY_SIDE, OVERLAY_SIDE), np.float32)
    places = np.indices(ink.shape)[::-1].reshape(2, -1) + 0.5
    centre = np.average(places, axis=1, weights=ink.ravel())
    reach = 2.4 * np.sqrt(np.average(((places.T - centre) ** 2).sum(axis=1), weights=ink.ravel()) + 0.25)
    window = (*(centre - reach), *(centre + reach))
    drawn = Image.fromarray(ink).transform(
        (OVERLAY_SIDE, OVERLAY_SIDE), Image.Transform.EXTENT, window, Image.Resampling.BILINEAR
    )
    return np.array(drawn)
