"""Accuracy of the loop method: `python benchmarks/loops.py DATA [PART...]`."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from intaglio import loops
from intaglio.images import read_image
from intaglio.loops import Background, LoopSet

Job = tuple[LoopSet, LoopSet, Background]


def character_o(data: Path) -> Iterator[Job]:
    """Each page of each writer against the other four pages of each; the background is all other writers."""
    table = loops.read_loops(data / "loops/character_o.csv")
    background = Background(table)
    for page in np.unique(table.pages):
        yield table[table.pages != page], table[table.pages == page], background


def iam_loops(data: Path) -> Iterator[Job]:
    """Within each of five folds, the first half of a writer's rows against the next two blocks of 20."""
    table = loops.read_loops(data / "loops/iam_loops.csv").distinct()
    writers = sorted(set(table.writers.tolist()), key=int)
    for fold in range(5):
        background = Background(table[~np.isin(table.writers, writers[fold::5])])
        own = [np.flatnonzero(table.writers == writer) for writer in writers[fold::5]]
        reference = table[np.concatenate([rows[: len(rows) // 2] for rows in own])]
        for start in (0, 20):
            blocks = [rows[len(rows) // 2 + start :][:20] for rows in own]
            yield reference, table[np.concatenate(blocks)], background


def weigh_jobs(jobs: Iterable[Job]) -> list[loops.Comparison]:
    return [comparison for job in jobs for comparison in loops.compare_writers(*job)]


def summary(comparisons: list[loops.Comparison]) -> dict[str, Any]:
    """A refusal counts as a ratio of 1."""
    ratios = np.array([each.log10_lr or 0.0 for each in comparisons])
    one_writer = np.array([each.reference == each.questioned for each in comparisons])
    same, different = ratios[one_writer], ratios[~one_writer]
    lower, upper = np.array([each.bounds for each in comparisons if each.bounds]).T
    return {
        "same": len(same),
        "different": len(different),
        "refused": sum(each.log10_lr is None for each in comparisons),
        "Cllr": loops.cllr(same, different),
        "Cllr min": loops.cllr_min(same, different),
        "different above 10": loops.misleading_rates(same, different, 10)[1],
        "different above 100": loops.misleading_rates(same, different, 100)[1],
        "same below 1/10": loops.misleading_rates(same, different, 10)[0],
        "lower bounds": [loops.ratio_text(value) for value in np.quantile(lower, [0, 0.5, 1])],
        "upper bounds": [loops.ratio_text(value) for value in np.quantile(upper, [0, 0.5, 1])],
    }


def digilets(data: Path) -> dict[str, Any]:
    """From images of the letter o: each writer's fifth against the first four of each, in five folds."""
    with np.load(data / "handwriting/digilets.npz") as archive:
        rows = archive["character"] == "o"
        images, writers, ranks = (archive[name][rows] for name in ("images", "writer", "qrank"))
    found, remarks = [], Counter[str]()
    for index, (image, writer) in enumerate(zip(images, writers.tolist(), strict=True)):
        measurement = loops.measure_loops(image)
        if not measurement.loops or any(each.code == "open" for each in measurement.refused):
            remarks[f"refused: {measurement.refused[0].code}"] += 1
            continue
        loop = max(measurement.loops, key=lambda loop: loop.area_px)
        remarks.update(f"warned: {warning.code}" for warning in loop.warnings)
        area = loops.area_mm2(loop.area_px, loops.ruler_dpi(pixels=6, millimetres=1))
        found.append(loops.Loop(str(index), writer, "", "o", area, loop.a.tolist(), loop.b.tolist()))
    table = LoopSet.of(found, loops.Procedure().name, loops.MILLIMETRES)
    questioned = ranks[table.labels.astype(int)] >= 0

    names, comparisons = sorted(set(writers.tolist())), []
    for fold in (names[start::5] for start in range(5)):
        inside = np.isin(table.writers, fold)
        job = table[inside & ~questioned], table[inside & questioned], Background(table[~inside])
        weighed = {(each.reference, each.questioned): each for each in weigh_jobs([job])}
        pairs = [(one, two) for one in fold for two in fold]
        comparisons += [weighed.get(pair, loops.Comparison(*pair, None, "no loop")) for pair in pairs]
    return {"images": len(images), "measured": len(table), **remarks, **summary(comparisons)}


def pages(data: Path) -> dict[str, Any]:
    """The loops of whole pages scanned at 300 dpi."""
    paths = sorted((data / "handwriting/pages").glob("w0001_*.png"))
    counts = Counter[str](pages=len(paths))
    for path in paths:
        measurement = loops.measure_loops(read_image(path).grey)
        counts["measured"] += len(measurement.loops)
        counts.update(f"warned: {each.code}" for loop in measurement.loops for each in loop.warnings)
        counts.update(f"refused: {each.code}" for each in measurement.refused)
    return dict(counts)


PARTS: dict[str, Callable[[Path], dict[str, Any]]] = {
    "character_o": lambda data: summary(weigh_jobs(character_o(data))),
    "iam_loops": lambda data: summary(weigh_jobs(iam_loops(data))),
    "digilets": digilets,
    "pages": pages,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public reference data")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    options = parser.parse_args()
    for part in options.parts or PARTS:
        started = time.process_time()
        figures = PARTS[part](options.data)
        print(f"{part} ({time.process_time() - started:.1f} s of CPU)")
        for name, value in figures.items():
            print(f"  {name:26} {value:.3g}" if isinstance(value, float) else f"  {name:26} {value}")
