"""Training pictures, made afresh for each step: moved, re-inked, and altered in ways of our own."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from intaglio.fingerprints import canvas
from intaglio.fingerprints.alterations import alter
from intaglio.fingerprints.arrays import Grey, Mask
from intaglio.fingerprints.canvas import MARGIN, WINDOW
from intaglio.fingerprints.labels import KINDS, other_hand
from intaglio.fingerprints.training.non_prints import non_print, scribble

UNKNOWN = -1
PAPER, SKIN, ALTERED = 0, 1, 2
_PERIOD = 3.2
"""Of ridges, in working pixels."""


@dataclass(frozen=True)
class Example:
    grey: Grey
    regions: Grey
    """PAPER, SKIN or ALTERED for each pixel."""
    kind: int = 0
    """0 for unaltered, else 1 + the index in KINDS."""
    place: int = UNKNOWN
    female: int = UNKNOWN
    zoom: int = 1
    """Pixels for each working pixel. Prints of other sensors are re-inked finer, then reduced."""
    located: bool = True
    """False for an altered print whose altered area is not known."""


def skin(grey: Grey, zoom: int = 1) -> Grey:
    """Regions of an unaltered print: SKIN where there is detail of a ridge's size, or solid ink."""
    ink = canvas.ink(grey)
    detail = ndimage.gaussian_filter(abs(ink - ndimage.gaussian_filter(ink, 1.5 * zoom)), 2.5 * zoom)
    touched: Mask = (detail > 0.35 * np.percentile(detail, 90)) | (
        ndimage.uniform_filter(ink, 5 * zoom) > 0.7
    )
    return touched.astype(np.uint8)


class Examples:
    """Draws batches. Altered prints that the network still gets wrong are drawn more often."""

    def __init__(
        self, prints: Sequence[Example], other_sensors: Sequence[Example], made_up: Sequence[Example]
    ):
        self.unaltered = [example for example in prints if not example.kind]
        self.altered = [example for example in prints if example.kind]
        self.other_sensors = other_sensors or made_up
        self.made_up = made_up
        self.difficulty = np.ones(len(self.altered))

    def batch(self, size: int, rng: Generator) -> dict[str, NDArray[Any]]:
        """The first examples are the altered prints whose indices are in `drawn`."""
        count = round(0.32 * size) if self.altered else 0
        odds = self.difficulty.cumsum()
        drawn = np.searchsorted(odds, rng.random(count) * odds[-1:])
        chosen = [self.altered[index] for index in drawn] + [self._other(rng) for _ in range(size - count)]
        examples = [_vary(example, rng) for example in chosen]
        return {
            "drawn": drawn,
            "ink": np.stack([canvas.ink(example.grey) for example in examples])[:, None],
            "regions": np.stack([example.regions for example in examples])[:, None],
            **{
                label: np.array([getattr(example, label) for example in examples])
                for label in ("kind", "place", "female", "located")
            },
        }

    def note_errors(self, drawn: NDArray[np.intp], errors: NDArray[np.float32]) -> None:
        self.difficulty[drawn] = 0.4 * self.difficulty[drawn] + 0.6 * (0.06 + np.minimum(2 * errors, 1))

    def _other(self, rng: Generator) -> Example:
        draw = rng.random()
        if draw < 0.07:
            return Example(non_print(rng), np.zeros(WINDOW, np.uint8))
        pool = self.other_sensors if draw < 0.19 else self.made_up if draw < 0.28 else self.unaltered
        example = pool[int(rng.integers(len(pool)))]
        own_share = 0.22 if pool is self.unaltered and self.altered else 0.5
        return _alter(example, rng) if rng.random() < own_share else example


def _alter(example: Example, rng: Generator) -> Example:
    period = _PERIOD * example.zoom
    inner = np.argwhere(ndimage.minimum_filter(example.regions[::4, ::4], 5 * example.zoom, mode="constant"))
    if not len(inner):
        return example
    row, column = 4 * inner[rng.integers(len(inner))]
    kind = int(rng.integers(len(KINDS)))
    grey, area = alter(example.grey, KINDS[kind], (row, column), period * rng.uniform(2.5, 9), period, rng)
    regions = example.regions + (area & (example.regions == SKIN))
    return replace(example, grey=grey, regions=regions, kind=1 + kind)


def _vary(example: Example, rng: Generator) -> Example:
    example = _move(example, rng)
    grey = example.grey
    if rng.random() < 0.04:
        grey = np.where(example.regions == PAPER, np.minimum(grey, scribble(grey, rng)), grey)
    if example.zoom > 1:
        grey = _reduce(grey, rng)
    if rng.random() < 0.45:
        grey = _reink(grey, rng)
    if rng.random() < 0.03:
        # A print that fills its frame shows no paper, so screening may get its polarity wrong.
        grey = 255 - grey
    regions, place = example.regions[:: example.zoom, :: example.zoom], example.place
    if rng.random() < 0.5:
        grey, regions = grey[:, ::-1], regions[:, ::-1]
        place = place if place == UNKNOWN else other_hand(place)
    return replace(example, grey=grey, regions=regions, place=place)


def _move(example: Example, rng: Generator) -> Example:
    """Cut the window. Hand and finger show in tilt and size, so a bold move forfeits those labels."""
    grey, regions, zoom = example.grey, example.regions, example.zoom
    if not regions.any():
        return example
    height, width = WINDOW[0] * zoom, WINDOW[1] * zoom
    bold = rng.random() < (0.14 if zoom == 1 else 1 if example.place == UNKNOWN else 0.5)
    exact = not bold and rng.random() < 0.5
    centre = complex(grey.shape[1], grey.shape[0]) / 2
    if grey.shape[0] > height or grey.shape[1] > width:
        rows, columns = np.nonzero(regions == regions.max() if bold or not example.located else regions)
        pick = rng.integers(len(rows))
        tip = complex(columns.mean(), rows[0] + height / 2 - MARGIN * zoom)
        centre = (complex(columns[pick], rows[pick]) + centre) / 2 if bold else tip
    centre += complex(*rng.normal(0, zoom * (7 if bold else 3), 2))
    angle = rng.uniform(-1, 1) * (rng.choice((40, 180)) if bold else 8)
    scale = np.exp(rng.uniform(-0.36, 0.18) if bold else rng.uniform(-0.06, 0.06))
    step = 1 + 0j if exact else complex(scale * np.exp(1j * np.radians(angle)))
    origin = centre - step * complex(width, height) / 2
    if exact:
        origin = complex(round(origin.real), round(origin.imag))

    picture, shift = Image.fromarray(grey), 0
    if rng.random() < 0.12:
        # The scanner's frame, which a turn or a wider margin brings into view.
        tones = rng.choice((0, 0, 130, 255), 2)
        picture, shift = Image.fromarray(np.pad(grey, MARGIN, constant_values=[tones, tones])), MARGIN

    def warp(image: Image.Image, offset: int, way: Image.Resampling, fill: int) -> Grey:
        matrix = (step.real, -step.imag, origin.real + offset, step.imag, step.real, origin.imag + offset)
        return np.asarray(
            image.transform((width, height), Image.Transform.AFFINE, matrix, way, fillcolor=fill)
        )

    nearest, linear, cubic = Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC
    way = nearest if exact else (nearest, linear, linear, cubic, cubic, cubic)[rng.integers(6)]
    moved = warp(Image.fromarray(regions), 0, nearest, PAPER)
    lost = np.count_nonzero(moved == ALTERED) * abs(step) ** 2 < 0.4 * np.count_nonzero(regions == ALTERED)
    return replace(
        example,
        grey=warp(picture, shift, way, 0 if rng.random() < 0.03 else 255),
        regions=moved,
        kind=UNKNOWN if lost else example.kind,
        place=UNKNOWN if bold else example.place,
        female=UNKNOWN if bold else example.female,
    )


def _reduce(grey: Grey, rng: Generator) -> Grey:
    """Some sensors give shades of grey; others give black ridges, thick or thin, on pure white."""
    if rng.random() < 0.6:
        levels = grey.astype(np.float32)
        relief = levels - rng.uniform(0.6, 1) * (ndimage.uniform_filter(levels, 13) - 128)
        crisp = 128 + (relief - rng.uniform(115, 150)) * rng.uniform(1.5, 6)
        paper = ndimage.minimum_filter(levels, 5) > 225
        grey = np.where(paper, 255, crisp).clip(0, 255).astype(np.uint8)
    way = Image.Resampling.LANCZOS if rng.random() < 0.7 else Image.Resampling(int(rng.choice((0, 2, 4))))
    return np.asarray(Image.fromarray(grey).resize(WINDOW[::-1], way))


def _reink(grey: Grey, rng: Generator) -> Grey:
    ink = 1 - grey.astype(np.float32) / 255
    if rng.random() < 0.5:
        ink = ndimage.gaussian_filter(ink, rng.uniform(0.3, 0.85))
    if rng.random() < 0.6:
        ink **= np.exp(rng.uniform(-0.6, 0.6))
    if rng.random() < 0.35:
        coarse = Image.fromarray(rng.uniform(0.45, 1.2, (4, 4)).astype(np.float32))
        ink *= np.asarray(coarse.resize(WINDOW[::-1], Image.Resampling.BICUBIC))
    if rng.random() < 0.3:
        ink = 0.1 + 0.85 * ink + rng.uniform(0, 0.05) * rng.standard_normal(WINDOW, np.float32)
    grey = (255 * (1 - ink)).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        saved = io.BytesIO()
        Image.fromarray(grey).save(saved, "JPEG", quality=int(rng.integers(50, 95)))
        grey = np.asarray(Image.open(saved))
    return grey
