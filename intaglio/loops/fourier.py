"""Fourier descriptors of a closed curve, after Marquis, Schmittbuhl, Mazzella and Taroni (2005).

    R(θ) ≈ a₀ + Σ (aₖ cos kθ + bₖ sin kθ)

R is the distance from the curve's barycentre, with θ counter-clockwise from the x axis and y upwards.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from intaglio.loops.sets import Floats

MEANINGS = {
    1: ("lopsidedness", "How far the loop leans out to one side of its centre, and towards which."),
    2: ("elongation", "How oval the loop is. Its direction is the slant: 90° is upright, less leans right."),
    3: ("triangularity", "How far the loop tends to a triangle, and where one corner points."),
    4: ("squareness", "How far the loop tends to four corners, and where one of them points."),
}


@dataclass(frozen=True)
class Descriptor:
    """`a` and `b` are indexed by harmonic from 0 and divided by √area."""

    centre: Floats
    area: float
    a: Floats
    b: Floats
    overhang: float
    """The greatest distance between two crossings of one ray: 0 for a star-shaped curve."""


@dataclass(frozen=True)
class Harmonic:
    order: int
    amplitude: float
    phase_degrees: float
    """The direction of a lobe, counter-clockwise from the writing line, modulo 360°/order."""
    name: str
    meaning: str


def polygon_area(curve: Floats) -> float:
    x, y = (curve - curve[0]).T
    return abs(float(x[:-1] @ y[1:] - y[:-1] @ x[1:])) / 2


def describe(curve: Floats, harmonics: int = 4, samples: int = 128) -> Descriptor | None:
    """Describe a polygon of (x, y) rows by the outermost crossings of rays. None if its centre is outside."""
    edges = np.roll(curve, -1, axis=0) - curve
    centre = np.average(curve + edges / 2, axis=0, weights=np.hypot(*edges.T))
    points = curve - centre

    # Each edge crosses the rays whose numbers lie between the angles of its ends.
    angles = np.arctan2(points[:, 1], points[:, 0]) * samples / math.tau
    angles = np.append(angles, angles[0])
    passed = np.ceil(angles).astype(int) - samples * np.cumsum(
        np.round(np.diff(angles, prepend=angles[0]) / samples).astype(int)
    )
    if abs(passed[-1] - passed[0]) != samples:
        return None
    counts = np.abs(np.diff(passed))
    edge = np.repeat(np.arange(len(edges)), counts)
    first = np.minimum(passed[:-1], passed[1:]) - (np.cumsum(counts) - counts)
    ray = (first[edge] + np.arange(len(edge))) % samples
    (x, y), (dx, dy), theta = points[edge].T, edges[edge].T, ray * math.tau / samples
    across = np.cos(theta) * dy - np.sin(theta) * dx
    distances = np.divide(x * dy - y * dx, across, out=np.hypot(x, y), where=np.abs(across) > 1e-9)
    outer, inner = np.zeros(samples), np.full(samples, np.inf)
    np.maximum.at(outer, ray, distances)
    np.minimum.at(inner, ray, distances)

    area = polygon_area(curve)
    spectrum = np.fft.rfft(outer)[: harmonics + 1] * 2 / samples / math.sqrt(area)
    spectrum[0] /= 2
    if 2 * harmonics == samples:
        spectrum[-1] /= 2
    return Descriptor(centre, area, spectrum.real, 0.0 - spectrum.imag, float((outer - inner).max()))


def radii(a: ArrayLike, b: ArrayLike, points: int) -> Floats:
    """R/√area at evenly spaced angles, for one loop's coefficients or for a row of them for each loop."""
    phases = np.outer(np.arange(np.shape(a)[-1]), np.arange(points) * math.tau / points)
    result: Floats = np.asarray(a) @ np.cos(phases) + np.asarray(b) @ np.sin(phases)
    return result


def outline(distances: Floats) -> Floats:
    """The (x, y) rows, y upwards, of the curve with these distances at evenly spaced angles."""
    theta = np.arange(len(distances)) * math.tau / len(distances)
    return np.column_stack([distances * np.cos(theta), distances * np.sin(theta)])


def explain(a: ArrayLike, b: ArrayLike) -> list[Harmonic]:
    """Amplitude, phase and meaning of each harmonic from the first."""
    result = []
    for order, (cosine, sine) in list(enumerate(np.column_stack([a, b]).tolist()))[1:]:
        phase = math.degrees(math.atan2(sine, cosine)) % 360 / order
        name, meaning = MEANINGS.get(order, ("fine detail", f"A ripple with {order} lobes."))
        result.append(Harmonic(order, math.hypot(cosine, sine), phase, name, meaning))
    return result
