"""Whether the first candidate stands out, or the writer may well be absent from the collection."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from intaglio.handwriting.ranking import Values

RATES_FILE = Path(__file__).with_name("standing_rates.json")
"""Written by `benchmarks/handwriting.py`."""

LEAD = 13.0
"""The lead needed, for each square root of a questioned character, among up to SMALL writers."""
SMALL = 30
FEWEST_CHARACTERS = 3
FEWEST_WRITERS = 3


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
    present_searches: int
    absent_searches: int


@dataclass(frozen=True)
class Standing:
    verdict: Literal["stands_out", "may_be_absent", "undecided"]
    reason: str
    lead: float | None = None
    needed: float | None = None
    rates: tuple[ErrorRates, ...] = ()


def lead_of(scores: Values) -> float:
    """How far the first is ahead of the second, and of a writer about whom nothing is known (score 0)."""
    second, first = np.partition(scores, -2)[-2:].tolist()
    return float(first - max(second, 0))


def needed_lead(characters: int, writers: int) -> float:
    """The two highest of N normal scores lie apart in proportion to 1 / √ln N."""
    return LEAD * math.sqrt(characters * math.log(SMALL) / math.log(max(writers, SMALL)))


@cache
def _measured() -> list[ErrorRates]:
    return [ErrorRates(**row) for row in json.loads(RATES_FILE.read_text(encoding="utf-8"))]


def nearest_rates(characters: int, writers: int) -> tuple[ErrorRates, ...]:
    """For each data set, the measured sizes that come nearest to this search."""

    def distance(rates: ErrorRates) -> float:
        return abs(math.log(rates.characters / characters)) + abs(math.log(rates.writers / writers))

    sets = dict.fromkeys(rates.data for rates in _measured())
    return tuple(min((rates for rates in _measured() if rates.data == data), key=distance) for data in sets)


def judge(scores: Values, characters: int) -> Standing:
    """Judge the default method's scores of all candidates, from this many questioned characters."""
    if characters < FEWEST_CHARACTERS or len(scores) < FEWEST_WRITERS:
        return Standing(
            "undecided",
            f"Whether the first stands out can be told only from {FEWEST_CHARACTERS} questioned characters "
            f"and {FEWEST_WRITERS} known writers or more.",
        )
    lead, needed = lead_of(scores), needed_lead(characters, len(scores))
    figures = round(lead, 2), round(needed, 2), nearest_rates(characters, len(scores))
    if lead >= needed:
        reason = (
            "The first candidate stands out. That is a reason to compare the writings, and no identification."
        )
        return Standing("stands_out", reason, *figures)
    reason = (
        "No candidate stands out, so the writer may well be absent. This excludes nobody: "
        "with few characters, or writing from another day, the true writer often fails to stand out."
    )
    return Standing("may_be_absent", reason, *figures)
