"""How large a table may be."""

from collections.abc import Iterable

from intaglio.errors import BadInput

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_LINES = 1_048_576  # as in a spreadsheet
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000

Row = tuple[str, ...]


def check_size(name: str, lines: int, columns: int, cells: int) -> None:
    for count, limit, what in (
        (lines, MAX_LINES, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise BadInput(
                f"{name} has more {what} than the limit of {limit:,}. Split it, or delete what is not needed."
            )


def filled_rows(name: str, numbered: Iterable[tuple[int, Row]]) -> tuple[list[int], list[Row]]:
    """The rows that are not empty, with their line numbers. Reading stops as soon as a limit is passed."""
    lines, rows, cells = [], [], 0
    for line, row in numbered:
        cells += len(row)
        if line > MAX_LINES or len(row) > MAX_COLUMNS or cells > MAX_CELLS:
            check_size(name, line, len(row), cells)
        if any(row):
            lines.append(line)
            rows.append(row)
    return lines, rows
