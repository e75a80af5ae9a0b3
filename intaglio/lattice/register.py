"""Signatures on record with their series, kept current as documents arrive, change and are withdrawn."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from intaglio.lattice.matching import KnownSignatures
from intaglio.lattice.mixture import SeriesModel, votes_of
from intaglio.lattice.signatures import Indices, as_cells, fails_everything, too_few_checks


class Register(KnownSignatures):
    """A row for each document, under the caller's positive `keys`, with its `series` (0 for none) and `days`.

    A register never changes, so threads can share it. A revision computes only the rows that changed.
    To the mixture model a document in no series is a group of one, named by its negated key.
    """

    def __init__(self, checks: int) -> None:
        super().__init__(np.zeros((0, checks), np.int8))
        self.keys = self.series = self.days = self.groups = np.zeros(0, np.int64)
        self._names = self._sizes = np.zeros(0, np.int64)
        self._votes = np.zeros((0, checks), np.int64)

    def revised(
        self, keys: ArrayLike, table: ArrayLike, series: ArrayLike, days: ArrayLike, withdrawn: ArrayLike = ()
    ) -> Self:
        """Add or replace the documents with these ascending `keys`, and drop the `withdrawn` ones."""
        keys, series, days, withdrawn = (np.asarray(one, np.int64) for one in (keys, series, days, withdrawn))
        changed = KnownSignatures(as_cells(table))
        groups = np.where(series > 0, series, -keys)
        groups[too_few_checks(changed.cells) | fails_everything(changed.cells)] = 0
        replaced, dropped = self.rows_of(keys), self.rows_of(withdrawn)
        sources = np.searchsorted(keys, self.keys[replaced])
        added = np.delete(np.arange(len(keys)), sources)

        def spliced(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            both = np.concatenate([old, new[added]])
            both[replaced] = new[sources]
            return np.delete(both, dropped, axis=0) if len(dropped) else both

        revised = copy(self)
        revised.cells, revised.rows = spliced(self.cells, changed.cells), spliced(self.rows, changed.rows)
        revised.keys, revised.groups = spliced(self.keys, keys), spliced(self.groups, groups)
        revised.series, revised.days = spliced(self.series, series), spliced(self.days, days)
        revised.counts = np.broadcast_to(np.int64(1), len(revised.keys))
        gone = np.concatenate([replaced, dropped])
        revised._names, revised._sizes, revised._votes = self._regrouped(
            np.concatenate([groups, self.groups[gone]]),
            np.repeat([1, -1], [len(keys), len(gone)]),
            np.vstack([votes_of(changed.cells), -votes_of(self.cells[gone])]),
        )
        return revised

    def rows_of(self, keys: ArrayLike) -> Indices:
        """The rows of those of the keys that are on record, in the order of the rows."""
        return np.flatnonzero(np.isin(self.keys, keys))

    def blanked(self, rows: Indices) -> Self:
        """For a search among the rest: these rows read as not examined."""
        rest = copy(self)
        rest.rows = self.rows.copy()
        rest.rows[rows] = 0
        return rest

    def mixture(
        self, rates: SeriesModel, without: ArrayLike = (), barred: ArrayLike = ()
    ) -> tuple[SeriesModel, Indices]:
        """The model over today's groups at the given rates, and the name of each of its series.

        It leaves out the rows `without`, so that they can be weighed against the rest, and the `barred` groups.
        """
        rows = np.asarray(without, np.int64)
        names, sizes, votes = self._regrouped(
            self.groups[rows], np.full(len(rows), -1), -votes_of(self.cells[rows])
        )
        kept = ~np.isin(names, barred)
        return replace(rates, sizes=sizes[kept], votes=votes[kept]), names[kept]

    def _regrouped(self, groups: Indices, sizes: Indices, votes: Indices) -> tuple[Indices, Indices, Indices]:
        names = np.union1d(self._names, groups)
        old, new = np.searchsorted(names, self._names), np.searchsorted(names, groups)
        all_sizes, all_votes = np.zeros(len(names), np.int64), np.zeros((len(names), self.checks), np.int64)
        all_sizes[old], all_votes[old] = self._sizes, self._votes
        np.add.at(all_sizes, new, sizes)
        np.add.at(all_votes, new, votes)
        kept = (all_sizes > 0) & (names != 0)
        return names[kept], all_sizes[kept], all_votes[kept]
