"""Specimens and marks, as the templates draw them."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import format_html

from apps.forgers.models import MARKS, Check, DocumentModel, Side, Specimen

register = template.Library()
MARGIN = 0.12
SIGNS = {"1": ("reproduced", "✓"), "0": ("failed", "✕"), "?": ("unexamined", "–")}


@register.simple_tag
def mark(letter: str) -> str:
    """A check's result as a sign, with its name for a screen reader."""
    style, sign = SIGNS[letter]
    return format_html(
        '<span class="result is-{}" role="img" aria-label="{}">{}</span>', style, MARKS[letter], sign
    )


@register.simple_tag
def drawing(model: DocumentModel, checks: Sequence[Check] = ()) -> dict[str, Any]:
    """The specimens, and each check's region on them in pixels, as `forgers/region.html` takes it."""
    specimens = {one.side: one for one in model.specimens.all()}
    regions = [
        {"check": check, "number": number, **_region(check, specimens.get(check.side))}
        for number, check in enumerate(checks, 1)
    ]
    return {"specimens": [specimens[side] for side in Side if side in specimens], "regions": regions}


def _region(check: Check, specimen: Specimen | None) -> dict[str, Any]:
    if specimen is None:
        return {}
    x, width = (round(share * specimen.width / 100) for share in (check.left, check.width))
    y, height = (round(share * specimen.height / 100) for share in (check.top, check.height))
    # The view is a little larger than the region, never a thin strip, and stays on the document.
    across = min(specimen.width, round(max(width, 1.5 * height) * (1 + 2 * MARGIN)))
    down = min(specimen.height, round(max(height * (1 + 2 * MARGIN), across / 1.5)))
    left = min(max(x + (width - across) // 2, 0), specimen.width - across)
    top = min(max(y + (height - down) // 2, 0), specimen.height - down)
    radius = specimen.width // 36
    return {
        "specimen": specimen,
        "is_marked": (width, height) != (specimen.width, specimen.height),
        "box": {"x": str(x), "y": str(y), "width": str(width), "height": str(height)},
        "pin": {
            "x": str(max(x, radius)),
            "y": str(max(y, radius)),
            "radius": str(radius),
            "letters": str(round(1.2 * radius)),
        },
        "view": f"{left} {top} {across} {down}",
    }
