"""The default method."""

import numpy as np
from numpy.typing import NDArray

from intaglio.handwriting.ranking import Ranker, Values
from intaglio.handwriting.records import SHAPE
from intaglio.handwriting.samples import Samples
from intaglio.handwriting.shape import shape_features


class Gallery(Ranker):
    """Each sample counts by how much nearer it lies to a writer than to the known writers on average."""

    part = SHAPE
    chi_square = False
    features_of = staticmethod(shape_features)

    def compare(self, questioned: Samples) -> Values:
        rows, distances = self.nearest(questioned, np.arange(len(self.writers)))
        written, logs = rows >= 0, np.log(distances + 1000)
        mean = (logs * written).sum(axis=1, keepdims=True) / written.sum(axis=1, keepdims=True)
        return np.where(written, 10 * (mean - logs), 0)

    def weigh(self, comparisons: Values, characters: NDArray[np.str_]) -> tuple[Values, Values]:
        weights = (np.unique(characters)[:, None] == characters) @ comparisons
        return weights.sum(axis=0), weights
