"""Ratios and validations as the JSON that is stored and shown."""

import math
from typing import Any

import numpy as np

from intaglio.loops import metrics, pictures
from intaglio.loops.background import Choice
from intaglio.loops.evaluation import Ratio
from intaglio.loops.sensitivity import omissions, resampled_ratios
from intaglio.loops.validation import Validation
from intaglio.loops.wording import VerbalScale, ratio_text
from intaglio.methods import Result
from intaglio.progress import Progress, portion

OPTIMISTIC = (
    "Too few background writers have loops from two labelled pages, so mock cases were split in row order. "
    "Their two sides may share a page, which makes the calibration optimistic."
)


def _model(choice: Choice) -> dict[str, Any]:
    constant = math.isinf(choice.nw)
    return {
        "name": "constant W" if constant else f"variable W, nw = {choice.nw:g}",
        "nw": None if constant else choice.nw,
        "shrinkage": choice.shrinkage,
        "cllr": choice.cllr,
    }


def ratio_result(ratio: Ratio, scale: VerbalScale, progress: Progress) -> Result:
    case, fit, line = ratio.case, ratio.case.fit, ratio.case.fit.chosen.calibration
    same, different = (line.log10_lr(fit.chosen.scores[kind]) for kind in (fit.trials.same, ~fit.trials.same))
    bounded = {line.lower: "lower", line.upper: "upper"}.get(ratio.log10_lr)
    notes = [] if fit.pages_apart else [OPTIMISTIC]
    if bounded:
        notes.append(
            f"The ratio is held at its {bounded} bound, {ratio_text(ratio.log10_lr)}: a background of this "
            "size cannot vouch for a more extreme one."
        )
    for side, weight in zip(("reference", "questioned"), case.weights, strict=True):
        if weight < 1:
            notes.append(
                f"There are more {side} loops than the background's writers could match in the calibration, "
                f"so they count for {weight:.0%} of their number."
            )
    low, high = np.quantile(resampled_ratios(case, portion(progress, 0, 0.7)), [0.05, 0.95]).tolist()
    omitted = omissions(case, portion(progress, 0.7, 1))
    direction = math.copysign(1, ratio.log10_lr)
    doubts = {
        "with another draw of background writers": [low, high],
        "when a single loop is left out": [each.log10_lr for each in omitted],
    }
    for when, values in doubts.items():
        if scale.strength(ratio.log10_lr) and min(direction * value for value in values) < 0:
            notes.append(f"The ratio is fragile: it can point the other way {when}.")
    contrary = different if direction > 0 else same
    return {
        "log10_lr": ratio.log10_lr,
        "reason": None,
        "ratio": ratio_text(ratio.log10_lr),
        "verbal": scale.verbal(ratio.log10_lr),
        "sentence": scale.sentence(ratio.log10_lr),
        "bounded": bounded,
        "notes": notes,
        "score": ratio.score,
        "loops": {"reference": len(case.reference), "questioned": len(case.questioned)},
        "letters": sorted(set(case.questioned.characters.tolist())),
        "background_writers": len(case.population.members),
        "model": _model(fit.chosen),
        "candidates": [_model(choice) for choice in fit.candidates],
        "calibration": {
            **vars(line),
            "same": len(same),
            "different": len(different),
            "as_misleading": int((direction * contrary >= direction * ratio.log10_lr).sum()),
            "reference_loops": fit.reference_loops,
            "questioned_loops": fit.questioned_loops,
            "pages_apart": fit.pages_apart,
        },
        "sensitivity": {
            "resampled": {"low": low, "high": high},
            "omitted": {
                "low": min(each.log10_lr for each in omitted),
                "high": max(each.log10_lr for each in omitted),
                "loops": [vars(each) for each in omitted],
            },
        },
        "shapes": pictures.mean_shapes(case),
        "map": pictures.writer_map(case),
        "tippett": pictures.tippett(same, different),
    }


def validation_result(validation: Validation) -> Result:
    ratios = validation.same, validation.different
    rates = {ratio: metrics.misleading_rates(*ratios, ratio) for ratio in (1, 10, 100)}
    return {
        **vars(validation),
        "same": len(validation.same),
        "different": len(validation.different),
        "reason": None,
        "notes": [] if validation.pages_apart else [OPTIMISTIC],
        "cllr": metrics.cllr(*ratios),
        "cllr_min": metrics.cllr_min(*ratios),
        "misleading": [{"ratio": ratio, "same": s, "different": d} for ratio, (s, d) in rates.items()],
        "lowest": float(min(map(np.min, ratios))),
        "highest": float(max(map(np.max, ratios))),
        "tippett": pictures.tippett(*ratios),
        "calibration": pictures.calibration_plot(*ratios),
        "cross_entropy": pictures.cross_entropy_plot(*ratios),
    }
