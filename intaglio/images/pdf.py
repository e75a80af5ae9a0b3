"""PDF pages, drawn at the resolution of the scan that they hold."""

import math
import os
import threading
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from intaglio.errors import BadInput
from intaglio.images.limits import MAX_PIXELS, check_pixels, damaged
from intaglio.images.scan import Scan, believed_dpi, shrunk
from intaglio.images.tones import flatten

_POINTS_PER_INCH = 72
_TEXT_DPI = 300
_LARGE_IMAGE = 0.02  # of the page
_TAIL_BYTES = 4096
# PDFium may be used by one thread at a time, even on different documents.
_LOCK = threading.Lock()


class Pdf:
    """Holds the lock from opening to `close`."""

    def __init__(self, stream: BinaryIO, name: str, kind: str) -> None:
        self.name, self.kind = name, kind
        # PDFium would show what is left of a truncated file as if it were whole.
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        if b"%%EOF" not in stream.read():
            raise damaged(name, kind)
        _LOCK.acquire()
        try:
            self.document = pdfium.PdfDocument(stream)
        except BaseException as error:
            _LOCK.release()
            if getattr(error, "err_code", None) in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
                raise BadInput(f"{name} is protected by a password. Save a copy without one.") from error
            raise
        self.pages: int = len(self.document)

    def close(self) -> None:
        try:
            self.document.close()
        finally:
            _LOCK.release()

    def measure(self, page: int) -> tuple[int, int, float | None]:
        with closing(self.document[page]) as sheet:
            across, down = self._pixels_per_point(sheet)
            left, bottom, right, top = sheet.get_bbox()
            width, height = max(1, round((right - left) * across)), max(1, round((top - bottom) * down))
            if sheet.get_rotation() % 180:
                width, height = height, width
        check_pixels(self.name, width, height)
        return width, height, believed_dpi((across + down) / 2 * _POINTS_PER_INCH)

    def check(self) -> None:
        for page in range(1, self.pages):
            self.measure(page)

    def read(self, page: int, longest: int | None = None) -> Scan:
        width, height, dpi = shrunk(*self.measure(page), longest)
        bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium_c.FPDFBitmap_BGRx, rev_byteorder=True)
        with closing(bitmap):
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            with closing(self.document[page]) as sheet:
                _snap_images(sheet, *((height, width) if sheet.get_rotation() % 180 else (width, height)))
                flags = pdfium_c.FPDF_ANNOT | pdfium_c.FPDF_REVERSE_BYTE_ORDER
                pdfium_c.FPDF_RenderPageBitmap(bitmap, sheet, 0, 0, width, height, 0, flags)
            return Scan(flatten(bitmap.to_pil()), dpi)

    def _pixels_per_point(self, sheet: pdfium.PdfPage) -> tuple[float, float]:
        """Across and down: those of the finest large image, or at least 300 dpi if the page is no scan."""
        page_area = math.prod(sheet.get_size())
        finest, covered = (0.0, 0.0), 0.0
        for image in sheet.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
            width, height = image.get_px_size()
            check_pixels(self.name, width, height)
            matrix, holder = image.get_matrix(), image.container
            while holder is not None:
                matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
            wide, high = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
            if wide * high >= _LARGE_IMAGE * page_area:
                scales = width / wide, height / high
                finest = max(finest, scales if abs(matrix.a) >= abs(matrix.b) else scales[::-1], key=max)
                covered += wide * high
        scale = max(finest)
        if covered < page_area / 2:
            fitting = 0.99 * math.sqrt(MAX_PIXELS / page_area)
            scale = min(max(scale, _TEXT_DPI / _POINTS_PER_INCH), fitting)
        # A page size rounded to whole points makes square pixels seem a little oblong.
        return finest if all(math.isclose(side, scale, rel_tol=0.005) for side in finest) else (scale, scale)


def _snap_images(sheet: pdfium.PdfPage, width: int, height: int) -> None:
    """Set each image that is drawn at its own size on the pixel grid, so that it is copied, not blurred.

    PDFium fills every pixel that an image touches, so the image is drawn a quarter of a pixel inside.
    """
    left, bottom, right, top = sheet.get_bbox()
    to_grid = (
        pdfium.PdfMatrix().translate(-left, -bottom).scale(width / (right - left), height / (top - bottom))
    )
    to_page = (
        pdfium.PdfMatrix().scale((right - left) / width, (top - bottom) / height).translate(left, bottom)
    )
    for image in sheet.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        a, b, c, d, e, f = image.get_matrix().multiply(to_grid).get()
        if (abs(round(a + b)), abs(round(c + d))) == image.get_px_size() and a * b == c * d == 0:
            a, b, c, d = (round(side) - math.copysign(0.5, side) if side else 0 for side in (a, b, c, d))
            e, f = round(e) + math.copysign(0.25, a + c), round(f) + math.copysign(0.25, b + d)
            image.set_matrix(pdfium.PdfMatrix(a, b, c, d, e, f).multiply(to_page))
