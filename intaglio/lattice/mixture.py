"""The mixture model behind series, and the placing of one new signature in it. NumPy alone.

Each forger has a hidden signature, which reproduces check j with probability `base[j]`. A recorded value
differs from it with probability `slip[j]`. A document is by a forger who made n others with weight n, or by
a new one with weight `concentration` (a Chinese restaurant process). Unexamined checks drop out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from intaglio.errors import BadInput
from intaglio.lattice.signatures import (
    FAILED,
    REPRODUCED,
    UNEXAMINED,
    Cells,
    Indices,
    as_signature,
    fails_everything,
    positions,
    too_few_checks,
)

Floats = NDArray[np.float64]
Verdict = Literal["known", "near", "new", "too_few_checks", "fails_everything"]

USUAL_SLIP = 0.03
LIKELY, CONFIDENT = 0.5, 0.9
WORTH_SHOWING = 0.05
CARRYING = 4
SIMILAR_WITHIN, MOST_SIMILAR = 2, 3


@dataclass(frozen=True)
class Link:
    """One document against one series."""

    series: int
    probability: float  # that they have the same forger, if the model holds
    log10_weight: float  # how much likelier the signature is from this series than from a new forger
    carrying: tuple[int, ...]  # the checks that add most to the weight, the strongest first
    differing: tuple[int, ...]  # where it differs from the series' signature


@dataclass(frozen=True)
class Placement:
    verdict: Verdict
    links: tuple[Link, ...]  # the likeliest first; only for "known" and "near"


def logit(probability: Floats) -> Floats:
    return np.log(probability / (1 - probability))


def signature_of(votes: Indices) -> Cells:
    """The value that most documents of a series have; unexamined where they are evenly divided."""
    return np.select([votes > 0, votes < 0], [REPRODUCED, FAILED], UNEXAMINED).astype(np.int8)


def votes_of(cells: Cells) -> Indices:
    return np.asarray((cells == REPRODUCED).astype(np.int64) - (cells == FAILED))


@dataclass(frozen=True, eq=False)
class SeriesModel:
    sizes: Indices  # documents in each series
    votes: Indices  # series x checks: how many reproduce it less how many fail it
    base: Floats
    slip: Floats
    concentration: float

    @classmethod
    def empty(cls, checks: int) -> Self:
        """What is assumed before any seizure."""
        nothing = np.zeros((0, checks), np.int64)
        return cls(np.zeros(0, np.int64), nothing, np.full(checks, 0.5), np.full(checks, USUAL_SLIP), 5.0)

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        sizes, base = np.array(stored["sizes"], np.int64), np.array(stored["base"], float)
        votes = np.array(stored["votes"], np.int64).reshape(len(sizes), len(base))
        return cls(sizes, votes, base, np.array(stored["slip"], float), stored["concentration"])

    def with_checks(self, columns: ArrayLike) -> Self:
        """Follow a changed list of checks: give each one's column when fitted, or -1 if it is new."""
        chosen = np.asarray(columns, np.int64)
        if ((chosen < -1) | (chosen >= len(self.base))).any():
            raise BadInput(f"These series were fitted on {len(self.base)} checks. Compute them again.")
        return replace(
            self,
            votes=np.pad(self.votes, ((0, 0), (0, 1)))[:, chosen],
            base=np.append(self.base, 0.5)[chosen],
            slip=np.append(self.slip, USUAL_SLIP)[chosen],
        )

    def place(self, signature: ArrayLike) -> Placement:
        """Weigh a signature that is not among the fitted ones against every series and a new forger.

        It is "known" if no check differs from the likeliest series, and that is at least 90% likely or has
        just this whole signature. It is "new" if a new forger is at least 90% likely. Otherwise it is "near",
        unless no series is likelier than not and a third of the checks are still to be made.
        """
        values = as_signature(signature, len(self.base))
        if too_few_checks(values):
            return Placement("too_few_checks", ())
        if fails_everything(values):
            return Placement("fails_everything", ())
        has, lacks = self._series_weights
        scores = has @ (values == REPRODUCED) + lacks @ (values == FAILED) + np.log10(self.sizes)
        scores = np.append(scores, np.log10(self.concentration))
        chances = 10 ** (scores - scores.max())
        chances /= chances.sum()
        best = np.argsort(-chances[:-1], kind="stable")[:3]
        examined = values != UNEXAMINED
        equal = len(best) > 0 and examined.all() and (signature_of(self.votes[best[0]]) == values).all()
        if chances[-1] >= CONFIDENT and not equal:
            return Placement("new", ())
        if chances[best[0]] <= LIKELY and examined.mean() <= 2 / 3:
            return Placement("too_few_checks", ())
        best = best[chances[best] >= min(WORTH_SHOWING, chances[best[0]])]
        links = self.links(np.tile(values, (len(best), 1)), best, self.votes[best], chances[best])
        known = equal or (links[0].probability >= CONFIDENT and not links[0].differing)
        return Placement("known" if known else "near", tuple(links))

    def hidden(self, votes: Indices) -> Floats:
        """The probability that a series' hidden signature reproduces each check."""
        return np.asarray(0.5 + 0.5 * np.tanh((logit(self.base) - votes * logit(self.slip)) / 2))

    def links(self, cells: Cells, series: Indices, votes: Indices, probabilities: Floats) -> list[Link]:
        """Describe each document against a series, whose `votes` do not include that document."""
        has, lacks = self._weights(votes)
        weights = has * (cells == REPRODUCED) + lacks * (cells == FAILED)
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :CARRYING]
        useful = (weights > 0).sum(axis=1).tolist()
        differing = votes * votes_of(cells) < 0
        columns = series.tolist(), probabilities.tolist(), weights.sum(axis=1).tolist(), strongest.tolist()
        return [
            Link(number, probability, weight, tuple(checks[:count]), positions(differs))
            for number, probability, weight, checks, count, differs in zip(
                *columns, useful, differing, strict=True
            )
        ]

    def chances(self, votes: Indices) -> tuple[Floats, Floats]:
        """The chance of seeing each check reproduced: in a series with these votes, and from an unknown forger."""
        faithful = 1 - 2 * self.slip
        return self.slip + faithful * self.hidden(votes), self.slip + faithful * self.base

    def _weights(self, votes: Indices) -> tuple[Floats, Floats]:
        """The log10 weight of seeing each check reproduced, and of seeing it failed."""
        seen, usual = self.chances(votes)
        return np.log10(seen / usual), np.log10((1 - seen) / (1 - usual))

    @cached_property
    def _series_weights(self) -> tuple[Floats, Floats]:
        return self._weights(self.votes)
