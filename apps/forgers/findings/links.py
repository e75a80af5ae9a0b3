"""The weighed link of a seized document to a series, in words fit for a report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from apps.analyses.findings import Facts, Finding, Offer, Table
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.forgers.findings.grounds import mixture, mixture_limits, sample
from apps.forgers.models import MARKS, Seizure, Series, Signature, Verdict
from apps.forgers.services import answers, weighing
from apps.forgers.services.forgeries import cells_of
from apps.forgers.services.roadside import ENOUGH_FORGERIES
from apps.forgers.services.series import LEAST_SUPPORT

BESIDE = 3


def offers(case: Case) -> Iterator[Offer]:
    """Each document's latest weighing, while its results and its series are still those that were weighed."""
    done = case.analyses.filter(method=weighing.LINK, state=Analysis.State.DONE, repeats=None)
    latest = {analysis.subject_id: analysis for analysis in done.order_by("pk")}
    for seizure in Seizure.objects.filter(pk__in=latest).select_related("signature__series").order_by("pk"):
        analysis, series = latest[seizure.pk], seizure.signature and seizure.signature.series
        if series and weighing.still_applies(analysis, seizure):
            makers = [analysis.requested_by_id, seizure.recorded_by_id, seizure.examined_by_id]
            yield Offer(
                key=f"link-{seizure.pk}",
                title=analysis.title,
                url=analysis.get_absolute_url(),
                build=partial(link, analysis),
                contributors=frozenset(filter(None, [*makers, series.confirmed_by_id])),
                analysis=analysis,
            )


def link(analysis: Analysis) -> Finding:
    """The figures are the frozen ones. What examiners have decided is told as it stands."""
    result: Any = analysis.result
    seizure, given = analysis.subject, analysis.parameters
    found, *rivals = result["links"]
    values = {"number": seizure.exhibit.number, "series": Series(pk=given["series"])}
    if found["log10_weight"] < LEAST_SUPPORT:
        told = _("The checks on the document %(number)s do not support a link to %(series)s.")
        return Finding(conclusion=told % values, method=mixture(), limits=mixture_limits(), inconclusive=True)
    told = _(
        "The checks on the document %(number)s give %(strength)s support to the proposition that it was made by "
        "the forger of %(series)s, rather than by a forger not on record."
    )
    own = cells_of([given["marks"]], given["columns"])[0]
    facts = [
        (_("Link"), _standing(analysis)),
        (_("Other documents in the series"), f"{found['documents']:,}"),
        (_("Likelihood ratio"), _ratio(found["log10_weight"])),
        (_("It rests mostly on"), ", ".join(answers.results(given["names"], own, found["carrying"]))),
        (_("Checks that differ"), ", ".join(given["names"][one] for one in found["differing"]) or _("None")),
    ]
    if rivals:
        named = zip(given["rivals"], rivals, strict=True)
        others = [f"{name} ({answers.strength(one['log10_weight'])})" for name, one in named]
        facts.append((_("The checks also support a link to"), ", ".join(others)))
    limits = [*mixture_limits(), sample(analysis)]
    if given["documents"] < ENOUGH_FORGERIES:
        limits.append(
            _("So few forgeries say little of how common each failure is, so the ratio is a rough one.")
        )
    if seizure.state == Verdict.PROVISIONAL:
        limits.append(_("The results are the officer's. No examiner has given a verdict on this document."))
    marks = answers.letters(own)
    return Finding(
        conclusion=told % {**values, "strength": answers.strength(found["log10_weight"])},
        blocks=[
            Facts(facts),
            _side_by_side(analysis, marks, answers.letters(found["signature"])),
            _factors(given["names"], marks, found["chances"]),
        ],
        method=mixture(),
        limits=limits,
    )


def _standing(analysis: Analysis) -> str:
    if not weighing.still_applies(analysis, analysis.subject):
        return _("Withdrawn or changed since it was weighed")
    if analysis.subject.signature.is_confirmed:
        return _("Confirmed by an examiner")
    return _("Proposed by the model, not confirmed")


def _side_by_side(analysis: Analysis, own: list[str], usual: list[str]) -> Table:
    seizure, given = analysis.subject, analysis.parameters
    rest = Signature.objects.filter(series=given["series"]).exclude(pk=seizure.signature_id)
    others = list(rest.order_by("pk")[:BESIDE])
    codes = [f"{one.code} ({date_format(one.seen_on, 'M Y')})" if one.seen_on else one.code for one in others]
    theirs = map(answers.letters, cells_of([one.marks for one in others], given["columns"]))
    rows = [
        [name, *(str(MARKS[mark]) for mark in marks)]
        for name, *marks in zip(given["names"], own, usual, *theirs, strict=True)
    ]
    heading = _("The signatures side by side, with the first documents of the series")
    return Table([_("Check"), seizure.exhibit.number, _("Most of the series"), *codes], rows, heading)


def _factors(names: list[str], marks: list[str], chances: list[list[float]]) -> Table:
    rows = []
    for name, mark, reproduced in zip(names, marks, chances, strict=True):
        if mark != "?":
            theirs, others = (chance if mark == "1" else 1 - chance for chance in reproduced)
            rows.append([name, str(MARKS[mark]), f"{theirs:.3g}", f"{others:.3g}", f"{theirs / others:.3g}"])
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
