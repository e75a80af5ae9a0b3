"""The one way in for files: byte for byte, under their SHA-256, never changed."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.documents.models import StoredFile
from intaglio.errors import BadInput


def store(content: "bytes | File[Any]", media_type: str) -> StoredFile:
    """The bytes are on disk before the row exists, so no row ever points at nothing."""
    upload = ContentFile(content) if isinstance(content, bytes) else content
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    file = StoredFile(sha256=digest.hexdigest(), size=upload.size, media_type=media_type)
    if not default_storage.exists(file.path):
        default_storage.save(file.path, upload)
    StoredFile.objects.bulk_create(
        [file], update_conflicts=True, update_fields=["erased_at"], unique_fields=["sha256"]
    )
    return file


def open_file(file: StoredFile) -> "File[Any]":
    if file.erased_at:
        raise BadInput(_("This file was erased."))
    return default_storage.open(file.path)


def read(file: StoredFile) -> bytes:
    """The bytes, proved to be the ones that were stored."""
    with open_file(file) as stream:
        content: bytes = stream.read()
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise damaged(file)
    return content


def damaged(file: StoredFile) -> BadInput:
    message = _("The stored file %(hash)s no longer matches its hash. Ask an administrator to restore it.")
    return BadInput(message % {"hash": file.sha256})


def erase(file: StoredFile) -> None:
    """Destroy the bytes and all that was derived from them, and leave the row as a tombstone."""
    file.erased_at = timezone.now()
    file.save()

    def destroy() -> None:
        default_storage.delete(file.path)
        erase_derived(file.sha256)

    transaction.on_commit(destroy)


def derived(source: str, name: str, make: Callable[[], bytes]) -> bytes:
    """A preview, tile or picture of `source` (a file's hash, say), made on first use. `name` gives its geometry."""
    try:
        with default_storage.open(_derived_path(source, name)) as stream:
            content: bytes = stream.read()
    except FileNotFoundError:
        content = b""
    if not content:  # A power cut can leave an empty one.
        content = make()
        keep_derived(source, name, content)
    return content


def keep_derived(source: str, name: str, content: bytes) -> None:
    default_storage.save(_derived_path(source, name), ContentFile(content))


def erase_derived(source: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(_derived_path(source, ""))[1]:
            default_storage.delete(_derived_path(source, name))


def _derived_path(source: str, name: str) -> str:
    assert "/" not in name, "one flat folder a source, so that erasure finds everything"
    return f"derived/{source[-2:]}/{source}/{name}"
