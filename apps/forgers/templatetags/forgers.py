"""Specimens and marks, as the templates draw them."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import format_html

from apps.analyses.models import Analysis
from apps.forgers.models import BREADTH, MARKS, Check, DocumentModel, Side, Specimen
from apps.forgers.services.analysing import TITLES

register = template.Library()
MARGIN, SHAPE, PIN = 1.25, 1.5, 26
SIGNS = {"1": ("reproduced", "✓"), "0": ("failed", "✕"), "?": ("unexamined", "–")}


@register.simple_tag
def mark(letter: str) -> str:
    """A check's result as a sign, with its name for a screen reader."""
    style, sign = SIGNS[letter]
    return format_html(
        '<span class="result is-{}" role="img" aria-label="{}">{}</span>', style, MARKS[letter], sign
    )


@register.filter
def short_title(analysis: Analysis) -> str:
    return str(TITLES[analysis.method])


@register.simple_tag
def drawing(model: DocumentModel, checks: Sequence[Check] = ()) -> dict[str, Any]:
    """The specimens, and each check's region on them, as `forgers/region.html` takes it."""
    specimens = {one.side: one for one in model.specimens.all()}
    regions = [
        {"check": check, "number": number, **_region(check, specimens.get(check.side))}
        for number, check in enumerate(checks, 1)
    ]
    return {"specimens": [specimens[side] for side in Side if side in specimens], "regions": regions}


def _region(check: Check, specimen: Specimen | None) -> dict[str, Any]:
    if specimen is None:
        return {}
    is_marked = bool(check.width and check.height)
    x, y, width, height = (
        (check.x, check.y, check.width, check.height) if is_marked else (0, 0, BREADTH, specimen.depth)
    )
    # The view is a little larger than the region, never a thin strip, and stays on the document.
    across = min(BREADTH, round(max(width, SHAPE * height) * MARGIN))
    down = min(specimen.depth, round(max(height * MARGIN, across / SHAPE)))
    left = min(max(x + (width - across) // 2, 0), BREADTH - across)
    top = min(max(y + (height - down) // 2, 0), specimen.depth - down)
    pin = f"{max(x - PIN // 2, PIN)} {max(y - PIN // 2, PIN)}"
    return {"specimen": specimen, "is_marked": is_marked, "pin": pin, "view": f"{left} {top} {across} {down}"}
