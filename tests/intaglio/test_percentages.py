import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.percentages import percent, probability


@pytest.mark.parametrize(
    ("share", "decimals", "words"),
    [
        (None, 1, "–"),
        (0, 1, "0%"),
        (1, 1, "100%"),
        (0.5, 1, "50.0%"),
        (0.001, 1, "0.1%"),
        (0.999, 1, "99.9%"),
        (0.0004, 1, "under 0.1%"),
        (0.9996, 1, "over 99.9%"),
        (0.996, 0, "over 99%"),
    ],
)
def test_share_in_words(share, decimals, words):
    assert percent(share, decimals) == words


@given(st.floats(0, 1), st.integers(0, 3))
def test_no_probability_reads_as_a_certainty(p, decimals):
    assert 0 < float(probability(p, decimals).split()[-1].rstrip("%")) < 100
