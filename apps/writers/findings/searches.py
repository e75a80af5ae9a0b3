"""A search and a validation in words, tables and pictures."""

from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.analyses import charts
from apps.analyses.findings import Block, Facts, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.writers.findings.candidates import speaking, writers_of
from apps.writers.models import Writer, code_of
from intaglio.percentages import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHODS = {"default": gettext_lazy("Intaglio's method"), "vote": gettext_lazy("The Biografo vote")}
CHARACTER_SETS = {
    "all": gettext_lazy("All characters"),
    "lower": gettext_lazy("Lower case"),
    "upper": gettext_lazy("Upper case"),
    "digits": gettext_lazy("Digits"),
}
HOW = {
    "default": gettext_lazy(
        "Each questioned character is described by the directions of its strokes, at a standard size, and is "
        "weighed against each known writer's samples by a two-covariance model, fitted to the known writers: a "
        "likeness counts for more where few of them share it. The weights of all characters add up to a score."
    ),
    "vote": gettext_lazy(
        "The Biografo vote (Galbally et al., 2014). Each questioned sample goes to the writer of the nearest "
        "known sample of the same character, each character to the writer who won most of its samples, and "
        "the writers are ranked by characters won."
    ),
}
RANKS_TABULATED = (1, 5, 10)
PLOTTED = 20
MOST_TELLING = 6


def identification(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    standing, candidates, writers = result["standing"], result["candidates"], writers_of(analysis)
    rows = [
        [
            str(one["rank"]),
            code_of(one["writer"]),
            _whose(writers.get(one["writer"]), analysis),
            *(" ".join(speaking(one, side)[:MOST_TELLING]) or "–" for side in ("for", "against")),
        ]
        for one in candidates
    ]
    caption = _("A score only orders this list. It is no probability, and no measure of the evidence.")
    plot = partial(_scores, candidates[:PLOTTED], standing)
    lead = Picture("scores", caption, plot, heading=_("How far the first leads"))
    blocks: list[Block] = [
        *([lead] if result["known_writers"] > 1 else []),
        Text(standing["reason"], _("Does the first stand out?")),
        *_error_rates(standing["rates"]),
        Table(
            [_("Rank"), _("Writer"), _("Who"), _("Most for"), _("Most against")], rows, _("The list in brief")
        ),
        Facts(_what_was_searched(analysis, result), _("What was searched")),
    ]
    return Finding(
        conclusion=_conclusion(analysis, result),
        blocks=blocks,
        method=str(HOW[result["method"]]),
        limits=_limits(analysis.parameters, result),
        inconclusive=standing["verdict"] != "stands_out",
    )


def _conclusion(analysis: Analysis, result: dict[str, Any]) -> str:
    first = result["candidates"][0]
    words = {
        "first": code_of(first["writer"]),
        "questioned": code_of(analysis.subject_id),
        "count": f"{result['known_writers']:,}",
    }
    if result["known_writers"] == 1:
        return _("Only %(first)s was searched for %(questioned)s, so there is no ranking to go by.") % words
    if result["standing"]["verdict"] == "stands_out":
        sentence = _(
            "Of %(count)s known writers, %(first)s writes most like %(questioned)s and stands out from the "
            "rest. This is a lead for an examiner to follow, not an identification."
        )
    elif result["standing"]["verdict"] == "may_be_absent":
        sentence = _(
            "None of %(count)s known writers stands out for %(questioned)s, so the writer may well be absent. "
            "This excludes none of them."
        )
    elif first["rank"] > 1:
        sentence = _("Of %(count)s known writers, several share the first place for %(questioned)s.")
    else:
        sentence = _(
            "Of %(count)s known writers, %(first)s ranks first for %(questioned)s. "
            "This search cannot tell whether the writer is among them at all."
        )
    return sentence % words


def _whose(writer: Writer | None, analysis: Analysis) -> str:
    if writer is None:
        return _("Erased since")
    return writer.name if writer.case_id == analysis.case_id else writer.case.number


def _error_rates(rates: list[dict[str, Any]]) -> list[Block]:
    columns = [_("Public test collection"), _("Characters"), _("Writers")]
    columns += [_("Writer present, and stood out"), _("Writer absent, yet someone stood out")]
    rows = [
        [one["data"], str(one["characters"]), str(one["writers"])]
        + [percent(one[name]) for name in ("found", "false_alarms")]
        for one in rates
    ]
    return [Table(columns, rows, _("How often this rule errs"))] if rows else []


def _what_was_searched(analysis: Analysis, result: dict[str, Any]) -> list[tuple[str, str]]:
    parameters = analysis.parameters
    characters = parameters["characters"]
    first, last = parameters["written"]
    pairs = {
        _("Questioned writer"): analysis.subject,
        _("Method"): METHODS[result["method"]],
        _("Questioned samples"): f"{result['questioned_samples']:,}",
        _("Characters"): CHARACTER_SETS[characters] if isinstance(characters, str) else " ".join(characters),
        _("Allograph type"): parameters["allograph_name"],
        _("Distinctive only"): _("Yes") if parameters["distinctive_only"] else "",
        _("Known writers"): f"{result['known_writers']:,}",
        _("Known samples"): f"{result['known_samples']:,}",
        _("Written from"): first,
        _("Written until"): last,
    }
    return [(label, str(value)) for label, value in pairs.items() if value]


def _limits(parameters: dict[str, Any], result: dict[str, Any]) -> list[str]:
    limits = [
        _("Someone always comes first, also when the writer is not among those searched."),
        _(
            "Writing from another day, or with another pen, is ranked less surely than writing from one sitting."
        ),
    ]
    if parameters["disguise_suspected"]:
        limits.append(
            _("Disguise is suspected in the questioned writing. No figure here was measured on such.")
        )
    if left_out := len(result["not_compared"]):
        limits.append(
            _("Questioned samples left out, as no known writer has their character: %d.") % left_out
        )
    return limits


def _scores(candidates: list[dict[str, Any]], standing: dict[str, Any]) -> bytes:
    """Without the line, an axis that fits itself to the scores would make any lead look large."""

    def plot(figure: Figure) -> None:
        axes = figure.subplots()
        codes = [code_of(one["writer"]) for one in candidates]
        axes.plot([one["score"] for one in candidates], codes, "o")
        axes.set(xlabel=_("Score: further right is more alike"), xticks=[], ylim=(len(codes) - 0.5, -0.5))
        axes.grid(axis="y")
        if standing["needed"] is not None:
            line = candidates[0]["score"] - standing["lead"] + standing["needed"]
            axes.axvline(line, color=charts.RUST, linestyle="--", label=_("Needed to stand out"))
            figure.legend(loc="outside upper right")

    return charts.chart(plot, height=0.9 + 0.2 * len(candidates))


def validation(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    curves = [curve for curve in result["curves"] if curve["searches"]]
    overall = {curve["method"]: curve for curve in curves if curve["characters"] == "all"}
    conclusion = _("No document has characters that the other documents have too, so nothing was measured.")
    if overall:
        conclusion = _(
            "In %(searches)s searches among %(writers)s known writers, the true writer came first in "
            "%(default)s with Intaglio's method and in %(vote)s with the Biografo vote."
        ) % {
            "searches": f"{overall['default']['searches']:,}",
            "writers": f"{result['known_writers']:,}",
            **{name: percent(curve["rates"][0]) for name, curve in overall.items()},
        }
    ranks = [rank for rank in RANKS_TABULATED if all(rank <= len(curve["rates"]) for curve in curves)]
    columns = [_("Characters"), _("Method"), _("Searches"), _("Samples a search")]
    columns += [_("First") if rank == 1 else _("In the first %d") % rank for rank in ranks]
    rows = [
        [str(CHARACTER_SETS[name]), str(METHODS[curve["method"]]), f"{curve['searches']:,}"]
        + [f"{curve['mean_questioned']:.1f}"]
        + [percent(curve["rates"][rank - 1]) for rank in ranks]
        for name in CHARACTER_SETS
        for curve in curves
        if curve["characters"] == name
    ]
    caption = _("Cumulative match curves: how often the true writer is within a list of each length.")
    return Finding(
        conclusion=conclusion,
        blocks=[Picture("curves", caption, partial(_curves, curves)), Table(columns, rows)],
        method=_(
            "One document of a writer is set aside, and searched for among all other documents. A document is "
            "never on both sides, and a tie counts against the true writer. %(tried)s writers were tried, "
            "among %(samples)s samples."
        )
        % {"tried": f"{result['writers_tried']:,}", "samples": f"{result['known_samples']:,}"},
        limits=[
            _("A writer with samples from only one document is searched among, but never searched for."),
            _("Documents written in one sitting, with one pen, give better figures than casework will."),
        ],
        inconclusive=not overall,
    )


def _curves(curves: list[dict[str, Any]]) -> bytes:
    styles = {"default": ("o-", charts.GREEN), "vote": ("s--", charts.RUST)}

    def plot(figure: Figure) -> None:
        panels = figure.subplots(2, 2, sharex=True, sharey=True).ravel()
        for axes, (name, title) in zip(panels, CHARACTER_SETS.items(), strict=True):
            axes.set(title=str(title), ylim=(0, 104))
            axes.xaxis.get_major_locator().set_params(integer=True)
            axes.grid()
            own = [curve for curve in curves if curve["characters"] == name]
            for curve in own:
                line, colour = styles[curve["method"]]
                percents, label = [100 * rate for rate in curve["rates"]], str(METHODS[curve["method"]])
                axes.plot(
                    range(1, len(percents) + 1), percents, line, color=colour, markersize=3, label=label
                )
            if not own:
                axes.text(0.5, 0.5, _("No such samples"), ha="center", transform=axes.transAxes)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
        figure.supxlabel(_("Length of the list"), fontsize="medium")
        figure.supylabel(_("True writer in the list (%)"), fontsize="medium")

    return charts.chart(plot, height=4.8)
