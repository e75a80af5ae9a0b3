"""Links between cases, by a repeated serial number or by like forgeries.

They are looked up when they are shown, so a corrected number or an erased case leaves none behind.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, QuerySet, Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.banknotes.models import Banknote, BanknoteCluster
from apps.cases.models import Case
from apps.gate import Right, case_number

MOST_LINKS = 200
MOST_TOLD = 20
"""Of the other cases, the latest are notified. A common forgery turns up in thousands."""
CASE = "exhibit__case"


@dataclass(frozen=True)
class Link:
    """All that is told of another case."""

    case_number: str
    owner: str
    url: str
    """The case, for someone who may read it, or else the form that asks for access."""
    is_open_to_you: bool
    serials: int
    example: str
    like_forgeries: int


@dataclass
class Shared:
    serials: int = 0
    example: str = ""
    like_forgeries: int = 0


def notes_of(case: Case) -> QuerySet[Banknote]:
    return Banknote.objects.filter(exhibit__case=case)


def with_same_serial(notes: QuerySet[Banknote]) -> QuerySet[Banknote]:
    """Every note, in any case, that bears the serial number of one of these."""
    return Banknote.objects.filter(match__in=notes.exclude(match="").values("match"))


def shared_with(case: Case, notes: QuerySet[Banknote], *, clusters: bool) -> dict[int, Shared]:
    """By the id of each other case."""
    shared: dict[int, Shared] = defaultdict(Shared)
    repeats = with_same_serial(notes).exclude(exhibit__case=case).values_list(CASE)
    for other, count, example in repeats.annotate(Count("match", distinct=True), Min("serial")):
        shared[other] = Shared(count, example)
    if clusters:
        own = BanknoteCluster.objects.filter(case=case)
        same = own.filter(reference=OuterRef("reference"), number=OuterRef("number"))
        alike = BanknoteCluster.objects.filter(Exists(same), reference__in=own.values("reference"))
        for other, count in alike.exclude(case=case).values_list("case").annotate(Sum("notes")):
            shared[other].like_forgeries = count
    return shared


def of_case(user: User, case: Case, most: int = MOST_LINKS) -> dict[str, Any]:
    return _shown(user, shared_with(case, notes_of(case), clusters=True), most)


def of_note(user: User, note: Banknote, most: int = MOST_LINKS) -> dict[str, Any]:
    case, itself = note.exhibit.case, Banknote.objects.filter(pk=note.pk)
    twins = with_same_serial(itself).filter(Banknote.allowed(user, Right.VIEW), exhibit__case=case)
    return _shown(user, shared_with(case, itself, clusters=False), most) | {
        "twins": twins.exclude(pk=note.pk).count()
    }


def announce_serials(user: User, case: Case, added: QuerySet[Banknote]) -> None:
    others = sorted(shared_with(case, added, clusters=False))
    wording = _("A banknote's serial number links case %(own)s to %(others)s.")
    announce(user, case, others, wording)
    for other in with_owners(others[-MOST_TOLD:]):
        announce(user, other, [case.pk], wording)


def announce(actor: User | None, case: Case, others: list[int], wording: str) -> None:
    if others:
        named = ", ".join(map(case_number, others[:3]))
        if len(others) > 3:
            named = _("%(cases)s and %(count)d more") % {"cases": named, "count": len(others) - 3}
        notify([case.owner], wording % {"own": case.number, "others": named}, case, actor=actor)


def with_owners(ids: Iterable[int]) -> list[Case]:
    found = Case.objects.select_related("owner").in_bulk(list(ids))
    return [found[pk] for pk in sorted(found)]


def _shown(user: User, shared: dict[int, Shared], most: int) -> dict[str, Any]:
    strongest = sorted(shared, key=lambda pk: (-shared[pk].serials, -shared[pk].like_forgeries, -pk))[:most]
    cases = {case.pk: case for case in with_owners(strongest)}
    readable = set(Case.restrict(user).filter(pk__in=strongest).values_list("pk", flat=True))
    ask = reverse("case-ask-for-access")
    links = [
        Link(
            case_number=case.number,
            owner=case.owner.name,
            url=case.get_absolute_url() if case.pk in readable else f"{ask}?case_number={case.number}",
            is_open_to_you=case.pk in readable,
            **vars(shared[case.pk]),
        )
        for case in map(cases.__getitem__, strongest)
    ]
    return {"links": links, "total": len(shared)}
