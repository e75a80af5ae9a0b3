"""What the worker runs. A set of loops is the snapshot that `LoopSet.snapshot` gives."""

from dataclasses import fields, replace
from functools import lru_cache

import numpy as np

from intaglio.loops import wording
from intaglio.loops.background import Background, Refusal
from intaglio.loops.evaluation import weigh
from intaglio.loops.limits import HARMONICS
from intaglio.loops.measuring import measure_loops, measurement_result
from intaglio.loops.procedure import Procedure
from intaglio.loops.results import ratio_result, validation_result
from intaglio.loops.sets import LoopSet
from intaglio.loops.validation import validate_background
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress, portion
from intaglio.snapshots import Snapshot


@method(version=1)
def measure(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Find and measure the loops of crops.

    Input `crops`: a picture under each crop's id. Parameters: `crops`, as [{id, dpi, close_gap, light_ink}],
    of which only the id is needed; and optionally `harmonics`, `samples`, `thinned` and `light_ink`.

    Result: `procedure`, and `crops` as [{id, dpi, loops, refused}]. A loop has `area_px`, `area_mm2`, `a`,
    `b`, `centre`, `centre_line`, `reconstruction`, `harmonics` and `warnings`. Refusals and warnings are
    {code, reason, at}.
    """
    procedure = Procedure(**{f.name: parameters[f.name] for f in fields(Procedure) if f.name in parameters})
    crops, results = parameters["crops"], []
    for done, crop in enumerate(crops):
        step = portion(progress, done / len(crops), (done + 1) / len(crops))
        own = replace(procedure, light_ink=crop.get("light_ink", procedure.light_ink))
        found = measure_loops(inputs["crops"][str(crop["id"])], own, crop.get("close_gap") or 0, step)
        results.append({"id": crop["id"], **measurement_result(found, crop.get("dpi"))})
    return {"procedure": procedure.name, "crops": results}


@lru_cache(maxsize=2)
def _prepared(snapshot: Snapshot, harmonics: int, nw: float | None) -> Background:
    return Background(LoopSet.from_snapshot(snapshot), harmonics=harmonics, nw=nw)


def _background(inputs: Inputs, parameters: Parameters) -> Background:
    nw = np.inf if parameters.get("constant_w") else parameters.get("nw")
    return _prepared(inputs["background"], parameters.get("harmonics") or HARMONICS, nw)


@method(version=1)
def evaluate(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Weigh questioned loops against a reference.

    Inputs: the sets `reference`, `questioned` and `background`. Parameters, all optional:

    - `leave_out_writers`: the background's names for other people in the case;
    - `left_out_loops`: [{side, label, reason}], the side being `reference` or `questioned`;
    - `letters`: the only characters to compare;
    - `disguise`, `database_search`: true if suspected, or if that is how the suspect was found;
    - `scale`: [[least ratio, word], …]; `propositions`: {same, different};
    - `harmonics`; and `nw` or `constant_w`, to overrule the background's choice of model.

    The result always has `log10_lr`, `reason`, `sentence`, `notes`, `propositions`, `left_out_loops`,
    `scale`, `procedure` and `unit`. Either `reason` is None and the rest is as `ratio_result` gives it, or
    `log10_lr` is None.
    """
    scale = wording.VerbalScale.of(parameters.get("scale"))
    left_out = list(parameters.get("left_out_loops", []))
    given = {}
    for side in ("reference", "questioned"):
        loops = LoopSet.from_snapshot(inputs[side])
        loops = loops[
            ~np.isin(loops.labels, [str(each["label"]) for each in left_out if each["side"] == side])
        ]
        given[side] = loops[np.isin(loops.characters, parameters.get("letters") or loops.characters)]
    progress(0, "Calibrating on the background")
    background = _background(inputs, parameters)
    stated = {
        "propositions": {"same": wording.SAME_WRITER, "different": wording.DIFFERENT_WRITER}
        | parameters.get("propositions", {}),
        "left_out_loops": left_out,
        "scale": [list(step) for step in scale.steps],
        "procedure": background.loops.procedure,
        "unit": background.loops.unit,
    }
    try:
        if parameters.get("disguise"):
            raise Refusal(wording.DISGUISE)
        others = map(str, parameters.get("leave_out_writers", []))
        ratio = weigh(given["reference"], given["questioned"], background, others, portion(progress, 0, 0.7))
    except Refusal as refusal:
        sentence = f"No likelihood ratio is given. {refusal}"
        return {**stated, "log10_lr": None, "reason": str(refusal), "sentence": sentence, "notes": []}

    result = ratio_result(ratio, scale, portion(progress, 0.7, 1))
    for side, loops in given.items():
        if unused := len(loops) - result["loops"][side]:
            result["notes"].append(
                f"Not used: {unused} of the {len(loops)} {side} loops, which were entered twice or are of "
                "letters that the other side or the background lacks."
            )
    if parameters.get("database_search"):
        result["sentence"] += f" {wording.DATABASE_SEARCH}"
    return stated | result


@method(version=1)
def validate(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Measure how a background performs.

    Input: the set `background`. Parameters, all optional: `reference_loops` and `questioned_loops` for the
    mock cases, and `harmonics`, `nw` and `constant_w` as for `evaluate`. The result is as
    `validation_result` gives it, or only a `reason` why there is none.
    """
    sizes = {name: parameters[name] for name in ("reference_loops", "questioned_loops") if name in parameters}
    try:
        return validation_result(
            validate_background(_background(inputs, parameters), **sizes, progress=progress)
        )
    except Refusal as refusal:
        return {"reason": str(refusal)}
