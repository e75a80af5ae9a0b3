"""PDF pages, drawn at the resolution of the scan that they hold."""

import math
import os
import threading
from typing import BinaryIO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from intaglio.errors import BadInput
from intaglio.images.limits import check_pixels, damaged
from intaglio.images.scan import Scan, believed_dpi
from intaglio.images.tones import flatten

_POINTS_PER_INCH = 72
_TEXT_DPI = 300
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
        sheet = self.document[page]
        scale = _pixels_per_point(sheet)
        width, height = (max(1, round(side * scale)) for side in sheet.get_size())
        check_pixels(self.name, width, height)
        return width, height, believed_dpi(scale * _POINTS_PER_INCH)

    def check(self) -> None:
        for page in range(self.pages):
            self.document.get_page_size(page)

    def read(self, page: int, longest: int | None = None) -> Scan:
        width, height, dpi = self.measure(page)
        if longest and max(width, height) > longest:
            shrink = longest / max(width, height)
            width, height, dpi = max(1, round(width * shrink)), max(1, round(height * shrink)), None
        sheet = self.document[page]
        bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium_c.FPDFBitmap_BGRx, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        flags = pdfium_c.FPDF_ANNOT | pdfium_c.FPDF_REVERSE_BYTE_ORDER
        pdfium_c.FPDF_RenderPageBitmap(bitmap, sheet, 0, 0, width, height, 0, flags)
        sheet.close()
        pixels = flatten(bitmap.to_pil())
        bitmap.close()
        return Scan(pixels, dpi)


def _pixels_per_point(sheet: pdfium.PdfPage) -> float:
    """That of the finest large image. A page that is mostly text or drawing gets at least 300 dpi."""
    page_area = math.prod(sheet.get_size())
    finest = covered = 0.0
    for image in sheet.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
        matrix, holder = image.get_matrix(), image.container
        while holder is not None:
            matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
        across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if across * down >= 0.02 * page_area:
            width, height = image.get_px_size()
            finest = max(finest, width / across, height / down)
            covered += across * down
    return finest if covered >= page_area / 2 else max(finest, _TEXT_DPI / _POINTS_PER_INCH)
