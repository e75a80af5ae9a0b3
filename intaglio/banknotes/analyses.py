"""What the worker runs. The input `reference` is a ReferenceSet's snapshot, and `notes` that of Notes."""

from collections import Counter
from dataclasses import asdict

from intaglio import banknotes
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress, portion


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
