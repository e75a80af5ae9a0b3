"""Recording the notes of a case, with their serial numbers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.core.files import File
from django.db.models import Max, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.banknotes.models import Banknote, BanknoteSet
from apps.banknotes.services import links
from apps.banknotes.services.scans import refuse_other_resolution, refuse_several_pages
from apps.cases.models import Case, Exhibit
from apps.cases.services import add_exhibit
from apps.documents import files
from apps.documents import services as documents
from apps.documents.models import Document, StoredFile
from apps.portal.parts import Outcome
from intaglio import banknotes, images
from intaglio.errors import BadInput

MOST_NOTES = 10_000
WARNINGS_SHOWN = 5


def serial_fields(typed: str, currency: str) -> dict[str, str]:
    check = banknotes.check_serial(typed, currency)
    match = f"{currency} {check.serial}" if check.linkable else ""
    return {"serial": check.serial, "serial_check": check.status, "match": match}


def prepare(
    user: User, currency: str, denomination: str, serials: Sequence[str], labels: Sequence[str] = ()
) -> list[Banknote]:
    """Unsaved notes, one for each serial number. That may be empty."""
    if len(serials) > MOST_NOTES:
        message = _("That is %(count)d notes. Give at most %(most)d at a time.")
        raise BadInput(message % {"count": len(serials), "most": MOST_NOTES})
    common = {"currency": currency, "denomination": denomination, "added_by_id": user.pk}
    notes = []
    for row, serial in enumerate(serials):
        try:
            notes.append(
                Banknote(label=labels[row] if labels else "", **common, **serial_fields(serial, currency))
            )
        except BadInput as error:
            raise BadInput(_("Note %(number)d: %(fault)s") % {"number": row + 1, "fault": error}) from error
    return notes


@audited()
def add(user: User, case: Case, exhibit: Exhibit | None, notes: Sequence[Banknote]) -> Exhibit:
    """Save prepared notes, in a new exhibit if none is given, and tell the owners of cases that they link."""
    exhibit = exhibit or _new_exhibit(user, case, notes[0])
    Exhibit.objects.select_for_update().get(pk=exhibit.pk)
    last = exhibit.banknotes.aggregate(last=Max("position"))["last"] or 0
    for position, note in enumerate(notes, last + 1):
        note.exhibit, note.position = exhibit, position
    Banknote.objects.bulk_create(notes, batch_size=500)
    record(user, "added banknotes", exhibit, first=last + 1, count=len(notes))
    links.announce_serials(user, case, exhibit.banknotes.filter(position__gt=last))
    return exhibit


def exhibit_to_judge_in(
    user: User, case: Case, exhibit: Exhibit | None, notes: Sequence[Banknote]
) -> Exhibit:
    """The chosen one, or a new one unless some of the notes may be recorded already."""
    if exhibit:
        return exhibit
    matches = {note.match for note in notes}
    for known in _only_recorded(links.notes_of(case), notes[0].denomination):
        if known.match in matches:
            message = _(
                "%(serial)s is recorded in exhibit %(number)s and not judged yet. Choose that exhibit, "
                "or another if this is a different note."
            )
            raise BadInput(message % {"serial": known.serial, "number": known.exhibit.number})
    return _new_exhibit(user, case, notes[0])


@audited()
def add_to_judge(
    user: User, case: Case, exhibit: Exhibit | None, notes: Sequence[Banknote]
) -> list[Banknote]:
    """As `add`, but a note that is so far known only by its serial number is not recorded a second time.

    That would make its number look repeated, which is evidence of forgery.
    """
    Case.objects.select_for_update().get(pk=case.pk)
    exhibit = exhibit_to_judge_in(user, case, exhibit, notes)
    waiting = defaultdict(list)
    for known in _only_recorded(exhibit.banknotes.all(), notes[0].denomination).reverse():
        waiting[known.match].append(known)
    found = [waiting[note.match].pop() if waiting[note.match] else note for note in notes]
    if new := [note for note in found if note.pk is None]:
        add(user, case, exhibit, new)
    return found


def _only_recorded(notes: QuerySet[Banknote], denomination: str) -> QuerySet[Banknote]:
    bare = notes.filter(verdicts=None, scan=None, denomination__iexact=denomination)
    return bare.exclude(match="").order_by("pk")


def _new_exhibit(user: User, case: Case, note: Banknote) -> Exhibit:
    description = _("Suspect banknotes, %(value)s") % {"value": note.value}
    return add_exhibit(user, case, kind=Exhibit.Kind.BANKNOTES, description=description)


def serial_warnings(notes: Sequence[Banknote]) -> list[str]:
    invalid = [note for note in notes if note.serial_check == Banknote.Check.INVALID]
    warnings = [
        f"{note.serial}: {banknotes.check_serial(note.serial, note.currency).message}"
        for note in invalid[:WARNINGS_SHOWN]
    ]
    if len(invalid) > WARNINGS_SHOWN:
        warnings.append(_("In all, %(count)d serial numbers are not valid.") % {"count": len(invalid)})
    return warnings


def record_serials(
    user: User, case: Case, *, currency: str, denomination: str, serials: str, exhibit: Exhibit | None = None
) -> Outcome:
    notes = prepare(user, currency, denomination, [line for line in serials.splitlines() if line.strip()])
    exhibit = add(user, case, exhibit, notes)
    return Outcome(exhibit, serial_warnings(notes), {"notes": [note.pk for note in notes]})


@audited()
def correct(user: User, note: Banknote, *, currency: str, denomination: str, serial: str) -> Outcome:
    if (currency, denomination) != (note.currency, note.denomination) and note.verdicts.exists():
        raise BadInput(_("This note was judged as %s, so only its serial number can change.") % note.value)
    before = note.match
    amend(user, note, currency=currency, denomination=denomination, **serial_fields(serial, currency))
    if note.match != before:
        links.announce_serials(user, note.exhibit.case, Banknote.objects.filter(pk=note.pk))
    return Outcome(note, serial_warnings([note]))


def add_scanned(
    user: User,
    case: Case,
    *,
    reference: BanknoteSet,
    scan: File[Any],
    serial: str = "",
    exhibit: Exhibit | None = None,
) -> Outcome:
    """A new note with its scan, ready to be marked."""
    stored = _store_scan(reference, scan)
    (note,) = prepare(user, reference.currency, reference.denomination, [serial])
    with audited():
        (note,) = add_to_judge(user, case, exhibit, [note])
        amend(user, note, scan=documents.add_stored_picture(user, note.exhibit, scan, *stored))
    return _to_marking(note, reference, serial_warnings([note]))


def attach_scan(user: User, note: Banknote, *, reference: BanknoteSet, scan: File[Any]) -> Outcome:
    stored = _store_scan(reference, scan)
    with audited():
        amend(user, note, scan=documents.add_stored_picture(user, note.exhibit, scan, *stored))
    return _to_marking(note, reference, [])


def note_from_document(
    user: User, document: Document, *, reference: BanknoteSet, serial: str = ""
) -> Outcome:
    """For a scan that is in the exhibit already."""
    refuse_several_pages(document.name, document.pages)
    refuse_other_resolution(reference, document.name, document.dpi)
    if known := Banknote.objects.filter(scan=document, serial=banknotes.normalise_serial(serial)).first():
        return _to_marking(known, reference, [])
    (note,) = prepare(user, reference.currency, reference.denomination, [serial])
    with audited():
        (note,) = add_to_judge(user, document.exhibit.case, document.exhibit, [note])
        amend(user, note, scan=document)
    return _to_marking(note, reference, serial_warnings([note]))


def _store_scan(reference: BanknoteSet, scan: File[Any]) -> tuple[StoredFile, images.Description]:
    """A scan that is refused is not kept."""
    seen = images.describe(documents.source_of(scan), scan.name)
    refuse_several_pages(scan.name, seen.pages)
    refuse_other_resolution(reference, scan.name, seen.dpi)
    return files.store(scan, seen.media_type), seen


def _to_marking(note: Banknote, reference: BanknoteSet, warnings: Sequence[str]) -> Outcome:
    return Outcome(note, warnings, url=f"{reverse('banknote-mark', args=[note.pk])}?reference={reference.pk}")
