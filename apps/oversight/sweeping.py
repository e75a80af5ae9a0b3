"""Destroying stored bytes that no row points at, and so no erasure would find: those of a broken or refused upload."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from apps.audit.models import Entry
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
    _adopt_strays(now)
    stored.exclude(unused_since=None).filter(files.is_used()).update(unused_since=None)
    unused = stored.exclude(files.is_used())
    for batch in in_batches(list(unused.filter(unused_since=None).values_list("pk", flat=True))):
        stored.filter(pk__in=batch).update(unused_since=now)  # The long search above held no write lock.
    due = unused.filter(unused_since__lte=now - KEPT_UNUSED)
    for sha256 in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            for file in due.select_for_update().filter(pk=sha256):
                files.destroy_bytes(file)
                file.delete()
                record(None, "destroyed an unused file", sha256=sha256)


def _adopt_strays(now: datetime) -> None:
    """Give a row to bytes whose transaction was rolled back, so that they are swept under the same lock.

    Those from before a restore are left: they may be evidence that the backup is too old to know of.
    """
    restored = Entry.objects.filter(act="restored").aggregate(at=Max("at"))["at"]
    for batch in in_batches(_hashes_in_store()):
        known = dict(StoredFile.objects.filter(pk__in=batch).values_list("pk", "erased_at"))
        for sha256 in batch:
            stray = StoredFile(sha256, size=0, unused_since=now)
            if known.get(sha256):
                files.destroy_if_erased(sha256)
            elif sha256 not in known and (
                restored is None or default_storage.get_modified_time(stray.path) > restored
            ):
                StoredFile.objects.bulk_create([stray], ignore_conflicts=True)


def _hashes_in_store() -> Iterator[str]:
    with suppress(FileNotFoundError):
        for folder in default_storage.listdir("originals")[0]:
            names = default_storage.listdir(f"originals/{folder}")[1]
            yield from (name for name in names if re.fullmatch("[0-9a-f]{64}", name))
