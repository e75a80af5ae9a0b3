"""The canonical (Duquenne-Guigues) basis: the fewest implications from which all that hold follow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from intaglio.errors import BadInput
from intaglio.lattice.bitsets import NONE, ONE, aligned, bit, kernel, lowest, narrow, spoiled, take_highest
from intaglio.lattice.concepts import SLICE, prepare, start_stack
from intaglio.lattice.signatures import Pattern, as_cells, attributes_of, pack, unpack
from intaglio.progress import Progress, silent

MAX_IMPLICATIONS = 100_000
MAX_WORK = 1 << 33
"""Vector operations: about half a minute. The walk passes every concept, however few the implications."""


@dataclass(frozen=True)
class Implication:
    """Each of the `support` documents that fit `premise` also fits `conclusion`.

    With no support it says that the premise has never been seen, and concludes everything.
    """

    premise: Pattern
    conclusion: Pattern
    support: int


def canonical_basis(
    table: ArrayLike,
    examined: ArrayLike | None = None,
    *,
    classic: bool = False,
    limit: int = MAX_IMPLICATIONS,
    progress: Progress = silent,
) -> list[Implication]:
    """Return the basis of the table beside its complement (or alone, if `classic`), best supported first."""
    cells = as_cells(table, examined)
    columns, context = prepare(cells, classic)
    blocks, groups = len(context.attributes), limit // 64 + 1
    levels = min(len(columns), context.row_count + 1) + 2
    premises, conclusions = aligned((groups, blocks, 64)), np.zeros((64 * groups, blocks), np.uint64)
    conclusions[0] = context.top()
    size = int(conclusions[0].any())  # What all documents share follows from the empty premise.
    scratch = (
        np.zeros((levels, groups), np.uint64),
        np.zeros((1, blocks), np.uint64),
        np.arange(blocks)[None].copy(),
    )
    arrays = (context.present, context.absent, context.attributes)
    stack = start_stack(context, levels)
    level = work = 0
    while level >= 0 and size <= limit and work < MAX_WORK:
        progress(max(size / (limit + 1), work / MAX_WORK), f"{size:,} implications found")
        level, size = _walk(arrays, stack, level, premises, conclusions, size, scratch, SLICE)
        work += SLICE
    if level >= 0 or size > limit:
        cause = f"more than {limit:,} implications" if size > limit else "too many concepts to search"
        raise BadInput(
            f"This table has {cause}, so the work was stopped. Ask what one partial signature implies "
            "instead, use reproduced checks alone (the classic basis), or keep fewer checks."
        )

    before, after = np.zeros((2, size, 2 * cells.shape[1]), bool)
    before[:, columns] = unpack(premises.transpose(0, 2, 1).reshape(-1, blocks)[:size], len(columns))
    after[:, columns] = unpack(conclusions[:size], len(columns))
    documents = np.vstack([pack(attributes_of(cells).T), pack(np.ones(len(cells), bool))])
    basis = [
        Implication(
            Pattern.of(premise),
            Pattern.of(conclusion & ~premise),
            int(np.bitwise_count(np.bitwise_and.reduce(documents[np.append(premise, True)])).sum()),
        )
        for premise, conclusion in zip(before, after, strict=True)
    ]
    return sorted(basis, key=lambda rule: (-rule.support, len(rule.premise.has) + len(rule.premise.lacks)))


@kernel
def _walk(
    context: Any, stack: Any, level: int, premises: Any, conclusions: Any, size: int, scratch: Any, work: int
) -> tuple[int, int]:
    """Walk the sets that the implications found so far close, subsets first, as `walk_concepts` does.

    Such a set is an intent or else the premise of the next implication (as in LinCbO, Janoštík, Konečný and
    Krajča 2021). Premises are stored 64 abreast, so one vector test finds those that a set contains.
    `applied` marks the implications that a level has used. Returns the level and the size of the basis.
    """
    present, absent, attributes = context
    words, places, counts, intents, todo, alive, asleep = stack
    applied, outside, in_order = scratch
    blocks = len(attributes)
    while level >= 0 and size < len(conclusions) and work > 0:
        j = take_highest(todo, level, blocks)
        if j < 0:
            level -= 1
            continue
        below, home = level + 1, j >> 6
        for b in range(blocks):
            alive[level, b] |= asleep[level, j, b]
            asleep[level, j, b] = NONE
            outside[0, b] = ~intents[level, b]
        outside[0, home] ^= bit(j)
        count = narrow(words, places, level, counts[level], present, j)
        short = NONE
        for b in range(blocks):
            intents[below, b] = attributes[b] & ~spoiled(absent, b, words, places, below, count)
            short |= intents[below, b] & outside[0, b]

        # Apply implications until the set reaches its intent, gains something before j, or stops growing.
        groups = (size + 63) >> 6
        for group in range(groups):
            applied[below, group] = applied[level, group]
        witness, group, idle = j, groups, 0
        while short and witness == j and idle < groups:
            group = (group if group else groups) - 1
            idle += 1
            work -= blocks
            ready = ~(spoiled(premises, group, outside, in_order, 0, blocks) | applied[below, group])
            if 64 * group + 64 > size:
                ready &= bit(size) - ONE
            applied[below, group] |= ready
            while ready:
                rule = 64 * group + lowest(ready)
                ready &= ready - ONE
                short = NONE
                for b in range(blocks):
                    gained = conclusions[rule, b] & outside[0, b]
                    if gained:
                        outside[0, b] ^= gained
                        witness, idle = min(witness, 64 * b + lowest(gained)), 0
                    short |= intents[below, b] & outside[0, b]
        work -= (count + 4) * blocks

        if short and witness == j:
            for b in range(blocks):
                premises[size >> 6, b, size & 63] = ~outside[0, b]
                conclusions[size, b] = intents[below, b]
                gained = intents[below, b] & outside[0, b]
                if gained:
                    witness = min(witness, 64 * b + lowest(gained))
            size += 1
        if witness < j:
            if todo[level, witness >> 6] & bit(witness):
                asleep[level, witness, home] |= bit(j)
            continue
        for b in range(blocks):
            todo[below, b] = alive[level, b] & ~intents[below, b]
            alive[below, b] = NONE
        alive[level, home] |= bit(j)
        counts[below] = count
        level = below
    return level, size
