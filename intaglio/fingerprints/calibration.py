"""Fit the step from logits to probabilities and flags, on subjects that training never saw."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

from intaglio.fingerprints.card import Calibration
from intaglio.fingerprints.labels import KINDS
from intaglio.fingerprints.validation import Trial

FALSE_ALARMS = 0.005
"""The aim, for alterations and for places alike. Half of 1%, as a few hundred prints give it roughly."""


def calibrate(trials: Sequence[Trial]) -> Calibration:
    """Platt scaling for the two-way answers and one temperature for each of the others (Guo et al. 2017).

    The probability of alteration is for even prior odds. If flagging at one half would then raise more
    than FALSE_ALARMS, the prior is lowered until it does not, and the card states that prior.
    """
    read = [(trial.truth, trial.reading.logits) for trial in trials if trial.reading]
    plain = [(truth, logits) for truth, logits in read if not truth.altered]

    slope, offset = _platt([logits.altered for _, logits in read], [t.altered for t, _ in read], "balanced")
    alarm = slope * np.quantile([logits.altered for _, logits in plain], 1 - FALSE_ALARMS) + offset
    ln_prior_odds = -max(float(alarm), 0)

    kinds = [(logits.kind, KINDS.index(truth.alteration)) for truth, logits in read if truth.altered]
    places = [(logits.place, truth.place) for truth, logits in plain if truth.place is not None]
    sexes = [(logits.female, truth.sex == "F") for truth, logits in plain if truth.sex]
    temperature = _temperature(places)
    declared = [special.softmax(logits / temperature)[place] for logits, place in places]
    return Calibration(
        altered=(slope, offset + ln_prior_odds),
        prevalence=float(special.expit(ln_prior_odds)),
        female=_platt([logit for logit, _ in sexes], [female for _, female in sexes], None),
        kind_temperature=_temperature(kinds),
        place_temperature=temperature,
        least_declared=min(float(np.quantile(declared, FALSE_ALARMS)), 0.05) if declared else 0,
    )


def _platt(logits: Sequence[float], truths: Sequence[bool], weights: str | None) -> tuple[float, float]:
    if len(set(truths)) < 2:
        return 1, 0
    fitted = LogisticRegression(class_weight=weights).fit(np.reshape(logits, (-1, 1)), truths)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])


def _temperature(answers: Sequence[tuple[ArrayLike, int]]) -> float:
    if not answers:
        return 1
    logits, truths = np.array([row for row, _ in answers], float), [truth for _, truth in answers]

    def surprise(temperature: float) -> float:
        return float(-special.log_softmax(logits / temperature, 1)[np.arange(len(truths)), truths].mean())

    return float(optimize.minimize_scalar(surprise, bounds=(0.5, 10)).x)
