"""Adding files to exhibits, and showing them."""

from collections.abc import Collection
from pathlib import Path, PurePath
from typing import Any

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import audited, record
from apps.cases.models import Exhibit
from apps.documents import files
from apps.documents.models import Document, StoredFile
from apps.portal import waits
from apps.portal.parts import Download, Outcome
from intaglio import images, tables
from intaglio.errors import BadInput
from intaglio.sources import open_source

TABLE_TYPES = {
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".txt": "text/plain",
    ".cxt": "text/plain",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
PREVIEW_SIDE = 1600
THUMBNAIL_SIDE = 360


def source_of(upload: File[Any]) -> Path | bytes:
    """An upload as the readers take it. A large one stays on disk."""
    if isinstance(upload, TemporaryUploadedFile):
        return Path(upload.temporary_file_path())
    return b"".join(upload.chunks())


def store_picture(upload: File[Any]) -> tuple[StoredFile, images.Description]:
    """Keep a scan or photograph, or say why it cannot be read."""
    description = images.describe(source_of(upload), upload.name)
    return files.store(upload, description.media_type), description


def store_table(upload: File[Any]) -> StoredFile:
    """Keep a table, unless it is empty or too large ever to be read."""
    open_source(source_of(upload), upload.name or "", tables.MAX_BYTES).close()
    return files.store(upload, TABLE_TYPES.get(PurePath(upload.name or "").suffix.lower(), "text/plain"))


def add_picture(user: User, exhibit: Exhibit, upload: File[Any]) -> Document:
    """The same file sent twice is recorded once. Call it outside a transaction where you can: it reads the file."""
    return add_stored_picture(user, exhibit, upload, *store_picture(upload))


def add_stored_picture(
    user: User, exhibit: Exhibit, upload: File[Any], file: StoredFile, seen: images.Description
) -> Document:
    """The quick half of `add_picture`, for a transaction that follows `store_picture`."""
    return _add(
        user, exhibit, file, upload, pages=seen.pages, width=seen.width, height=seen.height, dpi=seen.dpi
    )


def add_table(user: User, exhibit: Exhibit, upload: File[Any]) -> Document:
    return _add(user, exhibit, store_table(upload), upload)


def add_files(user: User, exhibit: Exhibit, *, files: Collection[File[Any]]) -> Outcome:
    """One bad file does not stop the rest."""
    added: list[int] = []
    refused: list[str] = []
    for upload in waits.until_stopped(files, refused):
        try:
            added.append(_add_either(user, exhibit, upload).pk)
        except BadInput as error:
            refused.append(str(error))
    if not added:
        raise BadInput(" ".join(refused))
    return Outcome(exhibit, refused, {"documents": added})


def _add_either(user: User, exhibit: Exhibit, upload: File[Any]) -> Document:
    """A picture is known by its content, whatever it is called. A table has only its name to tell it by."""
    try:
        stored = store_picture(upload)
    except BadInput:
        if PurePath(upload.name or "").suffix.lower() not in TABLE_TYPES:
            raise
        return add_table(user, exhibit, upload)
    return add_stored_picture(user, exhibit, upload, *stored)


def read_page(document: Document, page: int = 0) -> images.Scan:
    return images.read_image(files.read(document.file), document.name, page)


def preview_of(file: StoredFile, page: int = 0, longest: int = PREVIEW_SIDE) -> Download:
    def make() -> bytes:
        return images.preview(files.read(file), _("The file"), page, longest)

    return Download(files.derived(file.sha256, f"page-{page}-within-{longest}.jpg", make), "image/jpeg")


def preview(user: User, document: Document, *, page: int) -> Download:
    if page > document.pages:
        raise BadInput(_("This file has no page %(page)d.") % {"page": page})
    return preview_of(document.file, page - 1)


def thumbnail(user: User, document: Document) -> Download:
    if not document.pages:
        raise BadInput(_("This file is no picture."))
    return preview_of(document.file, longest=THUMBNAIL_SIDE)


def original(user: User, document: Document) -> Download:
    return Download(files.open_file(document.file), document.file.media_type, document.name)


@audited()
def _add(user: User, exhibit: Exhibit, file: StoredFile, upload: File[Any], **measures: Any) -> Document:
    if StoredFile.objects.select_for_update().get(pk=file.pk).erased_at:
        raise BadInput(_("%(name)s met an erasure of the same file. Send it again.") % {"name": upload.name})
    defaults = {"name": PurePath(upload.name or file.sha256).name[-255:], "added_by": user, **measures}
    document, is_new = Document.objects.get_or_create(exhibit=exhibit, file=file, defaults=defaults)
    if is_new:
        record(user, "added", document, sha256=file.sha256, name=document.name)
    return document
