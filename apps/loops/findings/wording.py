"""Words and figures that pages and findings share."""

import math
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.analyses.findings import Table
from intaglio import loops

Json = Mapping[str, Any]
SIDES = {"questioned": gettext_lazy("Questioned"), "reference": gettext_lazy("Reference")}
REMARKS = {
    "open": gettext_lazy("open"),
    "filled": gettext_lazy("filled with ink"),
    "tiny": gettext_lazy("too small"),
    "centre_outside": gettext_lazy("centre outside the loop"),
    "blank": gettext_lazy("no ink"),
    "inverted": gettext_lazy("ink and paper inverted"),
    "crowded": gettext_lazy("not handwriting alone"),
    "coarse": gettext_lazy("coarsely scanned"),
    "several": gettext_lazy("one of several"),
    "beside_open": gettext_lazy("beside a larger open loop"),
    "not_star_shaped": gettext_lazy("not star-shaped"),
    "gap_closed": gettext_lazy("gap closed"),
}


def scale_table(steps: Any, heading: str = "") -> Table:
    rows = [[_("under %s") % f"{steps[0][0]:,.0f}", _("none for either proposition")]]
    rows += [[_("from %s") % f"{ratio:,.0f}", word] for ratio, word in steps]
    return Table([_("Ratio, or its inverse"), _("Support")], rows, heading)


def length_text(length: float, unit: str) -> str:
    return f"{length:,.1f} mm" if unit == loops.MILLIMETRES else f"{length:,.1f} ({unit})"


def width_of(area: float) -> float:
    """The diameter of the circle of that area."""
    return 2 * math.sqrt(area / math.pi)
