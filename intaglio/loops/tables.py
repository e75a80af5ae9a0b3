"""Loops to and from tables.

Columns are `writer`; optionally `page`, `character`, `loop`, `procedure` and `unit`; and either `area` with
coefficients `a1, b1, …` divided by √area, or raw coefficients `a0, a1, b1, …`. Others are ignored.
"""

import math
import re
from pathlib import Path

import numpy as np

from intaglio.errors import BadInput
from intaglio.loops.sets import UNSTATED, Floats, LoopSet, Texts
from intaglio.tables import Table, read_table

NORMALISED = "imported: area and normalised coefficients"
RAW = "imported: raw coefficients"
RAW_MARK = " (raw coefficients)"
"""Raw coefficients give other features than normalised ones, whatever their procedure is called."""
LARGEST = 1e12


def read_loops(
    source: Path | bytes,
    name: str | None = None,
    *,
    writer: str | None = None,
    character: str = "",
    procedure: str | None = None,
    unit: str | None = None,
) -> LoopSet:
    """Read a CSV, TSV or xlsx table. The keyword arguments stand in for columns that it lacks."""
    table = read_table(source, name)
    if not table.rows:
        raise BadInput(f"{table.name} has no loops: there are no rows below its header.")
    named = (re.fullmatch(r"[ab](\d{1,4})", column.lower().replace(" ", "")) for column in table.columns)
    orders = range(1, 1 + max((int(match[1]) for match in named if match), default=0))
    raw = not _has(table, "area")
    if not orders or (raw and not _has(table, "a0")):
        raise BadInput(
            f"{table.name} is not a table of loops. It needs the columns area, a1, b1, a2, b2 … with "
            "coefficients divided by √area, or a0, a1, b1, a2, b2 … with raw ones."
        )
    a, b = (np.column_stack([_numbers(table, f"{series}{k}") for k in orders]) for series in "ab")
    if raw:
        # Sized as the circle of the mean radius, the features are ln a₀ and each coefficient over a₀.
        root = _sizes(table, "a0")[:, None] * math.sqrt(math.pi)
        areas, a, b = root[:, 0] ** 2, a / root, b / root
        a0 = np.full(len(a), 1 / math.sqrt(math.pi))
    else:
        areas = _sizes(table, "area")
        if _has(table, "a0") and np.median(table.numbers("a0")) > 1:
            raise BadInput(
                f"{table.name} has an area, but its a0 shows that the coefficients are not divided by √area. "
                "Divide them, or delete the column area."
            )
        a0 = np.sqrt(np.maximum(1 / math.pi - (a**2 + b**2).sum(axis=1) / 2, 0))

    writers = _texts(table, "writer", writer, complete=True)
    labels = _texts(table, "loop", "")
    if len(set(labels.tolist()) - {""}) < len(labels):
        labels = np.array([f"line {line}" for line in table.lines])
    procedure = _only(table, "procedure", procedure) or (RAW if raw else NORMALISED)
    return LoopSet(
        procedure + RAW_MARK if raw and not is_raw(procedure) else procedure,
        _only(table, "unit", unit) or UNSTATED,
        labels,
        writers,
        _texts(table, "page", ""),
        _texts(table, "character", character),
        areas,
        np.column_stack([a0, a]),
        np.column_stack([np.zeros(len(b)), b]),
    )


def is_raw(procedure: str) -> bool:
    """Programs scale raw coefficients as they please, so such loops have a size only beside each other."""
    return procedure == RAW or procedure.endswith(RAW_MARK)


def loop_table(loops: LoopSet) -> tuple[list[str], list[list[str | float]]]:
    """Columns and rows for `intaglio.tables.write_csv` or `write_xlsx`, which `read_loops` reads back."""
    columns = ["loop", "writer", "page", "character", "procedure", "unit", "area"]
    columns += [f"{series}{k}" for k in range(1, loops.harmonics + 1) for series in "ab"]
    rows: list[list[str | float]] = [
        [loop.label, loop.writer, loop.page, loop.character, loops.procedure, loops.unit, loop.area, *shape]
        for loop, shape in zip(loops, loops.features(loops.harmonics)[:, 1:].tolist(), strict=True)
    ]
    return columns, rows


def _has(table: Table, column: str) -> bool:
    return table.find(column) is not None


def _numbers(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    for row in np.flatnonzero(np.abs(values) > LARGEST)[:1].tolist():
        raise table.fault(row, column, f"{values[row]:g} is too large to be a loop's. Correct it.")
    return values


def _sizes(table: Table, column: str) -> Floats:
    values = _numbers(table, column)
    for row in np.flatnonzero(values <= 0)[:1].tolist():
        raise table.fault(row, column, f"a loop's size must be above zero, and this is {values[row]:g}.")
    return values


def _texts(table: Table, column: str, default: str | None, complete: bool = False) -> Texts:
    if default is not None and not _has(table, column):
        return np.full(len(table.rows), default)
    texts = table.names(column)
    if complete and "" in texts:
        raise table.fault(texts.index(""), column, f"the {column} is missing. Fill it in on every row.")
    return np.array(texts)


def _only(table: Table, column: str, stated: str | None) -> str | None:
    """The one value of a column, which must agree with any that the caller states."""
    values = set(_texts(table, column, "").tolist()) - {""} | ({stated} if stated else set())
    if len(values) > 1:
        listed = " and ".join(f"“{value}”" for value in sorted(values)[:3])
        raise BadInput(f"{table.name} is given more than one {column}: {listed}. A set of loops has one.")
    return next(iter(values), None)
