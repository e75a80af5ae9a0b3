"""Whether the first candidate stands out, or the writer may well be absent from the collection."""

from dataclasses import dataclass
from typing import Literal

from intaglio.handwriting.ranking import Values


@dataclass(frozen=True)
class ErrorRates:
    """How the rule did on `data`, with this many questioned characters and known writers. Shares, 0 to 1."""

    data: str
    characters: int
    writers: int
    found: float
    """Of the searches whose writer was in the collection: that writer came first and stood out."""
    false_alarms: float
    """Of the searches whose writer was absent: somebody stood out all the same."""


@dataclass(frozen=True)
class Standing:
    verdict: Literal["stands_out", "may_be_absent", "undecided"]
    reason: str
    lead: float | None = None
    needed: float | None = None
    rates: tuple[ErrorRates, ...] = ()


def judge(scores: Values, characters: int) -> Standing:
    return Standing("undecided", "The rule has not been measured for this method.")
