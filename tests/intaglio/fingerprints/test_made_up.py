import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from intaglio.errors import BadInput
from intaglio.fingerprints import KINDS, made_up_print
from intaglio.fingerprints.alterations import alter


def test_a_seed_gives_one_print_and_another_seed_another(made_up):
    assert np.array_equal(made_up_print(0).grey, made_up(0).grey)
    assert not np.array_equal(made_up(0).grey, made_up(1).grey)


def test_an_unknown_finger_is_refused():
    with pytest.raises(BadInput, match="no right toe"):
        made_up_print(0, finger="toe")


@given(st.sampled_from(KINDS), st.integers(0, 99), st.integers(0, 79), st.integers(0, 10**6))
def test_an_alteration_changes_its_area_and_nothing_far_from_it_even_at_the_edge(kind, row, column, seed):
    rng = np.random.default_rng(seed)
    grey = rng.integers(0, 256, (100, 80), np.uint8)
    altered, area = alter(grey, kind, (row, column), 15, 3, rng)
    changed = altered != grey
    assert changed[area].any() == area.any()
    assert not changed[ndimage.distance_transform_edt(~area) > 15].any()
