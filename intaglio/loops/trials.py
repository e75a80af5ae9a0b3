"""Mock cases among the background's writers, with pages and writers kept apart."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from intaglio.loops.sets import Floats, Indices, Texts

SPLITS = 5
"""The most mock questioned documents from one writer: more would widen the bounds without adding writers."""
PAIRWISE_UP_TO = 15
OTHERS_MET = 7
LARGEST_PANEL = 25

Split = tuple[Indices, Indices]
"""The rows of a mock reference, and those of a mock questioned document."""


def has_pages(pages: Texts) -> bool:
    return len(set(pages.tolist()) - {""}) > 1


def split_writer(pages: Texts, reference: int, questioned: int) -> list[Split]:
    """Divide one writer's loops in up to SPLITS ways, as near to the wanted numbers as they allow."""
    paged = has_pages(pages)
    rows = np.flatnonzero(pages != "") if paged else np.arange(len(pages))
    if len(rows) < 2:
        return []
    size = min(questioned, max(len(rows) - reference, len(rows) // 2))
    if paged:
        sheets = [rows[pages[rows] == page] for page in dict.fromkeys(pages[rows].tolist())]
        blocks = _page_blocks(sheets, size)
    else:
        starts = np.linspace(0, len(rows) - size, min(SPLITS, len(rows) // size)).astype(int)
        blocks = [rows[start : start + size] for start in starts]

    splits = []
    for block in blocks:
        rest = rows[~np.isin(pages[rows], pages[block])] if paged else np.delete(rows, block)
        # Of the rest, the loops farthest from the block are the least likely to share its sitting.
        rest = np.roll(rest, -np.searchsorted(rest, block[0]))
        spare = max(len(rest) - reference, 0) // 2
        splits.append((rest[spare : spare + reference], block))
    return splits


def _page_blocks(sheets: list[Indices], size: int) -> list[Indices]:
    """A block from each page in turn, filled up from the next pages, then further blocks of long pages."""
    blocks = []
    for first in range(0, len(sheets), max(1, len(sheets) // SPLITS)):
        block = sheets[first]
        for sheet in (sheets[first + 1 :] + sheets[:first])[:-1]:
            if len(block) >= size / 2:
                break
            block = np.concatenate([block, sheet])
        blocks.append(block[:size])
    for start in range(size, SPLITS * size, size):
        blocks += [sheet[start : start + size] for sheet in sheets if len(sheet) >= start + size]
    return blocks[:SPLITS]


@dataclass(frozen=True)
class Panel:
    """Writers who are held out together, and the ordered pairs of them that are compared meanwhile."""

    writers: tuple[int, ...]
    pairs: tuple[tuple[int, int], ...]


def panels(writers: int) -> list[Panel]:
    """Hold out every writer and pair of a small background, and a fifth at a time of a larger one."""
    if writers <= PAIRWISE_UP_TO:
        groups = [group for size in (1, 2) for group in itertools.combinations(range(writers), size)]
    else:
        count = max(5, math.ceil(writers / LARGEST_PANEL))
        # RandomState's stream is frozen, so a later NumPy gives the same ratio.
        random = np.random.RandomState(0)
        rounds = [random.permutation(writers) for _ in range(math.ceil(OTHERS_MET / (writers / count - 1)))]
        groups = [tuple(order[start::count].tolist()) for order in rounds for start in range(count)]
    met: set[tuple[int, int]] = set()
    result = []
    for group in groups:
        pairs = tuple((one, two) for one in group for two in group if (one, two) not in met)
        met.update(pairs)
        if pairs:
            result.append(Panel(group, pairs))
    return result


@dataclass(frozen=True)
class Trials:
    """Comparisons between mock samples, of which 2k is the reference and 2k + 1 the questioned of split k."""

    held_out: Floats
    """[panel, writer]: 1 for the panel's own writers."""
    comparisons: Indices
    """Rows of (panel, reference sample, questioned sample)."""
    writers: Indices
    """Rows of (writer of the reference, writer of the questioned)."""

    @property
    def same(self) -> NDArray[np.bool_]:
        same: NDArray[np.bool_] = self.writers[:, 0] == self.writers[:, 1]
        return same


def plan_trials(split_counts: Indices) -> Trials:
    """Within each panel, set every mock questioned document against one mock reference of each writer."""
    plan = panels(len(split_counts))
    held_out = np.zeros((len(plan), len(split_counts)))
    for index, panel in enumerate(plan):
        held_out[index, list(panel.writers)] = 1
    pairs = np.array([(index, *pair) for index, panel in enumerate(plan) for pair in panel.pairs])
    pair, split = np.nonzero(np.arange(SPLITS) < split_counts[pairs[:, 2], None])
    panel_index, reference, questioned = pairs[pair].T
    first = np.cumsum(split_counts) - split_counts
    samples = 2 * (first[reference] + split % split_counts[reference]), 2 * (first[questioned] + split) + 1
    return Trials(held_out, np.column_stack([panel_index, *samples]), pairs[pair, 1:])
