"""Loops drawn over their ink, as SVG: the centre line solid, and the Fourier reconstruction dashed."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.utils.html import escape
from PIL import Image

from apps.accounts.models import User
from apps.analyses.charts import GREEN, INK, RUST
from apps.loops.models import Loop
from apps.portal.parts import Download
from apps.writers.services import crops
from intaglio.loops.fourier import outline, radii

Points = Sequence[Sequence[float]]
TILE = 80
ACROSS = 8


def picture(user: User, loop: Loop) -> Download:
    """An imported loop has no ink, so only its reconstruction is drawn."""
    if loop.sample:
        drawing = over_ink(crops.png_of(loop.sample), [loop.curves] if loop.curves else [], loop.remarks)
    else:
        shape = _curve((outline(radii(loop.a, loop.b, 96)) * [1, -1]).tolist(), RUST, 0.035)
        drawing = f'viewBox="-1.1 -1.1 2.2 2.2">{shape}'
    return Download(f'<svg xmlns="http://www.w3.org/2000/svg" {drawing}</svg>'.encode(), "image/svg+xml")


def contact_sheet(tiles: Sequence[tuple[str, str]]) -> bytes:
    """Drawings from `over_ink`, each above its caption."""
    step, cells = TILE + 22, []
    for place, (drawing, caption) in enumerate(tiles):
        x, y = place % ACROSS * (TILE + 6), place // ACROSS * step
        cells.append(f'<svg x="{x}" y="{y}" width="{TILE}" height="{TILE}" {drawing}</svg>')
        cells.append(f'<text x="{x + TILE / 2}" y="{y + TILE + 12}">{escape(caption)}</text>')
    width, height = ACROSS * (TILE + 6), -(-len(tiles) // ACROSS) * step
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Noto Sans, sans-serif" font-size="9.5" text-anchor="middle" fill="{INK}">{"".join(cells)}</svg>'
    ).encode()


def over_ink(png: bytes, found: Iterable[Mapping[str, Any]], remarks: Iterable[Mapping[str, Any]]) -> str:
    """The rest of an `<svg` tag, and its content. A ring marks the place that a remark is about."""
    width, height = Image.open(io.BytesIO(png)).size
    pen = max(width, height) / 55
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    marks = [f'<image x="-0.5" y="-0.5" width="{width}" height="{height}" opacity="0.4" href="{source}"/>']
    for loop in found:
        marks.append(_curve(loop["centre_line"], GREEN, pen))
        marks.append(_curve(loop["reconstruction"], RUST, pen, f' stroke-dasharray="{2.2 * pen:.2f}"'))
    for x, y in filter(None, (remark["at"] for remark in remarks)):
        ring = f'r="{7 * pen:.2f}" fill="none" stroke="{RUST}" stroke-width="{pen:.2f}"'
        marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" {ring}/>')
    return f'viewBox="-0.5 -0.5 {width} {height}">{"".join(marks)}'


def _curve(points: Points, colour: str, pen: float, style: str = "") -> str:
    listed = " ".join(f"{x:.3f},{y:.3f}" for x, y in points)
    return f'<polygon points="{listed}" fill="none" stroke="{colour}" stroke-width="{pen:.3f}"{style}/>'
