"""Clustering the forged notes of all cases, each time that one of them gains or loses some."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis, FrozenInput, snapshot_of
from apps.banknotes.models import BanknoteCluster, BanknoteSet, BanknoteVerdict
from apps.banknotes.services import links
from apps.cases.models import Case
from apps.documents import files
from apps.gate import case_number
from intaglio import banknotes
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.banknotes import Notes

METHOD = "banknotes.links"
MOST_COMPARED = 50_000
"""The latest forged notes of other cases that are compared."""
CASE = "note__exhibit__case"


def forgeries(reference: BanknoteSet) -> QuerySet[BanknoteVerdict]:
    return BanknoteVerdict.objects.filter(
        is_current=True, state=BanknoteVerdict.State.FORGED, reference__in=reference.comparable_versions()
    )


def sets_with_forgeries(case: Case) -> QuerySet[BanknoteSet]:
    forged = BanknoteVerdict.objects.filter(
        **{CASE: case}, is_current=True, state=BanknoteVerdict.State.FORGED
    )
    return BanknoteSet.objects.filter(pk__in=forged.values("reference")).order_by("-pk")


def follow_up(user: User | None, case: Case, reference: BanknoteSet) -> None:
    """After new verdicts, which may have added forgeries or taken some back."""
    if notes := _to_cluster(case, reference):
        _start(user, case, reference, notes)
    else:
        BanknoteCluster.objects.filter(case=case, reference__in=reference.comparable_versions()).delete()


def search(user: User, case: Case, *, reference: BanknoteSet) -> Analysis:
    notes = _to_cluster(case, reference)
    if notes is None:
        raise BadInput(_("No other case has forged notes that were measured like these."))
    return _start(user, case, reference, notes)


def keep_clusters(analysis: Analysis) -> None:
    assert analysis.result is not None
    reference = BanknoteSet.objects.get(pk=analysis.parameters["set"])
    versions = list(reference.comparable_versions().select_for_update().order_by("pk"))
    if any((version.clustering_id or 0) > analysis.pk for version in versions):
        return  # A later search has finished first.
    old = BanknoteCluster.objects.filter(reference__in=versions)
    before = _Clusters(old.values_list("number", "case"))
    # A case may have been erased, or its verdicts taken back, while this ran.
    still = {case_number(pk): pk for pk in forgeries(reference).values_list(CASE, flat=True).distinct()}
    shares = [
        BanknoteCluster(reference=reference, number=number, case_id=still[seizure], notes=count)
        for number, cluster in enumerate(analysis.result["clusters"], 1)
        for seizure, count in zip(cluster["seizures"], cluster["counts"], strict=True)
        if seizure in still
    ]
    old.delete()
    BanknoteCluster.objects.bulk_create(shares, batch_size=500)
    BanknoteSet.objects.filter(pk=reference.pk).update(clustering=analysis)

    assert analysis.case_id is not None
    _announce(analysis.case_id, before, _Clusters((share.number, share.case_id) for share in shares))


def is_stale(analysis: Analysis) -> bool:
    assert analysis.case is not None
    notes = _to_cluster(analysis.case, BanknoteSet.objects.get(pk=analysis.parameters["set"]))
    return notes is None or not analyses.is_frozen_from(analysis, "notes", notes.to_arrays())


def exhibits_of(analysis: Analysis) -> Iterable[int]:
    """Those with a note that had been judged forged by then."""
    forged = BanknoteVerdict.objects.filter(
        **{CASE: analysis.case_id},
        state=BanknoteVerdict.State.FORGED,
        reference__in=BanknoteSet.objects.get(pk=analysis.parameters["set"]).comparable_versions(),
        analysis__finished_at__lte=analysis.requested_at,
    )
    return forged.values_list("note__exhibit", flat=True).distinct()


def forget(case: Case) -> None:
    """Other cases' searches froze this case's measurements too."""
    if not BanknoteVerdict.objects.filter(**{CASE: case}).exists():
        return
    frozen = FrozenInput.objects.filter(analysis__method=METHOD, name="notes", file__erased_at=None)
    for file in {one.file for one in frozen.select_related("file")}:
        if case.number in snapshot_of(file)["groups"]:
            files.erase(file)


class _Clusters:
    def __init__(self, shares: Iterable[tuple[int, int]]) -> None:
        self.members: dict[int, set[int]] = defaultdict(set)
        self.of_case: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for number, case in sorted(shares):
            self.members[number].add(case)
            self.of_case[case] += (number,)

    def cases_in(self, numbers: Iterable[int]) -> set[int]:
        return set().union(*(self.members[number] for number in numbers))


def _announce(own: int, before: _Clusters, after: _Clusters) -> None:
    """Tell the case that searched, and the latest of the others, of cases that they are newly linked to."""

    @cache  # The thousands of cases in one cluster all have the same answer.
    def newcomers(was_in: tuple[int, ...], is_in: tuple[int, ...]) -> list[int]:
        return sorted(after.cases_in(is_in) - before.cases_in(was_in))

    news: dict[int, list[int]] = {}
    for pk in [own, *sorted(after.of_case, reverse=True)]:
        if new := [other for other in newcomers(before.of_case[pk], after.of_case[pk]) if other != pk]:
            news[pk] = new
        if len(news) - (own in news) == links.MOST_TOLD:
            break
    wording = _("Banknotes that measure alike link case %(own)s to %(others)s.")
    for case in links.with_owners(news):
        links.announce(None, case, news[case.pk], wording)


def _to_cluster(case: Case, reference: BanknoteSet) -> Notes | None:
    """Other cases' notes go in as bare measurements under their case number."""
    ours = Q(**{CASE: case})
    own = list(
        forgeries(reference).filter(ours).select_related("note__exhibit").defer("explanation").order_by("pk")
    )
    if not own:
        return None
    others = list(
        forgeries(reference).exclude(ours).order_by("-pk").values_list("values", CASE)[:MOST_COMPARED]
    )
    if not others:
        return None
    numbers = {pk: case_number(pk) for pk in {pk for _values, pk in others}}
    return banknotes.Notes(
        features=tuple(reference.features),
        values=np.array([verdict.values for verdict in own] + [values for values, _pk in others]),
        measured_by=reference.measured_by,
        ids=tuple(f"{verdict.note.exhibit.position}/{verdict.note.position}" for verdict in own)
        + ("",) * len(others),
        groups=(case.number,) * len(own) + tuple(numbers[pk] for _values, pk in others),
    )


def _start(user: User | None, case: Case, reference: BanknoteSet, notes: Notes) -> Analysis:
    assert reference.snapshot is not None
    return analyses.start(
        user,
        METHOD,
        case,
        title=_("Like forgeries in other cases: %(set)s") % {"set": reference},
        inputs={"reference": reference.snapshot, "notes": notes.to_arrays()},
        parameters={"set": reference.pk},
    )
