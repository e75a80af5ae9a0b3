"""Charts in the house style, as SVG that a page and a report both take."""

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Told apart by lightness as well as hue, so that they survive a grey print. Add a marker or a dash too.
GREEN, RUST, GOLD, BLUE, GREY = "#14584c", "#b8481c", "#d9a520", "#5b9bd0", "#7b8784"
INK, RULE = "#16211f", "#dde3e0"

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # A user's `$` stays a dollar sign.
    "axes.prop_cycle": f"cycler(color={[GREEN, RUST, GOLD, BLUE, GREY]})",
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    "svg.hashsalt": "intaglio",  # The same chart gives the same bytes.
}
_drawing = threading.Lock()  # Matplotlib's settings and fonts are shared by all threads.


def chart(plot: Callable[[Figure], None], width: float = 6.5, height: float = 3.4) -> bytes:
    """Let `plot` draw on a figure of that size in inches. Log axes need plain tick labels: there is no math text."""
    import matplotlib
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    with _drawing, matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(width, height), layout="constrained")
        plot(figure)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
