"""What can be measured on ridges without a model: their spacing, and which tone is the paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft

from intaglio.fingerprints.arrays import Field, Grey, Mask

_BLOCK = 24
_MOST_BLOCKS = 36
_TAPER = np.outer(*2 * [np.hanning(_BLOCK + 2)[1:-1]]).astype(np.float32)
_VECTORS = (fft.fftfreq(_BLOCK, 1 / _BLOCK) + 1j * fft.fftfreq(_BLOCK, 1 / _BLOCK)[:, None]).ravel()
_WAVES = abs(_VECTORS).astype(np.float32)
"""Waves across a block, for each bin of its spectrum."""
_DIRECTIONS = np.exp(2j * np.angle(_VECTORS))
"""Angles are doubled, since a ridge runs both ways."""
_BAND = (_WAVES >= 3.5) & (_WAVES <= _BLOCK / 2)
_AROUND = np.stack(
    [
        np.roll(np.arange(_BLOCK**2).reshape(_BLOCK, _BLOCK), (down, across), (0, 1)).ravel()
        for down in (0, -1, 1)
        for across in (0, -1, 1)
    ],
    axis=1,
)
"""Each bin, followed by its eight neighbours."""


def ridge_period(grey: Grey) -> float | None:
    """The distance from ridge to ridge in pixels, or None if nothing in the picture is periodic.

    Ridges are locally one plane wave. At each halving of the picture, blocks whose spectrum has one
    clear peak vote for that peak's period; the weighted median wins.
    """
    picture, scale = Image.fromarray(grey), 1
    periods: list[Field] = [np.empty(0, np.float32)]
    weights = periods.copy()
    while min(picture.size) >= (_BLOCK if scale == 1 else 2.5 * _BLOCK) and scale <= 16:
        period, weight = _votes(np.asarray(picture))
        periods.append(period * scale)
        weights.append(weight)
        picture, scale = picture.reduce(2), 2 * scale
    period, weight = np.concatenate(periods), np.concatenate(weights)
    if len(period) < 2:
        return None
    order = period.argsort()
    below = weight[order].cumsum()
    return float(period[order][below.searchsorted(below[-1] / 2)])


@dataclass(frozen=True)
class Texture:
    clarity: float
    """Amplitude times purity of the wave, in the clearest quarter of the skin."""
    purity: float
    """The wave's share of the power, in the purest quarter. Noise has strong waves, but no pure ones."""
    straightness: float
    """1 if all waves are parallel, as no finger's ridges are."""


def texture(grey: Grey, skin: Mask) -> Texture:
    """`grey` is at the working resolution with its tones stretched, and `skin` has the same shape."""
    stride = max(8, int(np.sqrt(skin.sum() / 40)))
    blocks = _blocks(grey, stride)[_blocks(skin, stride)[:, :, _BLOCK // 2, _BLOCK // 2]]
    if not len(blocks):
        return Texture(0, 0, 0)
    _, purity, amplitude, peaks = _waves(blocks)
    strength, quartile = purity * amplitude, 3 * len(blocks) // 4
    straightness = abs(strength @ _DIRECTIONS[peaks]) / (strength.sum() + 1e-6)
    return Texture(float(np.sort(strength)[quartile]), float(np.sort(purity)[quartile]), float(straightness))


def _blocks(picture: NDArray[Any], stride: int) -> NDArray[Any]:
    return np.lib.stride_tricks.sliding_window_view(picture, (_BLOCK, _BLOCK))[::stride, ::stride]


def _votes(grey: Grey) -> tuple[Field, Field]:
    stride = _BLOCK if grey.size > _MOST_BLOCKS * _BLOCK**2 else _BLOCK * 2 // 3
    blocks = _blocks(grey, stride).reshape(-1, _BLOCK, _BLOCK)
    if len(blocks) > _MOST_BLOCKS:
        # A ruled line has as much contrast as ridges have, but it does not fill its block.
        sample = blocks[:, 1::3, 1::3].astype(np.int16)
        busy = np.minimum(abs(np.diff(sample, axis=1)), 40).sum((1, 2))
        busy += np.minimum(abs(np.diff(sample, axis=2)), 40).sum((1, 2))
        chosen = np.flatnonzero(busy >= 0.6 * busy.max())
        blocks = blocks[chosen[:: -(-len(chosen) // _MOST_BLOCKS)]]
    period, purity, amplitude, _ = _waves(blocks)
    clear = (purity > 0.17) & (amplitude > 0.7)
    return period[clear], (purity**3 * amplitude)[clear]


def _waves(blocks: Grey) -> tuple[Field, Field, Field, NDArray[np.intp]]:
    """Each block's strongest wave: its period, share of the power, amplitude in grey levels, and bin."""
    levels = blocks.astype(np.float32)
    levels -= (levels * _TAPER).sum((1, 2), keepdims=True) / _TAPER.sum()
    # Weighting by frequency flattens the spectrum of edges and smudges, so that they show no peak.
    power = abs(fft.fft2(levels * _TAPER)).reshape(len(blocks), -1) ** 2 * _WAVES + 1e-6
    bins = _AROUND[(power * _BAND).argmax(1)]
    peak = np.take_along_axis(power, bins, 1)
    energy = peak.sum(1)
    waves = (peak * _WAVES[bins]).sum(1) / energy
    # A spectrum is symmetric, so a pure wave has half of its power in each of two peaks.
    purity = 2 * energy / power.sum(1) * (peak.argmax(1) == 0)
    return _BLOCK / waves, purity, 2 * np.sqrt(energy / waves / (_TAPER**2).sum()) / _BLOCK, bins[:, 0]


def is_negative(grey: Grey) -> bool:
    """Whether the flat surround is darker than the ridged part. `grey` is at the working resolution.

    The statistic changes sign when the picture is inverted, so both come out as the same positive.
    """
    rows, columns = grey.shape[0] // 4, grey.shape[1] // 4
    cells = grey[: 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4).swapaxes(1, 2).reshape(-1, 16)
    levels = cells.astype(np.float32) - 127.5
    tone, detail = levels.mean(1), levels.std(1) + 1e-3
    y, x = np.divmod(np.arange(len(cells)), columns)
    outwards = ((y + 0.5) / rows - 0.6) ** 2 + ((x + 0.5) / columns - 0.5) ** 2
    surround = outwards**2 / (detail + 0.2 * detail.mean())
    return bool(tone @ surround / surround.sum() < tone @ detail / detail.sum())
