"""Whether the database and the workers are up."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, close_old_connections
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from apps.analyses.findings import Kind
from apps.analyses.models import Analysis, Worker
from apps.portal.parts import parts

QUEUES = ("short", "long")
BEAT_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)
FORGOTTEN_AFTER = timedelta(days=1)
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


def living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER)


def served_queues() -> set[str]:
    return set(living_workers().values_list("queue", flat=True))


def forget_workers(queue: str) -> None:
    """On one machine a queue has one worker. When that is gone, what it held need not wait for its lease."""
    if not settings.REDIS_URL:
        Worker.objects.filter(queue=queue).delete()
        methods = [kind.method for kind in parts(Kind) if kind.queue == queue]
        Analysis.objects.filter(state=Analysis.State.RUNNING, method__in=methods).update(
            lease_until=timezone.now()
        )


def forget_silent_workers() -> None:
    if (gone := Worker.objects.filter(seen_at__lt=timezone.now() - FORGOTTEN_AFTER)).exists():
        gone.delete()


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        up = {"database": True, "worker": served_queues() >= set(QUEUES)}
    except Error:
        up = {"database": False, "worker": False}
    response = JsonResponse(up, status=200 if all(up.values()) else 503)
    response._has_been_logged = True  # type: ignore[attr-defined]  # Whoever polls this reads the answer.
    return response
