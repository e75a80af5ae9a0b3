"""What both methods share: known samples filed by character and writer, and the way to a ranked list."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.handwriting.ink import Grey, as_grey, has_ink
from intaglio.handwriting.records import OUTDATED, RECORD_BYTES, RECORD_VERSION
from intaglio.handwriting.samples import Labels, Samples, character_array

Indices = NDArray[np.int64]
Values = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A known writer. The score orders one list; it is no probability and no likelihood ratio."""

    writer: Any
    score: float


@njit(cache=True, fastmath=True, error_model="numpy")
def _nearest(
    questioned: NDArray[np.float32],
    known: NDArray[np.uint8],
    order: Indices,
    starts: Indices,
    stops: Indices,
    chi_square: bool,
    rows: Indices,
    distances: Values,
) -> None:
    for sample in range(starts.shape[0]):
        for writer in range(starts.shape[1]):
            for place in range(starts[sample, writer], stops[sample, writer]):
                row, distance = order[place], np.float32(0)
                if chi_square:
                    for k in range(known.shape[1]):
                        mine, theirs = questioned[sample, k], np.float32(known[row, k])
                        p, q = mine * mine, theirs * theirs
                        distance += (p - q) * (p - q) / (p + q + np.float32(1e-9))
                else:
                    for k in range(known.shape[1]):
                        apart = questioned[sample, k] - np.float32(known[row, k])
                        distance += apart * apart
                if rows[sample, writer] < 0 or distance < distances[sample, writer]:
                    rows[sample, writer], distances[sample, writer] = row, distance


class Ranker(ABC):
    """A cell is one writer's samples of one character."""

    part: ClassVar[slice]
    """The method's bytes in a feature record."""

    chi_square: ClassVar[bool]
    """Whether samples are compared by chi-square (of the squared bytes) or by squared Euclidean distance."""

    def __init__(self, known: Samples) -> None:
        if not len(known):
            raise BadInput("There are no known samples to search. Choose more writers, or cut their samples.")
        self.known = known
        self.writers, writer_of = np.unique(known.writers, return_inverse=True)
        characters, character_of = np.unique(known.characters, return_inverse=True)
        self.characters = {character: index for index, character in enumerate(characters.tolist())}
        self.sample_counts = np.bincount(writer_of)
        cell_of = character_of * len(self.writers) + writer_of
        self.order = np.argsort(cell_of, kind="stable")
        self.cell_starts = np.r_[0, np.bincount(cell_of, minlength=len(characters) * len(self.writers))]
        self.cell_starts = self.cell_starts.cumsum()

    @staticmethod
    @abstractmethod
    def features_of(grey: Grey) -> NDArray[np.uint8]: ...

    @abstractmethod
    def compare(self, questioned: Samples) -> Values:
        """Compare each questioned sample (rows) with each writer (columns)."""

    @abstractmethod
    def weigh(self, comparisons: Values, characters: NDArray[np.str_]) -> tuple[Values, Values]:
        """Turn some rows and columns of `compare` into each writer's score and each character's weight.

        The weights have a row for each distinct character, in sorted order. Above 0 speaks for a writer.
        """

    @classmethod
    def describe(cls, images: Iterable[NDArray[np.uint8]], writers: Labels, characters: Labels) -> Samples:
        """Describe crops for this method alone. Ids count from 0, and a crop without ink is left out."""
        ids, features, count = [], [], 0
        for count, image in enumerate(images, 1):
            grey = as_grey(image)
            if has_ink(grey):
                ids.append(count - 1)
                features.append(cls.features_of(grey))
        if not count == len(writers) == len(characters):
            raise BadInput(f"Each of the {count} images needs one writer and one character.")
        labels = np.asarray(writers)[ids]
        table = np.array(features, np.uint8).reshape(len(ids), cls.part.stop - cls.part.start)
        return Samples(np.array(ids, int), labels, labels, character_array(characters)[ids], table)

    @classmethod
    def read(cls, arrays: Mapping[str, NDArray[Any]]) -> Samples:
        """Take this method's features from a snapshot, as laid out by `sample_arrays`."""
        records = arrays["record"]
        if records.shape[1] != RECORD_BYTES or (records[:, 0] != RECORD_VERSION).any():
            raise BadInput(OUTDATED)
        features = records[:, cls.part].copy()
        return Samples(arrays["id"], arrays["writer"], arrays["document"], arrays["character"], features)

    @classmethod
    def build(cls, images: Iterable[NDArray[np.uint8]], writers: Labels, characters: Labels) -> Self:
        """Enrol known writers from crops: uint8 arrays of any size, dark ink on light paper."""
        return cls(cls.describe(images, writers, characters))

    def rank(self, images: Iterable[NDArray[np.uint8]], characters: Labels) -> list[Candidate]:
        """Rank all known writers for one unknown writer's crops, best first."""
        return self.candidates(self.describe(images, np.zeros(len(characters), int), characters))

    def candidates(self, questioned: Samples) -> list[Candidate]:
        questioned = questioned[self.comparable(questioned)]
        scores, _ = self.weigh(self.compare(questioned), questioned.characters)
        order = np.argsort(-scores, kind="stable")
        return list(map(Candidate, self.writers[order].tolist(), scores[order].tolist(), strict=True))

    def limited_to(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.known[rows])

    def comparable(self, questioned: Samples) -> NDArray[np.bool_]:
        """Mark the questioned samples whose character some known writer has written."""
        if not len(questioned):
            raise BadInput("There are no questioned samples with ink to search with. Cut or choose some.")
        found = np.array([character in self.characters for character in questioned.characters.tolist()])
        if not found.any():
            raise BadInput(
                "None of the questioned characters occurs among the known samples. Cut known samples of "
                f"{', '.join(np.unique(questioned.characters)[:10])}, or choose other characters."
            )
        return found

    def nearest(self, questioned: Samples, writers: Indices) -> tuple[Indices, Values]:
        """Find each writer's nearest sample of the same character: its row (-1 for none) and distance."""
        characters = np.array([self.characters[character] for character in questioned.characters.tolist()])
        cells = characters[:, None] * len(self.writers) + writers
        starts, stops = self.cell_starts[cells], self.cell_starts[cells + 1]
        rows, distances = np.full(cells.shape, -1), np.zeros(cells.shape)
        features = questioned.features.astype(np.float32), self.known.features
        _nearest(*features, self.order, starts, stops, self.chi_square, rows, distances)
        return rows, distances
