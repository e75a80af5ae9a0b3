"""Whether the database and the workers are up."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, close_old_connections
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.analyses.models import Worker

QUEUES = ("short", "long")
BEAT_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chore:
    """The part for something that the scheduler does every few seconds."""

    run: Callable[[], None]


def beat(name: str, queues: Iterable[str]) -> None:
    beats = [Worker(name=name, queue=queue, seen_at=timezone.now()) for queue in queues]
    Worker.objects.bulk_create(
        beats, update_conflicts=True, update_fields=["seen_at"], unique_fields=["name", "queue"]
    )


def keep_doing(chore: Callable[[], None], seconds: float = BEAT_SECONDS) -> None:
    """Repeat `chore` for ever, through any outage of the database."""
    while True:
        try:
            close_old_connections()
            chore()
        except Exception:
            log.exception("A periodic chore failed, and will be tried again")
        time.sleep(seconds)


def served_queues() -> set[str]:
    return set(
        Worker.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).values_list("queue", flat=True)
    )


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        up = {"database": True, "worker": served_queues() >= set(QUEUES)}
    except DatabaseError:
        up = {"database": False, "worker": False}
    response = JsonResponse(up, status=200 if all(up.values()) else 503)
    response._has_been_logged = True  # type: ignore[attr-defined]  # Whoever polls this reads the answer.
    return response
