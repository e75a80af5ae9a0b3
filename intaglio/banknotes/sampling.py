"""Seeded folds and samples."""

import numpy as np

from intaglio.banknotes.notes import Flags, Indices


def shuffled(count: int) -> Indices:
    # RandomState's stream is frozen across NumPy releases, so a re-run gets the same folds.
    return np.random.RandomState(0).permutation(count)


def sample(count: int, limit: int) -> Indices:
    """At most `limit` of `count` rows, in their order."""
    return np.sort(shuffled(count)[:limit])


def count_units(units: Indices) -> int:
    return int(np.count_nonzero(np.bincount(units)))


def folds(units: Indices, forged: Flags, count: int) -> list[Flags]:
    """The test rows of up to `count` folds, which keep each unit whole and share out both classes."""
    _, unit = np.unique(units, return_inverse=True)
    sizes = np.bincount(unit)
    # Sorted by share of forgeries and then dealt like cards, each class reaches as many folds as it can.
    order = np.lexsort((shuffled(len(sizes)), -sizes, np.bincount(unit, forged) / sizes))
    fold = (np.argsort(order) % count)[unit]
    return [fold == number for number in range(min(count, len(sizes)))]
