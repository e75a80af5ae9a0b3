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
    # XlsxWriter takes six times as long, and drops the last digit of a double.
    from rustpy_xlsxwriter import write_worksheet

    if len(set(columns)) < len(columns):
        raise BadInput("Two columns have the same name. Rename one, or export as CSV.")
    names = [str(_xlsx_cell(column)) for column in columns]
    records = (dict(zip(names, map(_xlsx_cell, row), strict=True)) for row in rows)
    content = io.BytesIO()
    # The header comes from the first record, so a table without rows gets an empty one.
    write_worksheet(chain([next(records, dict.fromkeys(names))], records), content)
    return content.getvalue()


def _xlsx_cell(value: object) -> str | float | None:
    if not isinstance(value, str):
        if value is None or isinstance(value, bool | np.bool_):
            return None if value is None else bool(value)
        if _fits_a_double(value):
            return float(str(value))  # A float32 stays the number that it prints as.
    if len(text := str(value)) > _LONGEST_CELL:
        raise BadInput(f"A cell of a workbook holds at most {_LONGEST_CELL:,} characters. Export as CSV.")
    return text


def _fits_a_double(value: object) -> bool:
    if isinstance(value, int | np.integer):
        return abs(int(value)) <= 2**53
    return isinstance(value, float | np.floating | Decimal) and math.isfinite(value)
