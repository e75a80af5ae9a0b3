import math

import pytest

from intaglio.errors import BadInput
from intaglio.loops import VerbalScale, ratio_text


@pytest.mark.parametrize(
    ("ratio", "word"),
    [
        (2, "weak"),
        (9.99, "weak"),
        (10, "moderate"),
        (100, "moderately strong"),
        (1e3, "strong"),
        (1e6, "extremely strong"),
    ],
)
def test_the_scale_is_mirrored_below_one(ratio, word):
    assert VerbalScale().verbal(math.log10(ratio)) == f"{word} support for the same writer"
    assert VerbalScale().verbal(-math.log10(ratio)) == f"{word} support for different writers"


@pytest.mark.parametrize(
    ("ratio", "text"),
    [(1, "1"), (0.99, "1"), (1.99, "1.9"), (2, "2"), (99.9, "99"), (1 / 25.7, "1/25"), (12_345, "12,000")],
)
def test_a_stated_ratio_is_never_rounded_up(ratio, text):
    assert ratio_text(math.log10(ratio)) == text


def test_the_sentence_names_the_favoured_proposition_first():
    assert "100 times more probable if another writer wrote" in VerbalScale().sentence(-2)
    assert "100 times more probable if the writer of the reference" in VerbalScale().sentence(2)
    assert "support neither" in VerbalScale().sentence(0.2)


@pytest.mark.parametrize(
    "steps", [[], [[1, "a"]], [[10, "a"], [5, "b"]], [[2, " "]], [["x", "a"]], [[math.nan, "a"]]]
)
def test_a_faulty_scale_is_refused(steps):
    with pytest.raises(BadInput, match="verbal scale"):
        VerbalScale.of(steps)
