"""Made-up handwriting, for the demonstration and for tests. It imitates nobody, and validates nothing.

Every trait varies at three levels: most between writers, a little between pages, and from letter to letter.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from intaglio.handwriting.cutting import Box, Grey
from intaglio.handwriting.letterforms import FORMS

Points = NDArray[np.float64]

PAPER, RULE = 247, 205
STAMP = "MADE UP FOR DEMONSTRATION"
_LINE = 3.4  # Distances on a page are in heights of a small letter.
_MARGIN = 1.5
_LOOP_SPREAD = np.array([0.075, 0.075, 0.035, 0.035, 0.015, 0.015])  # Of the radius: a2, b2, a3, b3, a4, b4.
_ANGLES = np.linspace(0, 2 * np.pi, 73)
_HARMONICS = np.array([wave(order * _ANGLES) for order in (2, 3, 4) for wave in (np.cos, np.sin)])


@dataclass(frozen=True)
class Letter:
    character: str
    form: int
    """Its place in `FORMS[character]`."""
    box: Box

    @property
    def outline(self) -> list[tuple[int, int]]:
        left, top, right, bottom = self.box
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


@dataclass(frozen=True)
class WrittenPage:
    pixels: Grey
    dpi: float
    letters: list[Letter]


def write(writer: int, text: str, *, seed: int = 0, dpi: float = 400, ruled: bool = False) -> WrittenPage:
    """A page in the hand of that invented writer. Lines are not wrapped, and signs without a form leave a gap."""
    habit, chance = np.random.default_rng([writer, 0]), np.random.default_rng([writer, 1, seed])
    traits = habit.normal(size=3) + 0.15 * chance.normal(size=3)
    unit = 3.1 * dpi / 25.4
    size, width, slant = unit * np.exp(0.08 * traits[0]), np.exp(0.09 * traits[1]), 0.1 + 0.14 * traits[2]
    loop = 0.7 * habit.normal(size=6) + 0.15 * chance.normal(size=6)
    pen, darkness = unit * chance.uniform(0.045, 0.06), chance.uniform(170, 215)

    placed = []
    for line, words in enumerate(text.splitlines()):
        x = _MARGIN * unit
        for character in words:
            if character not in FORMS:
                x += 0.7 * size
                continue
            form, strokes = _strokes(writer, character, loop, chance)
            shear = np.array([[width, 0], [slant + 0.04 * chance.normal(), -1]])
            ink, (_, top) = _inked([s @ shear * size * np.exp(0.03 * chance.normal()) for s in strokes], pen)
            left, top = round(x), top + round((_LINE * (line + 1) + 0.04 * chance.normal()) * unit)
            placed.append((Letter(character, form, (left, top, left + ink.shape[1], top + len(ink))), ink))
            x += ink.shape[1] + chance.uniform(0, 0.08) * size

    lines = len(text.splitlines())
    right = max((letter.box[2] for letter, _ in placed), default=0)
    pixels = _paper(round(right + _MARGIN * unit), lines, unit, ruled)
    for letter, ink in placed:
        left, top, right, bottom = letter.box
        place = pixels[top:bottom, left:right]
        np.minimum(place, (PAPER - darkness * ink).astype(np.uint8), out=place)
    return WrittenPage(pixels, dpi, [letter for letter, _ in placed])


def _strokes(
    writer: int, character: str, loop: Points, chance: np.random.Generator
) -> tuple[int, list[Points]]:
    habit = np.random.default_rng([writer, 2, ord(character)])
    form = int(habit.integers(len(FORMS[character])))
    # One smooth warp moves all of a letter's strokes, so that those that meet still meet.
    warp = 0.075 * habit.normal(size=(4, 2)) + 0.025 * chance.normal(size=(4, 2))
    strokes = []
    for is_loop, points in _parsed(FORMS[character][form]):
        if is_loop:
            harmonics = _LOOP_SPREAD * (loop + 0.6 * habit.normal(size=6) + 0.55 * chance.normal(size=6))
            radius = 1 + harmonics @ _HARMONICS
            points = points[0] + points[1] * (radius * np.array([np.cos(_ANGLES), np.sin(_ANGLES)])).T
        strokes.append(points + np.sin(np.hstack([2 * points, 3 * points + 1])) @ warp)
    return form, strokes


@cache
def _parsed(form: str) -> list[tuple[bool, Points]]:
    strokes = []
    for stroke in form.split("|"):
        points = np.array([point.split(",") for point in stroke.replace("O", "").split()], dtype=float)
        strokes.append(("O" in stroke, points if "O" in stroke else _smooth(points)))
    return strokes


def _smooth(points: Points) -> Points:
    """A Catmull-Rom curve through the points."""
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    spans = []
    for start in range(len(points) - 1):
        steps = 3 + int(30 * np.hypot(*(points[start + 1] - points[start])))
        spans.append(
            np.vander(np.linspace(0, 1, steps), 4, increasing=True) @ basis @ padded[start : start + 4]
        )
    return np.vstack(spans)


def _inked(strokes: list[Points], pen: float) -> tuple[Points, tuple[int, int]]:
    """Ink from 0 to 1, as a Gaussian nib of that SD leaves it, and the place of its top left corner."""
    points = np.vstack([(stroke[1:] + stroke[:-1]) / 2 for stroke in strokes])
    lengths = np.concatenate([np.hypot(*np.diff(stroke, axis=0).T) for stroke in strokes])
    start, stop = np.floor(points.min(axis=0) - 2.8 * pen), np.ceil(points.max(axis=0) + 2.8 * pen)
    across, down = (
        np.exp(-0.5 * np.minimum(((np.arange(start[axis], stop[axis]) - points[:, [axis]]) / pen) ** 2, 50))
        for axis in (0, 1)
    )
    density = down.T @ (across * lengths[:, None]) / (pen * np.sqrt(2 * np.pi))
    return np.clip(2.2 * (density - 0.3), 0, 1), (int(start[0]), int(start[1]))


def _paper(width: int, lines: int, unit: float, ruled: bool) -> Grey:
    height = round((_LINE * lines + 2.8) * unit)
    sheet = Image.new("L", (width, height), PAPER)
    drawing = ImageDraw.Draw(sheet)
    for line in range(lines if ruled else 0):
        y = round((_LINE * (line + 1) + 0.3) * unit)
        drawing.line([(0, y), (width, y)], RULE, max(round(unit / 20), 1))
    drawing.text((_MARGIN * unit, height - unit), STAMP, RULE - 10, font_size=max(unit / 2, 1))
    return np.array(sheet)
