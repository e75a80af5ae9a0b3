"""Banknotes: published figures, verdicts on unseen rows, time and memory.

Usage: python benchmarks/banknotes.py DATA [figures] [verdicts] [scale]
"""

import json
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold

from benchmarks.timing import seconds
from intaglio.banknotes import Notes, ReferenceSet, explore, fit, judge, reference_from_table
from intaglio.tables import read_table

REPEATS = 3


def load(data: Path) -> dict[str, ReferenceSet]:
    return {
        "uci": reference_from_table(read_table(data / "uci_banknote_authentication.csv"), "class", "0"),
        "swiss": reference_from_table(read_table(data / "swiss_banknotes.csv"), "Status", "genuine"),
    }


def differences(found: Any, expected: Any) -> Iterator[float]:
    if isinstance(expected, dict):
        for key, value in expected.items():
            yield from differences(found[key], value)
    else:
        yield from np.abs(np.subtract(found, expected)).ravel()


def figures(data: Path) -> None:
    expected = json.loads((data / "expected.json").read_text())
    for name, reference in load(data).items():
        found = explore(reference)
        ward = found["clusterings"][-1]
        labels = dict(zip(reference.kinds, np.where(reference.forged, "forged", "genuine"), strict=True))
        ours = {
            "summary": found["summary"],
            "summary_by_class": {label: found["summary_by_class"][kind] for label, kind in labels.items()},
            "pearson": found["correlations"],
            "winsorised_1_99": found["outliers"],
            "duplicate_rows": found["duplicate_rows"],
            "ward_20_standardised": {
                "sizes": sorted(c["size"] for c in ward["clusters"]),
                "purity": ward["purity"],
            },
        }
        gaps = list(differences(ours, {key: value for key, value in expected[name].items() if key in ours}))
        print(f"{name}: {len(gaps)} figures, largest difference {max(gaps):.1e}")
        print(f"{name}: isolation forest AUC {found['isolation']['auc']:.3f}")


def rows_of(reference: ReferenceSet, rows: Any) -> ReferenceSet:
    return replace(reference, values=reference.values[rows], forged=reference.forged[rows], kinds=())


def unseen(reference: ReferenceSet, groups: Any, seed: int) -> Counter[str]:
    """Verdicts in ten folds that scikit-learn draws, each from a set fitted without that fold."""
    tally: Counter[str] = Counter()
    for train, test in GroupKFold(10, shuffle=True, random_state=seed).split(reference.values, groups=groups):
        known = rows_of(reference, train)
        notes = Notes(features=reference.features, values=reference.values[test])
        for finding, forged in zip(
            judge(known, fit(known).model, notes, 0), reference.forged[test], strict=True
        ):
            right = finding["verdict"] == ("forged" if forged else "genuine")
            tally[
                "right" if right else "inconclusive" if finding["verdict"] == "inconclusive" else "wrong"
            ] += 1
    return tally


def verdicts(data: Path) -> None:
    sets = load(data)
    for name, reference in sets.items():
        fitted = fit(reference)
        print(name, {family: f"{result.accuracy:.1%}" for family, result in fitted.models.items()})
        for seed in range(REPEATS):
            print(f"{name}, unseen rows, shuffle {seed}:", dict(unseen(reference, reference.units, seed)))
        genuine = rows_of(reference, ~reference.forged)
        alone = fit(genuine)
        forgeries = Notes(features=reference.features, values=reference.values[reference.forged])
        caught = np.mean([finding["novel"] for finding in judge(genuine, alone.model, forgeries, 0)])
        print(
            f"{name}, genuine only: flags {caught:.1%} of forged, {alone.verdicts.novel.rate:.1%} of genuine"
        )
    uci = sets["uci"]
    # The forged rows are ten blocks of 61 that nearly repeat each other.
    alike = np.where(uci.forged, -1 - np.arange(len(uci)) % 61, uci.units)
    print("uci, near repeats held out together:", dict(unseen(uci, alike, 0)))
    declared = fit(replace(uci, groups=tuple(map(str, alike)))).verdicts
    print("uci, near repeats declared as groups:", declared.confusion)
    [far] = judge(uci, fit(uci).model, Notes(features=uci.features, values=np.array([[30, 0.1, 8, 5]])))
    print("(30, 0.1, 8, 5):", far["verdict"], far["grounds"])


def scale(data: Path) -> None:
    """UCI rows drawn again with noise, so that the classes overlap."""
    uci, random = load(data)["uci"], np.random.default_rng(0)
    for count in (10_000, 100_000):
        drawn = rows_of(uci, random.integers(len(uci), size=count))
        notes = replace(drawn, values=drawn.values + random.normal(size=drawn.values.shape))
        explored, start = seconds(partial(explore, notes)), time.process_time()
        model = fit(notes).model
        fitted, judged = time.process_time() - start, seconds(partial(judge, notes, model, notes))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{count:,}: explore {explored:.1f} s, fit {fitted:.1f} s, judge {judged:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (figures, verdicts, scale)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]) / "banknotes")
