"""Signature tables in and out: Burmeister `.cxt`, CSV and xlsx."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np

from intaglio import tables
from intaglio.errors import BadInput
from intaglio.lattice.signatures import (
    FAILED,
    MAX_CHECKS,
    REPRODUCED,
    UNEXAMINED,
    Cells,
    SignatureTable,
    attributes_of,
)
from intaglio.sources import Source, open_source, source_name

Meaning = Literal["reproduced", "failed", "unexamined"]
MEANINGS = {"reproduced": REPRODUCED, "failed": FAILED, "unexamined": UNEXAMINED}

WORDS = {
    word: value
    for value, words in {
        REPRODUCED: "yes|y|true|reproduced|sí|si|oui|ja|verdadero|vrai|wahr|vero",
        FAILED: "no|n|false|failed|non|nein|falso|faux|falsch",
        UNEXAMINED: "|?|na|n/a|#n/a|nan|null|not examined|unexamined",
    }.items()
    for word in words.split("|")
}
MARKS = {"x", "×", "✓", "✔", "✗", "✘"}
BLANKS = {"", "."}
NUMBER = re.compile(r"([01])([.,]0*)?")
SIDES = ("has ", "lacks ")


class AmbiguousMarks(BadInput):
    """Ask what the mark and an empty cell mean, then read again with `mark` and `blank`."""


class RepeatedIds(BadInput):
    """Ask whether the rows are different documents; if so, read again with `number_repeats`."""


def read_signatures(
    source: Source,
    name: str | None = None,
    *,
    mark: Meaning | None = None,
    blank: Meaning | None = None,
    number_repeats: bool = False,
) -> SignatureTable:
    """Read document ids from the first column and a check from each of the others.

    `mark` and `blank` say what an X and an empty cell mean in a sheet of marks. With `number_repeats` the
    second row with the id `d1` becomes `d1 (2)`.
    """
    name = source_name(source, name)
    with open_source(source, name, tables.MAX_BYTES) as stream:
        content = stream.read()
    if name.lower().endswith(".cxt") or re.match(rb"B\r?\n", content):
        table = _read_cxt(tables.decode_text(content, name), name)
        mark, blank = "reproduced", "failed"
    else:
        table = tables.read_table(content, name)
        if len(table.columns) > 2 and all(_value(column) is not None for column in table.columns[1:]):
            raise BadInput(f"{name} starts with a signature. Add a first row that names the checks.")
    if len(table.columns) < 2:
        raise BadInput(f"{name} has no checks. Put the document ids first, then a column for each check.")
    if not table.rows:
        raise BadInput(f"{name} has no documents. Add a row for each below the names of the checks.")
    checks, cells = _fold(table, _read_cells(table, mark, blank))
    if len(checks) > MAX_CHECKS:
        raise BadInput(f"{name} has {len(checks):,} checks. Keep at most {MAX_CHECKS:,}.")
    return SignatureTable(_read_ids(table, number_repeats), checks, cells)


def write_signatures(table: SignatureTable, form: Literal["cxt", "csv", "xlsx"]) -> bytes:
    """Write a file that `read_signatures` reads back.

    `.cxt` has no third value, so with unexamined cells each check gets a "has" and a "lacks" column.
    """
    if form == "cxt":
        return _write_cxt(table)
    if form not in ("csv", "xlsx"):
        raise BadInput(f"A signature table is written as cxt, csv or xlsx, not {form!r}.")
    ids = "document"
    while ids in table.checks:
        ids += " id"
    marks = np.array(["0", "1", "?"], object)[table.cells].tolist()
    rows = [(document, *row) for document, row in zip(table.documents, marks, strict=True)]
    return (tables.write_csv if form == "csv" else tables.write_xlsx)((ids, *table.checks), rows)


def _value(text: str) -> int | None:
    number = NUMBER.fullmatch(text)
    return int(number[1]) if number else WORDS.get(text.casefold())


def _read_cells(table: tables.Table, mark: Meaning | None, blank: Meaning | None) -> Cells:
    texts = list(chain.from_iterable(row[1:] for row in table.rows))
    width = len(table.columns) - 1
    values = {text: _value(text) for text in dict.fromkeys(texts)}
    marks = [text for text in values if text.casefold() in MARKS]
    if len({text.casefold() for text in marks}) > 1:
        raise BadInput(f"{table.name} has several marks ({', '.join(marks)}). Replace them with 1 and 0.")
    if mark:
        values |= dict.fromkeys(marks, MEANINGS[mark])
    if blank:
        values |= dict.fromkeys(BLANKS, MEANINGS[blank])
    for text, value in values.items():
        if value is None and not (marks and text in {*marks, *BLANKS}):
            row, column = divmod(texts.index(text), width)
            cure = (
                "Write 1 (reproduced), 0 (failed) or ? (not examined), or delete a column that is no check."
            )
            raise table.fault(row, column + 1, f'"{text[:40]}" is not the result of a check. {cure}')
    if marks and (not mark or (not blank and BLANKS & values.keys())):
        raise AmbiguousMarks(
            f"{table.name} marks cells with {marks[0]}, which could mean reproduced or failed. Say what "
            f"{marks[0]} means and what an empty cell means, or write 1, 0 and ? instead."
        )
    if marks and mark == blank:
        raise AmbiguousMarks(f"{table.name}: {marks[0]} and an empty cell cannot both mean {mark}.")
    return np.fromiter(map(values.__getitem__, texts), np.int8, len(texts)).reshape(-1, width)


def _fold(table: tables.Table, cells: Cells) -> tuple[tuple[str, ...], Cells]:
    """Turn each pair of "has" and "lacks" columns back into one check."""
    checks = _paired(table.columns[1:])
    if checks is None:
        return table.columns[1:], cells
    has, lacks = (
        cells[:, [table.columns.index(side + check, 1) - 1 for check in checks]] == 1 for side in SIDES
    )
    for row, check in np.argwhere(has & lacks)[:1].tolist():
        raise table.fault(row, None, f'the document both has and lacks "{checks[check]}". Clear one of them.')
    return checks, np.select([has, lacks], [REPRODUCED, FAILED], UNEXAMINED).astype(np.int8)


def _paired(columns: Sequence[str]) -> tuple[str, ...] | None:
    checks = tuple(column.removeprefix(SIDES[0]) for column in columns if column.startswith(SIDES[0]))
    return checks if set(columns) == {side + check for check in checks for side in SIDES} else None


def _read_ids(table: tables.Table, number_repeats: bool) -> tuple[str, ...]:
    ids = table.names(0)
    are_results = all(_value(text) is not None or text.casefold() in MARKS for text in ids)
    if are_results and any(ids) and len(set(ids)) < len(ids):
        raise BadInput(f"{table.name}: the first column holds results. Add a first column of document ids.")
    taken = set(ids)
    first: dict[str, int] = {}
    copies: dict[str, int] = {}
    for row, document in enumerate(tuple(ids)):
        if not document:
            raise table.fault(row, 0, "the document has no id. Give it one, or delete the row.")
        if first.setdefault(document, row) == row:
            continue
        if not number_repeats:
            message = (
                f'the id "{document[:60]}" is also on line {table.lines[first[document]]}. Delete a row that '
                "was entered twice; if they are different documents, give each its own id."
            )
            raise RepeatedIds(str(table.fault(row, 0, message)))
        while ids[row] in taken:
            copies[document] = copies.get(document, 1) + 1
            ids[row] = f"{document} ({copies[document]})"
        taken.add(ids[row])
    return tuple(ids)


def _read_cxt(text: str, name: str) -> tables.Table:
    """`B`, an optional name, the two counts, then a line for each document, each check and each row."""
    lines = [
        (number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()
    ]
    if not lines or lines[0][1] != "B":
        raise BadInput(f"{name} is not a .cxt file: its first line should be B.")
    counts = {number: int(line) for number, line in lines[:4] if re.fullmatch("[0-9]{1,9}", line)}
    # Some programs leave out the line for the name.
    first = next(
        (line for line in (lines[0][0] + 2, lines[0][0] + 1) if {line, line + 1} <= set(counts)), None
    )
    if first is None:
        raise BadInput(f"{name}: the numbers of documents and of checks should be on lines 3 and 4.")
    n, m = counts[first], counts[first + 1]
    start = sum(number <= first + 1 for number, _ in lines[:4])
    if len(lines) != start + 2 * n + m:
        raise BadInput(
            f"{name} announces {n:,} documents and {m:,} checks, which take {2 * n + m:,} lines, but it has "
            f"{len(lines) - start:,}. Correct the counts, or export the file again."
        )
    names = [line for _, line in lines[start : start + n + m]]
    checks, rows = names[n:], lines[start + n + m :]
    if len(set(checks)) < m:
        twice = next(check for check in checks if checks.count(check) > 1)
        raise BadInput(f'{name}: two checks are both named "{twice}". Rename one.')
    for number, row in rows:
        if len(row) != m or row.strip("Xx.?"):
            raise BadInput(f"{name}, line {number}: expected an X or a full stop for each of the {m} checks.")
    cells = [(document, *row) for document, (_, row) in zip(names, rows, strict=False)]
    return tables.Table(name, ("", *checks), cells, [number for number, _ in rows])


def _write_cxt(table: SignatureTable) -> bytes:
    columns: Sequence[str] = table.checks
    crosses = table.cells == REPRODUCED
    if (table.cells == UNEXAMINED).any() or _paired(columns):
        columns, crosses = [side + check for check in columns for side in SIDES], attributes_of(table.cells)
    names = [" ".join(name.splitlines()) for name in (*table.documents, *columns)]
    rows = [row.tobytes().decode() for row in np.where(crosses, b"X", b".")]
    return "\n".join(["B", "", str(len(rows)), str(len(columns)), "", *names, *rows, ""]).encode()
