"""Judging notes against a reference set."""

from collections.abc import Sequence
from dataclasses import asdict, replace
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
from apps.portal import waits
from apps.portal.batches import in_batches
from apps.portal.parts import Download, Outcome
from intaglio import banknotes, tables
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.banknotes import Notes

METHOD = "banknotes.classify"
BATCH = 500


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
    user: User, case: Case, *, reference: BanknoteSet, table: File[Any], exhibit: Exhibit | None = None
) -> Outcome:
    """The table is checked now. Its notes are recorded by the worker, together with their verdicts."""
    with waits.one_step():
        bundle = banknotes.notes_from_table(sets.read_upload(table), reference.notes())
    new = notes.prepare(
        user, reference.currency, reference.denomination, bundle.serials or [""] * len(bundle)
    )
    bundle = replace(bundle, serials=tuple(note.serial for note in new))
    file = documents.store_table(table)
    with audited():
        Case.objects.select_for_update().get(pk=case.pk)
        _refuse_second_time(case.analyses.all(), file.pk, reference)
        exhibit = notes.exhibit_to_judge_in(user, case, exhibit, new)
        documents.add_table(user, exhibit, table)
        sets.freeze(user, reference)
        analysis = _start(user, exhibit, reference, bundle, table=file.pk)
    return Outcome(analysis, notes.serial_warnings(new))


def _refuse_second_time(others: QuerySet[Analysis], table: str, reference: BanknoteSet) -> None:
    versions = set(reference.versions().values_list("pk", flat=True))
    same = others.filter(method=METHOD, parameters__table=table, repeats=None).defer("result")
    for earlier in same.exclude(state__in=(Analysis.State.FAILED, Analysis.State.CANCELLED)):
        if earlier.parameters["set"] in versions:
            message = _(
                "The notes of this table are in exhibit %(number)s already, and can be judged again there."
            )
            raise BadInput(message % {"number": earlier.subject.number})


def _record_bundle(analysis: Analysis, reference: BanknoteSet) -> list[BanknoteVerdict]:
    """Save the notes, and return their verdicts, still empty and unsaved."""
    user, exhibit, table = analysis.requested_by, analysis.subject, analysis.parameters["table"]
    assert user is not None
    _refuse_second_time(exhibit.case.analyses.exclude(pk=analysis.pk), table, reference)
    bundle = frozen_notes(analysis)
    new = notes.prepare(user, reference.currency, reference.denomination, bundle.serials, bundle.ids)
    common = {"reference": reference, "analysis": analysis, "origin": exhibit.documents.get(file=table)}
    recorded = notes.add_to_judge(user, exhibit.case, exhibit, new)
    return [
        BanknoteVerdict(note=note, values=values, **common)
        for note, values in zip(recorded, bundle.values.tolist(), strict=True)
    ]


def judge_again(user: User, analysis: Analysis) -> Analysis:
    """The same measurements, against the version of the set that is now in use."""
    before = _require_verdicts(analysis)
    reference = before.comparable_versions().filter(is_current=True).first()
    if reference is None:
        raise BadInput(_("The set now in use was measured in another way. Measure the notes that way too."))
    standing = _standing(analysis).filter(reference__in=before.comparable_versions())
    verdicts = [
        BanknoteVerdict(note=old.note, values=old.values, origin_id=old.origin_id, region=old.region)
        for old in standing.select_related("note").defer("explanation")
    ]
    if not verdicts:
        raise BadInput(_("These notes have been judged again since. Open their latest verdicts."))
    return _judge(user, analysis.subject, reference, verdicts)


def single_out(user: User, verdict: BanknoteVerdict) -> Analysis:
    """A finding of its own, with all its reasons, for one note of a bundle."""
    return _start_on_record(user, verdict.note, verdict.reference, [verdict])


def keep_verdicts(analysis: Analysis) -> None:
    assert analysis.result is not None
    reference = reference_of(analysis)
    is_new = "table" in analysis.parameters
    verdicts = (
        _record_bundle(analysis, reference) if is_new else list(analysis.banknote_verdicts.order_by("pk"))
    )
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
    likeness.follow_up(analysis.requested_by, analysis.case, reference)


def reference_of(analysis: Analysis) -> BanknoteSet:
    return BanknoteSet.objects.get(pk=analysis.parameters["set"])


def frozen_notes(analysis: Analysis) -> Notes:
    return banknotes.Notes.from_snapshot(analysis.snapshots()["notes"])


def note_names(analysis: Analysis, most: int) -> list[str]:
    """What the first notes of an analysis are called in the case. A table has only its own ids."""
    if isinstance(analysis.subject, Banknote):
        return [analysis.subject.name]
    verdicts = _first(analysis).banknote_verdicts.select_related("note").defer("explanation")
    return [verdict.note.short_name for verdict in verdicts.order_by("pk")[:most]]


def is_stale(analysis: Analysis) -> bool:
    reference, frozen = reference_of(analysis), frozen_notes(analysis)
    then = [(reference.pk, *note) for note in zip(frozen.values.tolist(), frozen.serials, strict=True)]
    now = list(_standing(analysis).values_list("reference", "values", "note__serial"))
    return now != then or reference.successor() is not None


def export(user: User, analysis: Analysis) -> Download:
    _require_verdicts(analysis)
    if analysis.result is None:
        raise BadInput(_("This analysis has no result yet."))
    columns, rows = banknotes.to_rows(frozen_notes(analysis))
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


def _first(analysis: Analysis) -> Analysis:
    return _first(analysis.repeats) if analysis.repeats else analysis


def _standing(analysis: Analysis) -> QuerySet[BanknoteVerdict]:
    """The verdicts of an analysis that no later one has replaced."""
    subject = analysis.subject
    verdicts = subject.verdicts if isinstance(subject, Banknote) else _first(analysis).banknote_verdicts
    return verdicts.filter(is_current=True).order_by("pk")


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
    analysis = _start_on_record(user, subject, reference, verdicts)
    for verdict in verdicts:
        verdict.reference, verdict.analysis = reference, analysis
    for judged in in_batches(verdict.note_id for verdict in verdicts):
        BanknoteVerdict.objects.filter(note__in=judged).update(is_current=False)
    BanknoteVerdict.objects.bulk_create(verdicts, batch_size=BATCH)
    return analysis


def _start_on_record(
    user: User, subject: Banknote | Exhibit, reference: BanknoteSet, verdicts: Sequence[BanknoteVerdict]
) -> Analysis:
    measured = banknotes.Notes(
        features=tuple(reference.features),
        values=np.array([verdict.values for verdict in verdicts]),
        measured_by=reference.measured_by,
        ids=tuple(verdict.note.label or str(verdict.note.position) for verdict in verdicts),
        serials=tuple(verdict.note.serial for verdict in verdicts),
    )
    first = verdicts[0]
    marked = {"scan": first.origin_id, "region": first.region} if first.region else {}
    return _start(user, subject, reference, measured, **marked)


def _start(
    user: User, subject: Banknote | Exhibit, reference: BanknoteSet, measured: Notes, **parameters: Any
) -> Analysis:
    parameters |= {"set": reference.pk, "cap": reference.cap}
    if reference.comparison and (fitted := reference.comparison.result):
        parameters |= {"model": fitted["model"], "validation": fitted["verdicts"]}
    if isinstance(subject, Banknote):
        title = _("%(note)s: genuine or forged?") % {"note": subject}
    else:
        title = _("Banknotes of %(exhibit)s: genuine or forged?") % {"exhibit": subject.number}
    assert reference.snapshot is not None
    inputs = {"reference": reference.snapshot, "notes": analyses.freeze(measured.to_arrays())}
    return analyses.start(user, METHOD, subject, title=title, inputs=inputs, parameters=parameters)
