"""Excel workbooks."""

import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from intaglio.errors import BadInput
from intaglio.tables.limits import MAX_UNPACKED_BYTES, Row, filled_rows

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read


def read_workbook(content: bytes, name: str) -> tuple[list[int], list[Row]]:
    """The filled rows of the first visible sheet that has any, with their row numbers."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadInput(
                    f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Save it as CSV."
                )
        lines, rows = filled_rows(name, _rows(content))
    except BadInput:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise BadInput(f"{name} is damaged, or is not an xlsx workbook. Save it as xlsx or CSV.") from error
    width = max(map(len, rows))
    return lines, [row + ("",) * (width - len(row)) for row in rows]


def _rows(content: bytes) -> Iterator[tuple[int, Row]]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()
        filled = False
        for line, cells in enumerate(sheet.iter_rows(), 1):
            row = tuple(map(_text, cells))
            filled = filled or any(row)
            yield line, row
        if filled:
            return


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", str(value).strip())
