"""What Intaglio is timed against. The handwriting peers are `VoteGallery` and handwriting_prototype.py."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import fim
import numpy as np
from scipy.linalg import eigh
from scipy.special import gammaln, logsumexp, multigammaln
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from intaglio.banknotes import ReferenceSet, classifiers


def pyfim(table: Any) -> dict[str, Callable[[], int]]:
    """Its two miners of closed sets, which are given the distinct rows and only count the mixed concepts."""
    sets = (2 * np.arange(table.shape[1]) + np.unique(table, axis=0)).tolist()

    def count(miner: Any) -> int:
        return round(sum(miner(sets, "c", -1, 0, report="#").values())) + 2  # It leaves out top and bottom.

    return {f"pyfim {miner.__name__}": partial(count, miner) for miner in (fim.ista, fim.fpgrowth)}


def plain_numpy(reference: Any, questioned: Any, mu: Any, B: Any, U: Any, nw: float) -> float:
    """The same integral by a generalised eigenproblem, written straight from its formula."""

    def ln_m(X: Any) -> float:
        (n, p), mean = X.shape, X.mean(axis=0)
        nu, A = nw - p - 1, U + (X - mean).T @ (X - mean)
        a = (nu + n) / 2
        roots, V = eigh(n * B, A)
        roots, z2, c = np.maximum(roots, 0), n * (V.T @ (mean - mu)) ** 2, 40 / a
        step, reach = 0.5 / math.sqrt(a + 6), math.sqrt(2 * c)
        u = math.log(a) + np.arange(-math.log(1 + roots.sum() + z2.sum()) - c - reach, reach + step, step)
        t = np.exp(u)[:, None]
        g = a * u - t[:, 0] - (np.log1p(2 * t * roots) / 2 + t * z2 / (1 + 2 * t * roots)).sum(axis=1)
        ln_C = multigammaln(a, p) - multigammaln(nu / 2, p) - n * p / 2 * math.log(math.pi)
        ln_C += nu / 2 * np.linalg.slogdet(U)[1] - a * np.linalg.slogdet(A)[1]
        return float(ln_C - gammaln(a) + logsumexp(g) + math.log(step))

    return ln_m(np.vstack([reference, questioned])) - ln_m(reference) - ln_m(questioned)


def scikit_learn(reference: ReferenceSet) -> None:
    """The same folds and number of settings in scikit-learn, without calibration or a novelty check."""
    gammas = [width / len(reference.features) for width in classifiers.KERNEL_WIDTHS]
    for learner, grid in (
        (DecisionTreeClassifier(criterion="entropy"), {"model__max_depth": classifiers.DEPTHS}),
        (LogisticRegression(), {"model__alpha": list(classifiers.LOGISTIC_RIDGES)}),
        (SVC(), {"model__gamma": gammas, "model__C": [1 / ridge for ridge in classifiers.KERNEL_RIDGES]}),
    ):
        search = GridSearchCV(Pipeline([("scale", StandardScaler()), ("model", learner)]), grid, cv=5)
        cross_val_predict(
            search, reference.values, reference.forged, groups=reference.units, cv=GroupKFold(10)
        )
        search.fit(reference.values, reference.forged)
