"""The three classifiers, each tuned and calibrated on inner folds of the notes that it learns from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from intaglio.banknotes.distances import Scaling, blocks, decorrelating, squared_distances
from intaglio.banknotes.notes import Flags, Floats
from intaglio.banknotes.sampling import sample
from intaglio.banknotes.tree import MAX_DEPTH, Tree

DEPTHS = (1, 2, 3, 4, 6, MAX_DEPTH)
LOGISTIC_RIDGES = (100.0, 1.0, 0.01)
KERNEL_WIDTHS = (0.1, 0.5, 2.0)
KERNEL_RIDGES = (1.0, 0.01)
CENTRES_PER_CLASS = 100
CALIBRATION_RIDGE = 0.05


def probability(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


def log_loss(log_odds: Floats, forged: Flags) -> float:
    return float(np.logaddexp(0, np.where(forged, -log_odds, log_odds)).mean())


@dataclass(frozen=True, eq=False)
class Logistic:
    """score = z · weights + intercept."""

    weights: Floats
    intercept: float

    @classmethod
    def fit(cls, z: Floats, forged: Flags, ridge: float) -> Self:
        """Minimise Σ log loss + ridge · |weights|² / 2 by Newton's method with step halving."""
        design = np.column_stack([z, np.ones(len(z))])
        penalty = np.append(np.full(z.shape[1], ridge), 1e-9)
        beta, scores, cost = np.zeros(len(penalty)), np.zeros(len(z)), np.inf
        for _ in range(100):
            p = probability(scores)
            gradient = design.T @ (p - forged) + penalty * beta
            step = np.linalg.solve((design.T * (p * (1 - p))) @ design + np.diag(penalty), gradient)
            if gradient @ step < 1e-7:
                break
            for _ in range(30):
                trial = beta - step
                scores = design @ trial
                trial_cost = len(z) * log_loss(scores, forged) + penalty @ trial**2 / 2
                if trial_cost <= cost:
                    break
                step /= 2
            beta, cost = trial, trial_cost
        return cls(beta[:-1], float(beta[-1]))

    def score(self, z: Floats) -> Floats:
        return z @ self.weights + self.intercept


@dataclass(frozen=True, eq=False)
class Kernel:
    """score = Σⱼ weightsⱼ · exp(−gamma · |z − centresⱼ|²) + intercept."""

    centres: Floats
    gamma: float
    weights: Floats
    intercept: float

    def score(self, z: Floats) -> Floats:
        parts = blocks(len(z), len(self.centres))
        sums = [_basis(z[part], self.centres, self.gamma) @ self.weights for part in parts]
        return np.concatenate(sums) + self.intercept


def _basis(z: Floats, centres: Floats, gamma: float) -> Floats:
    exponents = squared_distances(z, centres)
    exponents *= -gamma
    # The lower bound keeps products clear of subnormal numbers, which are very slow.
    return np.exp(np.clip(exponents, -100, 0, out=exponents), out=exponents)


Scorer = Tree | Logistic | Kernel


def _score(scorer: Scorer, scaling: Scaling, values: Floats) -> Floats:
    return scorer.score(values if isinstance(scorer, Tree) else scaling(values))


@dataclass(frozen=True, eq=False)
class Classifier:
    """ln odds of forgery = slope · score + offset (Platt's calibration, on held-out scores)."""

    scaling: Scaling
    scorer: Scorer
    slope: float
    offset: float
    setting: str

    def log_odds(self, values: Floats) -> Floats:
        return self.slope * _score(self.scorer, self.scaling, values) + self.offset


Candidates = Iterator[tuple[str, list[Scorer]]]
"""For each setting, its name and a scorer for each training set."""


def _trees(values: Floats, forged: Flags, scaling: Scaling, trainings: list[Flags]) -> Candidates:
    grown = [Tree.fit(values[rows], forged[rows], scaling) for rows in trainings]
    for depth in DEPTHS:
        yield f"depth {depth}", [tree.cut(depth) for tree in grown]


def _logistics(values: Floats, forged: Flags, scaling: Scaling, trainings: list[Flags]) -> Candidates:
    """The ridge is on the variance of the score. A strong one then tends to Fisher's discriminant, which
    needs fewer notes than the difference of means that a plain ridge tends to."""
    z = scaling(values)
    axes = decorrelating(z - z.mean(axis=0))
    white = z @ axes
    for ridge in LOGISTIC_RIDGES:
        lines = [Logistic.fit(white[rows], forged[rows], ridge) for rows in trainings]
        yield f"ridge {ridge:g}", [Logistic(axes @ line.weights, line.intercept) for line in lines]


def _kernels(values: Floats, forged: Flags, scaling: Scaling, trainings: list[Flags]) -> Candidates:
    """Kernel ridge regression on ±1 over a sample of centres (Nyström), so that cost is linear in the notes.

    The normal equations are sums over notes: those of a training set are the whole less its test fold.
    """
    z = scaling(values)
    centres = np.vstack([z[rows][sample(int(rows.sum()), CENTRES_PER_CLASS)] for rows in (~forged, forged)])
    size = len(centres) + 1
    for width in KERNEL_WIDTHS:
        gamma = width / z.shape[1]
        moments = np.zeros((len(trainings), size + 1, size + 1))
        for fold, training in enumerate(trainings):
            test = np.flatnonzero(~training)
            for part in blocks(len(test), size):
                rows = test[part]
                basis = _basis(z[rows], centres, gamma)
                columns = np.column_stack([basis, np.ones(len(rows)), 2.0 * forged[rows] - 1])
                moments[fold] += columns.T @ columns
        moments = moments.sum(axis=0) - moments
        penalty = np.pad(_basis(centres, centres, gamma), (0, 1)) + 1e-5 * np.eye(size)
        for ridge in KERNEL_RIDGES:
            solved = np.linalg.solve(moments[:, :size, :size] + ridge * penalty, moments[:, :size, size:])
            scorers: list[Scorer] = [Kernel(centres, gamma, w[:-1], float(w[-1])) for w in solved[..., 0]]
            yield f"gamma {gamma:.3g}, ridge {ridge:g}", scorers


FAMILIES: dict[str, Callable[[Floats, Flags, Scaling, list[Flags]], Candidates]] = {
    "tree": _trees,
    "logistic": _logistics,
    "kernel": _kernels,
}


def _calibration(scores: Floats, forged: Flags) -> tuple[float, float]:
    """Slope and offset. The ridge keeps the slope finite when the classes do not overlap."""
    classes = scores[forged], scores[~forged]
    centre = float(np.mean([part.mean() for part in classes]))
    scale = float(np.sqrt(np.mean([((part - centre) ** 2).mean() for part in classes]))) or 1.0
    line = Logistic.fit((scores[:, None] - centre) / scale, forged, CALIBRATION_RIDGE)
    slope = float(line.weights[0]) / scale
    if slope <= 0:
        # Worse than chance is an artefact of cross-validation, never evidence the other way.
        return 0.0, float(np.log(forged.sum() / (~forged).sum()))
    return slope, line.intercept - slope * centre


def tune(
    family: str, values: Floats, forged: Flags, scaling: Scaling, tests: list[Flags], tick: Callable[[], None]
) -> tuple[Classifier, Floats]:
    """The setting with the least held-out log loss, fitted on all rows, and its held-out log odds."""
    trainings = [*(~test for test in tests), np.ones(len(values), dtype=bool)]
    tried = []
    for setting, (*partial, whole) in FAMILIES[family](values, forged, scaling, trainings):
        tick()
        scores = np.empty(len(values))
        for scorer, test in zip(partial, tests, strict=True):
            scores[test] = _score(scorer, scaling, values[test])
        slope, offset = _calibration(scores, forged)
        tried.append((Classifier(scaling, whole, slope, offset, setting), slope * scores + offset))
    return min(tried, key=lambda candidate: log_loss(candidate[1], forged))


def best_family(log_odds: dict[str, Floats], forged: Flags) -> str:
    """Fewest errors. A tie goes to the model that has least room to fit noise."""
    return min(("logistic", "kernel", "tree"), key=lambda family: ((log_odds[family] > 0) != forged).sum())
