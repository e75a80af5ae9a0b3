"""Judging notes against a reference set."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.files import File
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.audit.trail import audited
from apps.banknotes.models import Banknote, BanknoteSet, BanknoteVerdict
from apps.banknotes.services import likeness, notes, sets
from apps.banknotes.services.scans import read_scan
from apps.cases.models import Case, Exhibit
from apps.documents import services as documents
from apps.portal.parts import Download, Outcome
from intaglio import banknotes, tables
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.banknotes import Notes

METHOD = "banknotes.classify"
BATCH = 500
NOTE_FIELDS = ("exhibit", "position", "label", "serial", "currency", "denomination")


def judge_new_note(
    user: User,
    case: Case,
    *,
    reference: BanknoteSet,
    measurements: Sequence[float],
    serial: str = "",
    exhibit: Exhibit | None = None,
) -> Outcome:
    (note,) = notes.prepare(user, reference.currency, reference.denomination, [serial])
    with audited():
        (note,) = notes.add_to_judge(user, case, exhibit, [note])
        analysis = judge_measurements(user, note, reference=reference, measurements=measurements)
    return Outcome(analysis, notes.serial_warnings([note]), {"note": note.pk})


def judge_measurements(
    user: User, note: Banknote, *, reference: BanknoteSet, measurements: Sequence[float]
) -> Analysis:
    if reference.recipe:
        raise BadInput(_("This reference set is measured from scans. Judge the note from a scan too."))
    if len(measurements) != len(reference.features):
        message = _("Give one number for each of these, in this order: %(names)s.")
        raise BadInput(message % {"names": ", ".join(reference.features)})
    return _judge(user, note, reference, [BanknoteVerdict(note=note, values=list(measurements))])


def judge_region(
    user: User, note: Banknote, *, reference: BanknoteSet, dpi: float | None = None, **sides: int
) -> Analysis:
    if note.scan is None:
        raise BadInput(_("This note has no scan yet. Add one first."))
    recipe, region = banknotes.Recipe.from_key(reference.measured_by), banknotes.Region(**sides)
    scan = read_scan(note.scan.file, note.scan.name, dpi)
    window = asdict(recipe.window(scan, region))
    verdict = BanknoteVerdict(note=note, values=recipe.measure(scan, region), origin=note.scan, region=window)
    return _judge(user, note, reference, [verdict])


def judge_bundle(
    user: User, case: Case, *, reference: BanknoteSet, table: "File[Any]", exhibit: Exhibit | None = None
) -> Outcome:
    bundle = banknotes.notes_from_table(sets.read_upload(table), reference.notes())
    serials = bundle.serials or [""] * len(bundle)
    new = notes.prepare(user, reference.currency, reference.denomination, serials, bundle.ids)
    file = documents.store_table(table)
    with audited():
        earlier = BanknoteVerdict.objects.filter(
            note__exhibit__case=case, origin__file=file, reference__in=reference.versions()
        ).first()
        if earlier:
            message = _(
                "The notes of this table are in exhibit %(number)s already, and can be judged again there."
            )
            raise BadInput(message % {"number": earlier.note.exhibit.number})
        new = notes.add_to_judge(user, case, exhibit, new)
        exhibit = new[0].exhibit
        origin = documents.add_table(user, exhibit, table)
        verdicts = [
            BanknoteVerdict(note=note, values=values, origin=origin)
            for note, values in zip(new, bundle.values.tolist(), strict=True)
        ]
        analysis = _judge(user, exhibit, reference, verdicts)
    return Outcome(analysis, notes.serial_warnings(new))


def judge_again(user: User, analysis: Analysis) -> Analysis:
    """The same measurements, against the version of the set that is now in use."""
    before = _require_verdicts(analysis)
    reference = before.comparable_versions().filter(is_current=True).first()
    if reference is None:
        raise BadInput(_("The set now in use was measured in another way. Measure the notes that way too."))
    verdicts = [
        BanknoteVerdict(note=old.note, values=old.values, origin_id=old.origin_id, region=old.region)
        for old in _standing(analysis).filter(reference__in=before.comparable_versions())
    ]
    if not verdicts:
        raise BadInput(_("These notes have been judged again since. Open their latest verdicts."))
    return _judge(user, analysis.subject, reference, verdicts)


def single_out(user: User, verdict: BanknoteVerdict) -> Analysis:
    """A finding of its own, with all its reasons, for one note of a bundle."""
    return _start(user, verdict.note, verdict.reference, [verdict])


def keep_verdicts(analysis: Analysis) -> None:
    assert analysis.result is not None
    verdicts = list(analysis.banknote_verdicts.order_by("pk"))
    if not verdicts:  # A note that was singled out has its verdict already.
        return
    for verdict, found in zip(verdicts, analysis.result["classified"], strict=True):
        verdict.state, verdict.p_forged, verdict.novel = found["verdict"], found["p_forged"], found["novel"]
        verdict.explanation = found
    BanknoteVerdict.objects.bulk_create(
        verdicts,
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["state", "p_forged", "novel", "explanation"],
    )
    assert analysis.case is not None
    likeness.follow_up(analysis.requested_by, analysis.case, reference_of(analysis))


def reference_of(analysis: Analysis) -> BanknoteSet:
    return BanknoteSet.objects.get(pk=analysis.parameters["set"])


def is_stale(analysis: Analysis) -> bool:
    reference, verdicts = reference_of(analysis), list(_standing(analysis))
    if reference.successor() or {verdict.reference_id for verdict in verdicts} != {reference.pk}:
        return True
    return not analyses.is_frozen_from(analysis, "notes", _measured(reference, verdicts).to_arrays())


def export(user: User, analysis: Analysis) -> Download:
    _require_verdicts(analysis)
    if analysis.result is None:
        raise BadInput(_("This analysis has no result yet."))
    judged = banknotes.Notes.from_snapshot(analysis.snapshots()["notes"])
    columns, rows = banknotes.to_rows(judged)
    added = ["verdict", "p_forged", "novel", "reason"]
    rows = [
        (*row, *(found[name] for name in added))
        for row, found in zip(rows, analysis.result["classified"], strict=True)
    ]
    return Download(tables.write_csv(columns + added, rows), "text/csv", f"verdicts-{analysis.pk}.csv")


def _require_verdicts(analysis: Analysis) -> BanknoteSet:
    if analysis.method != METHOD:
        raise BadInput(_("This analysis did not judge banknotes."))
    return reference_of(analysis)


def _standing(analysis: Analysis) -> QuerySet[BanknoteVerdict]:
    """The verdicts of an analysis that no later one has replaced."""
    first = analysis
    while first.repeats:
        first = first.repeats
    subject = analysis.subject
    verdicts = subject.verdicts if isinstance(subject, Banknote) else first.banknote_verdicts
    standing = verdicts.filter(is_current=True).select_related("note").order_by("pk")
    needed = ("values", "origin", "region", "reference", "analysis")
    return standing.only(*needed, *(f"note__{name}" for name in NOTE_FIELDS))


def _measured(reference: BanknoteSet, verdicts: Sequence[BanknoteVerdict]) -> "Notes":
    return banknotes.Notes(
        features=tuple(reference.features),
        values=np.array([verdict.values for verdict in verdicts]),
        measured_by=reference.measured_by,
        ids=tuple(
            verdict.note.short_name if len(verdicts) > 1 else verdict.note.name for verdict in verdicts
        ),
        serials=tuple(verdict.note.serial for verdict in verdicts),
    )


@audited()
def _judge(
    user: User, subject: Banknote | Exhibit, reference: BanknoteSet, verdicts: Sequence[BanknoteVerdict]
) -> Analysis:
    note = verdicts[0].note
    if note.value.casefold() != f"{reference.currency} {reference.denomination}".casefold():
        message = _("This note is recorded as %(value)s. Choose a set of such notes, or correct the note.")
        raise BadInput(message % {"value": note.value})
    Exhibit.objects.select_for_update().get(pk=note.exhibit_id)
    sets.freeze(user, reference)
    analysis = _start(user, subject, reference, verdicts)
    for verdict in verdicts:
        verdict.reference, verdict.analysis = reference, analysis
    for start in range(0, len(verdicts), BATCH):
        batch = verdicts[start : start + BATCH]
        BanknoteVerdict.objects.filter(note__in=[verdict.note_id for verdict in batch]).update(
            is_current=False
        )
        BanknoteVerdict.objects.bulk_create(batch)
    return analysis


def _start(
    user: User, subject: Banknote | Exhibit, reference: BanknoteSet, verdicts: Sequence[BanknoteVerdict]
) -> Analysis:
    first = verdicts[0]
    parameters: dict[str, Any] = {"set": reference.pk, "cap": reference.cap}
    if reference.comparison and (fitted := reference.comparison.result):
        parameters |= {"model": fitted["model"], "validation": fitted["verdicts"]}
    if isinstance(subject, Banknote):
        title = _("%(note)s: genuine or forged?") % {"note": subject}
        parameters |= {"scan": first.origin_id, "region": first.region} if first.region else {}
    else:
        title = _("Banknotes of %(exhibit)s: genuine or forged?") % {"exhibit": subject.number}
    assert reference.snapshot is not None
    return analyses.start(
        user,
        METHOD,
        subject,
        title=title,
        inputs={"reference": reference.snapshot, "notes": _measured(reference, verdicts).to_arrays()},
        parameters=parameters,
    )
