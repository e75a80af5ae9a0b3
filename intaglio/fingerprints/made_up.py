"""Prints of people who do not exist, for the demonstration, the tests and a share of training.

The flow of the ridges is the zero-pole model of Sherlock and Monro (1993),

    θ(z) = ½ (Σ arg(z − core) − Σ arg(z − delta)),

and ridges grow along it from noise under repeated Gabor filtering, as in Cappelli's SFinGe (2000).
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage

from intaglio.errors import BadInput
from intaglio.fingerprints.alterations import Points, Real, alter, mottle
from intaglio.fingerprints.arrays import Grey, Mask
from intaglio.fingerprints.labels import KINDS, PLACES, UNALTERED

DPI = 500
_PER_MM = DPI / 25.4 / 2
"""Ridges are grown at half the resolution, which is four times as quick."""
_SHAPE = (216, 180)
_DIRECTIONS = 12

# Pattern, half the width in mm, ridge period in mm, lean in degrees: a caricature of a right hand.
_FINGERS = {
    "thumb": ("whorl", 7.8, 0.52, -10),
    "index": ("arch", 6.4, 0.47, -8),
    "middle": ("loop", 6.9, 0.48, 0),
    "ring": ("whorl", 6.0, 0.42, 8),
    "little": ("loop", 5.2, 0.40, 10),
}


@dataclass(frozen=True)
class MadeUpPrint:
    grey: Grey
    area: Mask
    """Where it was altered."""
    dpi: int = DPI


def made_up_print(
    seed: int, hand: str = "right", finger: str = "middle", alteration: str = UNALTERED
) -> MadeUpPrint:
    """One seed and place give one finger, whatever the alteration."""
    if (hand, finger) not in PLACES or alteration not in (UNALTERED, *KINDS):
        raise BadInput(f"There is no {hand} {finger} with the alteration {alteration!r}.")
    rng = np.random.default_rng((seed, PLACES.index((hand, finger))))
    pattern, half_width, period, lean = _FINGERS[finger]
    period *= rng.uniform(0.96, 1.04)
    rows, columns = np.indices(_SHAPE)
    turn = np.exp(1j * np.radians(lean + rng.uniform(-3, 3)))
    points = ((columns - _SHAPE[1] / 2) + 1j * (rows - _SHAPE[0] / 2)) / _PER_MM / turn

    ridges = _grow(_flow(points, pattern, rng) + np.angle(turn), period * _PER_MM, rng)
    reach = (abs(points.real / half_width) ** 2.4 + abs(points.imag / (1.3 * half_width)) ** 2.4) ** (1 / 2.4)
    contact = ((1 - reach + 0.02 * mottle(_SHAPE, 4, rng)) * rng.uniform(5, 14)).clip(0, 1)
    pressure = rng.uniform(-0.4, 0.5) + rng.uniform(0.05, 0.3) * mottle(_SHAPE, 12, rng)
    relief = ndimage.zoom(ridges + pressure - 1.8 * (1 - contact), 2, order=1)
    relief += rng.uniform(0.1, 0.4) * mottle(relief.shape, 1.2, rng)
    inked = ndimage.zoom((4 * contact).clip(0, 1), 2, order=0) / (1 + np.exp(-rng.uniform(3, 7) * relief))
    grey = (255 - rng.uniform(190, 250) * inked).astype(np.uint8)
    if hand == "left":
        grey = grey[:, ::-1].copy()
    if alteration == UNALTERED:
        return MadeUpPrint(grey, np.zeros(grey.shape, bool))
    centre = (_SHAPE[0] + int(rng.integers(-45, 15)), _SHAPE[1] + int(rng.integers(-20, 20)))
    pixels = 2 * period * _PER_MM
    return MadeUpPrint(
        *alter(grey, alteration, centre, rng.uniform(5, 6.5) * pixels, pixels, rng, textbook=True)
    )


def _flow(points: Points, pattern: str, rng: Generator) -> Real:
    """Direction of the ridges, for points in mm with y downwards."""

    def near(x: float, y: float, spread: float) -> complex:
        return complex(x + rng.uniform(-spread, spread), y + rng.uniform(-spread, spread))

    core = near(0, -0.5, 1)
    if pattern == "whorl":
        cores = [core, core + near(0.5, 1.4, 0.9)]
        deltas = [core + near(-4.5, 4.5, 1), core + near(5.5, 6.5, 1)]
    elif pattern == "loop":
        cores, deltas = [core], [core + near(-3.6, 5, 1.3)]
    else:
        cores, deltas = [core + 1j], [core + near(0.6, 3.2, 0.6)]
    poles = sum(np.angle(points - z) for z in cores) - sum(np.angle(points - z) for z in deltas)
    # The model leaves the tip too flat: there the ridges of a finger follow its outline.
    dome = 2 * np.angle((points - core - 2j) * 1j)
    share = ((core.imag - points.imag - 1) / 6).clip(0, 0.8)
    doubled = (1 - share) * np.exp(1j * poles) + share * np.exp(1j * dome)
    flow: Real = np.angle(doubled) / 2 + 0.05 * mottle(_SHAPE, 10, rng)
    return flow


def _grow(flow: Real, period: float, rng: Generator) -> Real:
    angles = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
    waves = (fft.rfftfreq(_SHAPE[1]) + 1j * fft.fftfreq(_SHAPE[0])[:, None]) * np.exp(-1j * angles) * period
    bank = np.exp(-((abs(waves.imag) - 1) ** 2 + waves.real**2) / (2 * 0.25**2)).astype(np.float32)
    nearest = (np.round(flow / np.pi * _DIRECTIONS).astype(int) % _DIRECTIONS)[None]
    ridges: Real = rng.standard_normal(_SHAPE, np.float32) ** 5
    for _ in range(10):
        filtered = np.take_along_axis(fft.irfft2(fft.rfft2(ridges) * bank, _SHAPE), nearest, 0)[0]
        ridges = np.tanh(2 * filtered / filtered.std())
    return np.asarray(filtered / filtered.std())
