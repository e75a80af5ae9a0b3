"""Each writer's form of each character, and what their other characters lead one to expect of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from intaglio.handwriting.prior import Matrix

GENERAL_SHRINKAGE = 3.0
KIN_SHRINKAGE = 0.3


def deviations(vectors: Matrix, mean: Matrix) -> Matrix:
    """Keep the direction in which each sample leaves its character's mean, but hardly the distance.

    This length normalisation (Garcia-Romero and Espy-Wilson 2011) tames odd samples.
    """
    away = vectors - mean
    away /= np.sqrt(np.einsum("nd,nd->n", away, away) / away.shape[1] + 0.05)[:, None]
    return away


@dataclass(frozen=True)
class Forms:
    """One character in the hands of those `writers` who wrote it, `counts` times each."""

    writers: NDArray[np.int64]
    counts: Matrix
    means: Matrix
    scatter: Matrix
    """Of the samples about their own writer's mean."""

    @classmethod
    def of(cls, samples: Matrix, counts: NDArray[np.int64]) -> Self:
        """`samples` are in the order of their writers, and `counts` has an entry for every writer."""
        writers = np.flatnonzero(counts)
        counts = counts[writers]
        sizes = counts.astype(np.float32)
        sums = np.add.reduceat(samples, counts.cumsum() - counts)
        means = sums / sizes[:, None]
        return cls(writers, sizes, means, samples.T @ samples - sums.T @ means)

    @property
    def freedom(self) -> float:
        return float(self.counts.sum()) - len(self.counts)

    @property
    def trust(self) -> Matrix:
        """A mean's weight: ½ for one sample, rising to 1."""
        return self.counts / (self.counts + 1)


class Habits:
    """Summaries of each writer's other characters: all of them, and those akin to the one at hand."""

    def __init__(self, forms: Sequence[Forms], rows: Sequence[int], kinship: Matrix, writers: int) -> None:
        """`rows` gives each character's place in `kinship`, or -1."""
        self._forms, self._rows = forms, rows
        dimensions = forms[0].means.shape[1]
        self._sums = np.zeros((writers, dimensions), np.float32)
        self._trust = np.full(writers, GENERAL_SHRINKAGE, np.float32)
        for form in forms:
            self._sums[form.writers] += form.trust[:, None] * form.means
            self._trust[form.writers] += form.trust

        peculiar = np.zeros((len(kinship), writers, dimensions), np.float32)
        trust = np.zeros((len(kinship), writers), np.float32)
        for form, row in zip(forms, rows, strict=True):
            if row >= 0:
                peculiar[row, form.writers] = form.trust[:, None] * self.peculiar(form)
                trust[row, form.writers] = form.trust
        self._kin = np.tensordot(kinship, peculiar, 1)
        self._kin /= (kinship @ trust + KIN_SHRINKAGE)[..., None]

    def overall(self) -> Forms:
        """All characters taken as one. A character written once counts as one sample, and never as over two."""
        trust = self._trust - GENERAL_SHRINKAGE
        none = np.zeros((self._sums.shape[1],) * 2, np.float32)
        return Forms(np.arange(len(trust)), 2 * trust, self._sums / trust[:, None], none)

    def general(self, form: Forms) -> Matrix:
        """Each writer's mean deviation over all characters but this one."""
        sums, trust = self._sums.copy(), self._trust.copy()
        sums[form.writers] -= form.trust[:, None] * form.means
        trust[form.writers] -= form.trust
        return sums / trust[:, None]

    def peculiar(self, form: Forms) -> Matrix:
        """What the general habits leave unexplained, for those who wrote the character."""
        return form.means - self.general(form)[form.writers]

    def predictors(self, index: int) -> Matrix:
        general, row = self.general(self._forms[index]), self._rows[index]
        return np.hstack([general, self._kin[row] if row >= 0 else np.zeros_like(general)])

    def regress(self, start: Matrix, ridge: float) -> Matrix:
        """Fit the weights that lead from the predictors to any character's form, shrunk toward `start`."""
        gram, products = ridge * np.eye(len(start), dtype=np.float32), ridge * start
        for index, form in enumerate(self._forms):
            root = np.sqrt(form.trust)[:, None]
            x = root * self.predictors(index)[form.writers]
            gram += x.T @ x
            products += x.T @ (root * form.means)
        return np.linalg.solve(gram, products).astype(np.float32)
