"""Whether a note is like any reference note of a class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from intaglio.banknotes.distances import Whitening, nearest
from intaglio.banknotes.notes import Floats, Indices
from intaglio.banknotes.sampling import folds, sample
from intaglio.progress import Progress, silent

MARGIN = 0.75
PROBES_PER_FOLD = 200


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A note is familiar when the nearest note of the class lies within `limit`.

    limit = e + slack · (e − q₅₀) with e = max(q₉₉, q₉₅ + MARGIN · (q₉₅ − q₅₀)), where q are the percentiles
    of that distance for the class's own notes, each held out with its unit.
    """

    whitening: Whitening
    limit: float

    @classmethod
    def fit(cls, values: Floats, units: Indices, slack: float) -> Self:
        held_out = []
        for test in folds(units, np.zeros(len(units), dtype=bool), 10):
            whitening = Whitening.fit(values[~test])
            probes = values[test][sample(int(test.sum()), PROBES_PER_FOLD)]
            held_out.append(nearest(whitening(values[~test]), whitening(probes))[0])
        q50, q95, q99 = np.quantile(np.concatenate(held_out), [0.5, 0.95, 0.99], method="lower").tolist()
        edge = max(q99, q95 + MARGIN * (q95 - q50))
        # The floor is for coarse measurements, where nearly every note has an exact twin.
        return cls(Whitening.fit(values), max(edge + slack * (edge - q50), 0.1))

    def remoteness(self, members: Floats, values: Floats, progress: Progress = silent) -> Floats:
        """The distance to the nearest of `members` as a multiple of the limit: above 1 is unfamiliar."""
        distances, _ = nearest(self.whitening(members), self.whitening(values), progress=progress)
        return distances[:, 0] / self.limit
