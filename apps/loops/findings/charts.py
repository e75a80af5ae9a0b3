"""The pictures of a ratio and of a validation, from the points that the methods give."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from apps.analyses.charts import GOLD, GREEN, GREY, INK, RUST, chart
from intaglio import loops

Points = Mapping[str, Any]
SHAPES_ACROSS = 4
BELOW: dict[str, Any] = {"loc": "outside lower center", "ncols": 3}


def _sides() -> list[tuple[str, str, str, str, str]]:
    """Key, name, colour, dash and marker."""
    return [("reference", _("Reference"), GREEN, "-", "o"), ("questioned", _("Questioned"), RUST, "--", "^")]


def mean_shapes(shapes: Sequence[Points]) -> bytes:
    across, down = min(len(shapes), SHAPES_ACROSS), math.ceil(len(shapes) / SHAPES_ACROSS)

    reach = (
        max(np.abs(shape[side]["outer"]).max() for shape in shapes for side in ("reference", "questioned"))
        + 0.05
    )

    def plot(figure: Any) -> None:
        for place, shape in enumerate(shapes, 1):
            axes = figure.add_subplot(down, across, place, aspect="equal")
            for side, name, colour, dash, _marker in _sides():
                mean, inner, outer = (_closed(shape[side][line]) for line in ("mean", "inner", "outer"))
                axes.fill(*np.vstack([outer, inner[::-1]]).T, color=colour, alpha=0.17, linewidth=0)
                axes.plot(*mean.T, dash, color=colour, linewidth=1.8, label=name if place == 1 else None)
            counts = {side: shape[side]["loops"] for side in ("reference", "questioned")}
            title = _("%(reference)d and %(questioned)d loops") % counts
            axes.set_title(f"{shape['character']}: {title}" if shape["character"] else title, fontsize=9)
            axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
            axes.axis("off")
        figure.legend(**BELOW)

    return chart(plot, height=0.4 + down * (2.6 if across < 3 else 1.9))


def writer_map(points: Points) -> bytes:
    def plot(figure: Any) -> None:
        axes = figure.subplots()
        axes.plot(
            *np.array(points["writers"]).T,
            "s",
            color=GREY,
            markersize=5,
            label=_("A background writer's mean"),
        )
        for side, name, colour, _dash, marker in _sides():
            axes.plot(
                *np.array(points[side]["loops"]).T, marker, color=colour, markersize=3.5, alpha=0.35, mew=0
            )
            axes.plot(
                *points[side]["mean"], marker, color=colour, markersize=11, mec="white", zorder=3, label=name
            )
        axes.set(xlabel=_("First axis"), ylabel=_("Second axis"))
        axes.set_aspect("equal", adjustable="datalim")
        figure.legend(**BELOW)

    return chart(plot, height=3.8)


def tippett(curves: Points, log10_lr: float | None = None) -> bytes:
    def plot(figure: Any) -> None:
        axes = figure.subplots()
        ratios = curves["log10_lr"]
        axes.plot(ratios, 100 * np.array(curves["same"]), color=GREEN, label=_("Same writer"))
        axes.plot(ratios, 100 * np.array(curves["different"]), "--", color=RUST, label=_("Different writers"))
        axes.axvline(0, color=GREY, linewidth=0.6)
        if log10_lr is not None:
            this = _("This case: %(ratio)s") % {"ratio": loops.ratio_text(log10_lr)}
            axes.axvline(log10_lr, color=INK, linewidth=2, linestyle=":", label=this)
        axes.set(xlabel=_("Likelihood ratio"), ylabel=_("Mock cases at or above it (%)"))
        _as_ratios(axes.xaxis)
        figure.legend(**BELOW)

    return chart(plot)


def sensitivity(ranges: Points, log10_lr: float, bounds: tuple[float, float]) -> bytes:
    def plot(figure: Any) -> None:
        axes = figure.subplots()
        resampled = ranges["resampled"]
        axes.plot([resampled["low"], resampled["high"]], [2, 2], "|-", color=GOLD, linewidth=5, markersize=14)
        for height, (side, _name, colour, _dash, marker) in enumerate(_sides()):
            ratios = [one["log10_lr"] for one in ranges["omitted"]["loops"] if one["side"] == side]
            axes.plot(ratios, [height] * len(ratios), marker, color=colour, alpha=0.5)
        axes.axvline(log10_lr, color=INK, linewidth=2, linestyle=":")
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.axvspan(*bounds, color=GREY, alpha=0.08, linewidth=0)
        rows = [_("Without a reference loop"), _("Without a questioned loop"), _("Resampled backgrounds")]
        axes.set(yticks=range(3), yticklabels=rows, ylim=(-0.6, 2.6), xlabel=_("Likelihood ratio"))
        _as_ratios(axes.xaxis)

    return chart(plot, height=1.9)


def calibration(steps: Sequence[Points]) -> bytes:
    """A step of one kind of comparison only has no finite height, and lies on the edge."""

    def plot(figure: Any) -> None:
        axes = figure.subplots()
        reach = 0.3 + max(abs(step[end] or 0) for step in steps for end in ("from", "to", "observed"))
        axes.plot([-reach, reach], [-reach, reach], "--", color=GREY, label=_("Perfect calibration"))
        for place, step in enumerate(steps):
            unmixed = step["observed"] is None
            height = math.copysign(reach, step["same"] - 0.5) if unmixed else step["observed"]
            marker = ("^" if step["same"] else "v") if unmixed else "o"
            label = None if place else _("Mock cases")
            axes.plot(
                [step["from"], step["to"]],
                [height] * 2,
                marker=marker,
                color=GREEN,
                markersize=4,
                label=label,
            )
        axes.set(xlabel=_("Reported ratio"), ylabel=_("Ratio that the outcomes bear out"))
        _as_ratios(axes.xaxis)
        _as_ratios(axes.yaxis)
        figure.legend(**BELOW)

    return chart(plot)


def cross_entropy(curves: Points) -> bytes:
    def plot(figure: Any) -> None:
        axes = figure.subplots()
        for name, label, colour, dash in (
            ("reported", _("As reported"), GREEN, "-"),
            ("best_calibrated", _("Perfectly calibrated"), RUST, "--"),
            ("neutral", _("Always answering 1"), GREY, ":"),
        ):
            axes.plot(curves["log10_prior_odds"], curves[name], dash, color=colour, label=label)
        axes.set(xlabel=_("Prior odds"), ylabel=_("Missing information (bits)"), ylim=(0, None))
        _as_ratios(axes.xaxis)
        figure.legend(**BELOW)

    return chart(plot)


def _closed(points: Sequence[Sequence[float]]) -> Any:
    return np.array([*points, points[0]])


def _as_ratios(axis: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(8, integer=True))
    axis.set_major_formatter(lambda log10_lr, _place: loops.ratio_text(log10_lr))
