"""How well a model does on labelled prints that it has never seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

from intaglio.errors import BadInput
from intaglio.fingerprints.arrays import Field, Mask
from intaglio.fingerprints.canvas import MARGIN
from intaglio.fingerprints.card import Calibration
from intaglio.fingerprints.corpus import LabelledPrint, load, subjects_among
from intaglio.fingerprints.labels import PLACES, other_hand
from intaglio.fingerprints.model import Model
from intaglio.fingerprints.preparation import Unfit
from intaglio.fingerprints.reading import Reading, read
from intaglio.fingerprints.screening import Screening, interpret
from intaglio.fingerprints.sheet import check_sheet
from intaglio.progress import Progress, silent

Figure = dict[str, Any]
"""`value` from 0 to 1, `of` how many; for a share also `count` and its 95% Wilson `interval`."""


@dataclass(frozen=True)
class Trial:
    truth: LabelledPrint
    reading: Reading | None
    """None if the print was refused."""
    peak_inside: bool | None = None


def validate(model: Model, prints: Sequence[LabelledPrint], progress: Progress = silent) -> dict[str, Any]:
    """Subjects whose prints trained or calibrated the model are left out: they would flatter it."""
    seen = subjects_among(prints, model.seen)
    unseen = [each for each in prints if each.subject not in seen]
    if not unseen:
        raise BadInput("The model was made from all of these subjects. Validate it on other people's prints.")
    return {
        "model": model.sha256,
        "subjects": len({each.subject for each in unseen}),
        "subjects_left_out": len(seen),
        "figures": measure(run_trials(model, unseen, progress), model.card.calibration),
    }


def run_trials(model: Model, prints: Sequence[LabelledPrint], progress: Progress = silent) -> list[Trial]:
    trials = []
    for done, labelled in enumerate(prints):
        progress(done / len(prints), f"Screening print {done + 1} of {len(prints)}")
        try:
            loaded = load(labelled)
            reading = read(loaded.prepared, model)
        except Unfit:
            trials.append(Trial(labelled, None, False if labelled.original else None))
            continue
        inside = None if loaded.area is None else _peak_inside(reading, loaded.area, loaded.prepared.factor)
        trials.append(Trial(labelled, reading, inside))
    return trials


def _peak_inside(reading: Reading, area: Mask, factor: float) -> bool:
    x, y = (int((edge + 0.5) * factor) - MARGIN for edge in interpret(reading, Calibration()).map.peak)
    return 0 <= y < area.shape[0] and 0 <= x < area.shape[1] and bool(area[y, x])


def measure(trials: Sequence[Trial], calibration: Calibration) -> dict[str, Figure]:
    """A refusal counts as wrong, but not as an alarm. A figure without prints is left out."""
    results = [(t.truth, t.reading and interpret(t.reading, calibration)) for t in trials]
    plain = [(truth, found) for truth, found in results if not truth.altered]
    answered = [(truth, found) for truth, found in results if found]
    figures = {
        "refused": share(found is None for _, found in results),
        "altered_or_not": share(found and found.altered == truth.altered for truth, found in results),
        "detection": share(found and found.altered for truth, found in results if truth.altered),
        "false_alarms": share(found.altered for _, found in plain if found),
        "auc": auc([truth.altered for truth, _ in answered], [found.p_altered for _, found in answered]),
        "calibration_error": _calibration_error(answered, calibration.prevalence),
        "kind": share(found and found.alteration == truth.alteration for truth, found in results),
        "peak_inside": share(trial.peak_inside for trial in trials if trial.peak_inside is not None),
        "hand": share(found and found.hand == truth.hand for truth, found in plain if truth.hand),
        "finger": share(found and found.finger == truth.finger for truth, found in plain if truth.finger),
        **_sex_figures([(truth, found) for truth, found in plain if found and truth.sex]),
        **_sheet_figures([(truth, found) for truth, found in plain if found], calibration.least_declared),
    }
    return {name: figure for name, figure in figures.items() if figure}


def share(outcomes: Iterable[object]) -> Figure | None:
    hits = [bool(outcome) for outcome in outcomes]
    if not hits:
        return None
    interval = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    bounds = [round(float(bound), 4) for bound in interval]
    return {"value": round(sum(hits) / len(hits), 4), "count": sum(hits), "of": len(hits), "interval": bounds}


def auc(truths: Sequence[bool], scores: Sequence[float]) -> Figure | None:
    if len(set(truths)) < 2:
        return None
    return {"value": round(float(roc_auc_score(truths, scores)), 4), "of": len(truths)}


def _calibration_error(
    answered: Sequence[tuple[LabelledPrint, Screening]], prevalence: float
) -> Figure | None:
    """The mean gap between probability and frequency over ten bins, weighted to the prevalence."""
    altered = np.array([truth.altered for truth, _ in answered])
    if len(set(altered)) < 2:
        return None
    p = np.array([found.p_altered for _, found in answered])
    weight = np.where(altered, prevalence / altered.sum(), (1 - prevalence) / (~altered).sum())
    gaps = np.bincount((10 * p).astype(int), weight * (p - altered))
    return {"value": round(float(abs(gaps).sum()), 4), "of": len(p)}


def _sex_figures(results: Sequence[tuple[LabelledPrint, Screening]]) -> dict[str, Figure | None]:
    female = [truth.sex == "F" for truth, _ in results]
    right = share(found.sex == truth.sex for truth, found in results)
    if not right or len(set(female)) < 2:
        return {}
    majority = max(sum(female), len(female) - sum(female)) / len(female)
    return {
        "sex": right | {"majority": round(majority, 4)},
        "sex_auc": auc(female, [found.p_female for _, found in results]),
    }


def _sheet_figures(
    results: Sequence[tuple[LabelledPrint, Screening]], least: float
) -> dict[str, Figure | None]:
    """Each subject's prints are checked as declared, with the hands swapped, and at every wrong place."""
    placed = [(truth, truth.place, found.p_places) for truth, found in results if truth.place is not None]
    by_subject: dict[str, dict[int, Field]] = defaultdict(dict)
    for truth, place, p_places in placed:
        by_subject[truth.subject].setdefault(place, p_places)
    sheets = [sheet for sheet in by_subject.values() if len(sheet) == len(PLACES)]
    honest = [check_sheet(sheet, least) for sheet in sheets]
    swapped = [check_sheet({other_hand(place): p for place, p in sheet.items()}, least) for sheet in sheets]
    return {
        "place_false_alarms": share(p[place] < least for _, place, p in placed),
        "place_detection": share(value < least for _, place, p in placed for value in np.delete(p, place)),
        "sheet_false_alarms": share(check.contradicted or check.hands_swapped for check in honest),
        "swap_false_alarms": share(check.hands_swapped for check in honest),
        "swap_detection": share(check.hands_swapped for check in swapped),
    }
