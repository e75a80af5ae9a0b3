"""Text files whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import charset_normalizer

from intaglio.errors import BadInput
from intaglio.tables.limits import Row
from intaglio.tables.numerals import is_number

# What a spreadsheet would run as a formula. An apostrophe in front keeps it text.
FORMULA = re.compile(r"'*\s*[-+=@].", re.DOTALL)
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 100


def decode_text(content: bytes, name: str) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    match = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise BadInput(f'{name} is not text in a known encoding. Save it as "CSV UTF-8" or as xlsx.')
    return unicodedata.normalize("NFC", text)


def find_delimiter(text: str) -> tuple[str, str]:
    """The delimiter, and the text with Excel's `sep=` line left blank."""
    if stated := _SEP_LINE.match(text):
        return stated[1], text[stated.end() :]
    samples = {delimiter: _sample(text, delimiter) for delimiter in "\t;|, "}
    # A tie goes to the earlier one: commas also stand in numbers and names.
    best = max("\t;|,", key=lambda delimiter: _agreement(samples[delimiter]))
    spaced = samples[" "]
    if _agreement(samples[best]) * 2 <= len(spaced) and _is_spaced_table(spaced, text):
        return " ", text
    if _agreement(samples[best]) == 0:
        return ",", text
    if best == "," and len(samples[","][0]) == 1 and all(is_number(",".join(r)) for r in samples[","][1:]):
        return ";", text  # one column of numbers with decimal commas
    return best, text


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    reader = csv.reader(
        io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), delimiter=delimiter, skipinitialspace=True
    )
    with suppress(csv.Error):  # the full reading reports it
        rows.extend(islice(filter(None, reader), _SAMPLE_ROWS))
    return rows


def _agreement(rows: list[list[str]]) -> int:
    """How many rows split into the commonest number of cells, without cutting through quotes."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and not any(c.count('"') % 2 for c in row))
    return max(widths.values(), default=0)


def _is_spaced_table(rows: list[list[str]], text: str) -> bool:
    """Spaces also stand within cells, so they separate only quoted names or numbers, in even rows."""
    if not rows or (len(rows[0]) == 1 and not text.startswith('"')):
        return False
    return _agreement(rows) >= max(1, len(rows) - 2) and ('" "' in text or is_number(rows[-1][-1]))


def read_rows(text: str, delimiter: str, name: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the line on which it starts."""
    # Spaces after a closing quote are harmless, so the reader is not strict; the end mark shows a quote
    # that was never closed, which would swallow the rest of the file.
    reader = csv.reader(io.StringIO(text + "\n\0", newline=""), delimiter=delimiter, skipinitialspace=True)
    escaped = "'" in text or '="' in text
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\0"):
                if cells == ["\0"]:
                    return
                break
            row = tuple(map(str.strip, cells))
            yield line, tuple(map(_unescape, row)) if escaped else row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            f"{name}, line {line}: a cell is longer than the limit of {csv.field_size_limit():,} characters. "
            'Look for a quotation mark (") that is never closed.'
        ) from error
    raise BadInput(f'{name}, line {line}: a quotation mark (") is never closed. Close it or remove it.')


def _unescape(cell: str) -> str:
    if cell.startswith("'") and FORMULA.match(cell):
        return cell[1:]
    quoted = _QUOTED_FORMULA.fullmatch(cell) if cell.startswith("=") else None
    return quoted[1] if quoted else cell
