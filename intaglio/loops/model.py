"""The two-level model: its parameters from a background, and its uncalibrated likelihood ratio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from intaglio.errors import BadInput
from intaglio.loops.marginal import ln_marginals
from intaglio.loops.sets import Floats, Indices


@dataclass(frozen=True)
class Samples:
    """All that the model needs of samples of loops: n, x̄ and S, indexed [sample, letter]."""

    counts: Floats
    means: Floats
    scatters: Floats

    @classmethod
    def of(cls, features: Floats, letters: Indices, letter_count: int) -> Self:
        """One sample, from a row of features and a letter's index for each loop."""
        member = (letters == np.arange(letter_count)[:, None]).astype(float)
        counts = member.sum(axis=1)
        means = member @ features / np.maximum(counts, 1)[:, None]
        residuals = member[:, :, None] * (features - means[:, None])
        return cls(counts[None], means[None], (residuals.swapaxes(1, 2) @ residuals)[None])

    @classmethod
    def join(cls, parts: Sequence[Samples]) -> Self:
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.means for part in parts]),
            np.concatenate([part.scatters for part in parts]),
        )

    @classmethod
    def of_one_letter(cls, samples: Sequence[Floats]) -> Self:
        return cls.join([cls.of(rows, np.zeros(len(rows), np.intp), 1) for rows in samples])

    def take(self, samples: Indices, letters: Indices) -> Samples:
        grid = np.ix_(samples, letters)
        return Samples(self.counts[grid], self.means[grid], self.scatters[grid])

    def without(self, loop: Samples) -> Samples:
        """Take one of its loops out of a sample."""
        counts = self.counts - loop.counts
        share = (loop.counts / np.maximum(counts, 1))[..., None]
        gap = loop.means - self.means
        spread = (share * self.counts[..., None] * gap)[..., :, None] * gap[..., None, :]
        return Samples(counts, self.means - share * gap, self.scatters - spread)

    def weighted(self, weight: float) -> Samples:
        """Let every loop count as `weight` of a loop."""
        return Samples(self.counts * weight, self.means, self.scatters * weight)


@dataclass(frozen=True)
class Models:
    """μ, B and the mean within-writer covariance W, indexed [model, letter]."""

    mu: Floats
    B: Floats
    W: Floats


def fit_models(writers: Samples, weights: Floats, shrinkage: float) -> Models:
    """Fit by moments one model for each row of `weights`, which says how often each writer counts.

    `shrinkage`, from 0 to 1, draws B towards the mean of its own diagonal and a multiple of W. A few writers
    show little but noise in B's correlations, and by chance agree closely in some direction.
    """
    p = writers.means.shape[2]
    present = (writers.counts > 0).astype(float)

    def total(values: Floats) -> Floats:
        return np.tensordot(weights, values, axes=1)

    def matrices(values: Floats) -> Floats:
        return values[..., None, None]

    # One loop's worth of the variances of all letters for each feature keeps W invertible for a rare letter.
    scatter, freedom = total(writers.scatters), matrices(total(writers.counts - present))
    pooled = scatter.sum(axis=1, keepdims=True) / np.maximum(freedom.sum(axis=1, keepdims=True), 1)
    W = (scatter + (pooled + 1e-12) * np.eye(p)) / (freedom + 1)

    K = np.maximum(total(present), 1)
    mu = total(writers.means * present[..., None]) / K[..., None]
    squares = total(writers.means[..., :, None] * writers.means[..., None, :] * matrices(present))
    between = (squares - matrices(K) * mu[..., :, None] * mu[..., None, :]) / matrices(np.maximum(K - 1, 1))
    B = between - W * matrices(total(present / np.maximum(writers.counts, 1)) / K)

    root = np.linalg.cholesky(W)
    whiten = np.linalg.inv(root)
    values, axes = np.linalg.eigh(whiten @ B @ whiten.swapaxes(-1, -2))
    axes = root @ axes
    values = np.maximum(values, 0)
    B = (axes * values[..., None, :]) @ axes.swapaxes(-1, -2)
    target = (B * np.eye(p) + matrices(values.mean(axis=-1)) * W) / 2
    return Models(mu, (1 - shrinkage) * B + shrinkage * target, W)


def _ln_marginals(samples: Samples, jobs: Indices, mu: Floats, B: Floats, U: Floats, nw: float) -> Floats:
    # One memory layout, so that the kernel is compiled once.
    arrays = (samples.counts, samples.means, samples.scatters, mu, B, U)
    counts, means, scatters, mu, B, U = map(np.ascontiguousarray, arrays)
    ln_det_U = np.linalg.slogdet(U)[1]
    return ln_marginals(counts, means, scatters, np.ascontiguousarray(jobs), mu, B, U, ln_det_U, float(nw))


def _scale_matrix(W: Floats, nw: float) -> Floats:
    return W if math.isinf(nw) else (nw - 2 * W.shape[-1] - 2) * W


def scores(samples: Samples, comparisons: Indices, models: Models, nw: float) -> Floats:
    """The model's ln LR, summed over letters, for each row (model, reference sample, questioned sample)."""
    size = len(samples.counts)
    alone, position = np.unique(comparisons[:, :1] * size + comparisons[:, 1:], return_inverse=True)
    jobs = np.concatenate([np.column_stack([*np.divmod(alone, size), np.full_like(alone, -1)]), comparisons])
    ln_m = _ln_marginals(samples, jobs, models.mu, models.B, _scale_matrix(models.W, nw), nw)
    result: Floats = ln_m[len(alone) :] - ln_m[position.reshape(-1, 2)].sum(axis=1)
    return result


def fit_nw(writers: Samples) -> float:
    """The nw that maximises Σ ln m over the writers: the smaller it is, the more they differ in W."""
    from scipy.optimize import minimize_scalar

    model = fit_models(writers, np.ones((1, len(writers.counts))), 0)
    least = 2 * model.W.shape[-1] + 2
    jobs = np.array([(0, writer, -1) for writer in range(len(writers.counts))])

    def cost(ln_excess: float) -> float:
        nw = least + math.exp(ln_excess)
        return -float(_ln_marginals(writers, jobs, model.mu, model.B, _scale_matrix(model.W, nw), nw).sum())

    best = minimize_scalar(cost, bounds=(0, 7), method="bounded", options={"xatol": 0.05})
    return float(least + round(math.exp(best.x)))


def model_parameters(features: ArrayLike, writers: ArrayLike) -> tuple[Floats, Floats, Floats, float]:
    """mu, B, U and the fitted nw for `ln_likelihood_ratio`, from each loop's features and writer."""
    rows, names = np.asarray(features, float), np.asarray(writers)
    if rows.ndim != 2 or names.shape != rows.shape[:1] or not np.isfinite(rows).all():
        raise BadInput("Give one row of finite features and one writer for each loop.")
    own = [rows[names == name] for name in np.unique(names)]
    if len(own) < 2 or len(rows) - len(own) < rows.shape[1]:
        raise BadInput(
            "Give two or more writers, and as many loops beyond each one's first as there are features."
        )
    samples = Samples.of_one_letter(own)
    model, nw = fit_models(samples, np.ones((1, len(own))), 0), fit_nw(samples)
    return model.mu[0, 0], model.B[0, 0], _scale_matrix(model.W[0, 0], nw), nw


def ln_likelihood_ratio(
    reference: ArrayLike, questioned: ArrayLike, mu: ArrayLike, B: ArrayLike, U: ArrayLike, nw: float
) -> float:
    """ln m(both samples pooled) − ln m(reference) − ln m(questioned), exactly and uncalibrated.

    The samples have a row of p features for each loop. A writer's mean is N(mu, B), where B may be singular.
    A writer's covariance is inverse-Wishart(U, nw) in Press's convention, with mean U/(nw − 2p − 2):
    SciPy's `df` is nw − p − 1.
    """
    try:
        one, two, centre, between, scale = (np.array(x, float) for x in (reference, questioned, mu, B, U))
    except (TypeError, ValueError) as error:
        raise BadInput(f"The samples, mu, B and U must be arrays of numbers: {error}") from error
    p = centre.size
    if not p or any(x.ndim != 2 or x.shape[1] != p or not len(x) for x in (one, two)):
        raise BadInput(f"Each sample needs at least one row, of as many features as mu has ({p}).")
    if between.shape != (p, p) or scale.shape != (p, p):
        raise BadInput(f"B and U must be {p} by {p} matrices.")
    if not all(np.isfinite(x).all() for x in (one, two, centre, between, scale)):
        raise BadInput("The samples, mu, B and U must hold finite numbers only.")
    if not 2 * p < nw < math.inf:
        raise BadInput(f"With {p} features nw must be finite and above {2 * p}; it is {nw}.")
    spread = np.sqrt(np.abs(np.diag(scale)))
    both = np.stack([between, scale]) / np.maximum(np.outer(spread, spread), 1e-300)
    values = np.linalg.eigvalsh(both)
    slack = 1e-6 * np.abs(values).max(axis=1)
    if (np.abs(both - both.swapaxes(1, 2)).max(axis=(1, 2)) > slack).any():
        raise BadInput("B and U must be symmetric.")
    if values[1, 0] <= 0 or values[0, 0] < -slack[0]:
        raise BadInput("U must be positive definite, and B must have no negative eigenvalue.")
    if values[0, 0] < 0:
        roots, axes = np.linalg.eigh(both[0])
        between = (axes * np.maximum(roots, 0)) @ axes.T * np.outer(spread, spread)

    samples = Samples.of_one_letter([one, two])
    jobs = np.array([[0, 0, 1], [0, 0, -1], [0, 1, -1]])
    ln_m = _ln_marginals(samples, jobs, centre.reshape(1, 1, p), between[None, None], scale[None, None], nw)
    result = float(ln_m[0] - ln_m[1] - ln_m[2])
    if not math.isfinite(result):
        raise BadInput(
            "The samples are too far from mu, on the scale of U, to be weighed. Check their units."
        )
    return result
