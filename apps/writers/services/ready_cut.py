"""Crops that were cut elsewhere, labelled by a table or all with one character."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import audited
from apps.cases.models import Case, Person
from apps.documents import services as documents
from apps.documents.files import store_all
from apps.portal import waits
from apps.portal.parts import Outcome
from apps.writers.models import Allograph, Page, Sample, Writer, Writing
from apps.writers.services import crops, intake
from apps.writers.services.samples import check_allograph, label_for, save_samples
from intaglio import images, tables
from intaglio.errors import BadInput
from intaglio.handwriting.cutting import MOST_PIXELS

YES = {"yes", "y", "true", "1", "x"}
NO = {"no", "n", "false", "0", ""}
MOST_NAMED = 5


@dataclass
class Crop:
    upload: File[Any]
    sample: Sample
    writer: str = ""
    document: str = ""
    page: str = ""
    dpi: float | None = None
    media_type: str = ""


@dataclass(frozen=True)
class Heap:
    kind: str
    person: Person | None
    title: str
    files: Sequence[File[Any]]
    dpi: float | None


def add_crops(
    user: User,
    writer: Writer,
    *,
    files: Sequence[File[Any]],
    table: File[Any] | None = None,
    character: str = "",
    dpi: float | None = None,
    title: str = "",
    **details: Any,
) -> Outcome:
    """Add crops as a new document of the writer; `details` are its exhibit and writing conditions.

    The table has the columns `file` and `character`, and may have `document`, `page`, `type` and `distinctive`.
    A crop that cannot be used is left out with a warning. The outcome's data lists the new `samples`.
    """
    labelled, warnings = _labelled(files, table, character)
    if len({crop.writer for crop in labelled}) > 1:
        raise BadInput(_("This table names several writers. Import it from the case's Examine menu instead."))
    readable = _read(labelled, warnings, {"": writer, labelled[0].writer: writer}, dpi, details)
    with audited():
        ids = _save(user, writer, readable, table, title, dpi, details)
    return Outcome(writer, warnings, {"samples": ids})


def add_new_writers(
    user: User, case: Case, heaps: Sequence[Heap], *, character: str, light_ink: bool
) -> tuple[list[Writer], list[str]]:
    """A writer for each heap of crops of one character, with the warnings. All are read before any is added."""
    details, warnings, read, writers = {"light_ink": light_ink}, list[str](), [], []
    for place, heap in enumerate(heaps):
        labelled = _labelled(heap.files, None, character)[0]
        read.append(
            _read(labelled, warnings, {}, heap.dpi, details, place / len(heaps), (place + 1) / len(heaps))
        )
    with audited():
        for heap, readable in zip(heaps, read, strict=True):
            writers.append(intake.add_writer(user, case, kind=heap.kind, person=heap.person))
            _save(user, writers[-1], readable, None, heap.title, heap.dpi, details)
    return writers, warnings


def import_crops(
    user: User,
    case: Case,
    *,
    files: Sequence[File[Any]],
    table: File[Any],
    kind: str,
    enrolled: bool = False,
    dpi: float | None = None,
    **details: Any,
) -> Outcome:
    """As `add_crops`, for the writers in the column `writer`. One that the case lacks is added."""
    if enrolled:
        intake.check_may_be_enrolled(Writer(kind=kind))
    labelled, warnings = _labelled(files, table, "", needs_writer=True)
    writers = {name: one for one in case.writers.filter(kind=kind) for name in (one.name, one.code)}
    by_writer = defaultdict(list)
    for crop in _read(labelled, warnings, writers, dpi, details):
        by_writer[crop.writer].append(crop)
    ids = []
    with audited():
        for name, own in waits.counted(by_writer.items(), start=0.9):
            writers[name] = writers.get(name) or intake.add_writer(user, case, kind=kind, name=name)
            if enrolled:
                intake.enrol(user, writers[name])
            ids += _save(user, writers[name], own, table, "", dpi, details)
    return Outcome(
        case, warnings, {"samples": ids, "writers": {name: writers[name].pk for name in by_writer}}
    )


def _labelled(
    uploads: Sequence[File[Any]], table: File[Any] | None, character: str, needs_writer: bool = False
) -> tuple[list[Crop], list[str]]:
    if table is None:
        if not character:
            raise BadInput(_("Add a table of labels, or type the one character that all the crops show."))
        label = label_for(Sample.Kind.CHARACTER, character)
        return [Crop(upload, Sample(character=label)) for upload in uploads], []
    rows = tables.read_table(documents.source_of(table), table.name)
    names = [_file_key(name) for name in rows.texts("file")]
    for required in ["writer"] * needs_writer + ["character"] * (not character):
        rows.texts(required)
    by_name = {_file_key(upload.name or ""): upload for upload in uploads}
    if len(by_name) < len(uploads):
        raise BadInput(_("Two of the crops have the same file name. Rename one, or add them separately."))
    counts = Counter(names)
    catalogue = {one.name.casefold(): one for one in Allograph.objects.all()}
    labelled = []
    for row, name in enumerate(names):
        if name in by_name:
            if counts[name] > 1:
                raise rows.fault(
                    row, "file", _("another row has a file of the same name. Rename or delete one.")
                )
            labelled.append(_crop(rows, row, by_name[name], character, catalogue))
            if needs_writer and not labelled[-1].writer:
                raise rows.fault(row, "writer", _("the cell is empty. Name the writer."))
    if not labelled:
        raise BadInput(_("The column “file” of %(table)s names none of these crops.") % {"table": rows.name})
    unmatched = {
        _("Left out, because the table has no row for them: %(names)s."): [
            str(upload.name) for name, upload in by_name.items() if name not in counts
        ],
        _("In the table, but not among the crops: %(names)s."): [
            given for given, name in zip(rows.texts("file"), names, strict=True) if name not in by_name
        ],
    }
    return labelled, [message % {"names": _some(found)} for message, found in unmatched.items() if found]


def _crop(
    rows: tables.Table, row: int, upload: File[Any], character: str, catalogue: dict[str, Allograph]
) -> Crop:
    def cell(column: str) -> str:
        index = rows.find(column)
        return "" if index is None else tables.as_name(rows.rows[row][index])

    flag, type_name = cell("distinctive").casefold(), cell("type").casefold()
    if flag not in YES | NO:
        raise rows.fault(row, "distinctive", _("write yes or no."))
    if type_name and type_name not in catalogue:
        raise rows.fault(row, "type", _("the catalogue has no such allograph type. Add it there first."))
    try:
        label = label_for(Sample.Kind.CHARACTER, cell("character") or character)
        sample = Sample(character=label, allograph=catalogue.get(type_name), distinctive=flag in YES)
        check_allograph(sample)
    except BadInput as error:
        raise rows.fault(row, "character", str(error)) from error
    return Crop(upload, sample, cell("writer")[:200], cell("document"), cell("page"))


def _read(
    labelled: list[Crop],
    warnings: list[str],
    writers: dict[str, Writer],
    dpi: float | None,
    details: dict[str, Any],
    start: float = 0,
    end: float = 0.9,
) -> list[Crop]:
    """Store and describe the crops that can be used, and add a warning for each of the rest."""
    intake.check_details(details.get("written_on"), dpi)
    seen = {
        name: set(writers[name].samples.filter(removed=False).values_list("file", flat=True))
        for name in {crop.writer for crop in labelled} & set(writers)
    }
    page = Page(writing=Writing(light_ink=details.get("light_ink", False)))
    described, readable, repeated = [], [], []
    for crop in waits.counted(labelled, start, middle := (start + end) / 2):
        crop.sample.page = page
        try:
            _describe(crop)
            described.append(crop)
        except BadInput as error:
            warnings.append(str(error))
    stored = store_all((crop.upload, crop.media_type) for crop in waits.counted(described, middle, end))
    for crop, file in zip(described, stored, strict=True):
        crop.sample.file = file
        if crop.sample.file_id in seen.setdefault(crop.writer, set()):
            repeated.append(crop.sample.file_name)
        else:
            seen[crop.writer].add(crop.sample.file_id)
            readable.append(crop)
    if repeated:
        warnings.append(_("Left out, because the writer has the same picture already: %s.") % _some(repeated))
    if not readable:
        raise BadInput(" ".join(warnings[:MOST_NAMED]))
    return readable


def _describe(crop: Crop) -> None:
    sample = crop.sample
    sample.file_name = PureWindowsPath(crop.upload.name or "").name[-255:]
    source = documents.source_of(crop.upload)
    seen = images.describe(source, sample.file_name)
    if seen.pages > 1 or seen.width * seen.height > MOST_PIXELS:
        raise BadInput(_("%s is no single crop. Add it as a scan, and cut it there.") % sample.file_name)
    scan = images.read_image(source, sample.file_name)
    try:
        sample.features = crops.features_of(sample, scan.grey)
    except BadInput as error:
        raise BadInput(f"{sample.file_name}: {error}") from error
    crop.media_type, crop.dpi = seen.media_type, scan.dpi


def _save(
    user: User,
    writer: Writer,
    readable: list[Crop],
    table: File[Any] | None,
    title: str,
    stated: float | None,
    details: dict[str, Any],
) -> list[int]:
    """Crops of one page that differ in resolution get a page for each resolution."""
    grouped: dict[str, dict[Any, list[Crop]]] = defaultdict(lambda: defaultdict(list))
    for crop in readable:
        grouped[crop.document][crop.page, stated or crop.dpi].append(crop)
    ids = []
    for document, pages in grouped.items():
        name = document or title or _("Ready-cut crops of %(code)s") % {"code": writer.code}
        # Validation keeps documents apart, so more crops of a named one must join it.
        writing = writer.writings.filter(title=name[:200]).first() if document else None
        if writing and writing.light_ink != details.get("light_ink", False):
            raise BadInput(_("“%s” has its ink the other way round, light or dark, than these crops.") % name)
        writing = writing or intake.add_writing(user, writer, title=name, **details)
        if table:
            documents.add_table(user, writing.exhibit, table)
        for own in pages.values():
            page = intake.add_page(writing, recorded=own[0].dpi, stated=stated)
            ids += [sample.pk for sample in save_samples(user, page, [crop.sample for crop in own])]
    return ids


def _file_key(path: str) -> str:
    """Browsers send no folders, and systems differ in case and in how they store accents."""
    return unicodedata.normalize("NFC", PureWindowsPath(path.strip()).name).casefold()


def _some(names: list[str]) -> str:
    more = _(" and %(count)d more") % {"count": len(names) - MOST_NAMED} if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
