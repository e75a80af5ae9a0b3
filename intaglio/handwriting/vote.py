"""The Biografo vote (Galbally et al., IWCF 2014)."""

import numpy as np
from numpy.typing import NDArray

from intaglio.handwriting.gradients import TOTAL, gradient_features
from intaglio.handwriting.ranking import Ranker, Values
from intaglio.handwriting.records import GRADIENTS
from intaglio.handwriting.samples import Samples

FARTHEST = 1.0
"""No chi-square distance, ½ Σ (p - q)² / (p + q), is greater. It stands for a character never written."""


class VoteGallery(Ranker):
    """A sample goes to the writer of its nearest known sample, and a character to whoever won most of it.

    A score's whole part is the number of characters won. Its fraction breaks ties: by the mean winning
    distance, or for a writer who won nothing by the mean nearest distance.
    """

    part = GRADIENTS
    chi_square = True
    features_of = staticmethod(gradient_features)

    def compare(self, questioned: Samples) -> Values:
        rows, distances = self.nearest(questioned, np.arange(len(self.writers)))
        return np.where(rows < 0, FARTHEST, np.minimum(distances / (2 * TOTAL**2), 0.99 * FARTHEST))

    def weigh(self, comparisons: Values, characters: NDArray[np.str_]) -> tuple[Values, Values]:
        distinct, character_of = np.unique(characters, return_inverse=True)
        written = comparisons < FARTHEST
        winners, least = comparisons.argmin(axis=1), comparisons.min(axis=1)
        weights = np.zeros((len(distinct), comparisons.shape[1]))
        won, winning_distance = np.zeros((2, comparisons.shape[1]))
        for character in range(len(distinct)):
            rows = np.flatnonzero((character_of == character) & (least < FARTHEST))
            if len(rows):
                votes = np.bincount(winners[rows])
                mean = np.bincount(winners[rows], least[rows]) / np.maximum(votes, 1)
                winner = np.argmax(votes - mean)
                weights[character, written[rows[0]]] = -1
                weights[character, winner] = 1
                won[winner] += 1
                winning_distance[winner] += mean[winner]
        compared = written.sum(axis=0)
        nearest = np.where(compared, (comparisons * written).sum(axis=0) / np.maximum(compared, 1), FARTHEST)
        distance = np.where(won, winning_distance / np.maximum(won, 1), nearest)
        return won + (FARTHEST - distance) / 2, weights
