"""What an administrator needs to see of workers, queue and storage. Counts only: no case content."""

import shutil
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count, Sum

from apps.accounts.models import User
from apps.analyses.findings import kind_of
from apps.analyses.health import QUEUES, living_workers
from apps.analyses.models import Analysis
from apps.audit.models import Entry
from apps.documents.models import StoredFile


def status(user: User) -> dict[str, Any]:
    workers = list(living_workers().order_by("queue", "name"))
    pending = Analysis.objects.filter(state__in=("queued", "running")).order_by("pk")
    jobs = [
        (kind_of(method).queue, state, at)
        for method, state, at in pending.values_list("method", "state", "requested_at")
    ]
    queues = [
        {
            "name": queue,
            "workers": sum(worker.queue == queue for worker in workers),
            "running": sum(job[:2] == (queue, "running") for job in jobs),
            "waiting": len(waiting := [job[2] for job in jobs if job[:2] == (queue, "queued")]),
            "waiting_since": min(waiting, default=None),
        }
        for queue in QUEUES
    ]
    stored = StoredFile.objects.filter(erased_at=None).aggregate(
        files=Count("*"), bytes=Sum("size", default=0)
    )
    return {
        "healthy": all(queue["workers"] for queue in queues),
        "queues": queues,
        "workers": workers,
        "storage": stored
        | {"free_bytes": None if settings.S3_BUCKET else shutil.disk_usage(settings.DATA).free},
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else None,
        "last_backup": Entry.objects.filter(administrative=True, act="backed up")
        .order_by("-pk")
        .values_list("at", flat=True)
        .first(),
    }
