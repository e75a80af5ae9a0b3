"""Writers, their documents and the resolution of their pages."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import batched
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case, Exhibit, Person
from apps.cases.services import add_exhibit
from apps.documents import services as documents
from apps.documents.models import Document, StoredFile
from apps.portal import waits
from apps.portal.parts import Outcome
from apps.writers.models import Page, Sample, Shortlisting, Writer, Writing
from apps.writers.services import collection, scans
from intaglio import images
from intaglio.errors import BadInput
from intaglio.loops.resolution import plausible_dpi, ruler_dpi, stated_dpi

PAGES_AHEAD = 12
"""Of an upload. Any later page is prepared when the one before it is opened."""
DESCRIBED_AT_ONCE = 50
Measures = tuple[int, int, float | None]
"""A page's width, height and resolution."""


@audited()
def add_writer(
    user: User,
    case: Case,
    *,
    kind: str,
    name: str = "",
    person: Person | None = None,
    enrolled: bool = False,
    notes: str = "",
) -> Writer:
    unnamed = _("Known writer") if kind == Writer.Kind.KNOWN else _("Unknown writer")
    name = name or (person.name if person else unnamed)
    writer = Writer.objects.create(case=case, kind=kind, name=name, person=person, notes=notes)
    writer.save(update_fields=["searched"])  # Only now has it a code to be found by.
    record(user, "added", writer)
    if enrolled:
        enrol(user, writer)
    return writer


def add_handwriting(
    user: User,
    case: Case,
    *,
    kind: str,
    name: str = "",
    person: Person | None = None,
    enrolled: bool = False,
    files: Sequence[File[Any]] = (),
    **details: Any,
) -> Outcome:
    """A new writer with their first scans. If scans are sent and none is added, neither is the writer."""
    check_details(details.get("written_on"), details.get("dpi"))
    if enrolled:
        check_may_be_enrolled(Writer(kind=kind))
    new_writer = partial(add_writer, user, case, kind=kind, name=name, person=person, enrolled=enrolled)
    return _add_scans(user, new_writer, files=files, **details) if files else Outcome(new_writer())


@audited()
def change_writer(user: User, writer: Writer, **details: Any) -> None:
    amend(user, writer, **details)
    if writer.enrolled:
        check_may_be_enrolled(writer)


@audited()
def enrol(user: User, writer: Writer) -> None:
    check_may_be_enrolled(writer)
    _set_enrolled(user, writer, enrolled=True)


@audited()
def withdraw(user: User, writer: Writer) -> None:
    _set_enrolled(user, writer, enrolled=False)


def comparable_with(case: Case) -> QuerySet[Writer]:
    """The case's own known writers and the reference collection. Show those of other cases by `code` alone."""
    return Writer.objects.filter(Q(case=case, kind=Writer.Kind.KNOWN) | Q(enrolled=True))


def found_by_search(questioned: Writer, known: Writer) -> Analysis | None:
    """The first search of the reference collection that listed `known` for `questioned`, if there is one."""
    listings = Shortlisting.objects.filter(questioned=questioned, known=known)
    return Analysis.objects.filter(pk__in=listings.values("analysis")).order_by("pk").first()


@audited()
def add_writing(
    user: User, writer: Writer, *, title: str, exhibit: Exhibit | None = None, **conditions: Any
) -> Writing:
    """A document without pages yet. Unless it is given one, it becomes an exhibit of its own."""
    check_details(conditions.get("written_on"))
    title = title[:200]
    exhibit = exhibit or add_exhibit(
        user, writer.case, kind=Exhibit.Kind.HANDWRITING, description=title, person=writer.person
    )
    writing = Writing.objects.create(writer=writer, exhibit=exhibit, title=title, **conditions)
    record(user, "added", writing)
    return writing


def add_scans(user: User, writer: Writer, **details: Any) -> Outcome:
    return _add_scans(user, lambda: writer, **details)


def _add_scans(
    user: User,
    first_writer: Callable[[], Writer],
    *,
    files: Sequence[File[Any]],
    title: str = "",
    one_document: bool = False,
    dpi: float | None = None,
    **details: Any,
) -> Outcome:
    """Each file is a document, or with `one_document` all are pages of one. A bad file does not stop the rest."""
    check_details(details.get("written_on"), dpi)
    writings: list[Writing] = []
    refused: list[str] = []
    for upload in waits.until_stopped(files, refused):
        try:
            measures = images.measure_pages(documents.source_of(upload), upload.name)
            file, seen = documents.store_picture(upload)
            with audited():
                writer = writings[0].writer if writings else first_writer()
                _refuse_repeated(writer, upload, file)
                name = title or PurePath(upload.name or "").stem
                joins = one_document and writings
                writing = writings[0] if joins else add_writing(user, writer, title=name, **details)
                scan = documents.add_stored_picture(user, writing.exhibit, upload, file, seen)
                _add_pages(writing, scan, measures, dpi)
            writings += [] if joins else [writing]
        except BadInput as error:
            refused.append(str(error))
    if not writings:
        raise BadInput(" ".join(refused))
    pages = list(Page.objects.filter(writing__in=writings).order_by("pk"))
    scans.prepare_ahead(pages[:PAGES_AHEAD])
    added = {"documents": [writing.pk for writing in writings], "pages": [page.pk for page in pages]}
    return Outcome(pages[0] if len(writings) == 1 else writer, refused, {**added, "writer": writer.pk})


@audited()
def change_writing(user: User, writing: Writing, *, writer: Writer, **details: Any) -> None:
    """Naming another writer of the case moves the document there, with its samples."""
    check_details(details.get("written_on"))
    before, was_light = writing.writer, writing.light_ink
    amend(user, writing, writer=writer, **details)
    samples = Sample.objects.filter(page__writing=writing)
    samples.update(writer=writer)
    if writing.light_ink != was_light:
        ids = samples.values_list("pk", flat=True)
        for some in waits.counted(list(batched(ids, DESCRIBED_AT_ONCE, strict=False))):
            collection.describe_again(list(some))
    collection.note_change([before.pk, writer.pk], samples.values_list("pk", flat=True))


@audited()
def set_resolution(
    user: User,
    page: Page,
    *,
    dpi: float | None = None,
    pixels: float | None = None,
    millimetres: float | None = None,
    whole_document: bool = False,
) -> None:
    """State `dpi`, or give a length on a scanned ruler in both `pixels` and `millimetres`."""
    if dpi is not None and pixels is None and millimetres is None:
        dpi, origin = stated_dpi(dpi), Page.DpiOrigin.STATED
    elif dpi is None and pixels is not None and millimetres is not None:
        dpi, origin = round(ruler_dpi(pixels, millimetres), 2), Page.DpiOrigin.RULER
    else:
        raise BadInput(_("Give either the resolution, or one length in both pixels and millimetres."))
    for changed in page.writing.pages.order_by("pk") if whole_document else [page]:
        amend(user, changed, dpi=dpi, dpi_origin=origin)
    page.refresh_from_db()
    collection.note_change([page.writing.writer_id])


def add_page(writing: Writing, *, recorded: float | None, stated: float | None, **scan: Any) -> Page:
    """Call it inside a transaction. A resolution that is stated goes before the one that the file records."""
    Writing.objects.select_for_update().get(pk=writing.pk)
    last = writing.pages.aggregate(last=Max("number"))["last"] or 0
    dpi = stated or plausible_dpi(recorded)
    origin = Page.DpiOrigin.STATED if stated else Page.DpiOrigin.FILE if dpi else ""
    return Page.objects.create(writing=writing, number=last + 1, dpi=dpi, dpi_origin=origin, **scan)


def check_details(written_on: date | None, dpi: float | None = None) -> None:
    if dpi is not None:
        stated_dpi(dpi)
    if written_on and written_on > timezone.localdate():
        raise BadInput(_("The date written is in the future."))


def _refuse_repeated(writer: Writer, upload: File[Any], file: StoredFile) -> None:
    """The same scan in two documents would be compared with itself."""
    if earlier := writer.writings.filter(pages__scan__file=file).first():
        message = _("%(file)s was added before, as “%(title)s”.")
        raise BadInput(message % {"file": upload.name, "title": earlier.title})


def _add_pages(writing: Writing, scan: Document, measures: list[Measures], stated: float | None) -> None:
    for place, (width, height, recorded) in enumerate(measures):
        size = {"width": width, "height": height}
        add_page(writing, recorded=recorded, stated=stated, scan=scan, place_in_scan=place, **size)


def check_may_be_enrolled(writer: Writer) -> None:
    if not writer.is_known:
        raise BadInput(_("Only a known writer can be in the reference collection."))
    if writer.person and writer.person.category in (Person.Category.VICTIM, Person.Category.WITNESS):
        raise BadInput(
            _("A victim or a witness is compared within their own case only, and is not enrolled.")
        )


def _set_enrolled(user: User, writer: Writer, *, enrolled: bool) -> None:
    if Writer.objects.filter(pk=writer.pk).exclude(enrolled=enrolled).update(enrolled=enrolled):
        collection.mark(writer.samples.values_list("pk", flat=True))
        record(user, "enrolled" if enrolled else "withdrew", writer)
    writer.refresh_from_db()
