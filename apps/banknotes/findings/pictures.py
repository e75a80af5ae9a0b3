"""The charts. Genuine is green, plain and round; forged is rust, dashed and crossed."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from apps.analyses.charts import BLUE, GOLD, GREEN, GREY, INK, RUST, chart
from apps.banknotes.findings.wording import CLASSES, MODELS, classes_in, number
from intaglio.percentages import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Data = Mapping[str, Any]
COLOURS = {"genuine": GREEN, "forged": RUST, "inconclusive": GREY}
TINTS = {"genuine": "#dcefe6", "forged": "#fbe3d8", "inconclusive": "#eceeed"}
OUTLINES = {"genuine": "-", "forged": (0, (2, 1))}
LABELLED_CELLS = 12


def _short(name: str) -> str:
    return Truncator(name).chars(24)


def _by_class(axes: Axes, histogram: Data) -> None:
    for name in classes_in(histogram):
        colour = COLOURS[name]
        style: Data = {
            "facecolor": f"{colour}38",
            "edgecolor": colour,
            "linestyle": OUTLINES[name],
            "linewidth": 1.3,
        }
        axes.stairs(histogram[name], histogram["edges"], fill=True, label=str(CLASSES[name]), **style)


def histograms(by_feature: Sequence[tuple[str, Data]], capped: Data) -> bytes:
    def plot(figure: Figure) -> None:
        for (name, histogram), (overall, split) in zip(
            by_feature, figure.subplots(len(by_feature), 2, squeeze=False), strict=True
        ):
            overall.stairs(histogram["all"], histogram["edges"], fill=True, color=GREY, label=_("All notes"))
            for side in ("low", "high"):
                label = _("Capping limits") if side == "low" else None
                overall.axvline(capped[name][side], color=INK, linestyle=":", linewidth=1, label=label)
            _by_class(split, histogram)
            overall.set(xlabel=_short(name), ylabel=_("Notes"))
            split.set(xlabel=_short(name))
            for axes in (overall, split):
                axes.locator_params("x", nbins=5)
        keys = [key for axes in figure.axes[:2] for key in axes.get_legend_handles_labels()[0]]
        figure.legend(handles=keys, loc="outside upper center", ncols=4)

    return chart(plot, height=0.4 + 1.45 * len(by_feature))


def isolation(histogram: Data) -> bytes:
    def plot(figure: Figure) -> None:
        axes = figure.subplots()
        _by_class(axes, histogram)
        axes.set(xlabel=_("Isolation score (higher is odder)"), ylabel=_("Notes"))
        axes.legend()

    return chart(plot, height=2.6)


def correlations(names: Sequence[str], r: Data) -> bytes:
    def plot(figure: Figure) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        axes = figure.subplots()
        shades = LinearSegmentedColormap.from_list("r", [RUST, "white", GREEN])
        cells = [[r[row][column] or 0 for column in names] for row in names]
        mesh = axes.pcolormesh(cells, cmap=shades, vmin=-1, vmax=1, edgecolors="white")
        middles, labels = [index + 0.5 for index in range(len(names))], [_short(name) for name in names]
        size = min(9, 220 / len(names))
        axes.set_xticks(middles, labels, rotation=30, ha="right", fontsize=size)
        axes.set_yticks(middles, labels, fontsize=size)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        figure.colorbar(mesh, label=_("Correlation"))
        for y, row in zip(middles, names, strict=True) if len(names) <= LABELLED_CELLS else ():
            for x, column in zip(middles, names, strict=True):
                value = r[row][column]
                text = number(None) if value is None else f"{value:.2f}".replace("-", "−")
                axes.text(
                    x, y, text, ha="center", va="center", color="white" if abs(value or 0) > 0.7 else INK
                )

    return chart(plot, height=min(1.6 + 0.4 * len(names), 6))


def dendrogram(clustering: Data) -> bytes:
    clusters = clustering["clusters"]

    def plot(figure: Figure) -> None:
        tree, bars = figure.subplots(1, 2, sharey=True, width_ratios=[2, 3])
        for link in clustering["links"]:
            tree.plot(link["height"], link["x"], color=INK, linewidth=1)
        tree.set(xlim=(None, 0) if not clustering["links"] else (tree.get_xlim()[1], 0), yticks=[])
        tree.set(xlabel=_("Distance at which clusters join"), ylim=(len(clusters) - 0.4, -0.6))
        tree.spines["left"].set_visible(False)
        shares = [100 * cluster["forged_share"] for cluster in clusters]
        rows = range(len(clusters))
        bars.barh(rows, 100, color=TINTS["genuine"])
        bars.barh(rows, shares, color=RUST)
        for row, cluster in enumerate(clusters):
            bars.text(103, row, _("%(forged)d of %(size)d") % cluster, va="center")
        bars.set(xlim=(0, 100), xlabel=_("Forged notes in the cluster (%)"))

    return chart(plot, height=0.8 + 0.2 * len(clusters))


def decision_tree(nodes: Sequence[Data]) -> bytes:
    """From left to right, so that it grows down the page and its words stay legible."""
    depth, leaves = max(node["depth"] for node in nodes), max(node["x"] for node in nodes) + 1
    size = 8.5 if depth <= 3 else 6.5

    def plot(figure: Figure) -> None:
        axes = figure.subplots()
        axes.set(xlim=(-0.5, depth + 0.5), ylim=(leaves - 0.5, -0.5))
        axes.axis("off")
        for node in nodes:
            x, y = node["depth"], node["x"]
            box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": GREY}
            if node["question"]:
                asked = {
                    "feature": Truncator(node["feature"]).chars(18),
                    "limit": number(node["threshold"], 6),
                }
                text = _("Is %(feature)s\nat most %(limit)s?") % asked
                for side, answer in (("yes", _("yes")), ("no", _("no"))):
                    to = nodes[node[side]]["x"]
                    axes.plot([x, x, x + 1], [y, to, to], color=GREY, linewidth=1)
                    above = side == "yes"
                    axes.text(
                        x + 0.22,
                        to + (-0.03 if above else 0.05),
                        answer,
                        va="bottom" if above else "top",
                        size=size,
                    )
            else:
                text = (
                    f"{str(CLASSES[node['says']]).upper()}\n"
                    + _("%(genuine)d genuine\n%(forged)d forged") % node
                )
                box |= {"facecolor": TINTS[node["says"]], "edgecolor": COLOURS[node["says"]]}
            axes.text(x, y, text, ha="center", va="center", size=size, bbox=box)

    return chart(plot, height=0.2 + leaves * size * 0.095)


def roc_curves(models: Data) -> bytes:
    def plot(figure: Figure) -> None:
        whole, corner = figure.subplots(1, 2)
        styles = zip(MODELS.items(), (GOLD, BLUE, GREEN), ("-", "--", ":"), strict=True)
        for (name, label), colour, dashes in styles:
            flagged, caught = (
                [100 * share for share in side] for side in zip(*models[name]["roc"], strict=True)
            )
            for axes in (whole, corner):
                axes.plot(flagged, caught, color=colour, linestyle=dashes, linewidth=2, label=str(label))
        whole.set(ylabel=_("Forgeries caught (%)"), title=_("The whole curve"))
        corner.set(xlim=(-0.3, 10), ylim=(90, 100.3), title=_("Its top left corner"))
        for axes in (whole, corner):
            axes.set(xlabel=_("Genuine notes flagged (%)"))
            axes.grid()
        whole.legend(loc="lower right")

    return chart(plot, height=3)


def note_map(reference: Data, notes: Sequence[Data] = ()) -> bytes:
    def plot(figure: Figure) -> None:
        axes = figure.subplots()
        for name in classes_in(reference):
            x, y = zip(*reference[name], strict=True)
            marker = "o" if name == "genuine" else "x"
            axes.plot(x, y, marker, color=COLOURS[name], markersize=3.5, alpha=0.55, label=str(CLASSES[name]))
        suspects = (
            (False, "D", 5.5, _("Suspect notes") if len(notes) > 1 else _("This note")),
            (True, "*", 11, _("Possible new kind")),
        )
        for novel, marker, size, label in suspects:
            if points := [
                note["position"] for note in notes if note["novel"] == novel and "position" in note
            ]:
                x, y = zip(*points, strict=True)
                size *= 1 if len(notes) > 1 else 1.7
                axes.plot(x, y, marker, color=GOLD, markeredgecolor=INK, markersize=size, label=label)
        first, second = (_("%s of the variation") % percent(s, 0) for s in reference["variance_shares"])
        axes.set(xlabel=_("First axis: %s") % first, ylabel=_("Second axis: %s") % second)
        figure.legend(loc="outside upper center", ncols=4)

    return chart(plot)
