"""Tables for a spreadsheet, in which text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain

import numpy as np

from intaglio.errors import BadInput
from intaglio.tables.delimited import FORMULA
from intaglio.tables.numerals import DOUBTFUL, is_number

_LONGEST_CELL = 32_767
# A workbook spells control characters as _xHHHH_, and so must escape the underscore of such a text.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. With semicolons, floats get decimal commas."""
    text = io.StringIO()
    # Unquoted, a name that holds another separator could be split at it.
    doubtful = any(re.search(r"[\t;|,]", column) for column in columns)
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if doubtful else csv.QUOTE_MINIMAL)
    writer.writerows([_csv_cell(value, delimiter) for value in row] for row in chain([columns], rows))
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(value: object, delimiter: str) -> str:
    text = "" if value is None else str(value)
    if isinstance(value, float | np.floating | Decimal):
        if delimiter != "," and DOUBTFUL.fullmatch(text):
            text += "0"
        return text.replace(".", ",") if delimiter == ";" else text
    return f"'{text}" if FORMULA.match(text) and not is_number(text) else text


def write_xlsx(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """One sheet. Numbers are stored as numbers, and all else as text."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: object) -> object:
        if isinstance(value, np.bool_):
            value = bool(value)
        if value is None or isinstance(value, bool):
            return value
        text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text) > _LONGEST_CELL:
            raise BadInput(f"A cell of a workbook holds at most {_LONGEST_CELL:,} characters. Export as CSV.")
        # Left to itself, openpyxl would run "=1+1" and round floats to 16 digits.
        written = WriteOnlyCell(sheet, text)
        written.data_type = "n" if _fits_a_double(value) else "s"
        return written

    for row in chain([columns], rows):
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _fits_a_double(value: object) -> bool:
    if isinstance(value, int | np.integer):
        return abs(int(value)) <= 2**53
    return isinstance(value, float | np.floating | Decimal) and math.isfinite(value)
