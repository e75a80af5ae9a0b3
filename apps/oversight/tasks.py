from celery import shared_task

from apps.oversight import disclosing


@shared_task(name="oversight.build_bundle")
def build_bundle(disclosure_id: int) -> None:
    disclosing.build(disclosure_id)
