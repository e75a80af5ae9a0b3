"""From a file to its pages. The format is judged by content, never by the name."""

import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from intaglio.errors import BadInput
from intaglio.images.limits import MAX_BYTES, check_pages, damaged, too_many_pixels
from intaglio.images.raster import Bmp, Heic, Png, Raster, Tiff
from intaglio.images.scan import Description, Scan
from intaglio.sources import Source, open_source, source_name

if TYPE_CHECKING:
    from intaglio.images.pdf import Pdf

# For each format, its media type and how its files begin.
_FORMATS = {
    "PNG": ("image/png", rb"\x89PNG"),
    "JPEG": ("image/jpeg", rb"\xff\xd8\xff"),
    "TIFF": ("image/tiff", rb"II[*+]\0|MM\0[*+]"),
    "BMP": ("image/bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0"),
    "WebP": ("image/webp", rb"RIFF....WEBP"),
    "WSQ": ("image/x-wsq", rb"\xff\xa0\xff"),
    "HEIC": ("image/heic", rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)"),
    "PDF": ("application/pdf", rb".*%PDF-"),
}


def read_image(source: Source, name: str | None = None, page: int = 0) -> Scan:
    """One page, counted from 0."""
    with _opened(source, name, page) as file:
        return file.read(page)


def count_pages(source: Source, name: str | None = None) -> int:
    with _opened(source, name) as file:
        return file.pages


def describe(source: Source, name: str | None = None) -> Description:
    """What a file holds. Refuses a damaged one, but decodes no large page where the format allows."""
    with _opened(source, name) as file:
        description = Description(_FORMATS[file.kind][0], file.pages, *file.measure(0))
        file.check()
        return description


def measure_pages(source: Source, name: str | None = None) -> list[tuple[int, int, float | None]]:
    """The width, height and resolution that each page has as a Scan."""
    with _opened(source, name) as file:
        return [file.measure(page) for page in range(file.pages)]


def preview(source: Source, name: str | None = None, page: int = 0, longest: int = 1600) -> bytes:
    """A JPEG of one page, without metadata, and with no side over `longest` pixels."""
    with _opened(source, name, page) as file:
        scan = file.read(page, longest)
    content = io.BytesIO()
    Image.fromarray(scan.pixels).save(content, "JPEG", quality=85)
    return content.getvalue()


@contextmanager
def _opened(source: Source, name: str | None, page: int = 0) -> Iterator[Raster | Pdf]:
    name = source_name(source, name)
    with open_source(source, name, MAX_BYTES) as stream:
        kind = _kind(stream, name)
        reader = _reader(kind)
        try:
            with closing(reader(stream, name, kind)) as file:
                check_pages(name, file.pages)
                if not 0 <= page < file.pages:
                    raise BadInput(f"{name} has no page {page + 1}: its last is page {file.pages}.")
                yield file
        except BadInput, MemoryError:
            raise
        except Image.DecompressionBombError as error:
            raise too_many_pixels(name) from error
        except Exception as error:  # decoders report damage by exceptions of every type
            raise damaged(name, kind) from error


def _kind(stream: BinaryIO, name: str) -> str:
    start = stream.read(1024)
    stream.seek(0)
    for kind, (_, signature) in _FORMATS.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    raise BadInput(f"{name} is not an image in a format that can be read. Use one of {', '.join(_FORMATS)}.")


def _reader(kind: str) -> type[Raster | Pdf]:
    if kind == "PDF":
        from intaglio.images.pdf import Pdf

        return Pdf
    if kind == "WSQ":
        from intaglio.images.wsq import Wsq

        return Wsq
    return {"BMP": Bmp, "PNG": Png, "TIFF": Tiff, "HEIC": Heic}.get(kind, Raster)
