"""Building a reference set from the laboratory's own scans."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.files import File
from django.db.models import Max
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.banknotes.models import BanknoteScan, BanknoteSet
from apps.banknotes.services import sets
from apps.documents import files as stored
from apps.documents import services as documents
from apps.documents.models import StoredFile
from apps.portal.parts import Download, Outcome
from intaglio import banknotes, images
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.images import Scan

MARKED_AT_ONCE = 50
PIXELS_AT_ONCE = 200_000_000
"""What one request decodes in a few seconds."""


def read_scan(file: StoredFile, name: str, dpi: float | None) -> "Scan":
    """`dpi` stands in for a resolution that the file does not record. It never overrides one."""
    scan = images.read_image(stored.read(file), name)
    return scan if scan.dpi else replace(scan, dpi=dpi)


def refuse_several_pages(name: str | None, pages: int) -> None:
    if pages != 1:
        raise BadInput(
            _("%(name)s is not a single picture. Save each note as its own file.") % {"name": name}
        )


def refuse_other_resolution(reference: BanknoteSet, name: str | None, dpi: float | None) -> None:
    """Before the scan is recorded and marked, since it could never be measured."""
    if dpi and (recipe := reference.recipe):
        try:
            recipe.require_resolution(dpi)
        except BadInput as error:
            raise BadInput(f"{name}: {error}") from error


def add_scans(
    user: User,
    reference: BanknoteSet,
    *,
    files: Iterable["File[Any]"],
    known_as: str,
    kind: str = "",
    dpi: float | None = None,
) -> Outcome:
    """One bad file does not stop the rest."""
    if reference.table_id:
        raise BadInput(_("This set came from a table. Start a set from scans instead."))
    scans, refused, forged = [], [], known_as == "forged"
    known = set(reference.scans.values_list("file", flat=True))
    for upload in files:
        name = PurePath(upload.name or "").name[-255:]
        try:
            file, seen = documents.store_picture(upload)
            refuse_several_pages(name, seen.pages)
            if file.pk in known:
                raise BadInput(_("%(name)s is in the set already.") % {"name": name})
            if not (seen.dpi or dpi):
                raise BadInput(_("%(name)s does not record its resolution. Enter it.") % {"name": name})
            refuse_other_resolution(reference, name, seen.dpi or dpi)
        except BadInput as error:
            refused.append(str(error))
            continue
        known.add(file.pk)
        size = {"width": seen.width, "height": seen.height, "dpi": seen.dpi or dpi}
        scans.append(BanknoteScan(name=name, file=file, forged=forged, kind=kind if forged else "", **size))
    if not scans:
        raise BadInput(" ".join(refused))
    with audited():
        reference = sets.open_version(user, reference)
        if reference.scans.filter(file__in=[scan.file_id for scan in scans]).exists():
            raise BadInput(_("Someone else added one of these scans a moment ago. Try again."))
        every_version = BanknoteScan.objects.filter(reference__in=reference.versions())
        last = every_version.aggregate(last=Max("number"))["last"] or 0
        for number, scan in enumerate(scans, last + 1):
            scan.reference, scan.number = reference, number
            scan.save()
            record(user, "added", scan, sha256=scan.file_id, forged=forged)
    return _onward(reference, refused, scans=[scan.pk for scan in scans])


def mark(user: User, scan: BanknoteScan, *, and_the_rest: bool = False, **sides: int) -> Outcome:
    """Measure a region. The first scan that is measured lays down the set's resolution and region size."""
    region, reference = banknotes.Region(**sides), scan.reference
    picture = read_scan(scan.file, scan.name, scan.dpi)
    others = reference.scans.exclude(pk=scan.pk)
    recipe = reference.recipe if others.filter(values__isnull=False).exists() else None
    recipe = recipe or banknotes.Recipe.like(picture, region)
    measured = {scan.number: (recipe.window(picture, region), recipe.measure(picture, region))}
    refused, pixels = [], 0
    unmarked = others.filter(values__isnull=True).select_related("file").order_by("number")
    for other in unmarked[: MARKED_AT_ONCE - 1] if and_the_rest else ():
        if pixels >= PIXELS_AT_ONCE:
            break
        pixels += other.width * other.height
        try:
            picture = read_scan(other.file, other.name, other.dpi)
            measured[other.number] = recipe.window(picture, region), recipe.measure(picture, region)
        except BadInput as error:
            refused.append(f"{other} ({other.name}): {error}")
    with audited():
        reference = sets.open_version(user, reference)
        kept = reference.scans.filter(values__isnull=False).exclude(number__in=measured)
        if reference.measured_by != recipe.key and kept.exists():
            raise BadInput(_("Someone else marked the set's first scan a moment ago. Mark the same part."))
        for marked in reference.scans.filter(number__in=measured):
            window, values = measured[marked.number]
            amend(user, marked, region=asdict(window), values=values)
        _rebuild(user, reference, recipe.key)
    if and_the_rest and (left := reference.scans.filter(values__isnull=True).count()) > len(refused):
        refused.append(_("Scans still to be marked: %d. Tick the box again to go on with them.") % left)
    return _onward(reference, refused)


@audited()
def relabel(
    user: User, scan: BanknoteScan, *, known_as: str, kind: str = "", group: str = ""
) -> BanknoteScan:
    forged = known_as == "forged"
    reference = sets.open_version(user, scan.reference)
    scan = reference.scans.get(number=scan.number)
    amend(user, scan, forged=forged, kind=kind if forged else "", group=group)
    _rebuild(user, reference, reference.measured_by)
    return scan


@audited()
def remove(user: User, scan: BanknoteScan) -> BanknoteSet:
    reference = sets.open_version(user, scan.reference)
    for removed in reference.scans.filter(number=scan.number):
        record(user, "removed", removed, sha256=removed.file_id)
        removed.delete()
    _rebuild(user, reference, reference.measured_by)
    return reference


def preview(user: User, scan: BanknoteScan) -> Download:
    return documents.preview_of(scan.file)


def first_unmarked(reference: BanknoteSet) -> BanknoteScan | None:
    return reference.scans.filter(values__isnull=True).order_by("number").first()


def example_scan(reference: BanknoteSet) -> BanknoteScan | None:
    """The one that shows which part of a note this set measures."""
    return reference.scans.filter(values__isnull=False).order_by("number").first()


def _rebuild(user: User, reference: BanknoteSet, measured_by: str) -> None:
    scans = list(reference.scans.filter(values__isnull=False).order_by("number"))
    contents: dict[str, Any] = {
        "snapshot": None,
        "measured_by": measured_by if scans else "",
        "genuine": 0,
        "forged": len(scans),
        "is_ready": False,
    }
    if not all(scan.forged for scan in scans):
        contents = sets.contents_of(
            banknotes.ReferenceSet(
                features=banknotes.FEATURES,
                values=np.array([scan.values for scan in scans]),
                measured_by=measured_by,
                ids=tuple(f"scan {scan.number}" for scan in scans),
                groups=tuple(scan.group for scan in scans),
                forged=np.array([scan.forged for scan in scans]),
                kinds=tuple((scan.kind or "forged") if scan.forged else "genuine" for scan in scans),
                label="class",
            )
        )
    if contents["snapshot"] != reference.snapshot:
        BanknoteSet.objects.filter(pk=reference.pk).update(exploration=None, comparison=None)
    amend(user, reference, **contents)
    sets.choose_current(reference)
    if reference.is_ready and not reference.comparison_id and not first_unmarked(reference):
        sets.study(user, reference)


def _onward(reference: BanknoteSet, warnings: list[str], **data: Any) -> Outcome:
    """Straight on to the next scan that needs marking."""
    unmarked = first_unmarked(reference)
    url = reverse("banknotescan-mark", args=[unmarked.pk]) if unmarked else ""
    return Outcome(reference, warnings, {**data, "next_unmarked": unmarked and unmarked.pk}, url=url)
