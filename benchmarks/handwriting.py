"""Writer identification: accuracy, the rule for standing out, time and memory.

Usage: python benchmarks/handwriting.py DATA [accuracy] [standing] [speed] [scale] [--cache DIR]

`standing` also rewrites the error rates that the product quotes. Empty the cache when the features change.
"""

import argparse
import json
import resource
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import handwriting_prototype as prototype
import numpy as np
from handwriting_data import Handwriting, load, runs, split_nist, with_other_pens
from numpy.typing import NDArray
from PIL import Image

from benchmarks.timing import seconds
from intaglio.handwriting import Gallery, Samples, VoteGallery, analyses, describe
from intaglio.handwriting.ranking import Ranker
from intaglio.handwriting.standing import RATES_FILE, ErrorRates, lead_of, needed_lead
from intaglio.progress import silent
from intaglio.snapshots import Snapshot, pack

Array = NDArray[Any]
SHARD = 10_000


@dataclass(frozen=True)
class Side:
    """Known or questioned samples, whose features are kept on disk."""

    file: Path
    labels: Handwriting
    other_pen: bool = False

    def _kept(self, kind: str, compute: Callable[[Iterable[Array]], Array]) -> Array:
        file = self.file.with_suffix(f".{kind}.npy")
        if not file.exists():
            images, writers = self.labels.images, self.labels.writer
            np.save(
                file,
                compute(
                    with_other_pens(images, writers, 1, Image.Resampling.BICUBIC)
                    if self.other_pen
                    else images
                ),
            )
        return np.load(file)

    def arrays(self) -> dict[str, Array]:
        records = self._kept(
            "records", lambda images: np.array([np.frombuffer(describe(i), "u1") for i in images])
        )
        writers = self.labels.writer
        return {
            "id": np.arange(len(records)),
            "writer": writers,
            "document": writers,
            "character": self.labels.character,
            "record": records,
        }

    def for_prototype(self) -> Array:
        return self._kept("prototype", prototype.describe)


def trials(data: Path, cache: Path) -> dict[str, tuple[Side, Side]]:
    nist, unipen = split_nist(data)[1], load(data, "unipen")
    known = Side(cache / "nist-known", nist.known)
    return {
        "UNIPEN, another day": (
            Side(cache / "unipen-known", unipen.known),
            Side(cache / "unipen", unipen.questioned),
        ),
        "NIST, another pen and size": (known, Side(cache / "nist-pen", nist.questioned, other_pen=True)),
        "NIST, same day and pen": (known, Side(cache / "nist", nist.questioned)),
    }


def scorer(gallery: Ranker, questioned: Samples) -> Callable[[Array], Array]:
    """Compare every sample once, and return the function that scores any rows of them as one search."""
    usable = gallery.comparable(questioned)
    table = np.zeros((len(questioned), len(gallery.writers)))
    table[usable] = gallery.compare(questioned[usable])
    return lambda rows: gallery.weigh(table[rows[usable[rows]]], questioned.characters[rows[usable[rows]]])[0]


def top_1(known: Side, questioned: Side, cut: Callable[[Array, int], Iterator[Array]]) -> None:
    names, writers = np.unique(known.labels.writer), questioned.labels.writer
    table = prototype.compare(
        known.for_prototype(),
        known.labels.writer,
        known.labels.character,
        questioned.for_prototype(),
        questioned.labels.character,
    )
    methods = {
        "default": scorer(Gallery(Gallery.read(known.arrays())), Gallery.read(questioned.arrays())),
        "prototype": lambda rows: table[rows].sum(axis=0),
        "vote": scorer(VoteGallery(VoteGallery.read(known.arrays())), VoteGallery.read(questioned.arrays())),
    }
    for method, score in methods.items():
        queries = [list(cut(writers, n)) for n in (5, 10, 30)]
        hits = [[names[score(rows).argmax()] == writers[rows[0]] for rows in each] for each in queries]
        print(f"  {method:10}", " / ".join(f"{100 * np.mean(h):.1f}% of {len(h)}" for h in hits), flush=True)


def draws(writers: Array, length: int) -> Iterator[Array]:
    random = np.random.default_rng(0)
    for writer in np.unique(writers):
        for _ in range(50):
            yield random.permutation(np.flatnonzero(writers == writer))[:length]


def accuracy(data: Path, cache: Path) -> None:
    sets = trials(data, cache)
    for name, sides in sets.items():
        print(f"{name}: top-1 with 5 / 10 / 30 characters")
        top_1(*sides, runs)
    first, second = sets["UNIPEN, another day"]
    print("UNIPEN with the days exchanged, in random draws")
    top_1(second, first, draws)
    print("UNIPEN in random draws")
    top_1(first, second, draws)


def standing(data: Path, cache: Path) -> None:
    """Each collection is fitted anew, so an absent writer has had no part in it."""
    table = []
    for name, (known, questioned) in trials(data, cache).items():
        enrolled, asked = Gallery.read(known.arrays()), Gallery.read(questioned.arrays())
        names = np.random.default_rng(0).permutation(np.unique(enrolled.writers))
        queries = {n: list(runs(asked.writers, n)) for n in (3, 5, 10, 30)}
        for size, collections, step in (
            ((3, 29, 3), (10, 29, 1), (28, 29, 1))
            if len(names) < 30
            else ((3, 40, 3), (30, 18, 30), (500, 11, 50))
        ):
            outcomes: dict[int, list[tuple[float, bool, bool]]] = {n: [] for n in queries}
            for turn in range(collections):
                ring = np.roll(names, -turn * step)
                present, tried = set(ring[:size]), set(ring[: size + 50])
                gallery = Gallery(enrolled[np.isin(enrolled.writers, ring[:size])])
                score = scorer(gallery, asked)
                for n, each in queries.items():
                    for rows in each:
                        if (writer := asked.writers[rows[0]]) in tried:
                            scores = score(rows)
                            right = gallery.writers[scores.argmax()] == writer
                            outcomes[n].append((lead_of(scores), writer in present, right))
            for n, found in outcomes.items():
                lead, there, right = (np.array(column) for column in zip(*found, strict=True))
                out, at_1 = lead >= needed_lead(n, size), lead > np.quantile(lead[~there], 0.99)
                shares = round(float((out & right)[there].mean()), 4), round(float(out[~there].mean()), 4)
                table.append(ErrorRates(name, n, size, *shares, int(there.sum()), int((~there).sum())))
                print(
                    f"{name}, {size} writers, {n} characters: found {shares[0]:.1%}, false alarms {shares[1]:.1%}, "
                    f"wrong one stood out {(out & ~right)[there].mean():.2%}; "
                    f"at 1% false alarms {(at_1 & right)[there].mean():.1%}",
                    flush=True,
                )
    RATES_FILE.write_text("[\n" + ",\n".join(json.dumps(asdict(rates)) for rates in table) + "\n]\n")


def time_searches(data: Path, cache: Path, count: int) -> None:
    """Time the worker's method, from stored snapshots to JSON. Past 130,000, writers repeat under new ids."""
    known, questioned = (side.arrays() for side in trials(data, cache)["NIST, same day and pen"])
    total, writer_of = len(known["id"]), np.unique(known["writer"], return_inverse=True)[1]

    def shard(rows: Array) -> Snapshot:
        writers = writer_of[rows % total] + 1000 * (rows // total)
        arrays = {name: values[rows % total] for name, values in known.items()}
        return Snapshot.of(**arrays | {"id": rows, "writer": writers, "document": writers})

    def query(start: int) -> Snapshot:
        arrays = {name: values[start : start + 30] for name, values in questioned.items()}
        return Snapshot.of(**arrays | {"writer": np.full(30, -1)})

    def stored(snapshot: Snapshot, folder: str) -> Snapshot:
        file = Path(folder) / snapshot.sha256
        file.write_bytes(pack(snapshot))
        return Snapshot(snapshot.sha256, file.read_bytes)

    def run(shards: dict[str, Snapshot], asked: Snapshot, method: str) -> None:
        json.dumps(analyses.identify.run(shards | {"questioned": asked}, {"method": method}, silent))

    queries = [query(start) for start in range(0, 3000, 30)]
    for method in ("default", "vote"):
        with tempfile.TemporaryDirectory() as folder:
            run({"known.0": shard(np.arange(1000))}, queries[0], method)
            shards = {
                f"known.{i}": stored(shard(np.arange(i, i + SHARD)), folder) for i in range(0, count, SHARD)
            }
            first = seconds(partial(run, shards, queries[0], method))
            later = np.median([seconds(partial(run, shards, asked, method)) for asked in queries])
            shards["known.new"] = shard(np.array([count]))
            changed = seconds(partial(run, shards, queries[0], method))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{count:,} samples, {method}: first search {first:.2f} s, later ones {1000 * later:.1f} ms, "
            f"after a new sample {changed:.2f} s; the process's peak so far {peak:.2f} GB",
            flush=True,
        )


def speed(data: Path, cache: Path) -> None:
    time_searches(data, cache, 130_000)
    for name in ("nist", "digilets"):
        crops = load(data, name)[np.arange(3000)]
        for method in (Gallery, VoteGallery):
            method.describe(crops.images[:1], [0], ["a"])
            took = seconds(partial(method.describe, crops.images, crops.writer, crops.character))
            print(
                f"{method.__name__}: {1e6 * took / 3000:.0f} µs to describe a crop of {crops.images.shape[1]} px"
            )


def scale(data: Path, cache: Path) -> None:
    time_searches(data, cache, 1_000_000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, standing, speed, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            parts[part](arguments.data, arguments.cache or Path(scratch))
