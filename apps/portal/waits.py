"""Progress and stopping for work inside a request, such as reading a batch of files.

The caller names the request with the header `X-Wait`. Its state is kept in the cache, which all web servers share, and
not in the database, where the work's own transaction would hide it.
"""

import hashlib
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.core.cache import cache
from django.utils.translation import gettext as _

from apps.gate import Viewer

HEADER = "X-Wait"
REPORT_EVERY, KEPT = 0.2, 600  # seconds


class Stopped(Exception):
    """No `BadInput`, which a batch takes for one bad file."""


@dataclass
class Wait:
    key: str
    reported_at: float | None = None
    is_heard: bool = True
    is_stopped: bool = False


_current: ContextVar[Wait | None] = ContextVar("wait", default=None)


@contextmanager
def watched(user: Viewer, name: str) -> Iterator[list[str]]:
    """Gives a list that afterwards holds a warning, if a stop came after the last point where it could act."""
    wait, warnings = Wait(_key(user, name)) if name else None, list[str]()
    token = _current.set(wait)
    try:
        yield warnings
    finally:
        _current.reset(token)
        if wait and wait.reported_at is not None and wait.is_heard:
            with _unless_away(wait):
                cache.delete(wait.key)
                if cache.delete(f"{wait.key}-stop") and not wait.is_stopped:
                    warnings.append(_("It was too late to stop: the work is done."))


def report(done: float) -> None:
    """Tell the share done, and raise `Stopped` if the caller asked. Call it only where that leaves nothing behind."""
    wait, now = _current.get(), time.monotonic()
    if not (wait and wait.is_heard) or (
        wait.reported_at is not None and now - wait.reported_at < REPORT_EVERY
    ):
        return
    wait.reported_at = now
    with _unless_away(wait):
        cache.set(wait.key, done, KEPT)
        if cache.get(f"{wait.key}-stop"):
            wait.is_stopped = True
            raise Stopped


def counted[Item](items: Collection[Item], start: float = 0, end: float = 1) -> Iterator[Item]:
    """For work that is all or nothing. The items fill the whole from `start` to `end`."""
    for place, item in enumerate(items):
        report(start + (end - start) * place / len(items))
        yield item


@contextmanager
def one_step() -> Iterator[None]:
    """For reading that cannot be counted, such as a table's. A stop takes effect at its end."""
    report(0)
    yield
    report(0.9)


def until_stopped[Item](files: Collection[Item], warnings: list[str]) -> Iterator[Item]:
    """For work that keeps each file as it goes. A stop ends it with a warning that says how far it got."""
    left = len(files)
    try:
        for file in counted(files):
            yield file
            left -= 1
    except Stopped:
        warnings.append(_("You stopped this. Files left out, from the end: %(count)s.") % {"count": left})


def progress(user: Viewer, *, wait: str) -> dict[str, Any]:
    """`progress` is null unless such a request is under way and can be stopped."""
    return {"progress": cache.get(_key(user, wait))}


def stop(user: Viewer, *, wait: str) -> None:
    if cache.has_key(key := _key(user, wait)):  # Or stops of nothing could crowd the cache.
        cache.set(f"{key}-stop", True, KEPT)


def _key(user: Viewer, name: str) -> str:
    return f"wait-{user.pk}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()}"


@contextmanager
def _unless_away(wait: Wait) -> Iterator[None]:
    """Without Redis the work goes on unwatched, and does not wait for it again."""
    try:
        yield
    except Exception as error:
        from redis import RedisError  # Slow to import, and seldom needed.

        if not isinstance(error, RedisError):
            raise
        wait.is_heard = False
