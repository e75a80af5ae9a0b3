"""A table of text cells that knows where in its file each came from."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.tables.numerals import DOUBTFUL, OTHER, Habits, possible_marks, value_of

_ROWS_FOR_HABITS = 1_000
_WHOLE = re.compile(r"([0-9]+)[.,](?!000$)0+")
_ONLY_MARK = {mark: re.compile(rf"[-+0-9eE\n{mark}]*") for mark in OTHER}


def as_name(text: str) -> str:
    """A program may save the name 1 as 1.0 or 1,00. Three zeros stay, since they may be thousands."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def _key(column: str) -> str:
    return "".join(column.split()).casefold()


def _shown(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'


@dataclass(frozen=True)
class Table:
    """Rows of equal length. A column is given by name or by index, and a row by its index in `rows`.

    `lines` holds each row's line in the file. `decimal_point` says that the format itself makes the
    point the decimal mark, as a workbook and a comma-separated file do.
    """

    name: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]] = field(repr=False)
    lines: list[int] = field(repr=False)
    decimal_point: bool = True

    def find(self, column: str) -> int | None:
        """The index of a column, blind to case and spaces."""
        if column in self.columns:
            return self.columns.index(column)
        found = [index for index, name in enumerate(self.columns) if _key(name) == _key(column)]
        if len(found) > 1:
            names = " and ".join(_shown(self.columns[index]) for index in found)
            raise BadInput(f"{self.name}: the columns {names} could each be {_shown(column)}. Rename one.")
        return found[0] if found else None

    def texts(self, column: str | int) -> list[str]:
        index = self._index(column)
        return [row[index] for row in self.rows]

    def names(self, column: str | int) -> list[str]:
        """Cells that name something, such as a page or a writer. See `as_name`."""
        return list(map(as_name, self.texts(column)))

    def numbers(self, column: str | int) -> NDArray[np.float64]:
        """A column's values, all finite. An empty cell, a word or a doubtful 1,234 is refused."""
        cells = self.texts(column)
        if (values := self._plain_numbers(cells)) is not None:
            return values
        habits = Habits.of(set(cells))
        return np.array([self._number(row, column, cell, habits) for row, cell in enumerate(cells)])

    def fault(self, row: int, column: str | int | None, message: str) -> BadInput:
        """An error to raise, which names the file, the line and the column."""
        place = f"{self.name}, line {self.lines[row]}"
        index = self.find(column) if isinstance(column, str) else column
        if index is not None:
            place += f", column {_shown(self.columns[index]) if self.columns[index] else index + 1}"
        elif isinstance(column, str):
            place += f", column {_shown(column)}"
        return BadInput(f"{place}: {message}")

    def _index(self, column: str | int) -> int:
        index = self.find(column) if isinstance(column, str) else column
        if index is None:
            names = ", ".join(map(_shown, self.columns[:30])) + (", …" if len(self.columns) > 30 else "")
            raise BadInput(f"{self.name} has no column {_shown(str(column))}. Its columns are {names}.")
        return index

    def _plain_numbers(self, cells: list[str]) -> NDArray[np.float64] | None:
        """The quick way, for a column with one kind of mark that is surely decimal."""
        joined = "\n".join(cells)
        mark = "," if "," in joined else "."
        if not _ONLY_MARK[mark].fullmatch(joined):
            return None
        given = mark not in joined or (mark == "." and self.decimal_point)
        if not given and all(DOUBTFUL.fullmatch(cell) for cell in cells if mark in cell):
            return None
        with suppress(ValueError):
            pointed = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
            values = np.fromiter(map(float, pointed), np.float64, len(cells))
            if np.isfinite(values).all():
                return values
        return None

    @cached_property
    def _habits(self) -> Habits:
        return Habits.of(set(chain.from_iterable(self.rows[:_ROWS_FOR_HABITS])))

    def _number(self, row: int, column: str | int, cell: str, habits: Habits) -> float:
        if not cell:
            raise self.fault(row, column, "the cell is empty. Enter a number, or delete the row.")
        marks = possible_marks(cell)
        if doubtful := DOUBTFUL.fullmatch(cell):
            marks = [self._settle(row, column, doubtful, habits)]
        value = value_of(cell, marks[0]) if marks else None
        if value is None:
            raise self.fault(row, column, f"{_shown(cell)} is not a number. Correct it, or delete the row.")
        return value

    def _settle(self, row: int, column: str | int, doubtful: re.Match[str], habits: Habits) -> str:
        """The decimal mark of 1.234 or 1,234: by the format, else its column, else the whole table."""
        cell, seen = doubtful[0], doubtful[1]
        if seen == "." and self.decimal_point:
            mark = None if "," in habits.decimal else "."
        else:
            mark = (habits if habits.decimal else self._habits).decimal_mark(seen)
        if mark is None:
            whole = cell.replace(seen, "")
            raise self.fault(
                row,
                column,
                f'"{cell}" could be a fraction or the whole number {whole}. Write {cell}0 for the fraction, '
                "or save the numbers without a thousands separator.",
            )
        return mark
