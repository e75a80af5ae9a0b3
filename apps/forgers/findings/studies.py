"""The analyses of a document model, in words fit for a report."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils.text import capfirst, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.analyses.charts import GREEN, GREY, chart
from apps.analyses.findings import Block, Facts, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.forgers.findings.grounds import mixture, mixture_limits, sample
from intaglio.percentages import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCE = "Ojeda-Aciego and Rodríguez-Jiménez, doi:10.1002/cmm4.1124"
SHOWN_RULES, CHARTED_CHECKS, SHOWN_SERIES = 200, 40, 30


def checklist(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    names, best = analysis.parameters["names"], result["checklist"]
    rows = [
        [names[check], percent(result["accuracy"][check], 0), _pattern(implied["implied"], names) or "–"]
        for check, implied in zip(best["checks"], best["implied"], strict=True)
    ]
    blocks: list[Block] = [
        Table([_("Check"), _("Accuracy"), _("A forgery that fails it also")], rows, _("The checklist")),
        Picture(
            "accuracy",
            _("The share of examined forgeries that fail each check. Those of the checklist are dark."),
            partial(_accuracy_chart, names, result["accuracy"], best["checks"]),
            heading=_("Accuracy"),
        ),
    ]
    if best["alternatives"]:
        lists = "\n".join(", ".join(names[check] for check in one) for one in best["alternatives"])
        blocks.append(Text(lists, _("Equally short lists")))
    limits = [sample(analysis), _("A document that passes these checks may still be false.")]
    if best["uncovered"]:
        limits.append(
            _("%(count)d forgeries fail no check, so no list can catch them.")
            % {"count": len(best["uncovered"])}
        )
    if not best["proven"]:
        limits.append(_("The search was stopped at its limit, so a shorter list may exist."))
    told = ngettext(
        "Every forgery on record that fails any check fails this one: %(names)s.",
        "Every forgery on record that fails any check fails at least one of these: %(names)s.",
        len(rows),
    )
    conclusion = (
        told % {"names": _list([row[0] for row in rows])}
        if rows
        else _("No forgery on record fails a check.")
    )
    return Finding(
        conclusion=f"{conclusion} {_detection(result['detection'])}",
        blocks=blocks,
        method=_(
            "The shortest list is found by an exact search (%(source)s). Among equally short lists, the one that "
            "mixes most categories and then has the highest accuracies is chosen. The detection rate comes from "
            "building the list on four fifths of the forgeries and trying it on the rest, five times."
        )
        % {"source": SOURCE},
        limits=limits,
    )


def concepts(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    pairs = [
        (_("Forgeries"), f"{analysis.parameters['documents']:,}"),
        (_("Concepts"), f"{result['concept_count']:,}"),
    ]
    if result["edge_count"] is not None:
        pairs.append((_("Edges"), f"{result['edge_count']:,}"))
    return Finding(
        conclusion=_("The mixed lattice has %(count)s concepts.") % {"count": f"{result['concept_count']:,}"},
        blocks=[Facts(pairs)],
        method=_(
            "A concept is a set of documents with all that they reproduce and all that they fail in common "
            "(%(source)s). Every concept is enumerated, by Close-by-One on bit sets."
        )
        % {"source": SOURCE},
        limits=[sample(analysis)],
    )


def rules(analysis: Analysis) -> list[list[str]]:
    """Each rule in plain words, with the number of documents that bear it out."""
    result: Any = analysis.result
    names = analysis.parameters["names"]
    shown = result["implications"][:SHOWN_RULES]
    # The basis repeats what every forgery shows in each premise, where it says nothing.
    always: dict[str, list[int]] = next(
        (rule["conclusion"] for rule in shown if not any(rule["premise"].values())), {}
    )
    rows = []
    for rule in shown:
        premise = {
            side: [one for one in checks if one not in always.get(side, ())]
            for side, checks in rule["premise"].items()
        }
        rows.append([_rule({**rule, "premise": premise}, names), f"{rule['support']:,}"])
    return rows


def implications(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    rows = rules(analysis)
    told = _(
        "%(count)s rules hold for every forgery on record. Those that most documents bear out come first."
    )
    limits = [
        sample(analysis),
        _("One misjudged check breaks a rule, and a rule on few documents may be chance."),
    ]
    if result["supported_count"] > len(rows):
        limits.append(_("Only the first %(count)d rules are shown.") % {"count": len(rows)})
    return Finding(
        conclusion=told % {"count": f"{result['supported_count']:,}"},
        blocks=[Table([_("Rule"), _("Documents")], rows)] if rows else [],
        method=_(
            "The canonical (Duquenne-Guigues) basis is the smallest set of rules from which all others follow. "
            "It has %(count)s here. Those not listed say only that a combination has never been seen."
        )
        % {"count": f"{result['implication_count']:,}"},
        limits=limits,
    )


def series(analysis: Analysis) -> Finding:
    result: Any = analysis.result
    names = analysis.parameters["names"]
    groups = [one for one in result["series"] if len(one["documents"]) > 1]
    rows = [
        [
            f"{len(one['documents']):,}",
            ", ".join(name for name, value in zip(names, one["signature"], strict=True) if value == 0) or "–",
            _("Proposed") if one["confirmed"] is None else _("Confirmed"),
        ]
        for one in groups[:SHOWN_SERIES]
    ]
    counts = {"linked": sum(len(one["documents"]) for one in groups), "all": analysis.parameters["documents"]}
    return Finding(
        conclusion=_("%(linked)d of %(all)d forgeries fall into %(series)d series.")
        % {**counts, "series": len(groups)},
        blocks=[Table([_("Documents"), _("Fails"), _("State")], rows, _("The largest series"))]
        if rows
        else [],
        method=mixture(),
        limits=[sample(analysis), *mixture_limits()],
    )


def _detection(detection: Mapping[str, Any] | None) -> str:
    if detection is None:
        return _("Too few forgeries are on record to say how many new ones it would catch.")
    told = _(
        "Lists built this way caught %(rate)s of forgeries that they had not seen (95%% interval %(low)s to %(high)s)."
    )
    return told % {name: percent(detection[name], 0) for name in ("rate", "low", "high")}


def _list(names: Sequence[str]) -> str:
    return str(get_text_list([f"“{name}”" for name in names], _("and")))


def _pattern(pattern: Mapping[str, list[int]], names: Sequence[str]) -> str:
    parts = [
        words % {"checks": _list([names[check] for check in pattern[side]])}
        for side, words in (("lacks", _("fails %(checks)s")), ("has", _("reproduces %(checks)s")))
        if pattern[side]
    ]
    return _(", and ").join(parts)


def _rule(rule: Mapping[str, Any], names: Sequence[str]) -> str:
    values = {"premise": _pattern(rule["premise"], names), "conclusion": _pattern(rule["conclusion"], names)}
    told = (
        _("if a forgery %(premise)s, then it %(conclusion)s.")
        if values["premise"]
        else _("every forgery %(conclusion)s.")
    )
    return str(capfirst(told % values))


def _accuracy_chart(names: Sequence[str], accuracy: Sequence[float | None], listed: Sequence[int]) -> bytes:
    shares = {check: 100 * share for check, share in enumerate(accuracy) if share is not None}
    order = sorted(shares, key=shares.__getitem__)[-CHARTED_CHECKS:]

    def plot(figure: Figure) -> None:
        axes = figure.subplots()
        colours = [GREEN if check in listed else GREY for check in order]
        bars = axes.barh(range(len(order)), [shares[check] for check in order], color=colours)
        axes.set_yticks(range(len(order)), [names[check][:40] for check in order])
        axes.bar_label(bars, fmt="%.0f%%", padding=3)
        axes.set(xlim=(0, 108), xlabel=_("Forgeries that fail the check (%)"))

    return chart(plot, height=0.9 + 0.24 * len(order))
