"""Series: F1 over same-forger pairs on made-up seizures, within the model and outside it.

usage: uv run python benchmarks/series.py DATA [SEEDS] [FIRST_SEED]
Exits 1 if a target is missed.
"""

import runpy
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import pair_confusion_matrix
from tabulate import tabulate

from intaglio.lattice import fit_series, make_up_seizures

TARGETS = [
    ((200, 21, 30, 0.03, 0), 0.975),
    ((200, 21, 30, 0.03, 0.15), 0.95),
    ((200, 11, 13, 0.03, 0), 0.88),
    ((1000, 24, 80, 0.02, 0), 0.99),
]
BREACHES: dict[str, dict[str, Any]] = {
    "none": {},
    "slips differ by check": {"uneven_checks": True},
    "slips differ by officer": {"uneven_officers": True},
    "half the forgers mend a fault": {"mending": 0.5},
    "a third copy another forger": {"copying": 0.33},
    "all four": {"uneven_checks": True, "uneven_officers": True, "mending": 0.5, "copying": 0.33},
}
HEADING = ["F1", "Standard error", "Precision", "Recall", "Seconds"]


def pair_scores(forgers: Any, labels: Any) -> tuple[float, float, float]:
    (_, false), (missed, true) = pair_confusion_matrix(forgers, labels)
    return 2 * true / (2 * true + false + missed), true / max(1, true + false), true / (true + missed)


def measure(trials: Iterable[tuple[Any, Any]]) -> list[float]:
    scores = []
    for cells, forgers in trials:
        start = time.process_time()
        labels = fit_series(cells).labels
        seconds = time.process_time() - start
        scores.append([*pair_scores(forgers, labels), seconds])
    means = np.mean(scores, axis=0).tolist()
    return [means[0], float(np.std(scores, axis=0)[0] / max(1, len(scores) - 1) ** 0.5), *means[1:]]


def placing(seeds: range) -> None:
    """Fit 200 seizures, then place 200 later ones. A link is right if its series is mostly by that forger."""
    outcomes: dict[str, list[bool]] = {"known": [], "near": [], "new": [], "too_few_checks": []}
    for seed in seeds:
        made = make_up_seizures(400, 21, 30, 0.03, 0.15, seed=seed)
        fit = fit_series(made.cells[:200])
        makers = [np.bincount(made.forgers[list(series.documents)]).argmax() for series in fit.series]
        for signature, forger in zip(made.cells[200:], made.forgers[200:], strict=True):
            placement = fit.model.place(signature)
            right = (
                makers[placement.links[0].series] == forger
                if placement.links
                else forger not in made.forgers[:200]
            )
            outcomes.setdefault(placement.verdict, []).append(right)
    rows = [
        (verdict, len(outcomes[verdict]), np.mean(outcomes[verdict])) for verdict in ("known", "near", "new")
    ]
    print(tabulate(rows, ["Answer", "Documents", "Right"], floatfmt=".3f"), end="\n\n")


def main(data: str, count: str = "100", first: str = "1001") -> bool:
    seizures = runpy.run_path(str(Path(data) / "contexts" / "seizures.py"))["seizures"]
    seeds = range(int(first), int(first) + int(count))
    fit_series([[1, 0]])  # loads the kernels
    rows: list[Any] = [
        (" ".join(map(str, arguments)), target, *measure(seizures(*arguments, seed) for seed in seeds))
        for arguments, target in TARGETS
    ]
    print(tabulate(rows, ["Seizures", "Target", *HEADING], floatfmt=".4f"), end="\n\n", flush=True)
    met = all(row[2] >= row[1] for row in rows)

    rows = []
    for name, breach in BREACHES.items():
        made = (make_up_seizures(200, 21, 30, seed=seed, **breach) for seed in seeds[:20])
        rows.append((name, *measure((one.cells, one.forgers) for one in made)))
    print(tabulate(rows, ["Breach of the model (200 21 30 0.03)", *HEADING], floatfmt=".3f"), end="\n\n")
    placing(seeds[:20])
    rows = [(n, *measure([seizures(n, 21, 300, 0.03, 0.05, seeds[0])])) for n in (10_000, 100_000)]
    print(tabulate(rows, ["Documents (21 300 0.03 0.05)", *HEADING], floatfmt=".3f"))
    return met


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    sys.exit(not main(*sys.argv[1:]))
