"""A ten-print sheet: does each print look like the finger that it is declared to be?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from intaglio.fingerprints.arrays import Field
from intaglio.fingerprints.labels import other_hand

SWAP_ODDS = 1000
"""The hands are flagged when the prints are this much more probable with left and right exchanged."""
LEAST_FOR_SWAP = 4


@dataclass(frozen=True)
class SheetCheck:
    """Places are indices into PLACES."""

    contradicted: tuple[int, ...]
    """If the hands are swapped, only the prints that the swap does not explain."""
    exchanged: tuple[tuple[int, int], ...]
    """Pairs of contradicted prints that each fit the other's place."""
    hands_swapped: bool | None
    """None when there are too few prints to tell."""


def check_sheet(prints: Mapping[int, Field], least_declared: float) -> SheetCheck:
    """`prints` gives, by declared place, each print's probabilities for the ten places."""
    swapped = None
    if len(prints) >= LEAST_FOR_SWAP:
        ratios = np.log([p[other_hand(place)] / p[place] for place, p in prints.items()])
        # Without its most telling print, so that one misplaced print cannot pass for a whole hand.
        swapped = bool(ratios.sum() - ratios.max() > np.log(SWAP_ODDS))

    def fits(declared: int, place: int) -> bool:
        return bool(prints[declared][other_hand(place) if swapped else place] >= least_declared)

    contradicted = tuple(place for place in sorted(prints) if not fits(place, place))
    pairs = [(a, b) for a in contradicted for b in contradicted if a < b and fits(a, b) and fits(b, a)]
    return SheetCheck(contradicted, tuple(pairs), swapped)
