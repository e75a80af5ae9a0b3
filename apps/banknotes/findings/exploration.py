"""A reference set in pictures."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.banknotes.findings import pictures
from apps.banknotes.findings.pictures import Data
from apps.banknotes.findings.wording import CLASSES, classes_in, number
from intaglio.percentages import percent

HISTOGRAMS_A_PICTURE = 6
LISTED = 5


def present(analysis: Analysis) -> Finding:
    found = analysis.result
    assert found is not None
    conclusion = _("%(genuine)d genuine and %(forged)d forged notes, with %(count)d measurements each.") % {
        **found["counts"],
        "count": len(found["features"]),
    }
    if found["duplicate_rows"]:
        conclusion += " " + _("Rows that repeat an earlier one exactly: %(duplicate_rows)d.") % found
    if found["cap"]:
        conclusion += " " + _("Values are capped at percentile %(cap)g and its mirror.") % found
    sections = (_spread, _outliers, _correlations, _clusters, _isolation, _tree)
    return Finding(
        conclusion=conclusion,
        blocks=[map_of(found), *(block for section in sections for block in section(found))],
        method=_(
            "Standard deviations divide by n − 1; skewness and excess kurtosis are corrected for bias. "
            "Correlations are Pearson's. Clusters are Ward's, on standardised values. Each isolation score "
            "comes from a forest grown on other, genuine notes (Liu, Ting and Zhou, 2008). The tree is CART, "
            "split by entropy."
        ),
        limits=[
            _("These pictures describe the reference notes. Only the model comparison tests unseen ones.")
        ],
    )


def map_of(found: Data) -> Picture:
    caption = _(
        "Each mark is a note, and notes that measure alike lie close together. Up to 1,000 of each class."
    )
    return Picture("map", caption, partial(pictures.note_map, found["map"]), heading=_("Map of the set"))


def _spread(found: Data) -> Iterator[Block]:
    for index, first in enumerate(range(0, len(found["features"]), HISTOGRAMS_A_PICTURE)):
        features = found["features"][first : first + HISTOGRAMS_A_PICTURE]
        drawn = [(name, found["histograms"][name]) for name in features]
        yield Picture(
            f"histograms-{index + 1}",
            _(
                "Each measurement over all notes (left) and by class (right). The less "
                "the classes overlap, the more it tells."
            ),
            partial(pictures.histograms, drawn, found["outliers"]),
            heading="" if index else _("Histograms"),
        )
    headings = {
        "mean": _("Mean"),
        "sd": _("Standard deviation"),
        "min": _("Least"),
        "median": _("Median"),
        "max": _("Greatest"),
        "skewness": _("Skewness"),
        "excess_kurtosis": _("Excess kurtosis"),
    }
    by_class = found["summary_by_class"]
    summaries = {_("All notes"): found["summary"]} | {
        str(CLASSES[name]): by_class[name] for name in classes_in(by_class)
    }
    digits = {"sd": 3, "skewness": 2, "excess_kurtosis": 2}
    for index, (notes, summary) in enumerate(summaries.items()):
        rows = [
            [name, *(number(summary[name][figure], digits.get(figure, 5)) for figure in headings)]
            for name in found["features"]
        ]
        yield Table([notes, *headings.values()], rows, "" if index else _("Summary statistics"))


def _outliers(found: Data) -> Iterator[Block]:
    rows = []
    for name in found["features"]:
        one = found["outliers"][name]
        furthest = ", ".join(f"{note['id']} ({number(note['value'])})" for note in one["furthest"][:3])
        limits = _("%(low)s to %(high)s") % {side: number(one[side]) for side in ("low", "high")}
        counts = (one["capped_low"], one["capped_high"], one["beyond_fences"])
        rows.append([name, limits, *map(str, counts), furthest])
    explained = _(
        "Capping pulls values below percentile %(low)g, and above percentile %(high)g, in to those limits. "
        "An outlier lies more than one and a half interquartile ranges outside the quartiles."
    )
    cap = found["cap"] or 1
    yield Text(explained % {"low": cap, "high": 100 - cap}, _("Outliers"))
    yield Table(
        [_("Measurement"), _("Capping limits"), _("Below"), _("Above"), _("Outliers"), _("Furthest notes")],
        rows,
    )


def _correlations(found: Data) -> Iterator[Block]:
    names = found["features"] + ([found["label"]] if found["label"] else [])
    caption = _("1 means that two measurements rise together, and −1 that one falls as the other rises.")
    if found["label"]:
        caption += " " + _("For “%(label)s”, the class, a positive figure means higher in forgeries.") % found
    draw = partial(pictures.correlations, names, found["correlations"])
    yield Picture("correlations", caption, draw, heading=_("Correlations"))


def _clusters(found: Data) -> Iterator[Block]:
    explained = _(
        "Notes are grouped by their measurements alone. The dendrogram (left) shows which groups are most alike, "
        "and the bars (right) how many of each group's notes are forged."
    )
    yield Text(explained, _("Clusters"))
    for clustering in found["clusterings"]:
        caption = _("%s of the notes are in a cluster where their own class is the majority.")
        caption %= percent(clustering["purity"])
        if clustering["sampled"]:
            caption += (
                " "
                + _("A sample of %(sampled)d was clustered, and the rest joined their nearest.") % clustering
            )
        draw, heading = partial(pictures.dendrogram, clustering), _("In %(count)d clusters") % clustering
        yield Picture(f"clusters-{clustering['count']}", caption, draw, heading=heading)


def _isolation(found: Data) -> Iterator[Block]:
    if (forest := found["isolation"]) is None:
        return
    caption = _("How easily each note is told from the genuine ones, by a method that has seen no forgery.")
    if forest["auc"] is not None:
        caption += " " + _("A forgery scores higher than a genuine note in %s of pairs.") % percent(
            forest["auc"]
        )
    yield Picture(
        "isolation", caption, partial(pictures.isolation, forest["histogram"]), heading=_("Isolation forest")
    )
    yield Table(
        [_("Class"), _("Oddest notes, with their scores")],
        [
            [
                str(CLASSES[name]),
                ", ".join(f"{n['id']} ({n['score']:.2f})" for n in forest["oddest"][name][:LISTED]),
            ]
            for name in classes_in(forest["oddest"])
        ],
    )


def _tree(found: Data) -> Iterator[Block]:
    if found["tree"]:
        caption = _(
            "Start at the left and answer each question. The box at the end counts the reference notes that "
            "arrive there, and names their majority. The tree that gives a verdict's reasons may ask further "
            "questions."
        )
        yield Picture(
            "tree", caption, partial(pictures.decision_tree, found["tree"]), heading=_("Decision tree")
        )
