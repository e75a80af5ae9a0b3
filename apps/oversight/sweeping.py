"""Destroying stored bytes that no row points at, and so no erasure would find: those of a broken or refused upload."""

import re
import time
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from apps.audit.trail import record
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight import ledger
from apps.portal.batches import in_batches

KEPT_UNUSED = timedelta(days=1)


def sweep_hourly() -> None:
    _sweep_once(time.time() // 3600)


@lru_cache(maxsize=1)
def _sweep_once(hour: float) -> None:
    sweep()


def sweep() -> None:
    """Mark what is unused, and destroy what was marked a day ago. Storing the same bytes again takes the mark off."""
    head = ledger.kept_head()
    if head is None or not ledger.is_in_trail(head):
        return  # This database is older than the store, or another's: it cannot say what is unused.
    now, stored = timezone.now(), StoredFile.objects.filter(erased_at=None)
    _adopt_strays(now - KEPT_UNUSED)
    stored.exclude(unused_since=None).filter(files.is_used()).update(unused_since=None)
    unused = stored.exclude(files.is_used())
    for batch in in_batches(list(unused.filter(unused_since=None).values_list("pk", flat=True))):
        stored.filter(pk__in=batch).update(unused_since=now)  # The long search above held no write lock.
    due = unused.filter(unused_since__lte=now - KEPT_UNUSED)
    for sha256 in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            for file in due.select_for_update().filter(pk=sha256):
                file.delete()  # First, since it fails if a row has come to point at the file meanwhile.
                files.destroy_bytes(StoredFile(sha256))
                record(None, "destroyed an unused file", sha256=sha256)


def _adopt_strays(due: datetime) -> None:
    """Give a row to bytes whose upload never committed, so that they are swept under the same lock.

    Only its note shows that. Other bytes without a row may be evidence that this database is too old to know of.
    """
    for sha256 in _unfinished_before(due):
        StoredFile.objects.bulk_create([StoredFile(sha256, size=0, unused_since=due)], ignore_conflicts=True)
        files.destroy_if_erased(sha256)
        default_storage.delete(f"{files.UNFINISHED}/{sha256}")


def _unfinished_before(due: datetime) -> list[str]:
    found = []
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(files.UNFINISHED)[1]:
            with suppress(OSError):  # Most uploads end while this looks.
                if default_storage.get_modified_time(f"{files.UNFINISHED}/{name}") <= due:
                    found.append(name)
    return [name for name in found if re.fullmatch("[0-9a-f]{64}", name)]
