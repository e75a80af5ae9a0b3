"""Cutting a crop from a page, upright as the examiner saw it.

Points are (x, y) in the page's pixels, with y downward; pixel i spans i to i + 1.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from intaglio.errors import BadInput

Grey = NDArray[np.uint8]
Box = tuple[int, int, int, int]
"""Left, top, right, bottom."""

MOST_CORNERS = 2000
LEAST_SIDE = 4
MOST_PIXELS = 25_000_000  # A signature of 17 by 6 cm at 1200 dpi.
_REACH = 3  # Of bicubic interpolation, in pixels.


@dataclass(frozen=True)
class Cut:
    """An outline on a page that was shown turned clockwise by `rotation` degrees."""

    outline: Sequence[Sequence[float]]
    rotation: float = 0

    @classmethod
    def checked(cls, outline: Any, rotation: float, width: int, height: int) -> Self:
        """Take an outline from outside, for a page of that size."""
        wrong = BadInput(f"An outline is a list of 3 to {MOST_CORNERS} points [x, y], in the page's pixels.")
        try:
            points = np.array(outline, dtype=float)
        except (TypeError, ValueError, OverflowError) as error:
            raise wrong from error
        if points.shape[1:] != (2,) or not 3 <= len(points) <= MOST_CORNERS or not (abs(points) < 1e7).all():
            raise wrong
        if (points.max(axis=0) <= 0).any() or (points.min(axis=0) >= (width, height)).any():
            raise BadInput("This crop lies outside the page. Draw it around some writing.")
        cut = cls(points.round(2).tolist(), round(rotation, 2) % 360)
        if min(cut.size) < LEAST_SIDE:
            raise BadInput(f"This crop is under {LEAST_SIDE} pixels across. Draw a larger one.")
        if math.prod(cut.size) > MOST_PIXELS:
            raise BadInput(f"This crop is over {MOST_PIXELS // 10**6} megapixels. Draw a smaller one.")
        return cut

    @cached_property
    def _turn(self) -> NDArray[np.float64]:
        """Takes a row (x, y) from the page to the screen. Rounded, so that right angles move whole pixels."""
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return np.array([[cos, sin], [-sin, cos]]).round(12)

    @cached_property
    def _turned(self) -> NDArray[np.float64]:
        turned: NDArray[np.float64] = np.array(self.outline, dtype=float) @ self._turn
        return turned

    @cached_property
    def _origin(self) -> NDArray[np.float64]:
        corner: NDArray[np.float64] = self._turned.min(axis=0).round()
        return corner

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = self._turned.max(axis=0).round() - self._origin
        return int(width), int(height)

    def inside(self) -> NDArray[np.bool_] | None:
        """The crop's pixels that lie within the outline. None for a rectangle, where all do."""
        points = self._turned - self._origin
        if len(points) == 4 and all(abs(points - corner).max(axis=1).min() < 1 for corner in self._corners()):
            return None
        mask = Image.new("1", self.size)
        ImageDraw.Draw(mask).polygon(points.ravel().tolist(), fill=1)
        return np.array(mask)

    def pixels(self, window: Callable[[Box], Grey], width: int, height: int) -> Grey:
        """Cut from the page that `window` reads. What lies outside the outline or the page becomes paper."""
        reach = (self._corners() + self._origin) @ self._turn.T
        left, top = np.clip(np.floor(reach.min(axis=0)) - _REACH, 0, (width - 1, height - 1)).astype(int)
        right, bottom = np.clip(np.ceil(reach.max(axis=0)) + _REACH, 1, (width, height)).astype(int)
        source = window((int(left), int(top), int(right), int(bottom)))
        paper = self._paper(source, (left, top))
        start = reach[0] - (left, top)
        crop = np.array(
            Image.fromarray(source).transform(
                self.size,
                Image.Transform.AFFINE,
                (*self._turn[0], start[0], *self._turn[1], start[1]),
                Image.Resampling.BICUBIC if self.rotation % 90 else Image.Resampling.NEAREST,
                fillcolor=paper,
            )
        )
        if (inside := self.inside()) is not None:
            crop[~inside] = paper
        return crop

    def _corners(self) -> NDArray[np.float64]:
        corners: NDArray[np.float64] = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * self.size
        return corners

    def _paper(self, source: Grey, offset: tuple[int, int]) -> int:
        """An outline is drawn around the ink, so most of it runs over paper, whether light or dark."""
        corners = np.array(self.outline, dtype=float) - offset
        along = np.linspace(corners, np.roll(corners, 1, axis=0), 8, endpoint=False).reshape(-1, 2)
        x, y = np.clip(along, 0, np.array(source.shape[::-1]) - 1).astype(int).T
        return int(np.median(source[y, x]))
