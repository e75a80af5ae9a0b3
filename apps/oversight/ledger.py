"""What is kept in the file store because the database cannot vouch for it: the trail's head, and the erasures."""

import json
import logging
from contextlib import suppress
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from apps.audit.models import Entry

HEAD = "ledger/head.json"
ERASURES = "ledger/erasures"
Head = tuple[int, str]
log = logging.getLogger(__name__)


def kept_head() -> Head | None:
    with suppress(FileNotFoundError):
        number, digest = _read(HEAD)
        return number, digest
    return None


def is_in_trail(head: Head) -> bool:
    return Entry.objects.filter(pk=head[0], hash=head[1]).exists()


def keep_head() -> None:
    """Move the head forward, but only along the chain that it is on: a cut-off tail must stay in sight."""
    kept, latest = kept_head(), Entry.objects.order_by("-pk").values_list("pk", "hash").first()
    if kept and not is_in_trail(kept):
        log.error("The audit trail no longer holds its recorded head. Run `intaglio check`.")
    elif latest and latest != kept:
        _write(HEAD, latest)


def start_from(head: Head | None) -> None:
    """After a restore the trail is rightly shorter than a surviving store remembers."""
    default_storage.delete(HEAD)
    if head:
        _write(HEAD, head)
    else:
        keep_head()


def note_erasure(note: dict[str, Any]) -> None:
    _write(f"{ERASURES}/{note['case']}.json", note)


def has_erasure(case_id: int) -> bool:
    return default_storage.exists(f"{ERASURES}/{case_id}.json")


def erasure_notes() -> list[dict[str, Any]]:
    with suppress(FileNotFoundError):
        return [
            _read(f"{ERASURES}/{name}")
            for name in default_storage.listdir(ERASURES)[1]
            if name.endswith(".json")
        ]
    return []


def _read(path: str) -> Any:
    with default_storage.open(path) as stream:
        return json.load(stream)


def _write(path: str, content: Any) -> None:
    default_storage.save(path, ContentFile(json.dumps(content).encode()))
