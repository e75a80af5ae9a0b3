"""What a model says of itself. The card is stored inside the ONNX file, so its terms go where it goes."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any, Self

SOCOFING_DATA = "SOCOFing: flat prints of adults from optical scanners, with digital alterations of each."
SOCOFING_TERMS = (
    "For non-commercial research only. These weights were trained on SOCOFing (Shehu, Ruiz-Garcia, Palade "
    "and James, 2018), which is offered on those terms."
)
LIMITS = (
    "A screening aid: an examiner confirms or rejects each result.",
    "The figures hold for the sensors, people and kinds of alteration in the model's data, and no further.",
    "Hand and finger are read from an upright, flat impression. Validate them on your own sensor first.",
)
DIGITAL_ONLY = (
    "All alterations in its data are digital edits. It has not been tested on real scars or surgery."
)
NOT_CLEARED = (
    "“No alteration found” does not clear a print: alterations unlike the model's data may be missed."
)
MISSES = {
    "a0bff9745340a073267bb837f33907f96e699e991aa61dd1a5354c9846668d60": (
        "This model found only 16 of 30 prints that were edited independently of its data."
    )
}
"""By a model's hash. Measured on the finished file, which cannot take it in without getting another hash."""


@dataclass(frozen=True)
class Calibration:
    """From the network's logits to probabilities and flags. The defaults change nothing."""

    altered: tuple[float, float] = (1, 0)
    """Slope and offset of the log odds."""
    prevalence: float = 0.5
    """The share of altered prints for which the probability holds."""
    female: tuple[float, float] = (1, 0)
    kind_temperature: float = 1
    place_temperature: float = 1
    least_declared: float = 0.005
    """A print contradicts its declared place when that place is less probable than this."""


@dataclass(frozen=True)
class Card:
    name: str
    data: str
    terms: str
    limits: tuple[str, ...] = LIMITS
    calibration: Calibration = Calibration()
    figures: dict[str, Any] = field(default_factory=dict)
    """As `validation.measure` gave them, on subjects used neither to train nor to calibrate."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises for a card that would break a screening or a page later."""
        fields = json.loads(text)
        calibration: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in fields["calibration"].items()
        }
        card = cls(**fields | {"limits": tuple(fields["limits"]), "calibration": Calibration(**calibration)})
        words = "".join([card.name, card.data, card.terms, *card.limits]).encode()
        figures_hold = all(_is_figure(name, figure) for name, figure in card.figures.items())
        if b"\0" in words or not figures_hold or not _is_usable(card.calibration):
            raise ValueError("The card is damaged")
        return card


def _is_figure(name: str, figure: dict[str, Any]) -> bool:
    bounds = figure.get("interval", (0, 1))
    shares = [figure["value"], *bounds, figure["majority"] if name == "sex" else 0]
    counts = [figure["of"], figure["count"] if "interval" in figure else 0]
    return len(bounds) == 2 and all(0 <= one <= 1 for one in shares) and all(type(n) is int for n in counts)


def _is_usable(fit: Calibration) -> bool:
    temperatures = [fit.kind_temperature, fit.place_temperature]
    finite = all(map(math.isfinite, [*fit.altered, *fit.female, *temperatures, fit.least_declared]))
    return (
        finite
        and len(fit.altered) == len(fit.female) == 2
        and min(temperatures) > 0
        and 0 < fit.prevalence < 1
    )


FIGURE_NAMES = {
    "refused": "Prints refused",
    "altered_or_not": "Altered or not: right",
    "detection": "Altered prints found",
    "false_alarms": "Unaltered prints called altered",
    "auc": "Altered or not: area under the ROC curve",
    "calibration_error": "Mean gap between probability and frequency",
    "kind": "Kind, with unaltered as the fourth: right",
    "peak_inside": "The map's peak lies in the altered area",
    "hand": "Hand of unaltered prints: right",
    "finger": "Finger of unaltered prints: right",
    "sex": "Sex of unaltered prints: right",
    "sex_auc": "Sex: area under the ROC curve",
    "place_false_alarms": "Prints flagged in their true place",
    "place_detection": "Prints flagged in a wrong place",
    "sheet_false_alarms": "True sheets with a flag for a place or for the hands",
    "swap_false_alarms": "True sheets flagged for swapped hands",
    "swap_detection": "Sheets with swapped hands found",
}
"""In the order in which they are shown."""
