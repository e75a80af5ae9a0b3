"""Made-up scans of an invented currency, for the demonstration and for tests.

They show how the product works, and say nothing about its accuracy on real notes.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

from intaglio.banknotes.notes import ReferenceSet
from intaglio.banknotes.recipe import FEATURES, Recipe, Region
from intaglio.images import Scan

PROCESSES = ("genuine", "inkjet", "laser", "offset")
SPECIMEN_REGION = Region(x=130, y=150, width=200, height=200)
"""The engraved rosette, which is where the processes differ."""
SPECIMEN_RECIPE = Recipe(300, SPECIMEN_REGION.width, SPECIMEN_REGION.height)

_HEIGHT, _WIDTH = 500, 1000
_PAPER = np.array([240, 235, 218], dtype=np.float32)
_INK = np.array([24, 62, 78], dtype=np.float32)


@cache
def _plate() -> NDArray[np.float32]:
    """Ink cover from 0 to 1: a rosette of fine lines, a wavy ground and lettering."""
    y, x = np.mgrid[:_HEIGHT, :_WIDTH]
    radius, angle = np.hypot(x - 230, y - 250), np.arctan2(y - 250, x - 230)
    strands = [np.cos((radius + turn * radius / 14 * np.sin(12 * angle)) * 0.8) > 0.72 for turn in (-1, 1)]
    ground = 0.22 * (np.cos((y + 14 * np.sin(x / 35)) * 0.7) > 0.6)
    cover = np.where(radius < 185, strands[0] | strands[1], ground)
    image = Image.fromarray((255 * cover).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    draw.rectangle((14, 14, _WIDTH - 15, _HEIGHT - 15), outline=255, width=5)
    for text, top, size in (
        ("BANK OF NOWHERE", 50, 44),
        ("50", 110, 170),
        ("CROWNS", 290, 48),
        ("MADE-UP SPECIMEN - NO VALUE", 360, 28),
    ):
        draw.text((700, top), text, 255, ImageFont.load_default(size), anchor="ma")
    return np.asarray(np.divide(np.asarray(image), 255), dtype=np.float32)


def _printed(process: str, random: np.random.Generator) -> NDArray[np.float32]:
    plate = _plate()
    if process == "genuine":
        cover, blur = plate, 0.5
    elif process == "offset":
        cover, blur = np.minimum(1.5 * gaussian_filter(plate, 0.8), 1), 0.8
    elif process == "inkjet":
        cover, blur = gaussian_filter(plate, 1.5) > random.random(plate.shape, dtype=np.float32), 0.75
    else:
        y, x = np.ogrid[:_HEIGHT, :_WIDTH]
        cover, blur = gaussian_filter(plate, 1.2) > 0.5 + 0.49 * np.cos(x * 1.3) * np.cos(y * 1.3), 0.4
    return np.asarray(gaussian_filter(cover.astype(np.float32), blur * random.normal(1, 0.02)))


def specimen(process: str, seed: int, serial: str = "") -> Scan:
    """One note printed by one of `PROCESSES`, with its own inking, wear, placement and scanner noise."""
    random = np.random.default_rng([PROCESSES.index(process), seed])
    cover = np.roll(_printed(process, random), random.integers(-3, 4, 2), axis=(0, 1))
    cover *= random.normal(0.92, 0.015)
    cover += random.standard_normal(cover.shape, dtype=np.float32) * random.uniform(0.012, 0.018)
    bands = [(paper + cover * (ink - paper)).clip(0, 255) for paper, ink in zip(_PAPER, _INK, strict=True)]
    image = Image.fromarray(np.dstack(bands).astype(np.uint8))
    ImageDraw.Draw(image).text((700, 415), serial, (140, 30, 30), ImageFont.load_default(38), anchor="ma")
    return Scan(np.asarray(image), SPECIMEN_RECIPE.dpi)


def specimen_set(**counts: int) -> ReferenceSet:
    """A measured set such as `specimen_set(genuine=40, inkjet=20)`, from the seeds 0, 1, 2, ... of each."""
    made = [(process, seed) for process, count in counts.items() for seed in range(count)]
    return ReferenceSet(
        features=FEATURES,
        values=np.array([SPECIMEN_RECIPE.measure(specimen(*note), SPECIMEN_REGION) for note in made]),
        measured_by=SPECIMEN_RECIPE.key,
        ids=tuple(f"made-up {process} {seed + 1}" for process, seed in made),
        kinds=tuple(process for process, _ in made),
        forged=np.array([process != "genuine" for process, _ in made]),
    )
