"""The Celery application, and the heartbeat by which the web server knows its workers."""

import os
import threading
from typing import Any

from celery import Celery
from celery.signals import worker_ready

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks load every page; the web server runs them.

app = Celery("intaglio")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@worker_ready.connect
def start_heartbeat(sender: Any, **ignored: Any) -> None:
    from apps.analyses.health import beat, keep_doing

    def heartbeat() -> None:
        if os.environ.get("INTAGLIO_PARENT", str(os.getppid())) != str(os.getppid()):
            os._exit(0)  # `serve` was killed, and the next one starts workers of its own.
        beat(sender.hostname, queues)

    queues = [queue.name for queue in sender.task_consumer.queues]
    threading.Thread(target=keep_doing, args=[heartbeat], daemon=True).start()
