from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import additive_chi2_kernel

from intaglio.handwriting import Samples, VoteGallery


def random_samples(random, count, writers):
    labels = random.integers(writers, size=count)
    features = random.integers(0, 50, (count, 192), np.uint8)
    return Samples(np.arange(count), labels, labels, random.choice(list("abc"), count), features)


def vote_by_hand(known, questioned):
    distances = -additive_chi2_kernel(questioned.features**2.0, known.features**2.0)
    distances[questioned.characters[:, None] != known.characters] = np.inf
    won = {writer: [] for writer in known.writers}
    for character in set(questioned.characters):
        wins = [
            (known.writers[row.argmin()], row.min()) for row in distances[questioned.characters == character]
        ]
        votes = Counter(writer for writer, _ in wins)
        means = {writer: np.mean([d for w, d in wins if w == writer]) for writer in votes}
        winner = min(votes, key=lambda writer: (-votes[writer], means[writer]))
        won[winner].append(means[winner])

    def place(writer):
        nearest = [d for d in distances[:, known.writers == writer].min(axis=1) if d < np.inf]
        return -len(won[writer]), np.mean(won[writer] or nearest or [np.inf]), writer

    return [(writer, len(won[writer])) for writer in sorted(won, key=place)]


@given(st.integers(0, 10_000), st.integers(1, 8), st.integers(1, 12))
def test_vote_agrees_with_the_papers_rules_worked_by_hand(seed, writers, count):
    random = np.random.default_rng(seed)
    known, questioned = random_samples(random, 30, writers), random_samples(random, count, 1)
    found = [(each.writer, int(each.score)) for each in VoteGallery(known).candidates(questioned)]
    assert found == vote_by_hand(known, questioned)


def test_a_character_that_no_chosen_writer_has_gives_nobody_a_vote():
    gallery = VoteGallery(random_samples(np.random.default_rng(0), 9, 2))
    scores, weights = gallery.weigh(np.array([[1.0, 1.0], [0.4, 0.2]]), np.array(["a", "b"]))
    assert weights.tolist() == [[0, 0], [-1, 1]]
    assert scores == pytest.approx([0.3, 1.4])
