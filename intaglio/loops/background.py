"""A background population: from it alone come the model, its calibration and its bounds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from intaglio.errors import BadInput
from intaglio.loops.calibration import Calibration, calibrate
from intaglio.loops.limits import HARMONICS, MINIMUM_WRITERS, MOST_HARMONICS
from intaglio.loops.metrics import cllr
from intaglio.loops.model import Models, Samples, fit_models, fit_nw, scores
from intaglio.loops.sets import Floats, Indices, LoopSet, plain_name
from intaglio.loops.trials import Split, Trials, has_pages, plan_trials, split_writer
from intaglio.progress import Progress

LOOP_WEIGHT = 0.7
"""What a loop counts for in the score, since the loops of one sitting are not independent."""
CANDIDATES = ((3, 0.7), (1, 0.7), (math.inf, 0.7), (3, 0.2))
"""The models tried, in order of preference: a factor on the fitted nw − 2p − 2, and the shrinkage of B.

The fitted nw takes a few odd loops for a writer's habit of varying, so a stiffer W usually does better.
"""
CLEAR_GAIN = 0.9
"""A later candidate model replaces an earlier one only if its Cllr is at most this share of the other's."""
POPULATIONS_KEPT = 8


class Refusal(Exception):
    """The evidence cannot carry a number. The message gives the reason."""


@dataclass(frozen=True)
class Design:
    """What the mock cases look like: their letters, as indices, and the numbers of loops on each side."""

    letters: tuple[int, ...]
    reference: int
    questioned: int


@dataclass(frozen=True)
class Choice:
    """A candidate model, with nw infinite for a constant W, and how it did on the mock cases."""

    nw: float
    shrinkage: float
    scores: Floats
    calibration: Calibration
    cllr: float


@dataclass(frozen=True)
class Fit:
    """Everything that a case of one design is weighed with."""

    letters: Indices
    writers: Samples
    model: Models
    chosen: Choice
    candidates: list[Choice]
    tried: Indices
    """The rows of `writers` that gave mock cases; `trials` numbers writers in this order."""
    trials: Trials
    reference_loops: float
    questioned_loops: float
    pages_apart: bool


class Background:
    """Known writers' loops, prepared once for any number of cases.

    `nw` fixes the model's degrees of freedom (infinite for a constant W); by default the background decides.
    """

    def __init__(self, loops: LoopSet, *, harmonics: int = HARMONICS, nw: float | None = None) -> None:
        if not 1 <= harmonics <= MOST_HARMONICS:
            raise BadInput(f"Compare from 1 to {MOST_HARMONICS} harmonics; {harmonics} were asked for.")
        self.loops = loops.distinct()
        self.harmonics = min(harmonics, loops.harmonics) if len(loops) else harmonics
        self.letters: list[str] = sorted(set(loops.characters.tolist()))
        # A coefficient that the procedure holds fixed says nothing, and would make W singular.
        features = self.loops.features(self.harmonics)
        self.columns = np.flatnonzero((features != features[:1]).any(axis=0))
        least = 2 * len(self.columns) + 2
        if nw is not None and not nw > least:
            raise BadInput(f"With {len(self.columns)} features nw must be above {least}; it is {nw:g}.")
        self.nw = nw

        # Ordered by content, so that neither the writers' names nor their order in a table moves a ratio.
        own = self.loops.by_writer()
        self.names = sorted(own, key=lambda name: self.features(own[name]).mean(axis=0).tolist()[::-1])
        self.writers = [own[name] for name in self.names]
        self._plain_names = list(map(plain_name, self.names))
        self._owners = {key: index for index, each in enumerate(self.writers) for key in each.identities}
        self.population = lru_cache(maxsize=POPULATIONS_KEPT)(self._population)
        self.splits = lru_cache(maxsize=32)(self._splits)
        self.mock_samples = lru_cache(maxsize=32)(self._mock_samples)

    def features(self, loops: LoopSet) -> Floats:
        return loops.features(self.harmonics)[:, self.columns]

    def letter_indices(self, loops: LoopSet) -> Indices:
        """Each loop's place in `letters`, or −1."""
        known = {letter: index for index, letter in enumerate(self.letters)}
        return np.array([known.get(letter, -1) for letter in loops.characters.tolist()], np.intp)

    def summarise(self, loops: LoopSet) -> Samples:
        return Samples.of(self.features(loops), self.letter_indices(loops), len(self.letters))

    @cached_property
    def samples(self) -> Samples:
        return Samples.join([self.summarise(loops) for loops in self.writers])

    def involved(self, names: Iterable[str], *samples: LoopSet) -> frozenset[int]:
        """The writers who have one of these names, or under any name one of these very loops."""
        named = set(map(plain_name, names))
        owners = {self._owners.get(key, -1) for loops in samples for key in loops.identities} - {-1}
        return frozenset(owners | {index for index, name in enumerate(self._plain_names) if name in named})

    def _population(self, left_out: frozenset[int]) -> Population:
        return Population(self, np.array([i for i in range(len(self.names)) if i not in left_out], np.intp))

    def _splits(self, design: Design) -> list[list[Split]]:
        """Each writer's mock cases, as rows of that writer's loops."""
        result = []
        for loops in self.writers:
            rows = np.flatnonzero(np.isin(self.letter_indices(loops), design.letters))
            splits = split_writer(loops.pages[rows], design.reference, design.questioned)
            result.append([(rows[reference], rows[questioned]) for reference, questioned in splits])
        return result

    def _mock_samples(self, design: Design) -> tuple[Samples, Indices, Indices]:
        """Both sides of all mock cases in turn, the writer of each, and the writers whose pages are apart."""
        parts, owners, paged = [], [], []
        for writer, (loops, splits) in enumerate(zip(self.writers, self.splits(design), strict=True)):
            features, letters = self.features(loops), self.letter_indices(loops)
            parts += [Samples.of(features[i], letters[i], len(self.letters)) for two in splits for i in two]
            owners += [writer] * 2 * len(splits)
            if has_pages(loops.pages[np.isin(letters, design.letters)]):
                paged.append(writer)
        return Samples.join(parts), np.array(owners), np.array(paged, np.intp)


class Population:
    """The writers of a background that remain when the people in a case are left out."""

    def __init__(self, background: Background, members: Indices) -> None:
        if len(members) < MINIMUM_WRITERS:
            raise Refusal(
                f"Too few background writers: {len(members)} are left without the people in the case, and "
                f"at least {MINIMUM_WRITERS} are needed."
            )
        counts = background.samples.counts[members]
        enough = (counts >= 2).sum(axis=0) >= MINIMUM_WRITERS
        enough &= np.maximum(counts - 1, 0).sum(axis=0) >= 2 * len(background.columns)
        if not enough.any() or not len(background.columns):
            raise Refusal(
                f"Too few background loops: a letter needs {MINIMUM_WRITERS} writers with two or more loops, "
                f"and {2 * len(background.columns)} loops besides each writer's first."
            )
        self.background = background
        self.members = members
        self.letters = np.flatnonzero(enough)
        self._loops = counts.sum(axis=0)
        self._nw: dict[tuple[int, ...], float] = {}
        self._fits: dict[Design, Fit] = {}

    def design(self, letters: Indices, reference: int, questioned: int) -> Design:
        """The mock cases for a case with these letters and numbers of loops. Like cases share a design."""
        # Ordinary text that happens to lack the rarer letters is mimicked by ordinary text.
        if self._loops[letters].sum() >= 2 / 3 * self._loops[self.letters].sum():
            letters = self.letters
        rounded = (round(2 ** (round(2 * math.log2(count)) / 2)) for count in (reference, questioned))
        return Design(tuple(letters.tolist()), *rounded)

    def fit(self, design: Design, progress: Progress) -> Fit:
        if design not in self._fits:
            self._fits[design] = self._fit(design, progress)
        return self._fits[design]

    def _candidates(self, design: Design, writers: Samples) -> list[tuple[float, float]]:
        if self.background.nw is not None:
            return list(dict.fromkeys((self.background.nw, shrinkage) for _, shrinkage in CANDIDATES))
        if design.letters not in self._nw:
            self._nw[design.letters] = fit_nw(writers)
        least = 2 * len(self.background.columns) + 2
        return [
            (least + factor * (self._nw[design.letters] - least), shrinkage)
            for factor, shrinkage in CANDIDATES
        ]

    def _fit(self, design: Design, progress: Progress) -> Fit:
        letters = np.array(design.letters)
        writers = self.background.samples.take(self.members, letters)

        mock, owners, paged = self.background.mock_samples(design)
        paged = np.intersect1d(paged, self.members)
        pages_apart = len(paged) >= MINIMUM_WRITERS
        rows = np.flatnonzero(np.isin(owners, paged if pages_apart else self.members))
        mock = mock.take(rows, letters)
        givers, sides = np.unique(owners[rows], return_counts=True)
        tried = np.searchsorted(self.members, givers)
        trials = plan_trials(sides // 2)
        weights = np.ones((len(trials.held_out), len(self.members)))
        weights[:, tried] -= trials.held_out

        models = {
            shrinkage: fit_models(writers, weights, shrinkage) for shrinkage in {s for _, s in CANDIDATES}
        }
        counted, kinds = mock.weighted(LOOP_WEIGHT), self._candidates(design, writers)
        candidates = []
        for done, (nw, shrinkage) in enumerate(kinds):
            progress(done / len(kinds), "Calibrating on the background")
            values = scores(counted, trials.comparisons, models[shrinkage], nw)
            same, different = values[trials.same], values[~trials.same]
            line = calibrate(same, different, len(tried))
            candidates.append(
                Choice(nw, shrinkage, values, line, cllr(line.log10_lr(same), line.log10_lr(different)))
            )
        best = min(candidates, key=lambda choice: choice.cllr)
        chosen = next(choice for choice in candidates if CLEAR_GAIN * choice.cllr <= best.cllr)

        sizes = np.median(mock.counts.sum(axis=1).reshape(-1, 2), axis=0).tolist()
        model = fit_models(writers, np.ones((1, len(self.members))), chosen.shrinkage)
        return Fit(
            letters, writers, model, chosen, candidates, tried, trials, sizes[0], sizes[1], pages_apart
        )
