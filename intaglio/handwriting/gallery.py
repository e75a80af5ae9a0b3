"""The default method: a two-covariance model for each character, learned from the known writers."""

import numpy as np
from numpy.typing import NDArray

from intaglio.handwriting.habits import Forms, Habits, deviations
from intaglio.handwriting.plda import CharacterModel, between_scatter, expected_forms
from intaglio.handwriting.prior import Matrix, Prior, shipped_prior
from intaglio.handwriting.ranking import Ranker, Values
from intaglio.handwriting.records import SHAPE
from intaglio.handwriting.samples import Samples
from intaglio.handwriting.shape import as_vectors, shape_features

FLOOR = -10.0
"""The most that one sample can count against a writer, so that one bad crop cannot sink them."""
GENERAL_WEIGHT = 0.5
"""The models of the characters hold part of the general habits already."""
DRIFT = 0.3
"""The share of the variance between writers by which one writer is allowed to differ on another day."""
REPEAT = 0.4
"""Samples of one character repeat each other: k of them count as k / (1 + REPEAT (k - 1))."""

# The weights of the prior, and of all characters pooled, beside a collection's own writers or samples.
PRIOR_MEAN = 5.0
PRIOR_WITHIN, POOLED_WITHIN = 300.0, 200.0
PRIOR_BETWEEN, POOLED_BETWEEN = 150.0, 60.0
PRIOR_IN_POOL = 500.0
PRIOR_HABITS = 400.0
PRIOR_GENERAL = 10.0
WRITERS_WORTH = 30
"""In samples, at most. The spread of a few writers, however much they wrote, is not that of a population."""


class Gallery(Ranker):
    """A writer's score sums, over the questioned samples, how much better they fit that writer than anybody."""

    part = SHAPE
    chi_square = False
    features_of = staticmethod(shape_features)

    def __init__(self, known: Samples, prior: Prior | None = None) -> None:
        super().__init__(known)
        self._prior = prior = prior or shipped_prior()
        self._rows = [prior.row(character) for character in self.characters]
        counts = np.diff(self.cell_starts).reshape(len(self.characters), len(self.writers))
        places = np.split(self.order, counts.sum(axis=1).cumsum()[:-1])
        features = [known.features[rows] for rows in places]
        self._means = self._character_means(features, np.count_nonzero(counts, axis=1))
        self._forms = [
            Forms.of(deviations(as_vectors(table), mean), written)
            for table, mean, written in zip(features, self._means, counts, strict=True)
        ]
        total = sum(form.scatter + (form.means.T * form.counts) @ form.means for form in self._forms)
        worth = min(len(known), WRITERS_WORTH * len(self.writers))
        self._prior = prior = prior.adapted(np.asarray(total) / len(known), worth / (worth + PRIOR_IN_POOL))
        self._habits = Habits(self._forms, self._rows, prior.kinship, len(self.writers))
        self._habit_weights = self._habits.regress(prior.habit_weights, PRIOR_HABITS)
        self._within = (sum(form.scatter for form in self._forms) + PRIOR_IN_POOL * prior.within[-1]) / (
            sum(form.freedom for form in self._forms) + PRIOR_IN_POOL
        )
        scatter = sum(
            between_scatter(form, self._expected(index), self._within_of(index))
            for index, form in enumerate(self._forms)
        )
        self._between = (scatter + PRIOR_IN_POOL * prior.between[-1]) / (
            sum(form.trust.sum() for form in self._forms) + PRIOR_IN_POOL
        )
        self._general = self._general_model()
        self._models: dict[int, CharacterModel] = {}

    def compare(self, questioned: Samples) -> Values:
        characters = np.array([self.characters[character] for character in questioned.characters.tolist()])
        samples = deviations(as_vectors(questioned.features), self._means[characters])
        ratios = GENERAL_WEIGHT * self._general.log_ratios(samples)
        for index in set(characters.tolist()):
            # With one writer and no prior there is no telling their form from everybody's.
            if self._rows[index] < 0 and len(self._forms[index].writers) == 1:
                ratios[characters == index] = 0
            else:
                ratios[characters == index] += self._model(index).log_ratios(samples[characters == index])
        # log(p + (1 - p) e^ratio), with p = e^FLOOR the chance that the sample tells nothing.
        ratios += np.log1p(-np.exp(FLOOR, dtype=np.float32))
        return np.array(np.maximum(ratios, FLOOR) + np.log(1 + np.exp(-np.abs(ratios - FLOOR))), np.float64)

    def weigh(self, comparisons: Values, characters: NDArray[np.str_]) -> tuple[Values, Values]:
        members = np.unique(characters)[:, None] == characters
        weights = members / (1 + REPEAT * (members.sum(axis=1, keepdims=True) - 1)) @ comparisons
        return weights.sum(axis=0), weights

    def _character_means(self, features: list[NDArray[np.uint8]], writers: NDArray[np.int64]) -> Matrix:
        """Shrink toward the prior's means, moved by what sets this whole collection apart (its scanner, say)."""
        found = as_vectors(np.array([table.mean(axis=0) for table in features]))
        familiar = np.array(self._rows) >= 0
        apart = found - self._prior.means[self._rows]
        weights = writers * familiar
        common = weights @ apart / (weights.sum() + PRIOR_MEAN)
        pull = familiar * PRIOR_MEAN / (writers + PRIOR_MEAN)
        means: Matrix = (found - pull[:, None] * (apart - common)).astype(np.float32)
        return means

    def _expected(self, index: int) -> Matrix:
        prior, form, row = self._prior, self._forms[index], self._rows[index]
        habitual = self._habits.predictors(index) @ self._habit_weights
        return expected_forms(form, habitual, prior.habit_axes, prior.loadings[row])[0]

    def _within_of(self, index: int) -> Matrix:
        form, prior = self._forms[index], self._prior.within[self._rows[index]]
        within: Matrix = form.scatter + PRIOR_WITHIN * prior + POOLED_WITHIN * self._within
        return within / (form.freedom + PRIOR_WITHIN + POOLED_WITHIN)

    def _general_model(self) -> CharacterModel:
        """One more model, over all characters, for slant, roundness and other general habits."""
        overall, within = self._habits.overall(), self._within + self._between
        nothing = np.zeros_like(overall.means)
        scatter = between_scatter(overall, nothing, within) + PRIOR_GENERAL * self._prior.general
        between = scatter / (overall.trust.sum() + PRIOR_GENERAL)
        return CharacterModel.fit(
            overall, nothing, within + self._prior.pen[-1] + DRIFT * self._prior.general, between
        )

    def _model(self, index: int) -> CharacterModel:
        """Fit a character when it is first asked for."""
        if index not in self._models:
            form, row = self._forms[index], self._rows[index]
            expected, within = self._expected(index), self._within_of(index)
            between = (
                between_scatter(form, expected, within)
                + PRIOR_BETWEEN * self._prior.between[row]
                + POOLED_BETWEEN * self._between
            ) / (form.trust.sum() + PRIOR_BETWEEN + POOLED_BETWEEN)
            self._models[index] = CharacterModel.fit(
                form, expected, within + self._prior.pen[row] + DRIFT * self._prior.between[row], between
            )
        return self._models[index]
