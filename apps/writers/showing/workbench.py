"""What the workbench shows of a page."""

from typing import Any

from django.urls import reverse

from apps.accounts.models import User
from apps.gate import Right
from apps.writers.models import Allograph, Page, Sample, Writer
from apps.writers.services import scans
from intaglio.handwriting import tiles

SAMPLE_FIELDS = ("id", "kind", "character", "allograph", "distinctive", "outline", "rotation", "version")


def page_context(user: User, page: Page) -> dict[str, Any]:
    pages = page.writing.pages.order_by("number")
    following = pages.filter(number__gt=page.number).first()
    scans.prepare_ahead(filter(None, [following]))
    shown = {
        "previous": pages.filter(number__lt=page.number).last(),
        "next": following,
        "writer": page.writing.writer,
    }
    if page.scan_id is None:
        return shown | {"samples": page.samples.filter(removed=False).order_by("character", "pk")}
    width, height = scans.size_of(page)
    may_cut = page.permits(user, Right.EXAMINE)
    return shown | {
        "may_cut": may_cut,
        "is_prepared": scans.preparation(user, page)["done"] == 1,
        "kinds": Sample.Kind.choices,
        "workbench": {
            "width": width,
            "height": height,
            "levels": tiles.level_count(width, height),
            "tileSide": tiles.SIDE,
            "user": user.pk,
            "mayCut": may_cut,
            "pageUrl": reverse("api:page-detail", args=[page.pk]),
            "samplesUrl": reverse("api:sample-list"),
            "allographs": list(Allograph.restrict(user).order_by("name").values()),
        },
    }


def samples_on(user: User, page: Page, *, revision: int | None) -> dict[str, Any]:
    """A workbench asks every few seconds, to show a colleague's work. While `revision` stands, nothing changed."""
    writer = Writer.objects.filter(writings=page.writing_id).values_list("revision", flat=True)
    now = writer.get()
    if now == revision:
        return {"revision": now}
    page.refresh_from_db()
    return {
        "revision": now,
        "dpi": page.dpi,
        "dpi_origin": page.get_dpi_origin_display(),
        "samples": list(page.samples.filter(removed=False).order_by("pk").values(*SAMPLE_FIELDS)),
    }
