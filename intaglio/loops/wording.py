"""A ratio in words: the laboratory's verbal scale, and the sentence for a report."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from intaglio.errors import BadInput

SAME_WRITER = "The questioned writing was written by the writer of the reference material."
DIFFERENT_WRITER = "The questioned writing was written by another writer from the relevant population."
DISGUISE = (
    "Disguise is suspected. The background holds natural writing only, so it cannot say how probable these "
    "loops are under either proposition."
)
DATABASE_SEARCH = (
    "The writer of the reference material was found by a database search. A search of many writers is likely "
    "to turn up one who resembles the questioned writing by chance, so this ratio must be weighed with "
    "evidence that is independent of the search."
)


def stated_ratio(log10_lr: float) -> float:
    """The ratio, or its inverse if below 1, cut to two figures towards 1 so that it never overstates."""
    ratio = 10 ** abs(log10_lr)
    places = 1 - math.floor(abs(log10_lr))
    return round(math.floor(ratio * 10.0**places + 1e-9) / 10.0**places, places)


def _figure(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:g}"


def ratio_text(log10_lr: float) -> str:
    """Such as “340” or “1/25”."""
    ratio = stated_ratio(log10_lr)
    return f"1/{_figure(ratio)}" if log10_lr < 0 and ratio > 1 else _figure(ratio)


@dataclass(frozen=True)
class VerbalScale:
    """Steps of (least ratio, word), mirrored below 1. Short of the first, neither side is supported."""

    steps: tuple[tuple[float, str], ...] = (
        (2, "weak"),
        (10, "moderate"),
        (100, "moderately strong"),
        (1_000, "strong"),
        (10_000, "very strong"),
        (1_000_000, "extremely strong"),
    )

    def __post_init__(self) -> None:
        ratios = [1, *(ratio for ratio, _ in self.steps), math.inf]
        if not self.steps or not all(low < high for low, high in itertools.pairwise(ratios)):
            raise BadInput("A verbal scale needs one or more steps, at ratios above 1 in rising order.")
        if not all(word for _, word in self.steps):
            raise BadInput("Each step of a verbal scale needs a word, such as “moderate”.")

    @classmethod
    def of(cls, steps: Iterable[Sequence[Any]] | None) -> Self:
        """From pairs as JSON or a form gives them; None is the default scale."""
        if steps is None:
            return cls()
        try:
            pairs = tuple((float(ratio), str(word).strip()) for ratio, word in steps)
        except (TypeError, ValueError) as error:
            raise BadInput("Each step of a verbal scale is a ratio and a word: 10, moderate.") from error
        return cls(pairs)

    def strength(self, log10_lr: float) -> str | None:
        ratio = 10 ** abs(log10_lr) * (1 + 1e-12)
        return next((word for least, word in reversed(self.steps) if ratio >= least), None)

    def verbal(self, log10_lr: float) -> str:
        if (word := self.strength(log10_lr)) is None:
            return "no support for either proposition"
        return f"{word} support for {'the same writer' if log10_lr > 0 else 'different writers'}"

    def sentence(self, log10_lr: float) -> str:
        """Speaks of the probability of the findings, never of that of a proposition."""
        same, other = "the writer of the reference material", "another writer"
        if self.strength(log10_lr) is None:
            return (
                f"The measured loops are about as probable if {same} wrote the questioned writing as if "
                f"{other} did (likelihood ratio {ratio_text(log10_lr)}). They support neither proposition."
            )
        first, second = (same, other) if log10_lr > 0 else (other, same)
        return (
            f"The measured loops are about {_figure(stated_ratio(log10_lr))} times more probable if {first} "
            f"wrote the questioned writing than if {second} did. This is {self.verbal(log10_lr)}."
        )
