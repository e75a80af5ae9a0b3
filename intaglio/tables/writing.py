"""Tables for a spreadsheet, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from intaglio.tables.delimited import FORMULA
from intaglio.tables.numerals import DOUBTFUL, is_number


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ",") -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. With semicolons, floats get decimal commas."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([_csv_cell(value, delimiter) for value in row] for row in chain([columns], rows))
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(value: object, delimiter: str) -> str:
    text = "" if value is None else str(value)
    if isinstance(value, float | np.floating):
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
        if value is None or isinstance(value, int | float | np.number):
            return value
        text = WriteOnlyCell(sheet, str(value))
        text.data_type = "s"
        return text

    for row in chain([columns], rows):
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
