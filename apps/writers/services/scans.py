"""A page's tiles and grey blocks, kept under the scan's hash.

Each kind is made on its first use, so that the first view does not wait for the blocks, which take longer.
"""

import threading
from collections.abc import Callable
from functools import partial
from itertools import count

from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.documents import files
from apps.documents.models import Document
from apps.documents.services import read_page
from apps.portal.parts import Download
from apps.writers.models import Page
from intaglio.errors import BadInput
from intaglio.handwriting import tiles
from intaglio.handwriting.cutting import Box, Grey
from intaglio.images import Scan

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
    return Download(_tile(page, level, column, row), "image/jpeg")


def window(page: Page) -> Callable[[Box], Grey]:
    """Reads any part of the page at full resolution, without loss."""
    return partial(tiles.window, partial(_block, page))


def reduced(page: Page, longest: int) -> tuple[int, Grey]:
    """The first level of tiles with no side over `longest`, and the whole page at that level."""
    level = next(level for level in count() if max(tiles.level_size(*size_of(page), level)) <= longest)
    whole = (0, 0, *tiles.level_size(*size_of(page), level))
    if level == 0:
        return level, window(page)(whole)
    return level, tiles.window(partial(_tile, page, level), whole)


def _tile(page: Page, level: int, column: int, row: int) -> bytes:
    return _piece(page, tiles.tile_name(level, column, row), tiles.tiles_of)


def _block(page: Page, column: int, row: int) -> bytes:
    return _piece(page, tiles.block_name(column, row), tiles.blocks_of)


def _piece(page: Page, name: str, pieces: Callable[[Scan], tiles.Pieces]) -> bytes:
    scan, prefix = scan_of(page), f"page-{page.place_in_scan}-"

    def divide() -> bytes:
        wanted = b""
        for other, content in pieces(read_page(scan, page.place_in_scan)):
            files.keep_derived(scan.file_id, prefix + other, content)
            wanted = content if other == name else wanted
        return wanted

    def divide_unless_done_meanwhile() -> bytes:
        with _dividing:
            return files.derived(scan.file_id, prefix + name, divide)

    return files.derived(scan.file_id, prefix + name, divide_unless_done_meanwhile)
