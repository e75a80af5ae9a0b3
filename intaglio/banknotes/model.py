"""What is learned from a reference set, the rule that turns it into verdicts, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from intaglio.banknotes.classifiers import Classifier, Kernel, Logistic, probability
from intaglio.banknotes.distances import Scaling, Whitening
from intaglio.banknotes.notes import Flags, Floats
from intaglio.banknotes.novelty import Familiarity
from intaglio.banknotes.tree import Tree
from intaglio.errors import BadInput
from intaglio.progress import Progress, portion, silent

FORMAT = 1
CERTAINTY = 0.95
"""The probability that a verdict needs."""

REASONS = {
    "genuine": "It is like the genuine reference notes, and clearly differs from the forgeries.",
    "forged": "It is like the forged reference notes, and clearly differs from the genuine ones.",
    "novel": "It is unlike every note in the reference set, and may be a new kind of forgery. "
    "Check the measurements, then examine the note itself.",
    "unclear": "The reference set does not tell genuine from forged clearly enough at these measurements.",
    "outvoted": "The best model leans to one class, but both other models lean to the other.",
    "conflict": "The model leans to one class, but the note resembles only reference notes of the other.",
    "no_forgeries": "It is like the genuine reference notes, but the set has too few forgeries to show that "
    "a forgery would differ.",
}


@dataclass(frozen=True, eq=False)
class Decisions:
    """For each note a key of `REASONS`, the probability of forgery, and its remoteness from each class."""

    grounds: NDArray[np.str_]
    p_forged: Floats | None
    remoteness: dict[str, Floats]

    @property
    def verdicts(self) -> NDArray[np.str_]:
        return np.where(np.isin(self.grounds, ["genuine", "forged"]), self.grounds, "inconclusive")


@dataclass(frozen=True, eq=False)
class Model:
    """`classifiers` is empty, and `best` None, when the set has too few forgeries to learn from.

    `reference` is the set's fingerprint, and `units` its number of independent notes.
    """

    reference: str
    units: int
    familiarity: dict[str, Familiarity]
    classifiers: dict[str, Classifier]
    best: str | None

    @property
    def tree(self) -> Tree | None:
        """The tuned tree, whose reasons accompany every verdict, whichever model gave it."""
        trees = (classifier.scorer for classifier in self.classifiers.values())
        return next((tree for tree in trees if isinstance(tree, Tree)), None)

    def decide(self, known: Floats, forged: Flags, values: Floats, progress: Progress = silent) -> Decisions:
        """Judge `values` against the notes `known` that the model learned from."""
        members = {"genuine": known[~forged], "forged": known[forged]}
        # Forgeries too few to have a spread of their own are measured on that of the genuine notes.
        remoteness = {
            name: self.familiarity.get(name, self.familiarity["genuine"]).remoteness(
                notes, values, portion(progress, index / 2, (index + 1) / 2)
            )
            for index, (name, notes) in enumerate(members.items())
            if len(notes)
        }
        novel = np.min(list(remoteness.values()), axis=0) > 1
        if self.best is None:
            grounds = np.select([novel, remoteness["genuine"] > 1], ["novel", "unclear"], "no_forgeries")
            return Decisions(grounds, None, remoteness)

        opinions = {name: classifier.log_odds(values) for name, classifier in self.classifiers.items()}
        log_odds = opinions[self.best]
        alone = np.mean([(odds > 0) == (log_odds > 0) for odds in opinions.values()], axis=0) < 0.5
        # The dissent of two weaker models counts only if the note is like some of the class that they name.
        outvoted = alone & (np.where(log_odds > 0, remoteness["genuine"], remoteness["forged"]) <= 1)
        prior = np.log(forged.sum() / (~forged).sum())
        needed = np.log(CERTAINTY / (1 - CERTAINTY))
        # n notes cannot show odds beyond (n + 1) : 1 (Laplace's rule of succession).
        most = np.log(self.units + 1)
        # Certain both at the set's share of forgeries and at even odds: a lopsided set is not evidence.
        says_forged = (log_odds >= needed + max(prior, 0)) & (most >= needed)
        says_genuine = (log_odds <= -needed + min(prior, 0)) & (most >= needed)
        grounds = np.select(
            [
                novel,
                outvoted & (says_forged | says_genuine),
                says_forged & (remoteness["forged"] <= 1),
                says_genuine & (remoteness["genuine"] <= 1),
                says_forged | says_genuine,
            ],
            ["novel", "outvoted", "forged", "genuine", "conflict"],
            "unclear",
        )
        return Decisions(grounds, probability(np.clip(log_odds, -most, most)), remoteness)

    def to_json(self) -> dict[str, Any]:
        """Numbers, lists and names only, so that no library's release can change what it means."""
        return {"format": FORMAT, "model": _plain(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        model = _restored(stored["model"]) if stored.get("format") == FORMAT else None
        if not isinstance(model, cls):
            raise BadInput("This release of Intaglio cannot read the stored model. Fit the set again.")
        return model


_PARTS = {
    part.__name__: part
    for part in (Model, Familiarity, Whitening, Classifier, Scaling, Tree, Logistic, Kernel)
}


def _plain(value: Any) -> Any:
    if (part := type(value).__name__) in _PARTS:
        return {"part": part} | {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.tolist() if isinstance(value, np.ndarray) else value


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        items = {key: _restored(item) for key, item in value.items() if key != "part"}
        return _PARTS[value["part"]](**items) if "part" in value else items
    return np.array(value) if isinstance(value, list) else value
