"""Whole concept lattices, mixed (Ojeda-Aciego and Rodríguez-Jiménez, doi:10.1002/cmm4.1124) and classic.

A concept is a set of documents (its extent) with all that they have and lack in common (its intent).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from intaglio.errors import BadInput
from intaglio.lattice.bitsets import NONE, Context
from intaglio.lattice.close_by_one import fill_slots, list_extents, lower_neighbours, walk_concepts
from intaglio.lattice.signatures import (
    Cells,
    Flags,
    Indices,
    Pattern,
    Words,
    as_cells,
    attributes_of,
    pack,
    unique_rows,
    unpack,
)
from intaglio.progress import Progress, silent

MAX_CONCEPTS = 100_000_000
"""800 MB of intents. It is divided by the words in an intent: one for each 32 checks, or 64 if classic."""
MAX_COUNTED = 500_000_000
MAX_WITH_EDGES = 5_000_000
SLICE = 1 << 26
"""Word operations between two reports of progress."""


class TooManyConcepts(BadInput):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"This lattice has more than {limit:,} concepts, so the work was stopped. Look at the "
            "neighbourhood of one signature, the failures-only lattice or the overview instead, or keep "
            "fewer checks. Matching, checklists and series do not need the whole lattice."
        )


@dataclass(frozen=True, eq=False)
class Concepts:
    """Every concept of a table. The top is first, and the bottom is last if no document has everything."""

    cells: Cells
    columns: Indices  # the column of `attributes_of(cells)` behind each bit of an intent
    context: Context
    intents: Words

    def __len__(self) -> int:
        return len(self.intents)

    def attributes(self, start: int = 0, stop: int | None = None) -> Flags:
        """Intents as rows of flags: column 2j is "has check j", column 2j + 1 is "lacks it"."""
        intents = self.intents[start:stop]
        flags = np.zeros((len(intents), 2 * self.cells.shape[1]), bool)
        flags[:, self.columns] = unpack(intents, len(self.columns))
        return flags

    def patterns(self) -> list[Pattern]:
        return [Pattern.of(row) for row in self.attributes()]

    def extents(self) -> Iterator[Indices]:
        """The documents of each concept in turn, as row numbers."""
        documents = len(self.cells)
        present = pack(attributes_of(self.cells)[:, self.columns].T)
        rows = pack(np.ones(documents, bool))
        words = np.empty((1, len(rows)), np.uint64)
        batch = max(1, (1 << 22) // max(1, documents))
        for start in range(0, len(self), batch):
            intents = self.intents[start : start + batch]
            members, ends = np.empty(len(intents) * documents, np.int64), np.empty(len(intents), np.int64)
            list_extents(intents, present, rows, words, members, ends)
            members = members[: ends[-1]].copy()
            first = 0
            for end in ends.tolist():
                yield members[first:end]
                first = end

    def edges(self, progress: Progress = silent) -> NDArray[np.int32]:
        """The Hasse diagram, as rows of (upper concept, lower concept)."""
        if len(self) > MAX_WITH_EDGES:
            raise TooManyConcepts(MAX_WITH_EDGES)
        slots = np.full(2 << len(self).bit_length(), -1, np.int32)
        fill_slots(self.intents, slots)
        context = self.context
        width, length, blocks = len(self.columns) + 1, len(context.rows), len(context.attributes)
        arrays = (context.present, context.absent, context.rows, context.attributes)
        scratch = (
            np.empty((2, length), np.uint64),
            np.empty((2, length), np.int64),
            np.empty(blocks, np.uint64),
            np.empty((width, blocks), np.uint64),
        )
        batch = max(1, min(len(self), SLICE // (width * blocks * (length + 16))))
        out = np.empty((batch * width, 2), np.int32)
        parts = []
        for start in range(0, len(self), batch):
            progress(start / len(self), "Joining the concepts")
            stop = min(start + batch, len(self))
            found = lower_neighbours(arrays, self.intents, slots, start, stop, scratch, out)
            parts.append(out[:found].copy())
        return np.concatenate(parts)


def mixed_concepts(
    table: ArrayLike,
    examined: ArrayLike | None = None,
    *,
    limit: int | None = None,
    progress: Progress = silent,
) -> Concepts:
    """Compute every intent of the table set beside its complement. An unexamined cell supports neither."""
    return _collect(as_cells(table, examined), False, limit, progress)


def classic_concepts(
    table: ArrayLike,
    examined: ArrayLike | None = None,
    *,
    limit: int | None = None,
    progress: Progress = silent,
) -> Concepts:
    """Compute every intent over the reproduced checks alone."""
    return _collect(as_cells(table, examined), True, limit, progress)


def count_concepts(
    table: ArrayLike, *, classic: bool = False, limit: int | None = None, progress: Progress = silent
) -> int:
    """Count the concepts without keeping them, in constant memory."""
    _, context = prepare(as_cells(table), classic)
    room = np.empty((1 << 16, len(context.attributes)), np.uint64)
    limit = MAX_COUNTED // room.shape[1] if limit is None else limit
    return _enumerate(context, classic, room, limit, progress, keep=False)


def prepare(cells: Cells, classic: bool) -> tuple[Indices, Context]:
    """Choose the order of attributes, which decides how many closures are tried in vain."""
    width = 2 * cells.shape[1]
    table = unpack(unique_rows(pack(attributes_of(cells))), width)
    support = table.sum(axis=0).reshape(-1, 2)
    if classic:
        columns = 2 * np.argsort(support[:, 0], kind="stable")
    else:
        checks = np.argsort(-support.min(axis=1), kind="stable")
        rarer = 2 * checks + support[checks].argmin(axis=1)
        columns = np.column_stack([rarer, rarer ^ 1]).ravel()
    return columns, Context.of(table[:, columns])


def start_stack(context: Context, levels: int) -> tuple[Words, Indices, Indices, Words, Words, Words, Words]:
    """What a depth-first walk keeps at each level, filled in for the top concept."""
    length, blocks = len(context.rows), len(context.attributes)
    words, places = np.zeros((levels, length), np.uint64), np.zeros((levels, length), np.int64)
    counts = np.zeros(levels, np.int64)
    intents, todo, alive = np.zeros((3, levels, blocks), np.uint64)
    words[0], places[0], counts[0] = context.rows, np.arange(length), length
    intents[0] = context.top()
    todo[0] = context.attributes & ~intents[0]
    asleep = np.zeros((levels, len(context.present), blocks), np.uint64)
    return words, places, counts, intents, todo, alive, asleep


def _collect(cells: Cells, classic: bool, limit: int | None, progress: Progress) -> Concepts:
    columns, context = prepare(cells, classic)
    blocks = len(context.attributes)
    limit = MAX_CONCEPTS // blocks if limit is None else limit
    # Memory is only reserved here: a page is taken when an intent is written to it.
    intents = np.empty((min(limit, 2 ** min(context.row_count, len(columns))) + 2, blocks), np.uint64)
    count = _enumerate(context, classic, intents, limit, progress, keep=True)
    intents.resize((count, blocks), refcheck=False)
    return Concepts(cells, columns, context, intents)


def _enumerate(
    context: Context, classic: bool, room: Words, limit: int, progress: Progress, *, keep: bool
) -> int:
    stack = start_stack(context, min(len(context.present), context.row_count) + 2)
    opposed, wide = NONE if classic else ~NONE, room.shape[1] if room.shape[1] > 1 else None
    room[0] = context.top()
    level, count = 0, 1
    while level >= 0 and count <= limit:
        progress(count / (limit + 1), f"{count:,} concepts found")
        out = room[count:] if keep else room
        level, found = walk_concepts(context.present, context.absent, stack, level, opposed, wide, out, SLICE)
        count += found
    complete_rows = np.bitwise_and.reduce(np.vstack([context.rows, context.present]))
    bottom = context.row_count > 0 and not complete_rows.any()
    if count + bottom > limit:
        raise TooManyConcepts(limit)
    if bottom and keep:
        room[count] = context.attributes
    return count + bottom
