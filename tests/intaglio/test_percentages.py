import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.percentages import interval, percent, probability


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


def test_interval_near_an_end_keeps_its_bounds_apart():
    assert [interval(0, 0.057), interval(0.0003, 0.0012)] == ["0% to 5.7%", "0.03% to 0.12%"]
