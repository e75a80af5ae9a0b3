"""Digital alterations of a print, for training, tests and the demonstration.

Lengths are in ridge periods, so one alteration looks the same at any resolution.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from intaglio.fingerprints.arrays import Grey, Mask

Real = NDArray[np.floating[Any]]
Points = NDArray[np.inexact[Any]]
"""x + iy from the centre of the alteration, in pixels."""


def alter(
    grey: Grey,
    kind: str,
    centre: tuple[int, int],
    radius: float,
    period: float,
    rng: Generator,
    textbook: bool = False,
) -> tuple[Grey, Mask]:
    """Return the print altered about `centre` (row, column), and the altered area.

    A `textbook` alteration is the plainest of its kind. Others may be faint, or resemble another kind.
    """
    reach = int(1.5 * radius) + 2
    rows, columns = (np.arange(c - reach, c + reach + 1) for c in centre)
    patch = grey[np.ix_(rows.clip(0, grey.shape[0] - 1), columns.clip(0, grey.shape[1] - 1))].astype(float)
    points = (columns - centre[1]) + 1j * (rows - centre[0])[:, None]
    operate = {"obliteration": _obliterate, "central_rotation": _rotate, "z_cut": _cut}[kind]
    new, weight = operate(patch, points, radius, period, rng, textbook)

    kept_rows, kept_columns = (rows >= 0) & (rows < grey.shape[0]), (columns >= 0) & (columns < grey.shape[1])
    source, target = np.ix_(kept_rows, kept_columns), np.ix_(rows[kept_rows], columns[kept_columns])
    altered, area = grey.copy(), np.zeros(grey.shape, bool)
    altered[target] = (patch + weight * (new - patch)).clip(0, 255).round()[source]
    area[target] = weight[source] > 0.5
    return altered, area


def mottle(shape: tuple[int, ...], grain: float, rng: Generator) -> Real:
    """Smooth noise of unit variance."""
    noise: Real = ndimage.gaussian_filter(rng.standard_normal(shape), grain, mode="wrap", truncate=3)
    return np.asarray((noise - noise.mean()) / noise.std())


def _turn(rng: Generator, least: float = 0, most: float = 180) -> complex:
    return complex(np.exp(1j * np.radians(rng.uniform(least, most)) * rng.choice((-1, 1))))


def _sample(patch: Real, points: Points, rng: Generator) -> Real:
    """Editors interpolate in different ways, so the softness of a patch must not be the only clue."""
    middle = patch.shape[0] // 2
    where = (points.imag + middle, points.real + middle)
    sampled: Real = ndimage.map_coordinates(patch, where, order=int(rng.choice((0, 1, 2))), mode="mirror")
    return sampled


def _depth(points: Points, radius: float, rng: Generator) -> Real:
    """Distance inside an outline that is round, oblong, square or ragged. Negative outside."""
    turned = points * _turn(rng)
    power = rng.choice((2, 2, 8))
    distance = (abs(turned.real) ** power + abs(turned.imag * rng.uniform(1, 1.5)) ** power) ** (1 / power)
    ragged = 1 + rng.choice((0, 0.12)) * np.sin(rng.integers(2, 6) * np.angle(turned))
    depth: Real = radius * ragged - distance
    return depth


def _scar(patch: Real, distance: Real, width: float, rng: Generator) -> Real:
    tone = rng.choice(np.percentile(patch, (98, 98, 98, 50, 3)))
    scarred: Real = patch + (width / 2 + 0.5 - distance).clip(0, 1) * rng.uniform(0.7, 1) * (tone - patch)
    return scarred


def _distance_to_path(points: Points, corners: Points) -> Real:
    start, step = corners[:-1, None, None], np.diff(corners)[:, None, None]
    along = ((points - start) / step).real.clip(0, 1)
    distance: Real = abs(points - start - along * step).min(0)
    return distance


def _rotate(
    patch: Real, points: Points, radius: float, period: float, rng: Generator, textbook: bool
) -> tuple[Real, Real]:
    """A patch is turned where it lies, or grafted from close by, perhaps face down."""
    depth = _depth(points, radius, rng)
    source = points * (_turn(rng, 70, 110) if textbook else _turn(rng, 25, 160))
    if not textbook and rng.random() < 0.25:
        source = (source.conj() if rng.random() < 0.5 else source) + 0.5 * radius * _turn(rng)
    new = _sample(patch, source, rng)
    if textbook or rng.random() < 0.4:
        new = _scar(new, abs(depth - 0.3 * period), period * rng.uniform(0.2, 0.8), rng)
    return new, (depth / (period * rng.uniform(0.1, 0.8)) + 0.5).clip(0, 1)


def _cut(
    patch: Real, points: Points, radius: float, period: float, rng: Generator, textbook: bool
) -> tuple[Real, Real]:
    """Two triangular flaps change places along a Z, or a cut heals with its sides askew."""
    axis = _turn(rng)
    if textbook or rng.random() < 0.6:
        local = points / axis
        half = radius * rng.uniform(0.6, 0.9)
        depth = (1 - abs(local.real) / (1.3 * radius) - abs(local.imag) / half) * half
        side = np.where(local.imag > 0, 1, -1)
        new = _sample(patch, (local - 0.7j * half * side) * axis * _turn(rng, 35, 90), rng)
        corners: Points = np.array([-1.3 * radius, -1j * half, 1j * half, 1.3 * radius]) * axis
        if textbook or rng.random() < 0.7:
            new = _scar(new, _distance_to_path(points, corners), period * rng.uniform(0.2, 0.9), rng)
        return new, (depth + 0.3 * period).clip(0, 1)
    count = rng.integers(2, 6)
    corners = (np.linspace(-1.1, 1.1, count) + 1j * rng.uniform(-0.5, 0.5, count)) * radius * axis
    distance = _distance_to_path(points, corners)
    pucker = np.exp(-((distance / (1.2 * period)) ** 2)) * np.sign((points / axis).imag)
    new = _sample(patch, points + pucker * axis * period * rng.uniform(0.5, 2), rng)
    new = _scar(new, distance, period * rng.uniform(0.3, 1.6), rng)
    return new, (2 - distance / period).clip(0, 1)


def _obliterate(
    patch: Real, points: Points, radius: float, period: float, rng: Generator, textbook: bool
) -> tuple[Real, Real]:
    """Skin that is burnt smooth, smeared, mottled, crumpled, wrung, dragged or scratched."""
    way = 2 if textbook else rng.integers(7)
    if way == 0:
        new = ndimage.gaussian_filter(patch, period * rng.uniform(0.5, 1.2)) + rng.uniform(-30, 90)
    elif way == 1:
        stroke = _turn(rng)
        local = points / stroke
        new = _sample(patch, (local.real * rng.uniform(0, 0.15) + 1j * local.imag) * stroke, rng)
        new = ndimage.gaussian_filter(new, period * rng.uniform(0.25, 0.5))
    elif way == 2:
        blotches = mottle(patch.shape, period * rng.uniform(0.2, 0.8), rng)
        new = patch.mean() + rng.uniform(-20, 50) + patch.std() * rng.uniform(0.4, 1.2) * blotches
    elif way == 3:
        grain = period * rng.uniform(0.7, 1.5)
        shift = mottle(patch.shape, grain, rng) + 1j * mottle(patch.shape, grain, rng)
        new = _sample(patch, points + shift * grain * rng.uniform(0.8, 1.5), rng)
    elif way == 4:
        twist = rng.choice((-1, 1)) * rng.uniform(1.2, 3) * np.clip(1 - np.abs(points) / radius, 0, 1)
        new = _sample(patch, points * np.exp(1j * twist), rng)
    elif way == 5:
        stroke = _turn(rng)
        local = points / stroke
        band = np.exp(-((local.imag / (period * rng.uniform(0.8, 2))) ** 4))
        new = _sample(patch, points - band * stroke * local.real * rng.uniform(0.7, 1), rng)
        new += band * (ndimage.gaussian_filter(new, period * rng.uniform(0.1, 0.4)) - new)
        return new, band * ((1.2 * radius - abs(local.real)) / period).clip(0, 1)
    else:
        corners = (rng.uniform(-1, 1, 9) + 1j * rng.uniform(-1, 1, 9)) * radius
        new = _scar(patch, _distance_to_path(points, corners), period * rng.uniform(0.5, 1.1), rng)
    return new, (_depth(points, radius, rng) / (period * rng.uniform(0.3, 2)) + 0.5).clip(0, 1)
