"""What is known of handwriting before the first writer is enrolled. `benchmarks/handwriting_prior.py` fits it.

It lets three writers with one sample of each character be ranked. A large collection outweighs it.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]

PRIOR_FILE = Path(__file__).with_name("prior.npz")
SYMMETRIC = ("within", "between", "pen")


@dataclass(frozen=True)
class Prior:
    """The arrays from `means` on have a row for each of `characters`, and a last one for any other."""

    centre: Matrix
    projection: Matrix
    """From a shape's measures, less `centre`, to axes on which one writer's samples vary by about 1."""
    habit_weights: Matrix
    """From a writer's other characters to the expected form of any one."""
    habit_axes: Matrix
    """The directions in which those expected forms vary most."""
    general: Matrix
    """The covariance between writers of their mean over all characters."""
    characters: NDArray[np.str_]
    kinship: Matrix
    """How much each character (column) tells about each other (row), beyond the writer's general habits."""
    means: Matrix
    loadings: Matrix
    """How the habit axes show in this character, beyond `habit_weights`."""
    within: Matrix
    between: Matrix
    pen: Matrix
    """The covariance that another pen and size add."""

    def row(self, character: str) -> int:
        """Return -1, the last row, for a character that the prior does not know."""
        found = np.flatnonzero(self.characters == character)
        return int(found[0]) if len(found) else -1

    def adapted(self, covariance: Matrix, share: float) -> Self:
        """Stretch the covariances so that their total goes this `share` of the way to a collection's own.

        Another scanner or script spreads samples in other directions, and with one sample of each character
        nothing else would correct `within` for it (correlation alignment; Lee, Wang and Koshinaka 2019).
        """
        total = (self.within[-1] + self.between[-1] + self.general).astype(np.float64)
        root = np.linalg.cholesky(total)
        whitening = np.linalg.inv(root)
        found = share * covariance + (1 - share) * total
        spread, turn = np.linalg.eigh(whitening @ found @ whitening.T)
        stretch = (root @ (turn * np.sqrt(spread)) @ turn.T @ whitening).astype(np.float32)
        names = ("within", "between", "general")
        return replace(self, **{name: stretch @ getattr(self, name) @ stretch.T for name in names})


@cache
def shipped_prior() -> Prior:
    with np.load(PRIOR_FILE) as file:
        arrays = {name: file[name].astype(str if name == "characters" else np.float32) for name in file}
    for name in SYMMETRIC:
        arrays[name] += np.triu(arrays[name], 1).mT
    return Prior(**arrays)
