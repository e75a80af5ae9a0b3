"""The formats that Pillow opens."""

import os
import struct
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from intaglio.errors import BadInput
from intaglio.images.limits import MAX_PIXELS, check_pages, check_pixels, damaged
from intaglio.images.scan import Pixels, Scan, believed_dpi, shrunk
from intaglio.images.tones import flatten, join_bytes

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # check_pixels refuses these

_TRIAL_PIXELS = 20_000_000
_MAX_STRETCH = 8
_BROKEN_METADATA = (SyntaxError, ValueError, struct.error)  # which leaves the pixels sound
_MARGIN = 4  # pixels
_FRAMES_A_PAGE = 8
_NO_UNIT = 1
_UNFILLED = 64  # high bytes stay below this when a sensor fills 14 bits or fewer
_SWAPPED = {
    "RGB;16B": "RGB;16L",
    "RGB;16L": "RGB;16B",
    "RGB;16N": "RGB;16B" if sys.byteorder == "little" else "RGB;16L",
}
_THUMBNAIL_OR_MASK = 0b101  # of TIFF's NewSubfileType


class Raster:
    """A file of one page. Subclasses hold what is particular to a format."""

    def __init__(self, stream: BinaryIO, name: str, kind: str) -> None:
        self.stream, self.name, self.kind = stream, name, kind
        self.image = self._open()
        self.pages = 1

    def close(self) -> None:
        self.image.close()

    def measure(self, page: int) -> tuple[int, int, float | None]:
        """Width, height and resolution of the upright page, from the header alone."""
        self._seek(page)
        width, height = self._stored_size()
        check_pixels(self.name, width, height)
        across, down = self._stated_dpi()
        dpi = believed_dpi(max(across, down))
        if dpi and not dpi / _MAX_STRETCH <= min(across, down):
            dpi = None
        if dpi and abs(across - down) > 0.002 * dpi:
            width, height = round(width * dpi / across), round(height * dpi / down)
            check_pixels(self.name, width, height)
        return (height, width, dpi) if self._orientation() >= 5 else (width, height, dpi)

    def check(self) -> None:
        """Refuse a damaged file as cheaply as its format allows."""
        self.image.draft(None, (1, 1))
        self._decode()

    def read(self, page: int, longest: int | None = None) -> Scan:
        width, height, dpi = shrunk(*self.measure(page), longest)
        orientation = self._orientation()
        if longest:
            self.image.draft(None, (height, width) if orientation >= 5 else (width, height))
        pixels = self._pixels(page, longest)
        self.image.close()  # frees Pillow's copy before another is made
        pixels = np.ascontiguousarray(self._turn(pixels, orientation))
        if pixels.shape[:2] != (height, width):
            pixels = np.array(Image.fromarray(pixels).resize((width, height), reducing_gap=2))
        return Scan(pixels, dpi)

    def _open(self) -> ImageFile.ImageFile:
        return Image.open(self.stream, formats=[self.kind.upper()])

    def _seek(self, page: int) -> None:
        """Further frames of these formats are previews, depth maps or animation, and not pages."""

    def _stored_size(self) -> tuple[int, int]:
        return self.image.size

    def _exif(self) -> Image.Exif:
        with suppress(*_BROKEN_METADATA):
            return Image.Image.getexif(self.image)  # PNG's own method would decode the whole image
        return Image.Exif()

    def _orientation(self) -> int:
        orientation = self._exif().get(Tag.Orientation, 1)
        return int(orientation) if orientation in range(1, 9) else 1

    def _stated_dpi(self) -> tuple[float, float]:
        # A camera cannot know how far away the paper was, whatever resolution it writes.
        with suppress(*_BROKEN_METADATA):
            if Tag.FocalLength in self._exif().get_ifd(ExifTags.IFD.Exif):
                return 0, 0
        across, down = self.image.info.get("dpi", (0, 0))
        return float(across), float(down)

    def _decode(self) -> Image.Image:
        self.image.load()
        return self.image

    def _pixels(self, page: int, longest: int | None) -> Pixels:
        low_tiles = _low_byte_tiles(self.image)
        image = self._decode()
        if low_tiles and not any(any(band[_UNFILLED:]) for band in np.reshape(image.histogram(), (3, -1))):
            self.image = self._open()
            self._seek(page)
            self.image.tile = low_tiles
            image = join_bytes(image, self._decode())
        if longest and image.mode in ("L", "RGB") and not image.has_transparency_data:
            image = image.reduce(max(1, max(image.size) // longest))
        return flatten(image, white_is_zero=self._white_is_zero())

    def _white_is_zero(self) -> bool:
        return False

    def _turn(self, pixels: Pixels, orientation: int) -> Pixels:
        if orientation >= 5:
            pixels = pixels.swapaxes(0, 1)
        down = -1 if orientation in (3, 4, 7, 8) else 1
        across = -1 if orientation in (2, 3, 6, 7) else 1
        return pixels[::down, ::across]


def _low_byte_tiles(image: ImageFile.ImageFile) -> list[Any]:
    """Pillow keeps the high byte of 16-bit colour. With the byte order swapped, these give the low one."""
    tiles: list[Any] = []
    for tile in image.tile if image.mode == "RGB" else ():
        packing, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if packing not in _SWAPPED:
            return []
        tiles.append(tile._replace(args=(_SWAPPED[packing], *rest)))
    return tiles


class Bmp(Raster):
    def _decode(self) -> Image.Image:
        """Programs leave a BMP's alpha unset, in the margin or all over, without meaning transparency."""
        image = super()._decode()
        if image.mode == "RGBA":
            alpha = np.asarray(image.getchannel("A"))
            if not alpha.any() or (alpha[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] == 255).all():
                image.putalpha(255)
        return image


class Png(Raster):
    def _open(self) -> ImageFile.ImageFile:
        super()._open().verify()  # the checksums, which decoding passes over
        exif = self._exif_chunk()
        image = super()._open()
        if exif:
            image.info["exif"] = exif
        return image

    def _exif_chunk(self) -> bytes | None:
        """Some programs put it after the pixels, where Pillow finds it only by decoding them."""
        self.stream.seek(8)
        while True:
            length, kind = struct.unpack(">I4s", self.stream.read(8))
            if kind in (b"eXIf", b"IEND"):
                return self.stream.read(length)
            self.stream.seek(length + 4, os.SEEK_CUR)

    def check(self) -> None:
        if self.image.width * self.image.height <= _TRIAL_PIXELS:
            self._decode()


class Tiff(Raster):
    image: TiffImagePlugin.TiffImageFile

    def __init__(self, stream: BinaryIO, name: str, kind: str) -> None:
        size = stream.seek(0, os.SEEK_END)
        super().__init__(stream, name, kind)
        self.frames: list[int] = []
        for frame, tags in enumerate(self._directories()):
            offsets = tags.get(Tag.StripOffsets) or tags[Tag.TileOffsets]
            counts = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
            if any(offset + count > size for offset, count in zip(offsets, counts, strict=False)):
                raise damaged(name, kind)
            if not tags.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                self.frames.append(frame)
            check_pages(name, max(len(self.frames), frame // _FRAMES_A_PAGE))
        self.frames = self.frames or [0]
        self.pages = len(self.frames)

    def _directories(self) -> Iterator[TiffImagePlugin.ImageFileDirectory_v2]:
        """Each frame's tags. Pillow's own walk takes a truncated directory for the last one."""
        self.stream.seek(0)
        header = self.stream.read(16)
        tags = TiffImagePlugin.ImageFileDirectory_v2(header if b"+" in header[2:4] else header[:8])
        seen = set()
        while tags.next and tags.next not in seen:
            seen.add(self.stream.seek(tags.next))
            tags.next = -1
            tags.load(self.stream)
            if tags.next == -1:
                raise damaged(self.name, self.kind)
            yield tags

    def check(self) -> None:
        for page in reversed(range(self.pages)):
            width, height, _ = self.measure(page)
        if width * height <= _TRIAL_PIXELS:
            self._decode()

    def _seek(self, page: int) -> None:
        self.image.seek(self.frames[page])
        if self.image.tag_v2.get(Tag.ResolutionUnit) == _NO_UNIT:
            self.image.info.pop("dpi", None)  # Pillow keeps that of the page before

    def _stored_size(self) -> tuple[int, int]:
        return self.image.tag_v2[Tag.ImageWidth], self.image.tag_v2[Tag.ImageLength]

    def _white_is_zero(self) -> bool:
        return self.image.tag_v2.get(Tag.PhotometricInterpretation) == 0

    def _turn(self, pixels: Pixels, orientation: int) -> Pixels:
        return pixels  # Pillow turns a TIFF as it loads it


class Heic(Raster):
    def _open(self) -> ImageFile.ImageFile:
        try:
            import pillow_heif
        except ImportError as error:
            raise BadInput(
                f"{self.name} is a HEIC photograph, which this installation cannot read. Export it as JPEG, "
                'or have the administrator install Intaglio with its extra "heic".'
            ) from error
        pillow_heif.register_heif_opener(thumbnails=False)
        return Image.open(self.stream, formats=["HEIF"])
