"""Finding the table among a file's rows: its title, its header and its columns."""

import re
from statistics import median_low

from intaglio.errors import BadInput
from intaglio.tables.limits import Row
from intaglio.tables.numerals import is_number

_SAMPLE_ROWS = 50
_TOTALS = re.compile(
    "((grand )?totals?|sum|mean|average|summe|gesamt|mittelwert|moyenne|totaal|totale)[:.]?", re.IGNORECASE
)


def _extent(row: Row) -> int:
    return max(index for index, cell in enumerate(row) if cell) + 1


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _names_columns(row: Row, below: list[Row]) -> bool:
    """Whether a row reads as a header: distinct words, none of which comes again in its column."""
    names = [cell for cell in row if cell]
    return (
        len(set(names)) == len(names)
        and not any(map(is_number, names))
        and not any(a and a == b for other in below if other != row for a, b in zip(row, other, strict=False))
    )


def count_title_rows(lines: list[int], rows: list[Row]) -> int:
    """How many rows stand above the table: lone cells, and short rows above a full header."""
    sample = rows[:_SAMPLE_ROWS]
    width = median_low(map(_extent, sample[len(sample) // 2 :]))
    start = next((i for i, row in enumerate(sample) if _filled(row) > 1 or _extent(row) == width > 1), 0)
    wide = (i for i, row in enumerate(sample) if _extent(row) >= width and _filled(row) * 2 > width)
    full = next((i for i in wide if i >= start), start)
    if full == start or not _names_columns(sample[full], sample[full + 1 :]):
        return start
    # A row that is one cell short may be R's header, above data that are all words.
    set_apart = lines[full] > lines[full - 1] + 1 or any(map(is_number, sample[-1]))
    return full if set_apart or _filled(sample[full - 1]) < width - 1 else start


def refuse_totals(name: str, lines: list[int], rows: list[Row]) -> None:
    """A row of totals would pass for one more item. It is not dropped, since an item may bear the name."""
    label, *values = filter(None, rows[-1])
    totals = _TOTALS.fullmatch(label) and all(map(is_number, values))
    if totals and len(rows) > 1 and not any(label in row for row in rows[1:-1]):
        raise BadInput(
            f'{name}, line {lines[-1]}: "{label}" looks like a row of totals. Delete it, or rename the item.'
        )


def has_header(rows: list[Row]) -> bool:
    """False if the first row has numbers where the other rows have them."""
    first, below = rows[0], rows[1:_SAMPLE_ROWS] or rows
    numeric = [
        cell
        for cell, *column in zip(first, *below, strict=False)
        if sum(map(is_number, column)) * 2 > len(column)
    ]
    unnamed_ids = not first[0] and all(row[0] for row in below)
    return unnamed_ids or sum(map(is_number, numeric)) * 2 <= len(numeric)


def lacks_row_name_cell(header: Row, rows: list[Row]) -> bool:
    """Whether this is R's layout, in which the row names have no cell in the header."""
    return (
        all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def even_rows(name: str, header: Row, lines: list[int], rows: list[Row]) -> list[Row]:
    """Rows as long as the header. A missing or extra cell would shift values, so it is refused."""
    width = len(header)
    if set(map(len, rows)) <= {width}:
        return rows
    named = _extent(header)
    for line, row in zip(lines, rows, strict=True):
        if len(row) < named or any(row[width:]):
            cure = (
                "Give it a cell for each column, or delete the line."
                if len(row) < named
                else "Put quotation marks around a cell that holds the separator, or name the extra column."
            )
            raise BadInput(
                f"{name}, line {line} has {len(row)} cell{'s' * (len(row) > 1)}, but the table has "
                f"{named} column{'s' * (named > 1)}. {cure}"
            )
    return [row[:width] + ("",) * (width - len(row)) for row in rows]


def drop_empty_columns(header: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    kept = [index for index, cell in enumerate(header) if cell or any(row[index] for row in rows)]
    if len(kept) == len(header):
        return header, rows
    return tuple(header[i] for i in kept), [tuple([row[i] for i in kept]) for row in rows]


def column_names(name: str, line: int, header: Row) -> Row:
    """The header's names. The first may be empty, as it often is above ids; others are numbered."""
    names = tuple(cell or (f"column {i + 1}" if i else "") for i, cell in enumerate(header))
    first: dict[str, int] = {}
    for number, column in enumerate(names, 1):
        if first.setdefault(column, number) != number:
            cure = "Add a header row that names the columns." if is_number(column) else "Rename one."
            raise BadInput(
                f'{name}, line {line}: columns {first[column]} and {number} are both named "{column}". {cure}'
            )
    return names
