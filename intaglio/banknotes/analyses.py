"""What the worker runs. The input `reference` is a ReferenceSet's snapshot, and `notes` that of Notes."""

from collections import Counter
from dataclasses import asdict, replace

from intaglio import banknotes, images
from intaglio.errors import BadInput
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress, portion


@method(version=1)
def measure(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Measure one `region`, by the `recipe` with that key, in each of `scans`: `{key, name, dpi}`.

    `inputs[key]` is the scan's own file. One that cannot be measured gets a `refusal`, and stops no other.
    """
    recipe, region = banknotes.Recipe.from_key(parameters["recipe"]), banknotes.Region(**parameters["region"])
    measured, count = [], len(parameters["scans"])
    for done, entry in enumerate(parameters["scans"]):
        progress(done / count, f"Measuring scan {done + 1} of {count}")
        try:
            scan = replace(images.read_image(inputs[entry["key"]].read(), entry["name"]), dpi=entry["dpi"])
            found = {"region": asdict(recipe.window(scan, region)), "values": recipe.measure(scan, region)}
            measured.append(entry | found)
        except BadInput as refusal:
            measured.append(entry | {"refusal": str(refusal)})
    return {"scans": measured}


@method(version=1)
def explore(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Parameters, all optional: `clusters` (a list of counts), `cap` (a percentile) and `depth`."""
    options = {name: parameters[name] for name in ("clusters", "cap", "depth") if name in parameters}
    reference = banknotes.ReferenceSet.from_snapshot(inputs["reference"])
    return banknotes.explore(reference, progress=progress, **options) | {
        "map": banknotes.reference_map(reference)
    }


@method(version=1)
def fit(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """The cross-validated figures, and under `model` what `classify` takes. Optional parameter: `cap`."""
    reference = banknotes.ReferenceSet.from_snapshot(inputs["reference"])
    fitted = banknotes.fit(reference, parameters.get("cap", 0), progress)
    tree = fitted.model.tree
    return fitted.to_json() | {
        "model": fitted.model.to_json(),
        "tree": tree and tree.drawing(reference.features),
    }


@method(version=1)
def classify(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Judge `notes` by the stored `model`, whose `validation` (the `verdicts` of its fit) is passed on.

    Without those parameters the set is fitted first, with `cap`.
    """
    reference = banknotes.ReferenceSet.from_snapshot(inputs["reference"])
    notes = banknotes.Notes.from_snapshot(inputs["notes"])
    if "model" in parameters:
        model, validation = banknotes.Model.from_json(parameters["model"]), parameters.get("validation")
    else:
        fitted = banknotes.fit(reference, parameters.get("cap", 0), portion(progress, 0, 0.8))
        model, validation = fitted.model, asdict(fitted.verdicts)
        progress = portion(progress, 0.8, 1)
    findings = banknotes.judge(reference, model, notes, progress=progress)
    verdicts = [finding["verdict"] for finding in findings]
    return {
        "classified": findings,
        "counts": {verdict: verdicts.count(verdict) for verdict in ("genuine", "forged", "inconclusive")},
        "novel": sum(finding["novel"] for finding in findings),
        "best": model.best,
        "validation": validation,
        "features": list(reference.features),
        "map": banknotes.reference_map(reference),
    }


@method(version=1)
def links(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Clusters among forged `notes`, whose groups name their seizures. Only notes with an id are listed."""
    reference = banknotes.ReferenceSet.from_snapshot(inputs["reference"])
    notes = banknotes.Notes.from_snapshot(inputs["notes"])
    clusters = []
    for cluster in banknotes.like_forgeries(reference, notes, progress):
        counts = Counter(notes.groups[row] for row in cluster.rows)
        clusters.append(
            {
                "seizures": cluster.seizures,
                "counts": [counts[seizure] for seizure in cluster.seizures],
                "ids": [notes.ids[row] for row in cluster.rows if notes.ids and notes.ids[row]],
                "centre": cluster.centre,
            }
        )
    return {"clusters": clusters, "features": list(reference.features)}
