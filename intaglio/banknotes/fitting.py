"""Learning a model from a reference set, and measuring it by nested, grouped cross-validation."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from intaglio.banknotes.classifiers import FAMILIES, best_family, tune
from intaglio.banknotes.distances import Scaling
from intaglio.banknotes.model import Model
from intaglio.banknotes.notes import Flags, Floats, Indices, ReferenceSet
from intaglio.banknotes.novelty import Familiarity
from intaglio.banknotes.performance import Performance, VerdictRecord
from intaglio.banknotes.sampling import count_units, folds
from intaglio.banknotes.statistics import check_cap
from intaglio.errors import BadInput
from intaglio.progress import Progress, portion, silent

MIN_UNITS = 5
"""The independent notes that a class needs before anything is learned about it."""
NOVELTY_SLACK = 0.25
LARGE = 10_000
"""Above this many notes, fewer folds measure as well."""


@dataclass(frozen=True, eq=False)
class Fit:
    """The model learned from all notes, and how the same procedure did on notes that it had not seen."""

    model: Model
    models: dict[str, Performance]
    verdicts: VerdictRecord
    folds: int

    def to_json(self) -> dict[str, Any]:
        """The figures, without the model itself."""
        return {
            "best": self.model.best,
            "models": {
                name: asdict(performance) | {"setting": self.model.classifiers[name].setting}
                for name, performance in self.models.items()
            },
            "verdicts": asdict(self.verdicts),
            "folds": self.folds,
            "independent_notes": self.model.units,
        }


def require_genuine(reference: ReferenceSet) -> None:
    if (genuine := count_units(reference.units[~reference.forged])) < MIN_UNITS:
        raise BadInput(
            f"The reference set needs at least {MIN_UNITS} independent genuine notes, and has {genuine}. "
            "Rows with the same id, group or values count once. Add more notes."
        )


def _learn(
    values: Floats, forged: Flags, units: Indices, cap: float, both: bool, progress: Progress
) -> Model:
    progress(0, "Measuring the spread of the notes")
    classes = {"genuine": ~forged} | ({"forged": forged} if both else {})
    # Without a classifier the novelty check is the only guard, and so is kept tight.
    slack = NOVELTY_SLACK if both else 0
    familiarity = {name: Familiarity.fit(values[rows], units[rows], slack) for name, rows in classes.items()}
    model = Model("", count_units(units), familiarity, {}, None)
    if not both:
        return model
    scaling = Scaling.fit(values, cap)
    tests = folds(units, forged, 3 if len(values) > LARGE else 5)
    classifiers, held_out = {}, {}
    for index, family in enumerate(FAMILIES, start=1):
        tick = partial(progress, index / (len(FAMILIES) + 1), f"Fitting the {family} model")
        classifiers[family], held_out[family] = tune(family, values, forged, scaling, tests, tick)
    return replace(model, classifiers=classifiers, best=best_family(held_out, forged))


def fit(reference: ReferenceSet, cap: float = 0, progress: Progress = silent) -> Fit:
    """Capping at percentile `cap`, scaling, tuning, calibration and choice happen inside each fold."""
    check_cap(cap)
    values, forged, units = reference.values, reference.forged, reference.units
    require_genuine(reference)
    both = count_units(units[forged]) >= MIN_UNITS
    tests = folds(units, forged, 5 if len(reference) > LARGE else 10)
    share = 1 / (len(tests) + 1)
    log_odds = {family: np.empty(len(reference)) for family in FAMILIES if both}
    grounds = np.empty(len(reference), dtype=object)
    for index, test in enumerate(tests):
        step = portion(progress, index * share, (index + 1) * share)
        known = values[~test], forged[~test]
        model = _learn(*known, units[~test], cap, both, portion(step, 0, 0.9))
        grounds[test] = model.decide(*known, values[test], portion(step, 0.9, 1)).grounds
        for family, classifier in model.classifiers.items():
            log_odds[family][test] = classifier.log_odds(values[test])
    model = _learn(values, forged, units, cap, both, portion(progress, 1 - share, 1))
    best = best_family(log_odds, forged) if both else None
    return Fit(
        replace(model, reference=reference.fingerprint, best=best),
        {family: Performance.of(odds, reference) for family, odds in log_odds.items()},
        VerdictRecord.of(grounds.astype(str), reference),
        len(tests),
    )
