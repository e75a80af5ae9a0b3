"""The two-covariance model of one character (probabilistic linear discriminant analysis; Ioffe 2006).

A writer's form of the character is θ ~ N(e, B), where e is expected from their other characters, and a
sample is x ~ N(θ, W). On the axes where W = I and B = diag(b), n samples with mean m predict the next as

    x ~ N(e + k (m - e), 1 + b (1 - k)),   k = n b / (n b + 1).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from intaglio.handwriting.habits import Forms
from intaglio.handwriting.prior import Matrix

LOADING_RIDGE = 30.0


def expected_forms(form: Forms, habitual: Matrix, axes: Matrix, loadings: Matrix) -> tuple[Matrix, Matrix]:
    """Return e for every writer, and the loadings as a ridge regression on these writers corrects them.

    Each writer is left out of their own regression, so that e does not hold the samples that m holds.
    """
    positions = habitual @ axes
    expected = habitual + positions @ loadings
    own, missed = positions[form.writers], form.means - expected[form.writers]
    weighted = own * form.trust[:, None]
    solver = weighted @ np.linalg.inv(weighted.T @ own + LOADING_RIDGE * np.eye(own.shape[1], dtype="f4"))
    correction = solver.T @ missed
    leverage = (own * solver).sum(axis=1, keepdims=True)
    expected += positions @ correction
    expected[form.writers] -= leverage / (1 - leverage) * (form.means - expected[form.writers])
    return expected, loadings + correction


def between_scatter(form: Forms, expected: Matrix, within: Matrix) -> Matrix:
    """The scatter of the writers' means about e, less what W explains. Over Σ trust, it estimates B."""
    missed = form.means - expected[form.writers]
    return (missed.T * form.trust) @ missed - within * float((form.trust / form.counts).sum())


@dataclass(frozen=True)
class CharacterModel:
    """The log ratio of a writer's density to anybody's is quadratic in y = x @ axes: [y², y, 1] @ terms."""

    axes: Matrix
    terms: Matrix

    @classmethod
    def fit(cls, form: Forms, expected: Matrix, within: Matrix, between: Matrix) -> Self:
        whitening = np.linalg.inv(np.linalg.cholesky(within.astype(np.float64)))
        spread, turn = np.linalg.eigh(whitening @ between @ whitening.T)
        b, axes = np.maximum(spread, 0).astype(np.float32), (whitening.T @ turn).astype(np.float32)

        means = expected @ axes
        anybody = 1 + b + (means**2).mean(axis=0)
        k = np.zeros_like(means)
        k[form.writers] = 1 - 1 / (form.counts[:, None] * b + 1)
        means[form.writers] += k[form.writers] * (form.means @ axes - means[form.writers])
        variances = 1 + b * (1 - k)
        constants = (np.log(anybody / variances) - means**2 / variances).sum(axis=1, keepdims=True) / 2
        terms = np.hstack([(1 / anybody - 1 / variances) / 2, means / variances, constants])
        return cls(axes, terms)

    def log_ratios(self, samples: Matrix) -> Matrix:
        """One row for each sample, one column for each writer."""
        y = samples @ self.axes
        ratios: Matrix = np.concatenate([y * y, y, np.ones((len(y), 1), np.float32)], axis=1) @ self.terms.T
        return ratios
