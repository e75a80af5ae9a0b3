"""Compiled kernels that list concepts and the edges between them. Each returns after a slice of its work."""

from typing import Any

import numpy as np

from intaglio.lattice.bitsets import NONE, ONE, bit, kernel, lowest, narrow, spoiled, step, take_highest

EVEN = np.uint64(0x5555555555555555)


@kernel
def walk_concepts(
    present: Any,
    absent: Any,
    stack: Any,
    level: int,
    opposed: np.uint64,
    wide: int | None,
    out: Any,
    work: int,
) -> tuple[int, int]:
    """Close-by-One (Kuznetsov 1993) over the concepts that have rows. Returns the level and the number found.

    A concept's children add one later attribute j each, the last first. A child is new if its closure gains
    nothing before j. If it gains k, then j fails below every sibling that cannot gain k too, so j waits in
    `asleep[level, k]` until k's turn, and for ever if k has none. `alive` is what the next child may try.
    With `opposed`, attributes 2i and 2i + 1 exclude each other. `wide` is None for a single block, which
    compiles the loops over blocks away.
    """
    words, places, counts, intents, todo, alive, asleep = stack
    blocks = 1 if wide is None else wide
    found = 0
    while level >= 0 and found < len(out) and work > 0:
        at = np.uint64(level)
        j = take_highest(todo, at, blocks)
        if j < 0:
            level -= 1
            continue
        below, home = np.uint64(level + 1), np.uint64(j >> 6 if blocks > 1 else 0)
        for b in range(blocks):
            alive[at, b] |= asleep[at, np.uint64(j), b]
            asleep[at, np.uint64(j), b] = NONE
        count = narrow(words, places, level, counts[at], present, j)
        work -= (count + 1) * blocks
        if count == 0:
            continue
        witness, more = -1, NONE
        for b in range(blocks):
            intent = ~spoiled(absent, b, words, places, level + 1, count)
            gained = intent & ~intents[at, b]
            if gained and 64 * b + lowest(gained) < j and b <= np.int64(home):
                witness = 64 * b + lowest(gained)
                if todo[at, b] & bit(witness):
                    asleep[at, np.uint64(witness), home] |= bit(j)
                break
            opposite = (((intent & EVEN) << ONE) | ((intent >> ONE) & EVEN)) & opposed
            children = alive[at, b] & ~(intent | opposite)
            out[np.uint64(found), b] = intents[below, b] = intent
            todo[below, b] = children
            alive[below, b] = NONE
            more |= children
        if witness < 0:
            found += 1
            alive[at, home] |= bit(j)
            counts[below] = count
            level += more != NONE
    return level, found


@step
def load_extent(intents: Any, concept: int, present: Any, rows: Any, words: Any) -> None:
    for w in range(len(rows)):
        words[0, w] = rows[w]
    for b in range(intents.shape[1]):
        rest = intents[concept, b]
        while rest:
            attribute = np.uint64(64 * b + lowest(rest))
            rest &= rest - ONE
            for w in range(len(rows)):
                words[0, w] &= present[attribute, w]


@step
def first_slot(intents: Any, concept: int, slots: Any) -> int:
    mixed = NONE
    for b in range(intents.shape[1]):
        mixed = (mixed ^ intents[concept, b]) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(mixed >> np.uint64(32)) & (len(slots) - 1))


@kernel
def fill_slots(intents: Any, slots: Any) -> None:
    """An open-addressed hash table from intent to concept number. Its length is a power of two."""
    for concept in range(len(intents)):
        slot = first_slot(intents, concept, slots)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = concept


@kernel
def lower_neighbours(
    context: Any, intents: Any, slots: Any, start: int, stop: int, scratch: Any, out: Any
) -> int:
    """Write the edges below concepts `start` to `stop` by Lindig's test (2000), and return their number."""
    present, absent, rows, attributes = context
    words, places, minimal, closures = scratch
    blocks = len(attributes)
    found = 0
    for concept in range(start, stop):
        load_extent(intents, concept, present, rows, words)
        count = 0
        for w in range(len(rows)):
            words[0, count], places[0, count] = words[0, w], w
            count += words[0, count] != NONE
        for b in range(blocks):
            minimal[b] = attributes[b] & ~intents[concept, b]
        neighbours = 0
        for home in range(blocks):
            rest = minimal[home]
            while rest:
                j = 64 * home + lowest(rest)
                rest &= rest - ONE
                kept = narrow(words, places, 0, count, present, j)
                minimal[home] ^= bit(j)
                others = NONE
                for b in range(blocks):
                    closure = attributes[b] & ~spoiled(absent, b, words, places, 1, kept)
                    closures[neighbours, b] = closure
                    others |= closure & minimal[b]
                minimal[home] |= bit(j) * np.uint64(others == NONE)
                neighbours += others == NONE
        for neighbour in range(neighbours):
            slot = first_slot(closures, neighbour, slots)
            b = 0
            while b < blocks:
                if intents[slots[slot], b] == closures[neighbour, b]:
                    b += 1
                else:
                    slot, b = (slot + 1) & (len(slots) - 1), 0
            out[found, 0], out[found, 1] = concept, slots[slot]
            found += 1
    return found


@kernel
def list_extents(intents: Any, present: Any, rows: Any, words: Any, out: Any, ends: Any) -> None:
    """Write the rows of each concept one after another, and where each concept's rows end."""
    found = 0
    for concept in range(len(intents)):
        load_extent(intents, concept, present, rows, words)
        for w in range(len(rows)):
            rest = words[0, w]
            while rest:
                out[found] = 64 * w + lowest(rest)
                rest &= rest - ONE
                found += 1
        ends[concept] = found
