"""The public handwriting sets, their split, and the change of pen."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import minimum_filter

DEVELOPMENT_WRITERS = 249


@dataclass(frozen=True)
class Handwriting:
    """`qrank` is -1 for a known sample, and else its place among the writer's questioned ones."""

    images: NDArray[np.uint8]
    writer: NDArray[Any]
    character: NDArray[np.str_]
    qrank: NDArray[np.int8]

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def known(self) -> Self:
        return self[self.qrank < 0]

    @property
    def questioned(self) -> Self:
        """Each writer's first 30, in order."""
        order = np.lexsort((self.qrank, self.writer))
        return self[order[(self.qrank[order] >= 0) & (self.qrank[order] < 30)]]


def load(data: Path, name: str) -> Handwriting:
    with np.load(data / "handwriting" / f"{name}.npz") as file:
        return Handwriting(*(file[field.name] for field in fields(Handwriting)))


def split_nist(data: Path) -> tuple[Handwriting, Handwriting]:
    """Return the 249 writers on whom everything is chosen and fitted, and the 550 on whom it is measured."""
    nist = load(data, "nist")
    chosen = np.random.default_rng(0).permutation(np.unique(nist.writer))[:DEVELOPMENT_WRITERS]
    return nist[np.isin(nist.writer, chosen)], nist[~np.isin(nist.writer, chosen)]


def runs(writers: NDArray[Any], length: int) -> Iterator[NDArray[np.int64]]:
    """Cut each writer's rows into queries. A shorter last one is dropped, unless it is the only one."""
    for writer in np.unique(writers):
        rows = np.flatnonzero(writers == writer)
        for start in range(0, max(len(rows) - length + 1, 1), length):
            yield rows[start : start + length]


def with_other_pens(
    images: NDArray[np.uint8], groups: NDArray[Any], seed: int, resampling: Image.Resampling
) -> Iterator[NDArray[np.uint8]]:
    """Enlarge to 128 px, scale by exp(U(-0.22, 0.22)) and thicken by 0, 1 or 2 px a side, alike in a group."""
    random = np.random.default_rng(seed)
    _, group_of = np.unique(groups, return_inverse=True)
    shrinks = np.exp(random.uniform(-0.22, 0.22, group_of.max() + 1))
    pens = random.integers(0, 3, len(shrinks))
    for image, shrink, pen in zip(images, shrinks[group_of], pens[group_of], strict=True):
        large = Image.fromarray(image).resize((128, 128), resampling)
        about_centre = (shrink, 0, 64 - 64 * shrink, 0, shrink, 64 - 64 * shrink)
        scaled = large.transform(
            large.size, Image.Transform.AFFINE, about_centre, Image.Resampling.BILINEAR, fillcolor=255
        )
        yield minimum_filter(np.asarray(scaled), 2 * pen + 1)
