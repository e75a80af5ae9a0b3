"""Text files whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import charset_normalizer
from bs4 import UnicodeDammit

from intaglio.errors import BadInput
from intaglio.tables import limits
from intaglio.tables.limits import Row
from intaglio.tables.numerals import is_number

# What a spreadsheet would run as a formula. An apostrophe in front keeps it text.
FORMULA = re.compile(r"'*\s*[-+=@].", re.DOTALL)
_QUOTED = re.compile(r'(?<![^\t;|, \r\n])"(?:[^"]|"")*+"')
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 100


def decode_text(content: bytes, name: str) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if (null := text.find("\0")) >= 0:
        line = text.count("\n", 0, null) + 1
        raise BadInput(
            f"{name}, line {line} holds a null character, so the file is damaged or is not text. "
            'Save it as "CSV UTF-8" or as xlsx.'
        )
    if not (decoded.original_encoding or "").startswith("utf") and not _reads_as_western(content):
        raise BadInput(
            f"{name} is in an older encoding that is not the Western European one, so its letters would come "
            'out wrong. Save it as "CSV UTF-8" or as xlsx.'
        )
    return tidy(text)


def _reads_as_western(content: bytes) -> bool:
    """Only the words are judged, since a table's marks and separators would count as signs of garbling."""
    words = dict.fromkeys(_WORD.findall(content, endpos=_SAMPLE_CHARACTERS))
    return bool(
        charset_normalizer.from_bytes(b" ".join(words), cp_isolation=["cp1252"], enable_fallback=False)
    )


def tidy(text: str) -> str:
    """Remove differences that nobody can see, which would make two ids of one."""
    if text.isascii():
        return text
    for unseen, plain in (("\u00a0", " "), ("\u200b", ""), ("\ufeff", "")):
        text = text.replace(unseen, plain)
    return unicodedata.normalize("NFC", text)


def find_delimiter(text: str) -> tuple[str, str]:
    """The delimiter, and the text with Excel's `sep=` line left blank."""
    if stated := _SEP_LINE.match(text):
        return stated[1], text[stated.end() :]
    lines = list(filter(None, re.split("[\r\n]", _QUOTED.sub('""', text[:_SAMPLE_CHARACTERS]))))[
        :_SAMPLE_ROWS
    ]
    agreement = {d: _agreement([line.split(d) for line in lines]) for d in "\t;|,"}
    # A tie goes to the earlier one: commas also stand in numbers and names.
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best] * 2 <= len(lines) and _is_spaced_table([line.split() for line in lines]):
        return " ", text
    if agreement[best] == 0:
        return ",", text
    if best == "," and "," not in lines[0] and all(map(is_number, lines[1:])):
        return ";", text  # one column of numbers with decimal commas
    return best, text


def _agreement(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of cells, one cell aside."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _is_spaced_table(rows: list[list[str]]) -> bool:
    """Spaces also stand within cells, so they separate only quoted names or numbers, in even rows."""
    if _agreement(rows) < max(1, len(rows) - 1):
        return False
    return set(rows[0]) == {'""'} or (len(rows[0]) > 1 and any(map(is_number, rows[-1][-1:])))


def read_rows(text: str, delimiter: str, name: str) -> Iterator[tuple[int, Row]]:
    """Each row, with the line on which it starts."""
    if delimiter != " " and text.count(delimiter) > limits.MAX_CELLS:  # Refused before they fill the memory.
        limits.check_size(name, 0, 0, _QUOTED.sub("", text).count(delimiter))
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
