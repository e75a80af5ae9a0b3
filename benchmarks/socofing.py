"""SOCOFing, from its packed arrays to the files that it is published as.

python benchmarks/socofing.py DATA/fingerprints FOLDER
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.corpus import SOCOFING_KINDS


@dataclass(frozen=True)
class Record:
    grey: Grey
    original: Grey
    subject: str
    sex: str
    hand: str
    finger: str
    alteration: str
    difficulty: str


def records(data: Path) -> Iterator[Record]:
    for shard in sorted(data.glob("socofing_*.npz")):
        with np.load(shard) as arrays:
            images = arrays["images"]
            labels = [
                arrays[name] for name in ("subject", "sex", "hand", "finger", "alteration", "difficulty")
            ]
            for grey, source, *words in zip(images, arrays["source"], *labels, strict=True):
                yield Record(grey, images[source], *map(str, words))


def unpack(data: Path, target: Path) -> None:
    suffixes = {kind: f"_{suffix}" for suffix, kind in SOCOFING_KINDS.items()}
    for each in records(data):
        folder = target / (
            "Real" if each.alteration == "none" else f"Altered/Altered-{each.difficulty.title()}"
        )
        folder.mkdir(parents=True, exist_ok=True)
        name = f"{each.subject}__{each.sex}_{each.hand.title()}_{each.finger}_finger"
        Image.fromarray(each.grey).save(folder / f"{name}{suffixes.get(each.alteration, '')}.BMP")


if __name__ == "__main__":
    unpack(*map(Path, sys.argv[1:]))
