"""A signature is a false document's row of checks. A table of them is an int8 array, documents x checks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from intaglio.errors import BadInput
from intaglio.progress import Progress, silent

REPRODUCED, FAILED, UNEXAMINED = 1, 0, -1
MAX_CHECKS = 2000

Cells = NDArray[np.int8]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Words = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class SignatureTable:
    documents: tuple[str, ...]
    checks: tuple[str, ...]
    cells: Cells


@dataclass(frozen=True)
class Pattern:
    """The checks that some documents reproduce (`has`) and fail (`lacks`), as column numbers."""

    has: tuple[int, ...]
    lacks: tuple[int, ...]

    @classmethod
    def of(cls, attributes: Flags) -> Pattern:
        """Read one row as `attributes_of` writes it."""
        return cls(positions(attributes[0::2]), positions(attributes[1::2]))


def positions(flags: Flags) -> tuple[int, ...]:
    return tuple(np.flatnonzero(flags).tolist())


def as_cells(table: ArrayLike, examined: ArrayLike | None = None) -> Cells:
    """Accept Booleans or 1, 0 and -1. Where `examined` is false, the table's own value is ignored."""
    values = np.asarray(table)
    if values.ndim != 2:
        raise BadInput("A signature table has a row for each document and a column for each check.")
    if values.shape[1] > MAX_CHECKS:
        raise BadInput(f"The table has {values.shape[1]:,} checks. Keep at most {MAX_CHECKS:,}.")
    if examined is not None:
        if np.shape(examined) != values.shape:
            raise BadInput(f"The table's shape is {values.shape}, but `examined` is {np.shape(examined)}.")
        values = np.where(np.asarray(examined, bool), values, np.int8(UNEXAMINED))
    if values.dtype != bool and not np.all((values == 1) | (values == 0) | (values == -1)):
        raise BadInput("A cell is 1 (reproduced), 0 (failed) or -1 (not examined).")
    return np.ascontiguousarray(values, np.int8)


def as_signature(signature: ArrayLike, checks: int) -> Cells:
    if np.shape(signature) != (checks,):
        raise BadInput(f"The signature needs a value for each of the {checks} checks, -1 if not examined.")
    return np.asarray(as_cells(np.asarray(signature)[None])[0])


def as_counts(counts: ArrayLike | None, rows: int) -> Indices:
    """How many documents each row stands for: one, unless the caller has merged equal rows."""
    if counts is None:
        return np.ones(rows, np.int64)
    found = np.asarray(counts, np.int64)
    if found.shape != (rows,) or (found < 1).any():
        raise BadInput(f"Give a count of at least 1 for each of the {rows} rows.")
    return found


def attributes_of(cells: Cells) -> Flags:
    """Set the table beside its complement: column 2j is "has check j", column 2j + 1 is "lacks it"."""
    attributes = np.empty((*cells.shape[:-1], 2 * cells.shape[-1]), bool)
    np.equal(cells, REPRODUCED, out=attributes[..., 0::2])
    np.equal(cells, FAILED, out=attributes[..., 1::2])
    return attributes


def pack(flags: Flags) -> Words:
    """Turn the last axis into 64-bit words, at least one: flag i is bit i % 64 of word i // 64."""
    width = flags.shape[-1]
    words = max(1, -(-width // 64))
    padded = np.zeros((*flags.shape[:-1], 64 * words), bool)
    padded[..., :width] = flags
    return np.packbits(padded, bitorder="little").view(np.uint64).reshape(*flags.shape[:-1], words)


def unpack(words: Words, width: int) -> Flags:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=width, bitorder="little").view(bool)


def keys_of(words: Words) -> NDArray[Any]:
    """One sortable value for each row."""
    if words.shape[1] == 1:
        return words[:, 0]
    return np.ascontiguousarray(words).view(f"V{8 * words.shape[1]}")[:, 0]


def unique_rows(words: Words) -> Words:
    keys = np.sort(keys_of(words))
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return keys[first].view(np.uint64).reshape(-1, words.shape[1])


def size_of(words: Words) -> Indices:
    """The number of flags set in each row."""
    return np.asarray(np.bitwise_count(words).sum(axis=-1, dtype=np.int64))


def containing(rows: Words, part: Words) -> Flags:
    return np.asarray(((rows & part) == part).all(axis=-1))


def minimal_sets(sets: Words, progress: Progress = silent) -> Words:
    """The distinct rows that contain no other row, the smallest first."""
    rest = unique_rows(sets)
    sizes = size_of(rest)
    minimal = [rest[:0]]
    while len(rest):
        # Sets of one size cannot contain each other, so only the larger ones need comparing.
        smallest = sizes == sizes.min()
        minimal.append(rest[smallest])
        rest, sizes = rest[~smallest], sizes[~smallest]
        start = 0
        while start < len(minimal[-1]) and len(rest):
            progress(0, "Comparing signatures")
            parts = minimal[-1][start : start + 1 + (1 << 18) // rest.size]
            kept = ~containing(rest[None], parts[:, None]).any(axis=0)
            rest, sizes, start = rest[kept], sizes[kept], start + len(parts)
    return np.vstack(minimal)


def distinct_signatures(table: ArrayLike) -> tuple[Cells, Indices, Indices]:
    """Return the distinct rows, how many documents have each, and each document's row among them."""
    cells = as_cells(table)
    _, first, row, counts = np.unique(
        keys_of(pack(attributes_of(cells))), return_index=True, return_inverse=True, return_counts=True
    )
    return cells[first], counts, row


def checks_needed(checks: int) -> int:
    """The fewest examined checks on which a signature may be linked: six, or two thirds of a short list."""
    return max(1, min(6, -(-2 * checks // 3)))


def too_few_checks(cells: Cells) -> Flags:
    return np.asarray((cells != UNEXAMINED).sum(axis=-1) < checks_needed(cells.shape[-1]))


def fails_everything(cells: Cells) -> Flags:
    """Such a signature says nothing about its forger."""
    return np.asarray(~(cells == REPRODUCED).any(axis=-1))
