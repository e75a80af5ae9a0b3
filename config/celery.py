"""The Celery application, and what a worker does besides its tasks."""

import os
import threading
from contextlib import suppress
from typing import Any

from celery import Celery
from celery.signals import task_postrun, worker_ready
from celery.worker import state

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks load every page; the web server runs them.

app = Celery("intaglio")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@worker_ready.connect
def start_work(sender: Any, **ignored: Any) -> None:
    from apps.analyses.health import beat, keep_doing

    def heartbeat() -> None:
        if os.environ.get("INTAGLIO_PARENT", str(os.getppid())) != str(os.getppid()):
            os._exit(0)  # `serve` was killed, and the next one starts workers of its own.
        beat(sender.hostname, queues)

    queues = [queue.name for queue in sender.task_consumer.queues]
    threading.Thread(target=keep_doing, args=[heartbeat], daemon=True).start()
    rehearse_while_idle(queues)


def rehearse_while_idle(queues: list[str]) -> None:
    """Load and compile what its analyses need before anyone waits for it, giving way to any that is queued."""
    from django.db import Error

    from apps.analyses.findings import Kind
    from apps.analyses.models import Analysis
    from apps.portal.parts import parts
    from intaglio.rehearsal import REHEARSALS

    methods = [kind.method for kind in parts(Kind) if kind.queue in queues]
    fields = {method.partition(".")[0] for method in methods}
    left = [rehearse for field, rehearse in REHEARSALS if field in fields]
    if "short" not in queues:
        left.reverse()  # So two workers that start together compile different kernels.
    waiting = Analysis.objects.filter(state=Analysis.State.QUEUED, method__in=methods)

    def go_on(**ignored: Any) -> None:
        with suppress(Error):
            while left and state.should_stop is None and not waiting.exists():
                left.pop(0)()

    task_postrun.connect(go_on, weak=False)
    go_on()
