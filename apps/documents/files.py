"""The one way in for files: byte for byte, under their SHA-256, never changed."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, Model, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.documents.models import StoredFile
from intaglio.errors import BadInput

UNFINISHED = "unfinished"
"""Holds an empty note, named by hash, from before new bytes are written until their row is committed."""


def store(content: bytes | File[Any], media_type: str) -> StoredFile:
    return store_all([(content, media_type)])[0]


def store_all(contents: Iterable[tuple[bytes | File[Any], str]]) -> list[StoredFile]:
    """Each with its media type. The bytes are on disk before the row exists, so no row ever points at nothing."""
    written = [_write(*content) for content in contents]
    distinct = sorted(dict(written), key=str)  # In one order, so that two batches cannot deadlock.
    renewed = ["size", "media_type", "erased_at", "unused_since"]
    StoredFile.objects.bulk_create(
        distinct, update_conflicts=True, update_fields=renewed, unique_fields=["sha256"]
    )
    # Bytes are destroyed only under their row's lock: either that is over by now, or it will find the row renewed.
    for file, upload in written:
        _save_if_missing(file, upload)

    def finish() -> None:
        for file in distinct:
            default_storage.delete(f"{UNFINISHED}/{file}")

    transaction.on_commit(finish, robust=True)
    return [file for file, _upload in written]


def _write(content: bytes | File[Any], media_type: str) -> tuple[StoredFile, File[Any]]:
    upload = ContentFile(content) if isinstance(content, bytes) else content
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    file = StoredFile(sha256=digest.hexdigest(), size=upload.size, media_type=media_type)
    _save_if_missing(file, upload)
    return file, upload


def _save_if_missing(file: StoredFile, content: File[Any]) -> None:
    if not default_storage.exists(file.path):
        default_storage.save(f"{UNFINISHED}/{file}", ContentFile(b""))
        default_storage.save(file.path, content)


def open_file(file: StoredFile) -> File[Any]:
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
    transaction.on_commit(lambda: destroy_if_erased(file.sha256))


@transaction.atomic
def destroy_if_erased(sha256: str) -> None:
    """Not if the same bytes have been sent again since."""
    for file in StoredFile.objects.select_for_update().filter(pk=sha256).exclude(erased_at=None):
        destroy_bytes(file)


def destroy_bytes(file: StoredFile) -> None:
    """Call it while holding the row's lock."""
    default_storage.delete(file.path)
    default_storage.delete(f"{UNFINISHED}/{file}")
    erase_derived(file.sha256)


def pointers() -> list[tuple[type[Model], str]]:
    """Each model and field that points at stored files."""
    fields = ((model, field) for model in apps.get_models() for field in model._meta.fields)
    return [(model, field.name) for model, field in fields if field.related_model is StoredFile]


def is_used() -> Q:
    """A filter on stored files: some row points at it."""
    uses = (Exists(model._base_manager.filter(**{field: OuterRef("pk")})) for model, field in pointers())
    return Q(*uses, _connector=Q.OR)


def is_wanted(file: StoredFile) -> bool:
    """Whether its bytes must be there: not if it has been erased or swept, or waits for the sweep."""
    return StoredFile.objects.filter(Q(unused_since=None) | is_used(), pk=file.pk, erased_at=None).exists()


def derived(source: str, name: str, make: Callable[[], bytes]) -> bytes:
    """A preview, tile or picture of `source` (a file's hash, say), made on first use. `name` gives its geometry."""
    if not (content := kept_derived(source, name)):  # A power cut can leave an empty one.
        content = make()
        keep_derived(source, name, content)
    return content


def kept_derived(source: str, name: str) -> bytes:
    """Empty if there is none."""
    try:
        with default_storage.open(_derived_path(source, name)) as stream:
            content: bytes = stream.read()
    except FileNotFoundError:
        return b""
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
