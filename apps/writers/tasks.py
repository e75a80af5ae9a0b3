from celery import shared_task

from apps.writers.models import Page
from apps.writers.services import scans


@shared_task(name="writers.prepare")
def prepare(page_id: int) -> None:
    if page := Page.objects.select_related("scan__file", "writing").filter(pk=page_id).first():
        scans.prepare(page)
