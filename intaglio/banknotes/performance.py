"""Error rates with intervals, confusion matrices and ROC curves, from held-out results."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from intaglio.banknotes.classifiers import log_loss, probability
from intaglio.banknotes.notes import Flags, Floats, Indices, ReferenceSet
from intaglio.banknotes.sampling import count_units

ROC_POINTS = 200


@dataclass(frozen=True)
class Rate:
    """`count` in `of` rows, with a 95% Clopper–Pearson interval in which each unit counts once."""

    count: int
    of: int
    rate: float
    low: float
    high: float

    @classmethod
    def among(cls, happened: Flags, units: Indices) -> Self:
        n = count_units(units)
        k = float(happened.mean()) * n
        low = float(betaincinv(k, n - k + 1, 0.025)) if k > 0 else 0.0
        high = float(betaincinv(k + 1, n - k, 0.975)) if k < n else 1.0
        return cls(int(happened.sum()), len(happened), float(happened.mean()), low, high)


def confusion(
    said: NDArray[np.str_], reference: ReferenceSet, answers: list[str]
) -> dict[str, dict[str, int]]:
    """Counts by true class, then by answer."""
    return {
        truth: {answer: int((said[rows] == answer).sum()) for answer in answers}
        for truth, rows in reference.classes.items()
    }


def roc(scores: Floats, forged: Flags) -> tuple[list[list[float]], float]:
    """Points [share of genuine flagged, share of forgeries caught] for drawing, and the exact area."""
    from sklearn.metrics import auc, roc_curve

    flagged, caught, _ = roc_curve(forged, scores)
    drawn = np.searchsorted(flagged + caught, np.linspace(0, 2, ROC_POINTS))
    points = np.column_stack([flagged, caught])
    return (points[np.unique(drawn)] if len(points) > ROC_POINTS else points).tolist(), float(
        auc(flagged, caught)
    )


@dataclass(frozen=True)
class Performance:
    """One classifier made to answer for every note. `calibration` checks its probabilities."""

    accuracy: float
    error: Rate
    forged_missed: Rate
    genuine_flagged: Rate
    confusion: dict[str, dict[str, int]]
    roc: list[list[float]]
    auc: float
    log_loss: float
    calibration: list[dict[str, float]]

    @classmethod
    def of(cls, log_odds: Floats, reference: ReferenceSet) -> Self:
        forged, units = reference.forged, reference.units
        wrong = (log_odds > 0) != forged
        p = probability(log_odds)
        bands = np.digitize(p, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
        return cls(
            float((~wrong).mean()),
            Rate.among(wrong, units),
            Rate.among(wrong[forged], units[forged]),
            Rate.among(wrong[~forged], units[~forged]),
            confusion(np.where(log_odds > 0, "forged", "genuine"), reference, ["genuine", "forged"]),
            *roc(log_odds, forged),
            log_loss(log_odds, forged),
            [
                {
                    "notes": int(rows.sum()),
                    "stated": float(p[rows].mean()),
                    "found": float(forged[rows].mean()),
                }
                for rows in (bands == band for band in np.unique(bands))
            ],
        )


@dataclass(frozen=True)
class VerdictRecord:
    """The whole procedure on unseen notes. `wrong` is among those that got a verdict, if any did."""

    confusion: dict[str, dict[str, int]]
    wrong: Rate | None
    inconclusive: Rate
    novel: Rate

    @classmethod
    def of(cls, grounds: NDArray[np.str_], reference: ReferenceSet) -> Self:
        decided = np.isin(grounds, ["genuine", "forged"])
        wrong = (grounds == "forged") != reference.forged
        units = reference.units
        return cls(
            confusion(
                np.where(decided, grounds, "inconclusive"), reference, ["genuine", "forged", "inconclusive"]
            ),
            Rate.among(wrong[decided], units[decided]) if decided.any() else None,
            Rate.among(~decided, units),
            Rate.among(grounds == "novel", units),
        )
