"""Questions about one signature against those on record. NumPy alone: a web request asks them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from intaglio.lattice.signatures import (
    FAILED,
    REPRODUCED,
    UNEXAMINED,
    Indices,
    Pattern,
    as_cells,
    as_counts,
    as_signature,
    attributes_of,
    checks_needed,
    containing,
    pack,
    positions,
    size_of,
    unpack,
)

SLIP_ODDS = 0.03
"""What a signature on record still counts for in choosing the next check, for each check that differs."""


@dataclass(frozen=True)
class Match:
    row: int
    documents: int
    compared: int  # checks examined on both
    differing: tuple[int, ...]
    exact: bool  # equal on every check that was examined on the new document


@dataclass(frozen=True)
class Closure:
    """What else holds for all `support` documents that fit a partial signature. Nothing, if none fits."""

    implied: Pattern
    support: int


class KnownSignatures:
    """The signatures of one document model: a row for each document, or distinct rows with their counts."""

    def __init__(self, table: ArrayLike, counts: ArrayLike | None = None) -> None:
        self.cells = as_cells(table)
        self.counts = as_counts(counts, len(self.cells))
        self.checks = self.cells.shape[1]
        self.rows = pack(attributes_of(self.cells))

    def nearest(self, signature: ArrayLike, top: int = 5) -> list[Match]:
        """Return the closest rows: exact ones, then by the checks that differ, then the most fully compared.

        A row that shares too few examined checks with the signature is no evidence, and is left out.
        """
        values = as_signature(signature, self.checks)
        examined = int((values != UNEXAMINED).sum())
        agreeing, differing = self._compare(values)
        compared = agreeing + differing
        rows = np.flatnonzero(compared >= max(1, examined // 2, min(examined, checks_needed(self.checks))))
        rank = differing[rows] * (self.checks + 1) - compared[rows]
        if len(rows) > top > 0:
            close = rank <= np.partition(rank, top - 1)[top - 1]
            rows, rank = rows[close], rank[close]
        return [
            Match(
                row,
                int(self.counts[row]),
                int(compared[row]),
                positions(self.cells[row] + values == REPRODUCED + FAILED),
                bool(agreeing[row] == examined),
            )
            for row in rows[np.lexsort((-self.counts[rows], rank))[:top]].tolist()
        ]

    def exact(self, signature: ArrayLike) -> Indices:
        """Return every row that has all the examined values of the signature."""
        wanted = pack(attributes_of(as_signature(signature, self.checks)))
        return np.flatnonzero(containing(self.rows, wanted))

    def closure(self, signature: ArrayLike) -> Closure:
        """Complete a partial signature. This equals its closure under the canonical basis."""
        rows = self.exact(signature)
        if not len(rows):
            return Closure(Pattern((), ()), 0)
        shared = unpack(np.bitwise_and.reduce(self.rows[rows]), 2 * self.checks)
        given = attributes_of(as_signature(signature, self.checks))
        return Closure(Pattern.of(shared & ~given), int(self.counts[rows].sum()))

    def telling_order(self, signature: ArrayLike) -> list[int]:
        """Return the unexamined checks, the most telling first; ties keep the examiner's order.

        The most telling check divides the documents that resemble the signature most evenly: its answer has
        the highest entropy. Ask again after each answer.
        """
        values = as_signature(signature, self.checks)
        remaining = np.flatnonzero(values == UNEXAMINED)
        if not len(self.rows):
            return list(remaining.tolist())
        agreeing, differing = self._compare(values)
        # A check that was not examined on the recorded document is as likely to agree as not.
        likeness = agreeing * np.log(2) + differing * np.log(2 * SLIP_ODDS)
        rows = np.flatnonzero(likeness > likeness.max() + 3 * np.log(SLIP_ODDS))
        weights = self.counts[rows] * np.exp(likeness[rows] - likeness.max())
        cells = self.cells[rows][:, remaining]
        answers = np.array([np.einsum("d,dc->c", weights, cells == value) for value in (REPRODUCED, FAILED)])
        shares = np.maximum(answers, 1e-300) / np.maximum(answers.sum(axis=0), 1e-300)
        entropy = -(answers * np.log(shares)).sum(axis=0) / weights.sum()
        return list(remaining[np.argsort(-entropy.round(12), kind="stable")].tolist())

    def _compare(self, values: ArrayLike) -> tuple[Indices, Indices]:
        """How many checks agree and how many differ, for each row."""
        attributes = attributes_of(np.asarray(values, np.int8))
        opposite = attributes.reshape(-1, 2)[:, ::-1].ravel()
        return size_of(self.rows & pack(attributes)), size_of(self.rows & pack(opposite))
