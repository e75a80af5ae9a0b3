"""The steps that the compiled lattice kernels share.

A set of rows (an extent) is a list of 64-bit words with their places, so that empty words cost nothing.
A set of attributes (an intent) is one or more blocks of 64 bits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from intaglio.lattice.signatures import Flags, Words, pack, unique_rows, unpack

ONE, NONE = np.uint64(1), np.uint64(0)


def kernel[Returned](function: Callable[..., Returned]) -> Callable[..., Returned]:
    """Compile a function that never allocates. `_nrt=False` spares it the counting of references to arrays."""
    options: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": False}
    return cast(Callable[..., Returned], numba.njit(function, **options))


def step[Returned](function: Callable[..., Returned]) -> Callable[..., Returned]:
    """Compile a function into each kernel that calls it."""
    return cast(Callable[..., Returned], numba.njit(function, inline="always"))


def instruction(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function in LLVM's own terms. Kernels call it without the first argument."""
    return intrinsic(typer)


def aligned(shape: tuple[int, ...]) -> Words:
    """Zeros that start on a cache line, as `spoiled` needs."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 8, np.uint64)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size].reshape(shape)


@dataclass(frozen=True, eq=False)
class Context:
    """The distinct rows of a Boolean table, by column."""

    present: Words  # attribute x word: the rows that have it
    absent: Words  # block x word x attribute in the block: the rows that do not
    rows: Words  # word: all rows
    attributes: Words  # block: all attributes
    row_count: int

    @classmethod
    def of(cls, table: Flags) -> Context:
        width = table.shape[1]
        # Sorting with the first attribute as the highest bit packs each extent into few words.
        distinct = unpack(unique_rows(pack(table[:, ::-1])), width)[:, ::-1]
        present = pack(distinct.T)
        attributes = pack(np.ones(width, bool))
        padded = np.zeros((64 * len(attributes), present.shape[1]), np.uint64)
        padded[:width] = present
        absent = aligned((len(attributes), present.shape[1], 64))
        absent[:] = ~padded.reshape(len(attributes), 64, -1).transpose(0, 2, 1)
        return cls(present, absent, pack(np.ones(len(distinct), bool)), attributes, len(distinct))

    def top(self) -> Words:
        """The attributes that every row has."""
        return pack((self.present == self.rows).all(axis=1))


@instruction
def spoiled(_: Any, lanes: Any, block: Any, words: Any, places: Any, level: Any, count: Any) -> Any:
    """Bit a tells whether `lanes[block, places[level, t], a] & words[level, t]` is set for some t < count.

    Written as one 64-lane vector operation, which LLVM splits into the widest that the processor has.
    Numba's own vectoriser keeps the 64 sums in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def pointer(argument: int, *index: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, list(index))

        vector = ir.VectorType(ir.IntType(64), 64)
        zeros, zero = ir.Constant(vector, None), ir.IntType(64)(0)
        total = cgutils.alloca_once_value(builder, zeros)
        with cgutils.for_range(builder, arguments[5]) as loop:
            word = builder.load(pointer(2, arguments[4], loop.index))
            place = builder.load(pointer(3, arguments[4], loop.index))
            row = builder.bitcast(pointer(0, arguments[1], place, zero), vector.as_pointer())
            repeated = builder.shuffle_vector(
                builder.insert_element(zeros, word, ir.IntType(32)(0)),
                zeros,
                ir.Constant(ir.VectorType(ir.IntType(32), 64), None),
            )
            both = builder.and_(builder.load(row, align=64), repeated)
            builder.store(builder.or_(builder.load(total), both), total)
        return builder.bitcast(builder.icmp_unsigned("!=", builder.load(total), zeros), ir.IntType(64))

    return types.uint64(lanes, types.int64, words, places, types.int64, types.int64), generate


@instruction
def lowest(_: Any, word: Any) -> Any:
    """The place of the lowest set bit; 64 if there is none."""
    return types.int64(types.uint64), lambda _, builder, __, given: builder.cttz(given[0], cgutils.false_bit)


@instruction
def highest(_: Any, word: Any) -> Any:
    """The place of the highest set bit; -1 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.uint64), generate


@step
def bit(attribute: int) -> np.uint64:
    """The attribute's bit within its block."""
    return ONE << np.uint64(attribute & 63)


@step
def narrow(words: Any, places: Any, level: int, count: int, present: Any, attribute: int) -> int:
    """Put the rows of `level` that have the attribute at the next level, and return the words they fill."""
    kept = 0
    for t in range(count):
        place = places[level, t]
        word = words[level, t] & present[np.uint64(attribute), np.uint64(place)]
        words[level + 1, np.uint64(kept)] = word
        places[level + 1, np.uint64(kept)] = place
        kept += word != NONE
    return kept


@step
def take_highest(sets: Any, level: int, blocks: int) -> int:
    """Remove and return the highest attribute of `sets[level]`; -1 if it is empty."""
    for block in range(blocks - 1, -1, -1):
        if sets[level, block]:
            place = highest(sets[level, block])
            sets[level, block] ^= bit(place)
            return int(64 * block + place)
    return -1
