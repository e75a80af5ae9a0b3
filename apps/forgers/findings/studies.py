"""The analyses of a document model, and a seizure's verdict and link, in words fit for a report."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from django.utils.formats import date_format
from django.utils.text import capfirst, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.analyses.charts import GREEN, GREY, chart
from apps.analyses.findings import Block, Facts, Finding, Offer, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.forgers.models import MARKS, Seizure, Signature, Verdict, is_forgery
from apps.forgers.services import answers
from apps.forgers.services.forgeries import Forgeries, forgeries_of
from apps.forgers.services.series import LEAST_SUPPORT
from intaglio.percentages import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCE = "Ojeda-Aciego and Rodríguez-Jiménez, doi:10.1002/cmm4.1124"
SHOWN_RULES, CHARTED_CHECKS, SHOWN_SERIES, BESIDE = 200, 40, 30, 3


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
    limits = [_sample(analysis), _("A document that passes these checks may still be false.")]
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
        limits=[_sample(analysis)],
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
        _sample(analysis),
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
        method=_mixture(),
        limits=[_sample(analysis), *_mixture_limits()],
    )


def offers(case: Case) -> Iterator[Offer]:
    seizures = Seizure.objects.filter(exhibit__case=case).select_related("exhibit", "signature__series")
    for seizure in seizures.order_by("pk"):
        linked = seizure.signature.series if seizure.signature else None
        title = {"number": seizure.exhibit.number, "series": linked}
        if seizure.examined_by_id:
            yield Offer(
                key=f"seizure-{seizure.pk}",
                title=_("Verdict on the document %(number)s") % title,
                url=seizure.get_absolute_url(),
                build=partial(verdict, seizure),
                contributors=frozenset({seizure.examined_by_id, seizure.recorded_by_id}),
            )
        if linked:
            makers = [seizure.recorded_by_id, seizure.examined_by_id, linked.confirmed_by_id]
            yield Offer(
                key=f"link-{seizure.pk}",
                title=_("Link of the document %(number)s to %(series)s") % title,
                url=seizure.get_absolute_url(),
                build=partial(link, seizure),
                contributors=frozenset(filter(None, makers)),
            )


def verdict(seizure: Seizure) -> Finding:
    blocks: list[Block] = [Text(seizure.grounds, _("Grounds"))] if seizure.grounds else []
    if signature := seizure.signature:
        checks = signature.document_model.checks.order_by("position")
        rows = [
            [check.name, check.instruction, str(MARKS[signature.mark(check)])]
            for check in checks
            if signature.mark(check) != "?" or not check.is_retired
        ]
        blocks.append(Table([_("Check"), _("A genuine document"), _("Result")], rows, _("Checks")))
    told: dict[str, str] = {
        Verdict.PROVISIONAL: _("No verdict has been reached on the document %(number)s (%(what)s)."),
        Verdict.COUNTERFEIT: _("The document %(number)s (%(what)s) is counterfeit."),
        Verdict.PHOTOGRAPH_REPLACED: _(
            "The document %(number)s (%(what)s) is a genuine one whose photograph was replaced."
        ),
        Verdict.DATA_ERASED: _(
            "The document %(number)s (%(what)s) is a genuine one from which data were erased."
        ),
        Verdict.STOLEN_BLANK: _("The document %(number)s (%(what)s) was made from a stolen blank."),
        Verdict.GENUINE: _("The document %(number)s (%(what)s) is genuine."),
    }
    return Finding(
        conclusion=told[seizure.state]
        % {"number": seizure.exhibit.number, "what": seizure.exhibit.description},
        blocks=blocks,
        method=_(
            "The document was examined by eye. The verdict is the examiner's opinion, and is not computed."
        ),
        limits=[_("The verdict concerns the document. It says nothing of what its holder knew.")],
        inconclusive=seizure.state == Verdict.PROVISIONAL,
    )


def link(seizure: Seizure) -> Finding:
    signature = seizure.signature
    assert signature is not None
    forgeries = forgeries_of(signature.document_model)
    counts = is_forgery(signature.state, signature.marks) and forgeries.checks
    links = answers.weigh(forgeries, signature)[1] if counts else []
    found = next((one for one in links if one.is_member), None)
    values = {"number": seizure.exhibit.number, "series": signature.series}
    if not forgeries.model.rates:  # The starting rates serve a roadside hint, not a report.
        told = _(
            "The link of the document %(number)s to %(series)s cannot be weighed until series have been computed."
        )
        return Finding(
            conclusion=told % values, method=_mixture(), limits=_mixture_limits(), inconclusive=True
        )
    if found is None or found.log10_weight < LEAST_SUPPORT:
        told = _("The checks on the document %(number)s do not support a link to %(series)s.")
        return Finding(
            conclusion=told % values, method=_mixture(), limits=_mixture_limits(), inconclusive=True
        )
    told = _(
        "The checks on the document %(number)s give %(strength)s support to the proposition that it was made by "
        "the forger of %(series)s, rather than by a forger not on record."
    )
    standing = (
        _("Confirmed by an examiner") if found.is_confirmed else _("Proposed by the model, not confirmed")
    )
    facts = [
        (_("Link"), standing),
        (_("Other documents in the series"), f"{found.documents:,}"),
        (_("Likelihood ratio"), _ratio(found.log10_weight)),
        (_("Checks that carry it"), ", ".join(found.carrying)),
        (_("Checks that differ"), ", ".join(found.differing) or _("None")),
    ]
    if rivals := [f"{one.name} ({one.strength})" for one in links if not one.is_member]:
        facts.append((_("The checks also support a link to"), ", ".join(rivals)))
    limits = [
        *_mixture_limits(),
        _(
            "The chances in the table were learned from the force's register of signatures as it stood when this "
            "finding was made. The ratio can be multiplied out from them, but that register is not frozen with it."
        ),
    ]
    if signature.state == Verdict.PROVISIONAL:
        limits.append(_("The results are the officer's. No examiner has given a verdict on this document."))
    return Finding(
        conclusion=told % {**values, "strength": found.strength},
        blocks=[
            Facts(facts),
            _side_by_side(forgeries, seizure, signature, found),
            _factors(forgeries, signature, found),
        ],
        method=_mixture(),
        limits=limits,
    )


def _side_by_side(forgeries: Forgeries, seizure: Seizure, signature: Signature, found: answers.Link) -> Table:
    rest = Signature.objects.filter(series=signature.series_id).exclude(pk=signature.pk)
    others = list(rest.order_by("pk")[:BESIDE])
    names = [f"{one.code} ({date_format(one.seen_on, 'M Y')})" if one.seen_on else one.code for one in others]
    rows = [
        [
            check.name,
            *(
                str(MARKS[mark])
                for mark in (signature.mark(check), usual, *(one.mark(check) for one in others))
            ),
        ]
        for check, usual in zip(forgeries.checks, found.marks, strict=True)
    ]
    heading = _("The signatures side by side, with the first documents of the series")
    return Table([_("Check"), seizure.exhibit.number, _("Most of the series"), *names], rows, heading)


def _factors(forgeries: Forgeries, signature: Signature, found: answers.Link) -> Table:
    rows = []
    for check, reproduced in zip(forgeries.checks, found.chances, strict=True):
        if (mark := signature.mark(check)) != "?":
            theirs, others = (chance if mark == "1" else 1 - chance for chance in reproduced)
            rows.append(
                [check.name, str(MARKS[mark]), f"{theirs:.3g}", f"{others:.3g}", f"{theirs / others:.3g}"]
            )
    columns = [
        _("Check"),
        _("Result"),
        _("Its chance from this forger"),
        _("From one not on record"),
        _("Factor"),
    ]
    return Table(columns, rows, _("The ratio is the product of these factors"))


def _ratio(log10_weight: float) -> str:
    """To its order of magnitude, which is all that the model can bear."""
    if log10_weight < 1:
        return _("Between 2 and 10")
    power = min(int(log10_weight), 3)
    if power == 3:
        return _("Over 1,000")
    return _("Between %(low)s and %(high)s") % {"low": f"{10**power:,}", "high": f"{10 ** (power + 1):,}"}


def _mixture() -> str:
    return _(
        "Each forger is taken to have one signature, from which a recorded check differs now and then. How often "
        "that happens, and how common each failure is, are learned from the force's forgeries of this model. So "
        "agreement on a rare failure counts for more than on a common one. A check that was not examined drops out."
    )


def _mixture_limits() -> list[str]:
    return [
        _("The model has been tested on made-up seizures only: no field data with known forgers is public."),
        _(
            "Forgers who share a template or copy each other cannot be told apart, and a series names no person."
        ),
    ]


def _sample(analysis: Analysis) -> str:
    values = {
        "count": f"{analysis.parameters['documents']:,}",
        "day": date_format(analysis.requested_at, "j F Y"),
    }
    return _("It describes the %(count)s forgeries on record on %(day)s, provisional ones included.") % values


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

    def plot(figure: "Figure") -> None:
        axes = figure.subplots()
        colours = [GREEN if check in listed else GREY for check in order]
        bars = axes.barh(range(len(order)), [shares[check] for check in order], color=colours)
        axes.set_yticks(range(len(order)), [names[check][:40] for check in order])
        axes.bar_label(bars, fmt="%.0f%%", padding=3)
        axes.set(xlim=(0, 108), xlabel=_("Forgeries that fail the check (%)"))

    return chart(plot, height=0.9 + 0.24 * len(order))
