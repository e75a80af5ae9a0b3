"""Pictures as the bytes that scanners, phones and other programs write."""

import io
import struct
import zlib

import _wsq
import pillow_heif
import pypdfium2 as pdfium
from PIL import Image
from PIL.ExifTags import Base as Tag
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import copy_into_new_writer

pillow_heif.register_heif_opener()


def saved(image, kind, **options):
    if kind == "WSQ":
        return _wsq.compress(image.tobytes(), *image.shape, 12)
    content = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(content, kind, **options)
    return content.getvalue()


def raw_png(width, height, depth, colour, rows, after=()):
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows)), *after, (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


def pdf(*scans, dpi=300, rotation=0, size=None, turned=False):
    document = pdfium.PdfDocument.new()
    for pixels in scans:
        high, wide = (side * 72 / dpi for side in pixels.shape[:2])
        matrix = (
            pdfium.PdfMatrix(0, wide, -high, 0, high, 0) if turned else pdfium.PdfMatrix(wide, 0, 0, high)
        )
        page = document.new_page(*size or ((high, wide) if turned else (wide, high)))
        image = pdfium.PdfImage.new(document)
        image.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(pixels)))
        image.set_matrix(matrix)
        page.insert_obj(image)
        page.gen_content()
        page.set_rotation(rotation)
    content = io.BytesIO()
    document.save(content)
    document.close()
    return content.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[Tag.Orientation] = orientation
    return tags


def with_password(content):
    writer = copy_into_new_writer(PdfFileReader(io.BytesIO(content)))
    writer.encrypt("owner", "user")
    locked = io.BytesIO()
    writer.write(locked)
    return locked.getvalue()
