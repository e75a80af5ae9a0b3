"""Writing the trail, in the same transaction as the change that it records."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from apps.audit.models import Details, Entry
from apps.gate import Gated, Scope, Viewer
from intaglio import chain

CHAIN_LOCK = 0x1A7A6110
_pending: ContextVar[list[tuple[Entry, Details | None]] | None] = ContextVar("pending", default=None)


@contextmanager
def audited() -> Iterator[None]:
    """A transaction, also usable as `@audited()`, whose entries are appended just before it commits.

    Taking the chain's lock last keeps it short, and keeps it out of any cycle with row locks.
    """
    outer = _pending.get()
    entries: list[tuple[Entry, Details | None]] = []
    token = _pending.set(entries)
    try:
        with transaction.atomic():
            yield
            if outer is None:
                _append(entries)
    finally:
        _pending.reset(token)
    if outer is not None:
        outer.extend(entries)


def record(
    user: Viewer | None, act: str, subject: Gated | type[Gated] | None = None, /, **details: Any
) -> None:
    """Log that `user` (None: the system) did `act`, such as "added". Anything personal goes in `details`."""
    scope = subject.scope() if isinstance(subject, Gated) else Scope()
    entry = Entry(
        actor_id=user.pk if user else None,
        act=act,
        subject_type=subject._meta.label_lower if subject else "",
        subject_id=subject.pk if isinstance(subject, Gated) else None,
        unit_id=scope.unit_id or (user.unit_id if user else None),
        case_id=scope.case_id,
        exhibit_id=scope.exhibit_id,
        administrative=subject._meta.app_label == "accounts" if subject else user is None,
    )
    erasable = None
    if details:
        erasable = Details(salt=secrets.token_hex(16), text=json.dumps(details, default=str, sort_keys=True))
        entry.details_digest = erasable.digest()
    if (pending := _pending.get()) is not None:
        pending.append((entry, erasable))
    else:
        with transaction.atomic():
            _append([(entry, erasable)])


@audited()
def amend(user: Viewer, row: Gated, /, **values: Any) -> None:
    """Save new values of plain fields, and log the old and the new."""
    row.refresh_from_db(from_queryset=type(row).objects.select_for_update())
    changes = {name: [getattr(row, name), new] for name, new in values.items() if getattr(row, name) != new}
    for name, (_, new) in changes.items():
        setattr(row, name, new)
    if changes:
        row.save()
        record(user, "changed", row, **changes)


def forget_details_of(case_id: int) -> None:
    """For an erasure: drop the details of a case's entries, with those that this transaction has yet to write."""
    Details.objects.filter(entry__case_id=case_id).delete()
    pending = _pending.get() or []
    pending[:] = [(entry, None if entry.case_id == case_id else details) for entry, details in pending]


def _append(entries: list[tuple[Entry, Details | None]]) -> None:
    if not entries:
        return
    if connection.vendor == "postgresql":  # On SQLite, the transaction already holds the only write lock.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [CHAIN_LOCK])
    number, head = Entry.objects.order_by("-pk").values_list("pk", "hash").first() or (0, chain.GENESIS)
    now = timezone.now()
    for entry, details in entries:
        number += 1
        entry.pk, entry.at = number, now
        head = entry.hash = chain.link(head, entry.chained_fields())
        if details:
            details.entry = entry
    Entry.objects.bulk_create(entry for entry, _ in entries)
    Details.objects.bulk_create(details for _, details in entries if details)
