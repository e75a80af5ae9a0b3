"""What the workbench shows of a page."""

import json
from typing import Any

from django.urls import reverse

from apps.accounts.models import User
from apps.documents import files
from apps.documents.services import THUMBNAIL_SIDE, preview_of
from apps.gate import Right
from apps.portal.parts import Download
from apps.writers.models import Allograph, Page, Sample, Writer
from apps.writers.services import scans
from intaglio.handwriting import tiles

PROPOSAL_SIDE = 3600  # A4 at 300 dpi is 3508 pixels long.
SAMPLE_FIELDS = ("id", "kind", "character", "allograph", "distinctive", "outline", "rotation", "version")


def page_context(user: User, page: Page) -> dict[str, Any]:
    pages = page.writing.pages.order_by("number")
    shown = {
        "previous": pages.filter(number__lt=page.number).last(),
        "next": pages.filter(number__gt=page.number).first(),
        "writer": page.writing.writer,
    }
    if page.scan_id is None:
        return shown | {"samples": page.samples.filter(removed=False).order_by("character", "pk")}
    width, height = scans.size_of(page)
    may_cut = page.permits(user, Right.EXAMINE)
    return shown | {
        "may_cut": may_cut,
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


def shapes_on(user: User, page: Page) -> dict[str, Any]:
    light_ink = page.writing.light_ink

    def propose() -> bytes:
        from intaglio.handwriting.proposals import propose

        level, grey = scans.reduced(page, PROPOSAL_SIDE)
        outlines = propose(~grey if light_ink else grey)
        return json.dumps([[(x << level, y << level) for x, y in outline] for outline in outlines]).encode()

    name = f"page-{page.place_in_scan}-{'light' if light_ink else 'dark'}-shapes.json"
    return {"outlines": json.loads(files.derived(scans.scan_of(page).file_id, name, propose))}


def thumbnail(user: User, page: Page) -> Download:
    return preview_of(scans.scan_of(page).file, page.place_in_scan, THUMBNAIL_SIDE)
