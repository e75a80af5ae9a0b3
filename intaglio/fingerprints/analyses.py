"""What the worker runs on fingerprints."""

from functools import lru_cache
from typing import Any

import numpy as np

from intaglio.errors import BadInput
from intaglio.fingerprints import screening
from intaglio.fingerprints.arrays import Field
from intaglio.fingerprints.labels import PLACES
from intaglio.fingerprints.model import Model
from intaglio.fingerprints.preparation import Unfit
from intaglio.fingerprints.results import describe, describe_map, describe_model
from intaglio.fingerprints.sheet import check_sheet
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress
from intaglio.snapshots import Snapshot


def model_snapshot(model: Model) -> Snapshot:
    return Snapshot.of(onnx=np.frombuffer(model.onnx, np.uint8))


@lru_cache(maxsize=2)
def _model(snapshot: Snapshot) -> Model:
    return Model(snapshot["onnx"].tobytes(), "The stored model")


@method(version=1, tolerance=1e-3)
def screen(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Screen one to ten prints of one person, and check them against their declared places.

    `inputs["model"]` comes from `model_snapshot`. `parameters["prints"]` lists `{key, hand, finger, dpi,
    file_dpi}`, all but the key optional, and `inputs[key]["grey"]` is that print.
    """
    model = _model(inputs["model"])
    prints = parameters["prints"]
    declared = _declared_places(prints)
    results: dict[str, dict[str, Any]] = {}
    sheet: dict[int, Field] = {}
    for done, entry in enumerate(prints):
        progress(done / len(prints), f"Screening print {done + 1} of {len(prints)}")
        key = entry["key"]
        try:
            found = screening.screen(inputs[key]["grey"], entry.get("dpi"), entry.get("file_dpi"), model)
        except Unfit as unfit:
            results[key] = {"key": key, "refusal": {"cause": unfit.cause, "message": str(unfit)}}
            continue
        results[key] = {"key": key, "refusal": None, **describe(found, model), "map": describe_map(found)}
        results[key] |= {"p_declared": None, "contradicts_place": None}
        # A flag is raised only at a false-alarm rate that was measured.
        if key in declared and "place_false_alarms" in model.card.figures:
            sheet[declared[key]] = found.p_places

    check = check_sheet(sheet, model.card.calibration.least_declared)
    keys = {place: key for key, place in declared.items()}
    for place, p_places in sheet.items():
        results[keys[place]]["p_declared"] = round(float(p_places[place]), 4)
        results[keys[place]]["contradicts_place"] = place in check.contradicted
    return {
        "model": describe_model(model),
        "prints": list(results.values()),
        "sheet": {
            "checked": len(sheet),
            "contradicted": [keys[place] for place in check.contradicted],
            "exchanged": [[keys[a], keys[b]] for a, b in check.exchanged],
            "hands_swapped": check.hands_swapped,
        },
    }


def _declared_places(prints: list[dict[str, Any]]) -> dict[str, int]:
    declared: dict[str, int] = {}
    for entry in prints:
        place = (entry.get("hand"), entry.get("finger"))
        if not all(place):
            continue
        if place not in PLACES:
            raise BadInput(f"There is no {place[0]} {place[1]} finger. Declare the print again.")
        if PLACES.index(place) in declared.values():
            raise BadInput(f"Two prints are declared as the {place[0]} {place[1]}. A sheet has one of each.")
        declared[entry["key"]] = PLACES.index(place)
    return declared
