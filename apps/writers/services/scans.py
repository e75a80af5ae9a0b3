"""A page's tiles, grey blocks and proposed shapes, kept under the scan's hash.

A worker prepares them ahead. Whoever needs a piece before that waits for the worker, or divides the page itself
if no worker has begun.
"""

import io
import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain, count

from django.http import Http404
from django.utils.translation import gettext as _
from PIL import Image

from apps.accounts.models import User
from apps.analyses import queue
from apps.documents import files
from apps.documents.models import Document
from apps.documents.services import THUMBNAIL_SIDE, preview_of, read_page
from apps.portal.parts import Download
from apps.writers.models import Page
from intaglio.errors import BadInput
from intaglio.handwriting import tiles
from intaglio.handwriting.cutting import Box, Grey

PROPOSAL_SIDE = 3600  # A4 at 300 dpi is 3508 pixels long.
QUICK_PIXELS = 4_000_000
"""A smaller page is ready within a second anyway."""
PATIENCE = 20
"""Seconds of silence after which whoever was dividing a page is taken to have died."""
PIECES_A_REPORT = 50

# One page at a time: a viewer asks for many tiles at once, and a decoded page can take half a gigabyte.
_dividing = threading.Lock()


def scan_of(page: Page) -> Document:
    if page.scan is None:
        raise BadInput(_("These crops came ready cut, so there is no scan of their page."))
    return page.scan


def size_of(page: Page) -> tuple[int, int]:
    scan_of(page)
    assert page.width is not None
    assert page.height is not None
    return page.width, page.height


def tile(user: User, page: Page, *, level: int, column: int, row: int) -> Download:
    if level >= tiles.level_count(*size_of(page)):
        raise Http404
    width, height = tiles.level_size(*size_of(page), level)
    if column * tiles.SIDE >= width or row * tiles.SIDE >= height:
        raise Http404
    return Download(_piece(page, tiles.tile_name(level, column, row)), "image/jpeg")


def thumbnail(user: User | None, page: Page) -> Download:
    return preview_of(scan_of(page).file, page.place_in_scan, THUMBNAIL_SIDE)


def window(page: Page) -> Callable[[Box], Grey]:
    """Reads any part of the page at full resolution, without loss."""
    return partial(tiles.window, lambda *place: tiles.read_block(_piece(page, tiles.block_name(*place))))


def shapes(user: User | None, page: Page) -> dict[str, object]:
    light_ink = page.writing.light_ink

    def propose() -> bytes:
        from intaglio.handwriting.proposals import propose

        level, grey = _reduced(page)
        outlines = propose(~grey if light_ink else grey)
        return json.dumps([[(x << level, y << level) for x, y in outline] for outline in outlines]).encode()

    name = f"{'light' if light_ink else 'dark'}-shapes.json"
    return {"outlines": json.loads(files.derived(*_place(page, name), propose))}


def preparation(user: User | None, page: Page) -> dict[str, float]:
    """The share of the page's pieces that is `done`, as of the time `at`."""
    noted: dict[str, float] = json.loads(files.kept_derived(*_place(page, "progress.json")) or "{}")
    return {"done": 0, "at": 0} | noted


def prepare_ahead(pages: Iterable[Page]) -> None:
    for page in pages:
        if (page.width or 0) * (page.height or 0) > QUICK_PIXELS and not preparation(None, page)["at"]:
            queue.send("writers.prepare", page.pk, "long")


def prepare(page: Page) -> None:
    """The worker's part. A scan that is damaged or gone is left for the workbench to tell of."""
    with suppress(BadInput, FileNotFoundError):
        shapes(None, page)
        thumbnail(None, page)
    files.destroy_if_erased(scan_of(page).file_id)


def _reduced(page: Page) -> tuple[int, Grey]:
    """The first level of tiles that is small enough for proposing shapes, and the whole page at that level."""
    level = next(level for level in count() if max(tiles.level_size(*size_of(page), level)) <= PROPOSAL_SIDE)
    whole = (0, 0, *tiles.level_size(*size_of(page), level))

    def opened(column: int, row: int) -> Image.Image:
        return Image.open(io.BytesIO(_piece(page, tiles.tile_name(level, column, row))))

    return level, tiles.window(opened, whole) if level else window(page)(whole)


def _piece(page: Page, name: str) -> bytes:
    while not (content := files.kept_derived(*_place(page, name))):
        now = preparation(None, page)
        is_under_way = now["done"] < 1 and abs(time.time() - now["at"]) < PATIENCE
        if not is_under_way and _dividing.acquire(blocking=False):
            try:
                return files.kept_derived(*_place(page, name)) or _divide(page, name)
            finally:
                _dividing.release()
        time.sleep(0.1)
    return content


def _divide(page: Page, wanted: str) -> bytes:
    """Keep every piece of the page, and return one."""

    def note(done: float, at: float) -> None:
        files.keep_derived(*_place(page, "progress.json"), json.dumps({"done": done, "at": at}).encode())

    found, total = b"", tiles.piece_count(*size_of(page))
    note(0, time.time())
    try:
        scan = read_page(scan_of(page), page.place_in_scan)
        for done, (name, content) in enumerate(chain(tiles.tiles_of(scan), tiles.blocks_of(scan)), 1):
            files.keep_derived(*_place(page, name), content)
            found = content if name == wanted else found
            if done % PIECES_A_REPORT == 0 or done == total:
                note(done / total, time.time())
    except BaseException:
        note(0, 0)  # So that nobody waits for it.
        raise
    finally:
        files.destroy_if_erased(scan_of(page).file_id)  # An erasure meanwhile has missed the later pieces.
    return found


def _place(page: Page, name: str) -> tuple[str, str]:
    return scan_of(page).file_id, f"page-{page.place_in_scan}-{name}"
