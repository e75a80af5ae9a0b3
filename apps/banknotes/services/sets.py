"""Reference sets: importing them, their versions, and what is computed from them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.db import IntegrityError
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.banknotes.models import BanknoteScan, BanknoteSet
from apps.documents import services as documents
from apps.portal import waits
from apps.portal.parts import Download, Outcome
from intaglio import banknotes, tables
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.banknotes import ReferenceSet
    from intaglio.tables import Table

State = BanknoteSet.State


def read_upload(table: File[Any]) -> Table:
    return tables.read_table(documents.source_of(table), table.name, header=None)


def inspect_table(user: User, *, table: File[Any]) -> Outcome:
    """The labels that could mean genuine, likeliest column first. Nothing is kept."""
    read = read_upload(table)
    columns = sorted(banknotes.label_choices(read).items(), key=lambda item: (len(item[1]) < 2, len(item[1])))
    labels = [
        {"column": column, "value": value, "notes": count}
        for column, counts in columns
        if len(counts) < len(read.rows)
        for value, count in sorted(counts.items())
    ]
    data = {"columns": list(read.columns), "notes": len(read.rows), "labels": labels}
    return Outcome(data=data, template="banknotes/table_labels.html")


def import_table(
    user: User,
    *,
    table: File[Any],
    currency: str,
    denomination: str,
    series: str = "",
    source: str = "",
    label: str = "",
    genuine: str = "",
    all_genuine: bool = False,
    names: Sequence[str] = (),
    **columns: Any,
) -> Outcome:
    """`columns` are the other options of `banknotes.reference_from_table`."""
    if not (not label and not genuine if all_genuine else label and genuine):
        raise BadInput(
            _("Say which label in which column means genuine, or else that all the notes are genuine.")
        )
    with waits.one_step():
        notes = banknotes.reference_from_table(read_upload(table), label or None, genuine, **columns)
    if names:
        notes = notes.named(names)
    banknotes.require_genuine(notes)
    if notes.measured_by != banknotes.FROM_TABLE:
        _check_recipe(notes)
    meaning = _("“%(value)s” in “%(column)s”") % {"value": genuine, "column": notes.label}
    contents = contents_of(notes) | {"table": documents.store_table(table)}
    with audited():
        outcome = create(
            user,
            currency=currency,
            denomination=denomination,
            series=series,
            source=source,
            genuine_label=_("Every note") if all_genuine else meaning[:500],
            **contents,
        )
        assert isinstance(outcome.row, BanknoteSet)
        study(user, outcome.row)
    return outcome


@audited()
def create(user: User, *, currency: str, denomination: str, series: str = "", **contents: Any) -> Outcome:
    """A set for a new kind of note, or the next version for a kind that has one."""
    same = {"currency": currency, "denomination__iexact": denomination, "series__iexact": series}
    last = BanknoteSet.objects.select_for_update().filter(**same).order_by("version").last()
    if last is None:
        first = BanknoteSet(
            currency=currency, denomination=denomination, series=series, version=1, **contents
        )
        return Outcome(_insert(user, first))
    warning = _("There was a set for these notes already. It is kept, and this is its next version.")
    return Outcome(_follow(user, last, contents), [warning])


def open_version(user: User, reference: BanknoteSet) -> BanknoteSet:
    """The set itself, locked, or a copy as the next version if it is frozen. Call it in a transaction."""
    lock(reference)
    if not is_latest(reference):
        raise BadInput(_("There is a later version of this set. Make the change there."))
    if reference.state == State.OPEN:
        return reference
    kept = ("source", "table", "genuine_label", "snapshot", "features", "measured_by", "genuine", "forged")
    kept_too = ("cap", "is_ready", "exploration", "comparison")
    copy = _follow(user, reference, {name: getattr(reference, name) for name in (*kept, *kept_too)})
    scans = list(reference.scans.all())
    for scan in scans:
        scan.pk, scan.reference = None, copy
    BanknoteScan.objects.bulk_create(scans)
    return copy


def is_latest(reference: BanknoteSet) -> bool:
    return not reference.versions().filter(version__gt=reference.version).exists()


def lock(reference: BanknoteSet) -> None:
    reference.refresh_from_db(from_queryset=BanknoteSet.objects.select_for_update())


def freeze(user: User, reference: BanknoteSet) -> None:
    """On first use. The caller has measured against this set as it was read, so it must still be that."""
    seen = reference.snapshot_id
    lock(reference)
    if reference.snapshot_id != seen:
        raise BadInput(_("The reference set was changed a moment ago. Try again."))
    if not reference.is_ready:
        raise BadInput(_("This reference set has too few genuine notes to judge by. Add some first."))
    amend(user, reference, state=State.FROZEN)


def contents_of(notes: ReferenceSet) -> dict[str, Any]:
    try:
        banknotes.require_genuine(notes)
    except BadInput:
        is_ready = False
    else:
        is_ready = True
    return {
        "snapshot": analyses.freeze(notes.to_arrays()),
        "features": list(notes.features),
        "measured_by": notes.measured_by,
        "genuine": int((~notes.forged).sum()),
        "forged": int(notes.forged.sum()),
        "is_ready": is_ready,
    }


def choose_current(reference: BanknoteSet) -> None:
    """New verdicts use the latest version that has enough notes."""
    current = (
        reference.versions().filter(is_ready=True).order_by("version").values_list("pk", flat=True).last()
    )
    reference.versions().filter(is_current=True).update(is_current=False)
    if current is not None:
        reference.versions().filter(pk=current).update(is_current=True)
    reference.is_current = reference.pk == current


def study(user: User, reference: BanknoteSet) -> None:
    explore(user, reference)
    _start_comparison(user, reference)


@audited()
def explore(
    user: User, reference: BanknoteSet, *, clusters: int | None = None, cap: float = 0, depth: int = 3
) -> Analysis:
    parameters = {"clusters": [clusters] if clusters else [], "cap": cap, "depth": depth}
    analysis = _start(user, reference, "banknotes.explore", _("Pictures of %(set)s"), parameters)
    BanknoteSet.objects.filter(pk=reference.pk).update(exploration=analysis)
    reference.exploration = analysis
    return analysis


@audited()
def compare_models(user: User, reference: BanknoteSet, *, cap: float = 0) -> Analysis:
    """Another cap gives other verdicts, so for a frozen set it makes a new version."""
    lock(reference)
    if cap != reference.cap:
        reference = open_version(user, reference)
        amend(user, reference, cap=cap)
    return _start_comparison(user, reference)


def export(user: User, reference: BanknoteSet) -> Download:
    _require_notes(reference)
    return Download(tables.write_csv(*banknotes.to_rows(reference.notes())), "text/csv", f"{reference}.csv")


def _start_comparison(user: User, reference: BanknoteSet) -> Analysis:
    analysis = _start(user, reference, "banknotes.fit", _("Models for %(set)s"), {"cap": reference.cap})
    BanknoteSet.objects.filter(pk=reference.pk).update(comparison=analysis)
    reference.comparison = analysis
    return analysis


def _start(
    user: User, reference: BanknoteSet, method: str, title: str, parameters: Mapping[str, Any]
) -> Analysis:
    lock(reference)
    _require_notes(reference)
    assert reference.snapshot is not None
    inputs = {"reference": reference.snapshot}
    return analyses.start(
        user, method, reference, title=title % {"set": reference}, inputs=inputs, parameters=parameters
    )


def _require_notes(reference: BanknoteSet) -> None:
    if reference.snapshot_id is None:
        raise BadInput(_("This set has no measured genuine note yet. Add scans and mark them first."))


def _check_recipe(notes: ReferenceSet) -> None:
    try:
        banknotes.Recipe.from_key(notes.measured_by)
    except BadInput as error:
        message = _("The column “measured by” names no recipe of this release. Delete the column.")
        raise BadInput(message) from error
    if notes.features != banknotes.FEATURES:
        message = _("A set measured from scans has the measurements %(names)s, in that order.")
        raise BadInput(message % {"names": ", ".join(banknotes.FEATURES)})


def _follow(user: User, last: BanknoteSet, contents: Mapping[str, Any]) -> BanknoteSet:
    amend(user, last, state=State.FROZEN)
    names = {"currency": last.currency, "denomination": last.denomination, "series": last.series}
    return _insert(user, BanknoteSet(**names, version=last.version + 1, **contents))


def _insert(user: User, reference: BanknoteSet) -> BanknoteSet:
    reference.created_by = user
    try:
        reference.save()
    except IntegrityError as error:
        raise BadInput(_("Someone else made a version of this set a moment ago. Try again.")) from error
    choose_current(reference)
    record(user, "added", reference, snapshot=reference.snapshot_id, genuine_label=reference.genuine_label)
    return reference
