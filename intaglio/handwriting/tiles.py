"""A page in small pieces, so that neither viewing nor cutting has to decode the whole scan again.

Tiles are JPEG, for the eye; level k is the page reduced 2**k times. Blocks hold the grey page without loss.
"""

import io
import math
import zlib
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

from intaglio.handwriting.cutting import Box, Grey
from intaglio.images import Scan

SIDE = 512
Pieces = Iterator[tuple[str, bytes]]


def level_count(width: int, height: int) -> int:
    """The last level fits in one tile."""
    return max(math.ceil(math.log2(max(width, height) / SIDE)), 0) + 1


def level_size(width: int, height: int, level: int) -> tuple[int, int]:
    return math.ceil(width / 2**level), math.ceil(height / 2**level)


def tile_name(level: int, column: int, row: int) -> str:
    return f"tile-{level}-{column}-{row}.jpg"


def block_name(column: int, row: int) -> str:
    return f"block-{column}-{row}.deflate"


def tiles_of(scan: Scan) -> Pieces:
    """Every tile with its name. The page is never copied whole."""
    pixels = scan.pixels
    for level in range(level_count(*pixels.shape[1::-1])):
        height, width = pixels.shape[:2]
        reduced = np.empty((*level_size(height, width, 1), *pixels.shape[2:]), np.uint8)
        for column, row, place in _grid((0, 0, width, height)):
            tile = Image.fromarray(pixels[place])
            tile.save(jpeg := io.BytesIO(), "JPEG", quality=90)
            yield tile_name(level, column, row), jpeg.getvalue()
            reduced[tuple(slice(side.start // 2, side.stop // 2) for side in place)] = np.asarray(
                tile.reduce(2)
            )
        pixels = reduced


def blocks_of(scan: Scan) -> Pieces:
    """Each is its width, then the steps from pixel to pixel, Huffman-coded: four times as fast as PNG."""
    height, width = scan.pixels.shape[:2]
    for column, row, place in _grid((0, 0, width, height)):
        block = np.asarray(Image.fromarray(scan.pixels[place]).convert("L"))
        coder = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        steps = coder.compress(np.diff(block.ravel(), prepend=np.uint8(0)).tobytes()) + coder.flush()
        yield block_name(column, row), block.shape[1].to_bytes(2) + steps


def read_block(content: bytes) -> Image.Image:
    steps = np.frombuffer(zlib.decompress(content[2:]), np.uint8)
    return Image.fromarray(steps.cumsum(dtype=np.uint8).reshape(-1, int.from_bytes(content[:2])))


def piece_count(width: int, height: int) -> int:
    """Tiles and blocks together."""
    levels = [0, *range(level_count(width, height))]
    return sum(math.prod(math.ceil(side / SIDE) for side in level_size(width, height, k)) for k in levels)


def window(piece: Callable[[int, int], Image.Image], box: Box) -> Grey:
    """Put a part of the page together, in grey, from the pieces at `(column, row)`."""
    left, top, right, bottom = box
    joined = Image.new("L", (right - left, bottom - top))
    for column, row, _ in _grid(box):
        joined.paste(piece(column, row), (column * SIDE - left, row * SIDE - top))
    return np.array(joined)


def _grid(box: Box) -> Iterator[tuple[int, int, tuple[slice, slice]]]:
    left, top, right, bottom = box
    for row in range(top // SIDE, math.ceil(bottom / SIDE)):
        for column in range(left // SIDE, math.ceil(right / SIDE)):
            yield column, row, np.s_[row * SIDE : (row + 1) * SIDE, column * SIDE : (column + 1) * SIDE]
