"""One print: is it altered, how and where; and which finger does it look like?"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from intaglio.fingerprints.arrays import Field, Grey
from intaglio.fingerprints.card import Calibration
from intaglio.fingerprints.labels import FINGERS, HANDS, KINDS, UNALTERED
from intaglio.fingerprints.model import Model, shipped_model
from intaglio.fingerprints.preparation import Resolution, prepare
from intaglio.fingerprints.reading import Reading, read

_DOUBT = 0.001
"""A few hundred held-out fingers cannot vouch for a probability nearer than this to 0 or 1."""


@dataclass(frozen=True)
class AlterationMap:
    cells: Field
    """From 0 to 1: how far each cell, about 0.6 mm square, looks altered."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom of the cells, in pixels of the scan."""

    @property
    def peak(self) -> tuple[int, int]:
        """x and y in the scan. Smoothing moves the peak of a plateau to its middle."""
        smooth = ndimage.gaussian_filter(self.cells, 0.8, mode="constant")
        row, column = np.unravel_index(smooth.argmax(), smooth.shape)
        left, top, right, bottom = self.box
        return (
            int(left + (column + 0.5) / smooth.shape[1] * (right - left)),
            int(top + (row + 0.5) / smooth.shape[0] * (bottom - top)),
        )


@dataclass(frozen=True)
class Screening:
    p_altered: float
    """Holds where the share of altered prints is the card's `calibration.prevalence`."""
    p_kinds: Field
    """In the order of KINDS, given that the print is altered."""
    p_places: Field
    """In the order of PLACES."""
    p_female: float
    map: AlterationMap
    area_mm2: float
    inverted: bool
    resolution: Resolution

    @property
    def altered(self) -> bool:
        return self.p_altered > 0.5

    @property
    def alteration(self) -> str:
        return KINDS[self.p_kinds.argmax()] if self.altered else UNALTERED

    @property
    def p_hands(self) -> Field:
        return np.asarray(self.p_places.reshape(len(HANDS), -1).sum(1))

    @property
    def p_fingers(self) -> Field:
        return np.asarray(self.p_places.reshape(len(HANDS), -1).sum(0))

    @property
    def hand(self) -> str:
        return HANDS[self.p_hands.argmax()]

    @property
    def finger(self) -> str:
        return FINGERS[self.p_fingers.argmax()]

    @property
    def sex(self) -> str:
        return "F" if self.p_female > 0.5 else "M"


def screen(
    grey: Grey, dpi: float | None = None, file_dpi: float | None = None, model: Model | None = None
) -> Screening:
    """`dpi` is the examiner's word and `file_dpi` the file's. Raises Unfit for what cannot be screened."""
    model = model or shipped_model()
    return interpret(read(prepare(grey, dpi, file_dpi), model), model.card.calibration)


def interpret(reading: Reading, calibration: Calibration) -> Screening:
    logits = reading.logits

    def platt(logit: float, line: tuple[float, float]) -> float:
        return _DOUBT + (1 - 2 * _DOUBT) * float(special.expit(line[0] * logit + line[1]))

    def tempered(logits: Field, temperature: float) -> Field:
        return np.asarray(_DOUBT / len(logits) + (1 - _DOUBT) * special.softmax(logits / temperature))

    return Screening(
        platt(logits.altered, calibration.altered),
        tempered(logits.kind, calibration.kind_temperature),
        tempered(logits.place, calibration.place_temperature),
        platt(logits.female, calibration.female),
        AlterationMap(special.expit(logits.maps[0]), reading.box),
        reading.area_mm2,
        reading.inverted,
        reading.resolution,
    )
