"""Cumulative match curves on a laboratory's own collection, never with one document on both sides."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.handwriting.ranking import Ranker
from intaglio.handwriting.samples import CHARACTER_SETS, Samples, among
from intaglio.progress import Progress, silent

ROUNDS = 3
WRITERS_A_ROUND = 300


@dataclass(frozen=True)
class Round:
    """Documents set aside, and for each writer who is tried on one the rows of their questioned samples."""

    known: NDArray[np.bool_]
    queries: list[NDArray[np.int64]]


@dataclass(frozen=True)
class Curve:
    """`rates[k]` is the share of searches that had the true writer within the first k + 1."""

    characters: str
    searches: int
    mean_questioned: float | None
    rates: list[float]


def plan_rounds(samples: Samples, seed: int) -> list[Round]:
    """In each round, set aside another document of each writer who has two or more."""
    random = np.random.default_rng(seed)
    _, writer_of = np.unique(samples.writers, return_inverse=True)
    _, document_of = np.unique(samples.documents, return_inverse=True)
    count = int(document_of.max(initial=0)) + 1
    documents: dict[int, list[int]] = defaultdict(list)
    authors: dict[int, list[int]] = defaultdict(list)
    for pair in random.permutation(np.unique(writer_of * count + document_of)).tolist():
        documents[pair // count].append(pair % count)
        authors[pair % count].append(pair // count)

    rounds = []
    for turn in range(ROUNDS):
        aside: set[int] = set()
        queries = []
        able = [writer for writer, own in documents.items() if len(own) > max(turn, 1)]
        for writer in random.permutation(able).tolist():
            document = documents[writer][turn]
            # A document in several hands leaves the known side for all of them, but nobody may lose all.
            if all(set(documents[author]) - {document} - aside for author in authors[document]):
                aside.add(document)
                rows = np.flatnonzero((document_of == document) & (writer_of == writer))
                queries.append(random.permutation(rows))
            if len(queries) == WRITERS_A_ROUND:
                break
        if queries:
            rounds.append(Round(~np.isin(document_of, list(aside)), queries))
    if not rounds or len(documents) < 2:
        raise BadInput(
            "Validation needs two known writers or more, and at least one with samples from two documents: "
            "a document is never compared with itself."
        )
    return rounds


def match_curves(
    method: type[Ranker],
    samples: Samples,
    rounds: list[Round],
    questioned: int,
    ranks: int,
    progress: Progress = silent,
) -> list[Curve]:
    """Search with up to `questioned` characters of each set. A tie counts against the true writer."""
    outcomes: dict[str, list[tuple[int, int]]] = {name: [] for name in CHARACTER_SETS}
    for turn, trial in enumerate(rounds):
        gallery = method(samples[trial.known])
        for done, rows in enumerate(trial.queries):
            progress((turn + done / len(trial.queries)) / len(rounds), f"Searching, round {turn + 1}")
            document = samples[rows]
            document = document[np.isin(document.characters, list(gallery.characters))]
            for name in CHARACTER_SETS:
                query = document[among(document.characters, name)][:questioned]
                if len(query):
                    scores, _ = gallery.weigh(gallery.compare(query), query.characters)
                    true = scores[np.searchsorted(gallery.writers, query.writers[0])]
                    outcomes[name].append((int((scores >= true).sum()), len(query)))
    return [_curve(name, found, min(ranks, len(gallery.writers))) for name, found in outcomes.items()]


def _curve(characters: str, outcomes: list[tuple[int, int]], ranks: int) -> Curve:
    if not outcomes:
        return Curve(characters, 0, None, [])
    places, sizes = np.array(outcomes).T
    rates = [float((places <= rank).mean()) for rank in range(1, ranks + 1)]
    return Curve(characters, len(outcomes), float(sizes.mean()), rates)
