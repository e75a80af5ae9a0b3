import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.fingerprints.ridges import is_negative, ridge_period


@given(st.floats(2.4, 40), st.floats(0, 1))
def test_the_period_of_rings_is_recovered(period, offset):
    side = int(28 * period)
    y, x = np.indices((side, side))
    rings = 128 + 100 * np.sin(2 * np.pi * np.hypot(x - offset * side, y - side / 2) / period)
    assert ridge_period(rings.astype(np.uint8)) == pytest.approx(period, rel=0.06)


@pytest.mark.parametrize("grey", [np.zeros((1, 1)), np.full((200, 200), 90), np.indices((200, 200))[0]])
def test_a_picture_without_waves_has_no_period(grey):
    assert ridge_period(grey.astype(np.uint8)) is None


@given(st.integers(0, 10**6))
def test_exactly_one_of_a_picture_and_its_inverse_is_the_negative(seed):
    grey = np.random.default_rng(seed).integers(0, 256, (50, 61), np.uint8)
    assert is_negative(grey) != is_negative(255 - grey)
