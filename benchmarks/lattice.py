"""Concept lattices: the reference figures, and speed against pyfim.

usage: uv run --group bench python benchmarks/lattice.py DATA
Exits 1 if a figure is wrong or a target is missed. Times are CPU time, the best of several runs.
"""

import json
import resource
import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.peers import pyfim
from benchmarks.timing import seconds
from intaglio.lattice import (
    canonical_basis,
    classic_concepts,
    mixed_concepts,
    read_signatures,
)

# Arguments of seizures.py, and how many times as fast as pyfim the lattice must be.
RACES = [
    ((60, 21, 12, 0.03), 0),
    ((200, 21, 30, 0.03), 5),
    ((100000, 21, 300, 0), 10),
    ((1000, 24, 80, 0.02), 10),
]
MEMORY_TARGET = 1.5e9


def timed(work: Callable[[], int], budget: float = 2.0) -> tuple[int, float]:
    """What the work counts, and its time."""
    counts: list[int] = []
    best = seconds(lambda: counts.append(work()), budget)
    return counts[0], best


def size(build: Callable[..., object], *arguments: object, **options: object) -> int:
    return len(build(*arguments, **options))  # type: ignore[arg-type]


def reference_figures(contexts: Path) -> bool:
    rows = []
    for name, expected in json.loads((contexts / "expected.json").read_text()).items():
        cells = read_signatures(contexts / name).cells
        for kind, build in (("classic", classic_concepts), ("mixed", mixed_concepts)):
            works = {"concepts": partial(size, build, cells)}
            works["canonical_basis"] = partial(size, canonical_basis, cells, classic=kind == "classic")
            if expected[kind]["cover_edges"]:
                works["cover_edges"] = partial(size, build(cells).edges)
            for figure, work in works.items():
                if wanted := expected[kind][figure]:
                    count, ours = timed(work, 0.3)
                    rows.append((name, kind, figure, count, count == wanted, 1000 * ours))
    print(tabulate(rows, ["Context", "Kind", "Figure", "Found", "Right", "ms"], floatfmt=".1f", intfmt=","))
    return all(row[4] for row in rows)


def race(contexts: Path) -> bool:
    seizures = runpy.run_path(str(contexts / "seizures.py"))["seizures"]
    tables = [np.array(seizures(*arguments)[0], bool) for arguments, _ in RACES]
    results = [timed(partial(size, mixed_concepts, table), 4) for table in tables]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # before pyfim adds its own
    rows, met = [], peak <= MEMORY_TARGET
    for (arguments, target), table, (count, ours) in zip(RACES, tables, results, strict=True):
        peers = [timed(miner) for miner in pyfim(table).values()]
        ratio = min(peer[1] for peer in peers) / ours
        same = all(peer[0] == count for peer in peers)
        met &= same and ratio >= target
        times = [1000 * ours, *(1000 * peer[1] for peer in peers)]
        rows.append((" ".join(map(str, arguments)), count, same, *times, ratio, target or ""))
    heading = ["Seizures", "Concepts", "Same", "Intaglio ms", "ista ms", "fpgrowth ms", "Ratio", "Target"]
    print(tabulate(rows, heading, floatfmt=".1f", intfmt=","), f"\nPeak memory {peak / 1e6:.0f} MB")
    return met


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]) / "contexts"
    results = [reference_figures(folder), race(folder)]
    sys.exit(not all(results))
