"""Concept lattices: the reference figures, and speed against pyfim.

usage: uv run --group bench python benchmarks/lattice.py DATA
Exits 1 if a figure is wrong or a target is missed. Times are CPU time, the best of several runs.
"""

import json
import resource
import runpy
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fim
import numpy as np
from tabulate import tabulate

from intaglio.lattice import (
    KnownSignatures,
    canonical_basis,
    classic_concepts,
    distinct_signatures,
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
    """What the work counts, and its best time over as many runs as the budget of seconds allows."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 50:
        start = time.process_time()
        count = work()
        times.append(time.process_time() - start)
    return count, min(times)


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
                    count, seconds = timed(work, 0.3)
                    rows.append((name, kind, figure, count, count == wanted, 1000 * seconds))
    print(tabulate(rows, ["Context", "Kind", "Figure", "Found", "Right", "ms"], floatfmt=".1f", intfmt=","))
    return all(row[4] for row in rows)


def race(contexts: Path) -> bool:
    seizures = runpy.run_path(str(contexts / "seizures.py"))["seizures"]
    tables = [np.array(seizures(*arguments)[0], bool) for arguments, _ in RACES]
    ours = [timed(partial(size, mixed_concepts, table), 4) for table in tables]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # before pyfim adds its own
    rows, met = [], peak <= MEMORY_TARGET
    for (arguments, target), table, (count, seconds) in zip(RACES, tables, ours, strict=True):
        # pyfim is given the distinct rows and only counts; Intaglio takes the raw table and keeps all.
        sets = (2 * np.arange(table.shape[1]) + np.unique(table, axis=0)).tolist()
        peers = [
            timed(lambda miner=miner, sets=sets: round(sum(miner(sets, "c", -1, 0, report="#").values())))
            for miner in (fim.ista, fim.fpgrowth)
        ]
        ratio = min(peer[1] for peer in peers) / seconds
        # pyfim leaves out the top and the bottom.
        same = all(peer[0] + 2 == count for peer in peers)
        met &= same and ratio >= target
        times = [1000 * seconds, *(1000 * peer[1] for peer in peers)]
        rows.append((" ".join(map(str, arguments)), count, same, *times, ratio, target or ""))
    heading = ["Seizures", "Concepts", "Same", "Intaglio ms", "ista ms", "fpgrowth ms", "Ratio", "Target"]
    print(tabulate(rows, heading, floatfmt=".1f", intfmt=","), f"\nPeak memory {peak / 1e6:.0f} MB")
    return met


def matching(contexts: Path) -> None:
    seizures = runpy.run_path(str(contexts / "seizures.py"))["seizures"]
    rows = []
    for documents in (1000, 100_000):
        cells = np.array(seizures(documents, 21, 300, 0.03, 0.05)[0], np.int8)
        distinct, counts, _ = distinct_signatures(cells)
        known, begun = KnownSignatures(distinct, counts), np.where(np.arange(21) < 5, cells[0], -1)
        works = [
            partial(size, known.nearest, cells[0]),
            partial(size, known.telling_order, begun),
            partial(size, known.exact, begun),
        ]
        rows.append((documents, len(distinct), *(1000 * timed(work, 0.3)[1] for work in works)))
    print(
        tabulate(rows, ["Documents", "Signatures", "Nearest ms", "Next check ms", "Exact ms"], floatfmt=".2f")
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]) / "contexts"
    results = [reference_figures(folder), race(folder)]
    matching(folder)
    sys.exit(not all(results))
