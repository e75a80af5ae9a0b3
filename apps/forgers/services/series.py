"""Which documents are in which series: proposed by the mixture model, decided by an examiner.

Every function that writes does so with the document model locked.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Exists, F, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Notification, User
from apps.accounts.notifications import notify
from apps.audit.trail import audited, record
from apps.forgers.models import DocumentModel, Seizure, Separation, Series, Signature, is_forgery
from apps.forgers.services.forgeries import Forgeries, forgeries_of, lock, next_revision, revise
from apps.portal.batches import in_batches
from intaglio.errors import BadInput
from intaglio.lattice.mixture import LIKELY

LEAST_SUPPORT = math.log10(2)
"""Below this weight a link would rest on the size of the series alone, and not on the checks."""
TOLD_OF_A_MATCH = 50
"""A match is news to the owners of the series' latest seizures, not to all who ever met this forger."""


def barred_groups(signature: Signature) -> list[int]:
    """The groups, as the register names them, from which an examiner has separated this document."""
    barred: set[int] = set()
    for own in signature.separations.all():
        others = Separation.objects.filter(decision=own.decision, has_left=not own.has_left)
        barred |= {series or -key for key, series in others.values_list("signature", "signature__series")}
    return sorted(barred)


def place(user: User, forgeries: Forgeries, signature: Signature, barred: Sequence[int] = ()) -> None:
    """Put a document that is in no series into its likely one, if it has one."""
    if not is_forgery(signature.state, signature.marks) or not forgeries.checks:
        return
    register, model = forgeries.register, forgeries.model
    mixture, groups = register.mixture(forgeries.rates, register.rows_of([signature.pk]), barred)
    links = mixture.place(forgeries.values(signature.marks)).links
    if not links or links[0].probability <= LIKELY or links[0].log10_weight < LEAST_SUPPORT:
        return
    group = int(groups[links[0].series])
    joining = [signature.pk] if group > 0 else [signature.pk, -group]
    series = Series.objects.get(pk=group) if group > 0 else Series.objects.create(document_model=model)
    revise(model, joining, series=series)
    Series.objects.filter(pk=series.pk).update(size=F("size") + len(joining))
    signature.series = series
    _tell_owners(series, user)


def leave(model: DocumentModel, signatures: Iterable[Signature]) -> None:
    """Withdraw the links of these documents."""
    linked = [signature for signature in signatures if signature.series_id]
    if linked:
        revise(model, [signature.pk for signature in linked], series=None, is_confirmed=False)
        _recount(model, {signature.series_id for signature in linked})
        _mark_decided(model)
    for signature in linked:
        signature.series, signature.is_confirmed = None, False


@audited()
def confirm(user: User, series: Series, *, revision: int) -> None:
    """Confirm the documents that are in the series now. Later ones join as proposed."""
    _lock_standing(series)
    if series.signatures.filter(revision__gt=revision, is_confirmed=False).exists():
        raise BadInput(_("This series has changed since you opened it. Look at it again before you confirm."))
    _confirm(user, series, _members(series))
    record(user, "confirmed", series, documents=series.size)


@audited()
def merge(user: User, series: Series, *, other: Series) -> Series:
    _lock_standing(series, other)
    if other.pk == series.pk:
        raise BadInput(_("Choose another series than this one."))
    _confirm(user, series, _members(series) + _members(other))
    _recount(series.document_model, [other.pk])
    record(user, "merged", series, other=other.pk)
    _tell_owners(series, user)
    return series


@audited()
def link(user: User, signature: Signature, *, series: Series) -> Series:
    """Put one document into a series, on the examiner's word."""
    _lock_standing(series)
    signature.refresh_from_db()
    if not is_forgery(signature.state, signature.marks):
        raise BadInput(_("This document does not count as false, so it cannot be in a series."))
    _forget_separations(series.document_model, {signature.pk, *_members(series)})
    confirmed = series.signatures.filter(is_confirmed=True).values_list("pk", flat=True)
    _confirm(user, series, [signature.pk, *(confirmed or _members(series))])
    _recount(series.document_model, [signature.series_id])
    record(user, "linked", signature, series=series.pk)
    _tell_owners(series, user)
    return series


@audited()
def split(user: User, series: Series, *, documents: Iterable[Signature], together: bool) -> Series:
    """Take documents out for good: as a confirmed series of their own, or else each by itself."""
    _lock_standing(series)
    model, members = series.document_model, set(_members(series))
    leaving = {signature.pk for signature in documents}
    if not leaving < members:
        raise BadInput(_("Choose some of the documents in this series, and leave at least one in it."))
    decision = uuid4()
    Separation.objects.bulk_create(
        Separation(decision=decision, signature_id=key, has_left=key in leaving) for key in members
    )
    revise(model, leaving, series=None, is_confirmed=False)
    _recount(model, [series.pk])
    _mark_decided(model)
    record(user, "split", series, documents=sorted(leaving), together=together)
    if together and len(leaving) > 1:
        series = Series.objects.create(document_model=model)
        _confirm(user, series, leaving)
    series.refresh_from_db()
    return series


def decisions(model: DocumentModel, keys: Sequence[int]) -> dict[str, Any]:
    """The examiners' decisions as `fit_series` takes them, over a table with a row for each of `keys`."""
    confirmed: dict[int, list[int]] = defaultdict(list)
    pinned = list(model.signatures.filter(is_confirmed=True).order_by("pk").values_list("pk", "series"))
    separations = _separations(model)
    rows = {key: row for row, key in enumerate(keys)} if pinned or separations else {}
    for key, series in pinned:
        if key in rows:
            confirmed[series].append(rows[key])
    apart = [
        [sorted(rows[key] for key in side if key in rows) for side in pair] for pair in separations.values()
    ]
    return {"confirmed": list(confirmed.values()), "apart": [pair for pair in apart if all(pair)]}


def regroup(model: DocumentModel, groups: Sequence[Sequence[int]], revision: int) -> None:
    """Take over a fit of the table as it was at `revision`. A series keeps its code if it keeps its documents."""
    register = forgeries_of(model).register
    now = dict(zip(register.keys.tolist(), register.series.tolist(), strict=True))
    pinned = dict(model.signatures.filter(is_confirmed=True).values_list("pk", "series"))
    newer = set(model.signatures.filter(revision__gt=revision).values_list("pk", flat=True))
    taken, touched, grown = set(pinned.values()), set(), set()
    for group in groups:
        members = [key for key in group if key in now]
        target = next((pinned[key] for key in members if key in pinned), 0)
        if not target:
            before = Counter(now[key] for key in members if now[key] and now[key] not in taken)
            target = max(before, key=before.__getitem__, default=0)
        if not target and len(members) > 1:
            target = Series.objects.create(document_model=model).pk
        taken.add(target)
        if moving := [
            key for key in members if now[key] != target and key not in newer and key not in pinned
        ]:
            revise(model, moving, series=target or None)
            touched |= {now[key] for key in moving}
            grown.add(target)
        touched.add(target)
    _recount(model, touched)
    _mark_decided(model)
    for series in model.all_series.filter(pk__in=grown, size__gt=1):
        _tell_owners(series, None)


def _members(series: Series) -> list[int]:
    return list(series.signatures.values_list("pk", flat=True))


def _lock_standing(*several: Series) -> None:
    lock(several[0].document_model)
    for series in several:
        model = series.document_model
        series.refresh_from_db()
        series.document_model = model
        if series.state == Series.State.DISSOLVED:
            raise BadInput(_("%(series)s has been dissolved: it has no documents left.") % {"series": series})


def _confirm(user: User, series: Series, members: Collection[int]) -> None:
    model = series.document_model
    _forget_separations(model, set(members))
    revise(model, members, series=series, is_confirmed=True)
    series.state, series.confirmed_by, series.confirmed_at = Series.State.CONFIRMED, user, timezone.now()
    series.size = series.signatures.count()
    series.save()
    _mark_decided(model)


def _separations(model: DocumentModel) -> dict[UUID, tuple[set[int], set[int]]]:
    sides: dict[UUID, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    rows = Separation.objects.filter(signature__document_model=model).order_by("pk")
    for decision, key, has_left in rows.values_list("decision", "signature", "has_left"):
        sides[decision][has_left].add(key)
    return sides


def _forget_separations(model: DocumentModel, together: set[int]) -> None:
    """The later decision stands: those who were taken out and are now put back are no longer kept apart."""
    for decision, (stayed, left) in _separations(model).items():
        if stayed & together:
            for some in in_batches(left & together):
                Separation.objects.filter(decision=decision, signature__in=some).delete()


def _mark_decided(model: DocumentModel) -> None:
    model.decided = next_revision(model)
    DocumentModel.objects.filter(pk=model.pk).update(decided=model.decided)


def _recount(model: DocumentModel, ids: Iterable[int | None]) -> None:
    for series in Series.objects.filter(pk__in=[one for one in ids if one]):
        series.size = series.signatures.count()
        if series.size < 2:
            revise(model, _members(series), series=None, is_confirmed=False)
            series.size, series.state = 0, Series.State.DISSOLVED
        elif not series.signatures.filter(is_confirmed=True).exists():
            series.state, series.confirmed_by, series.confirmed_at = Series.State.PROPOSED, None, None
        series.save()


def _tell_owners(series: Series, actor: User | None) -> None:
    latest = series.signatures.order_by("-pk").values("pk")[:TOLD_OF_A_MATCH]
    cases = Seizure.objects.filter(signature__in=latest, exhibit__case__state="open")
    owners = User.objects.filter(pk__in=cases.values("exhibit__case__owner"), is_active=True)
    text = _("A new match in %(series)s, which holds a document from one of your cases.") % {"series": series}
    # One unread notice of a series is enough.
    unread = Notification.objects.filter(user=OuterRef("pk"), is_read=False, url=series.get_absolute_url())
    notify(owners.exclude(Exists(unread)), text, series, actor=actor)
