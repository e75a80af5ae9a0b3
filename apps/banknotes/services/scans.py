"""Building a reference set from the laboratory's own scans."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.files import File
from django.db.models import Max, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.banknotes.models import BanknoteScan, BanknoteSet
from apps.banknotes.services import sets
from apps.documents import files as stored
from apps.documents import services as documents
from apps.documents.models import StoredFile
from apps.portal import waits
from apps.portal.parts import Download, Outcome
from intaglio import banknotes, images
from intaglio.errors import BadInput

if TYPE_CHECKING:
    from intaglio.images import Scan

MEASURE = "banknotes.measure"


def read_scan(file: StoredFile, name: str, dpi: float | None) -> Scan:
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
    files: Collection[File[Any]],
    known_as: str,
    kind: str = "",
    dpi: float | None = None,
) -> Outcome:
    """One bad file does not stop the rest."""
    if reference.table_id:
        raise BadInput(_("This set came from a table. Start a set from scans instead."))
    scans, refused, forged = [], [], known_as == "forged"
    known = set(reference.scans.values_list("file", flat=True))
    for upload in waits.counted(files):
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
    """Measure a region, and have the worker measure it on the rest.

    The first scan that is measured lays down the set's resolution and region size.
    """
    region, reference = banknotes.Region(**sides), scan.reference
    picture = read_scan(scan.file, scan.name, scan.dpi)
    others = reference.scans.exclude(pk=scan.pk)
    recipe = reference.recipe if others.filter(values__isnull=False).exists() else None
    recipe = recipe or banknotes.Recipe.like(picture, region)
    window, values = asdict(recipe.window(picture, region)), recipe.measure(picture, region)
    with audited():
        reference = sets.open_version(user, reference)
        kept = reference.scans.filter(values__isnull=False).exclude(number=scan.number)
        if reference.measured_by != recipe.key and kept.exists():
            raise BadInput(_("Someone else marked the set's first scan a moment ago. Mark the same part."))
        for marked in reference.scans.filter(number=scan.number):
            amend(user, marked, region=window, values=values)
        _rebuild(user, reference, recipe.key)
        if and_the_rest and (rest := list(unmarked(reference).select_related("file"))):
            measuring = _start_measuring(user, reference, rest, window)
            return Outcome(reference, data={"measuring": measuring.pk}, url=measuring.get_absolute_url())
    return _onward(reference, [])


def _start_measuring(
    user: User, reference: BanknoteSet, scans: Sequence[BanknoteScan], region: dict[str, int]
) -> Analysis:
    entries = [{"key": scan.key, "name": scan.name, "dpi": scan.dpi} for scan in scans]
    return analyses.start(
        user,
        MEASURE,
        reference,
        title=_("Measuring the scans of %(set)s") % {"set": reference},
        inputs={scan.key: scan.file for scan in scans},
        parameters={"recipe": reference.measured_by, "region": region, "scans": entries},
    )


def keep_measurements(analysis: Analysis) -> None:
    """A scan that was marked by hand, or removed, while this ran stays so."""
    user = analysis.requested_by
    assert user is not None
    assert analysis.result is not None
    found = {one["key"]: one for one in analysis.result["scans"] if "values" in one}
    if not found:
        return
    reference = sets.open_version(user, analysis.subject)
    if reference.measured_by != analysis.parameters["recipe"]:
        raise BadInput(_("The size of the set's region was changed meanwhile. Mark the scans again."))
    measured_files = analysis.input_hashes
    for scan in unmarked(reference):
        if scan.key in found and measured_files[scan.key] == scan.file_id:
            amend(user, scan, region=found[scan.key]["region"], values=found[scan.key]["values"])
    _rebuild(user, reference, reference.measured_by)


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


def unmarked(reference: BanknoteSet) -> QuerySet[BanknoteScan]:
    return reference.scans.filter(values__isnull=True).order_by("number")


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
    if reference.is_ready and not reference.comparison_id and not unmarked(reference).exists():
        sets.study(user, reference)


def _onward(reference: BanknoteSet, warnings: list[str], **data: Any) -> Outcome:
    """Straight on to the next scan that needs marking."""
    following = unmarked(reference).values_list("pk", flat=True).first()
    url = reverse("banknotescan-mark", args=[following]) if following else ""
    return Outcome(reference, warnings, {**data, "next_unmarked": following}, url=url)
