from celery import shared_task

from apps.analyses import queue


@shared_task(name="analyses.run")
def run(analysis_id: int) -> None:
    queue.run(analysis_id)
