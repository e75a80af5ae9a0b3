"""Excel workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Sequence

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from intaglio.errors import BadInput
from intaglio.tables.delimited import tidy
from intaglio.tables.limits import MAX_UNPACKED_BYTES, Row, check_size, filled_rows

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,10})"[^/>]*>')
_CHUNK_BYTES = 1 << 22
_ROWS_FOR_FORMATS = 100


def read_workbook(content: bytes, name: str) -> tuple[str, list[int], list[Row]]:
    """The first visible sheet that holds a table: what to call it, its row numbers and its filled rows."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_archive(archive, name)
            styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            titles = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
            notes = None
            for title in titles:
                digits = _zero_padding(content, title) if re.search(rb'formatCode="00+"', styles) else {}
                lines, rows = filled_rows(name, _rows(book, title, digits, name))
                found = f'{name}, sheet "{title}"' if len(titles) > 1 else name, lines, rows
                if sum(len(row) - row.count("") > 1 for row in rows[:_ROWS_FOR_FORMATS]) > 1:
                    return found
                notes = notes or (found if rows else None)
            return notes or (name, [], [])
    except BadInput, MemoryError:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise BadInput(f"{name} is damaged, or is not an xlsx workbook. Save it as xlsx or CSV.") from error


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    """Calamine allots memory to the whole rectangle of a sheet, so that is measured beforehand."""
    archive.getinfo("xl/workbook.xml")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise BadInput(
            f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Save it as CSV."
        )
    for member in archive.namelist():
        if not member.startswith("xl/worksheets/"):
            continue
        lines = columns = 0
        with archive.open(member) as sheet:
            while chunk := sheet.read(_CHUNK_BYTES):
                if cells := _FILLED_CELL.findall(chunk):
                    lines = max(lines, int(cells[-1][1]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                    check_size(name, lines, columns, lines * columns)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _zero_padding(content: bytes, title: str) -> dict[int, int]:
    """The digits of each column that is formatted to show 7 as 007. Calamine reads no formats."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[title]
    return {
        index: len(cell.number_format)
        for row in sheet.iter_rows(max_row=_ROWS_FOR_FORMATS)
        for index, cell in enumerate(row)
        if re.fullmatch("00+", cell.number_format or "")
    }


def _rows(book: CalamineWorkbook, title: str, digits: dict[int, int], name: str) -> Iterator[tuple[int, Row]]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    lines, columns = (index + 1 for index in sheet.end or (0, 0))
    check_size(name, lines, columns, lines * columns)
    values: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for line, cells in enumerate(values, 1):
        row = tuple(map(_text, cells))
        if digits:
            row = tuple(c.zfill(digits.get(i, 0)) if c.isdigit() else c for i, c in enumerate(row))
        yield line, row


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, str):
        return tidy(value).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)
