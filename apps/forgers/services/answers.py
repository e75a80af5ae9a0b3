"""“Whose is it?”: where one signature stands among those on record, and whom to call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.models import User
from apps.cases.models import Case
from apps.forgers.models import MARKS, Seizure, Series, Signature, Verdict, is_forgery
from apps.forgers.services.forgeries import Forgeries, forgeries_of
from apps.forgers.services.series import LEAST_SUPPORT, barred_groups
from intaglio import lattice
from intaglio.lattice.mixture import signature_of
from intaglio.lattice.signatures import Cells

NEAREST, LOOKED_AT, CALLED = 3, 30, 4


@dataclass(frozen=True, kw_only=True)
class Whereabouts:
    """What anyone in the force may know of a document: never its case's title, nor anything in it."""

    code: str
    url: str
    state: str
    verdict: str
    seen_on: date | None
    case_number: str = ""
    owner: str = ""
    unit: str = ""
    telephone: str = ""
    shared_by: str = ""
    seizure_url: str = ""
    """Only for those who may open it."""


@dataclass(frozen=True, kw_only=True)
class Link:
    """One document against one series, or against a single other document."""

    group: int
    name: str
    url: str
    documents: int
    is_member: bool
    is_confirmed: bool
    log10_weight: float
    strength: str
    carrying: list[str]
    differing: list[str]
    votes: list[int]
    """For each check, how many of the other documents reproduce it, less how many fail it."""


def whereabouts(user: User, signatures: QuerySet[Signature]) -> dict[int, Whereabouts]:
    found = list(signatures.select_related("seizure__exhibit__case__owner__unit"))
    seizures = {one.pk: one.seizure for one in found if hasattr(one, "seizure")}
    contacts = _contacts(user, seizures.values())
    return {
        one.pk: Whereabouts(
            code=one.code,
            url=one.get_absolute_url(),
            state=one.state,
            verdict=one.get_state_display(),
            seen_on=one.seen_on,
            shared_by=one.origin,
            **(contacts[seizures[one.pk].pk] if one.pk in seizures else {}),
        )
        for one in found
    }


def owner_of(case: Case) -> dict[str, str]:
    owner = case.owner
    return {"owner": owner.name, "unit": owner.unit.name, "telephone": owner.telephone or owner.unit.contact}


def strength(log10_weight: float) -> str:
    """The usual verbal scale, cut off at “strong”: the model has not been tried on real forgers."""
    steps = [(1000, _("strong")), (100, _("moderately strong")), (10, _("moderate")), (2, _("weak"))]
    return next((words for least, words in steps if log10_weight >= np.log10(least)), _("no support"))


def results(names: Sequence[str], values: Cells, columns: Iterable[int]) -> list[str]:
    """Checks by name, each with its result on this document."""
    words = {lattice.REPRODUCED: _("%(check)s (passes)"), lattice.FAILED: _("%(check)s (fails)")}
    return [words[values[column]] % {"check": names[column]} for column in columns]


def letters(values: Iterable[int]) -> list[str]:
    return ["01?"[value] for value in values]


def weigh(forgeries: Forgeries, signature: Signature) -> tuple[str, list[Link]]:
    """The mixture model's verdict and links. The document's own series comes first, whatever the model says."""
    register, values = forgeries.register, forgeries.values(signature.marks)
    barred = [group for group in barred_groups(signature) if group != signature.series_id]
    mixture, groups = register.mixture(forgeries.rates, register.rows_of([signature.pk]), barred)
    placement = mixture.place(values)
    own = np.flatnonzero(groups == (signature.series_id or 0))
    weighed = mixture.links(values[None], own, mixture.votes[own], np.ones(1)) if len(own) else []
    weighed += [
        link for link in placement.links if link.series not in own and link.log10_weight >= LEAST_SUPPORT
    ]
    links = []
    for link in weighed:
        group = int(groups[link.series])
        other = Series(pk=group) if group > 0 else Signature.objects.get(pk=-group)
        links.append(
            Link(
                group=group,
                name=str(other),
                url=other.get_absolute_url(),
                documents=int(mixture.sizes[link.series]),
                is_member=group == signature.series_id,
                is_confirmed=group == signature.series_id and signature.is_confirmed,
                log10_weight=round(link.log10_weight, 2),
                strength=strength(link.log10_weight),
                carrying=results(forgeries.check_names, values, link.carrying),
                differing=forgeries.names(link.differing),
                votes=mixture.votes[link.series].tolist(),
            )
        )
    return placement.verdict, links


def of_signature(user: User, signature: Signature) -> dict[str, Any]:
    forgeries = forgeries_of(signature.document_model)
    values = forgeries.values(signature.marks)
    verdict, links, same, nearest = _stand(forgeries, signature, values)
    linked = {} if not links else _latest_of(user, links[0], signature)
    near = whereabouts(user, Signature.objects.filter(pk__in=[key for key, _differing in nearest]))
    called = [*linked.values(), *(near[key] for key, differing in nearest if not differing)]
    headline, explanation = _words(verdict, links, same)
    usual = letters(signature_of(np.array(links[0].votes))) if links else []
    return {
        "verdict": verdict,
        "headline": headline,
        "explanation": explanation,
        "is_provisional": signature.state == Verdict.PROVISIONAL,
        "same_signature": same,
        "links": links,
        "nearest": [{"document": near[key], "differing": differing} for key, differing in nearest],
        "call": _one_for_each_colleague(user, called)[:CALLED],
        "checks": _side_by_side(forgeries.check_names, letters(values), usual),
    }


def with_correctness(user: User, signature: Signature) -> dict[str, Any]:
    """Correctness weighs every check by all forgeries, which the roadside need not wait for."""
    forgeries = forgeries_of(signature.document_model)
    share = forgeries.table.correctness[forgeries.register.rows_of([signature.pk])]
    correctness = round(100 * share[0]) if len(share) and not np.isnan(share[0]) else None
    return {**of_signature(user, signature), "correctness": correctness, "sample": len(forgeries)}


def of_seizure(user: User, seizure: Seizure) -> dict[str, Any]:
    others = seizure.with_same_number()
    contacts = _contacts(user, others)
    same_number = [{"seized_on": other.seized_on, **contacts[other.pk]} for other in others]
    if seizure.signature:
        return {**of_signature(user, seizure.signature), "same_number": same_number}
    return {
        "verdict": "unlisted",
        "headline": _("Recorded, for the laboratory to examine"),
        "explanation": _("This document is of no listed model, so it cannot be compared yet."),
        "same_number": same_number,
    }


def _side_by_side(names: Sequence[str], own: Sequence[str], other: Sequence[str]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "mark": mark,
            "result": MARKS[mark],
            "other": other[column] if other else "",
            "differs": bool(other) and {mark, other[column]} == {"0", "1"},
        }
        for column, (name, mark) in enumerate(zip(names, own, strict=True))
    ]


def _stand(
    forgeries: Forgeries, signature: Signature, values: Cells
) -> tuple[str, list[Link], int, list[tuple[int, list[str]]]]:
    """The verdict, the links, how many other documents have this signature, and the nearest signatures."""
    if not signature.marks:
        return "erased", [], 0, []
    if signature.state == Verdict.GENUINE:
        return "genuine", [], 0, []
    if not is_forgery(signature.state, signature.marks):
        return "no_fault" if "1" in signature.marks else "too_few_checks", [], 0, []
    if not forgeries.checks:
        return "too_few_checks", [], 0, []
    verdict, links = weigh(forgeries, signature)
    if verdict in ("too_few_checks", "fails_everything") and not (links and links[0].is_member):
        return verdict, [], 0, []
    register = forgeries.register
    equal = register.exact(values)
    same = register.keys[equal][register.keys[equal] != signature.pk]
    # The latest document with this signature, then one for each way of differing from it.
    found: dict[tuple[int, ...], int] = {(): int(same.max())} if len(same) else {}
    for match in register.blanked(equal).nearest(values, LOOKED_AT):
        found.setdefault(match.differing, int(register.keys[match.row]))
    nearest = [(key, forgeries.names(differing)) for differing, key in list(found.items())[:NEAREST]]
    is_known = len(same) or (verdict == "known" and links and not links[0].differing)
    return "known" if is_known else "near" if links else "new", links, len(same), nearest


def _words(verdict: str, links: Sequence[Link], same: int) -> tuple[str, str]:
    if verdict == "known" and same:
        told = ngettext(
            "%(count)d other document on record has the same result on every check that was made.",
            "%(count)d other documents on record have the same result on every check that was made.",
            same,
        )
        return _("A known signature"), told % {"count": same}
    if verdict == "known":
        return _("A known signature"), _("It agrees with %(name)s on every check that was made.") % vars(
            links[0]
        )
    if verdict == "near":
        told = _("No document on record has just this signature, but it is close to %(name)s.")
        return _("Near a series") if links[0].group > 0 else _("Near a known document"), told % vars(links[0])
    return {
        "new": (_("A new signature"), _("It fits no series on record. This may be a new forger.")),
        "too_few_checks": (
            _("Too few checks to link it"),
            _(
                "The checks that were made cannot tell one forger from another. An examiner can make the rest."
            ),
        ),
        "fails_everything": (
            _("It fails every check"),
            _("So crude a forgery says nothing about who made it, and is not linked."),
        ),
        "no_fault": (
            _("No known forgery fault was found"),
            _("That does not show that it is genuine. It is linked only if an examiner finds it false."),
        ),
        "genuine": (
            _("An examiner found it genuine"),
            _("It has left all statistics and series, and its links are withdrawn."),
        ),
        "erased": (_("Erased"), _("It was erased with its case, or withdrawn by the force that shared it.")),
    }[verdict]


def _latest_of(user: User, link: Link, signature: Signature) -> dict[int, Whereabouts]:
    if link.group < 0:
        return whereabouts(user, Signature.objects.filter(pk=-link.group))
    others = Signature.objects.filter(series=link.group).exclude(pk=signature.pk).order_by("-pk")
    return whereabouts(user, others[: 3 * CALLED])


def _one_for_each_colleague(user: User, documents: Iterable[Whereabouts]) -> list[Whereabouts]:
    first: dict[tuple[str, str, str], Whereabouts] = {}
    for one in documents:
        if one.shared_by or (one.owner and (one.owner, one.unit) != (user.name, user.unit.name)):
            first.setdefault((one.owner, one.unit, one.shared_by), one)
    return list(first.values())


def _contacts(user: User, seizures: Iterable[Seizure]) -> dict[int, dict[str, Any]]:
    cases = {seizure: seizure.exhibit.case for seizure in seizures}
    ids = [seizure.pk for seizure in cases]
    visible = set(Seizure.restrict(user).filter(pk__in=ids).values_list("pk", flat=True))
    return {
        seizure.pk: {
            "case_number": case.number,
            **owner_of(case),
            "seizure_url": seizure.get_absolute_url() if seizure.pk in visible else "",
        }
        for seizure, case in cases.items()
    }
