"""Everything that is pictured about a reference set, as plain data."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from intaglio.banknotes.clusters import Hierarchy
from intaglio.banknotes.distances import Scaling
from intaglio.banknotes.fitting import MIN_UNITS
from intaglio.banknotes.notes import ReferenceSet
from intaglio.banknotes.performance import roc
from intaglio.banknotes.sampling import count_units, folds
from intaglio.banknotes.statistics import LISTED, Summary, check_cap, correlations, histogram, outliers
from intaglio.banknotes.tree import MAX_DEPTH, Tree
from intaglio.errors import BadInput
from intaglio.progress import Progress, portion, silent

CLUSTER_COUNTS = (5, 10, 20)
MAX_CLUSTERS = 200
COURT_DEPTH = 3


def isolation(reference: ReferenceSet, progress: Progress = silent) -> dict[str, Any] | None:
    """Isolation-forest scores (0 to 1, high is odd) from forests grown on other, genuine notes.

    A forest grown on all notes would find forgeries ordinary, since they are common in a reference set.
    """
    from sklearn.ensemble import IsolationForest

    forged = reference.forged
    if count_units(reference.units[~forged]) < MIN_UNITS:
        return None
    z = Scaling.fit(reference.values).unbounded(reference.values).clip(-1e30, 1e30)
    scores = np.empty(len(z))
    tests = folds(reference.units, forged, 5)
    for index, test in enumerate(tests):
        progress(index / len(tests), "Growing isolation forests")
        scores[test] = -IsolationForest(random_state=0).fit(z[~test & ~forged]).score_samples(z[test])
    return {
        "histogram": histogram(scores, reference),
        "auc": roc(scores, forged)[1] if forged.any() else None,
        "oddest": {
            name: [
                {"id": reference.name(row), "score": float(scores[row])}
                for row in np.flatnonzero(rows)[np.argsort(-scores[rows], kind="stable")[:LISTED]].tolist()
            ]
            for name, rows in reference.classes.items()
        },
    }


def explore(
    reference: ReferenceSet,
    clusters: Sequence[int] = (),
    cap: float = 0,
    depth: int = COURT_DEPTH,
    progress: Progress = silent,
) -> dict[str, Any]:
    """`clusters` are counts wanted besides 5, 10 and 20. With `cap`, all but `outliers` is capped."""
    check_cap(cap)
    if not all(1 <= count <= MAX_CLUSTERS for count in clusters):
        raise BadInput(f"Choose between 1 and {MAX_CLUSTERS} clusters.")
    if not 1 <= depth <= MAX_DEPTH:
        raise BadInput(f"Choose a tree of 1 to {MAX_DEPTH} questions.")
    progress(0, "Summarising")
    features, forged, classes = list(reference.features), reference.forged, reference.classes
    scaling = Scaling.fit(reference.values, cap)
    shown = replace(reference, values=reference.values.clip(scaling.low, scaling.high)) if cap else reference
    columns = dict(zip(features, shown.values.T, strict=True))
    both = len(classes) == 2
    with_class = both and reference.label not in features
    found: dict[str, Any] = {
        "notes": len(reference),
        "counts": {"genuine": int((~forged).sum()), "forged": int(forged.sum())},
        "duplicate_rows": len(reference) - len(np.unique(reference.values, axis=0)),
        "features": features,
        "label": reference.label if with_class else None,
        "measured_by": reference.measured_by,
        "cap": cap,
        "summary": {name: asdict(Summary.of(column)) for name, column in columns.items()},
        "summary_by_class": {
            kind: {name: asdict(Summary.of(column[rows])) for name, column in columns.items()}
            for kind, rows in classes.items()
        },
        "histograms": {name: histogram(column, reference) for name, column in columns.items()},
        "outliers": {
            name: outliers(column, reference, cap or 1)
            for name, column in zip(features, reference.values.T, strict=True)
        },
        "correlations": correlations([*features, reference.label], np.column_stack([shown.values, forged]))
        if with_class
        else correlations(features, shown.values),
    }
    progress(0.2, "Clustering")
    hierarchy = Hierarchy.of(shown, portion(progress, 0.2, 0.5))
    counts = sorted({min(count, len(reference)) for count in (*CLUSTER_COUNTS, *clusters)})
    found["clusterings"] = [hierarchy.clusters(count) for count in counts]
    found["isolation"] = isolation(shown, portion(progress, 0.5, 0.9))
    progress(0.9, "Growing the tree")
    found["tree"] = Tree.fit(reference.values, forged, scaling, depth).drawing(features) if both else None
    return found
