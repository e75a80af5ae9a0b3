import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from intaglio.fingerprints import check_sheet


def like(place, doubt=0.001):
    return np.where(np.arange(10) == place, 1 - 9 * doubt, doubt)


@given(st.permutations(range(10)))
def test_the_flags_are_the_prints_that_are_out_of_place(order):
    check = check_sheet({declared: like(true) for declared, true in enumerate(order)}, 0.01)
    shift = 5 if check.hands_swapped else 0
    assert set(check.contradicted) == {d for d, true in enumerate(order) if (d + shift) % 10 != true}
    assert check.hands_swapped == (
        sum((d + 5) % 10 == true for d, true in enumerate(order))
        - sum(d == true for d, true in enumerate(order))
        > 2
    )


def test_two_thumbs_in_each_others_place_are_not_swapped_hands():
    check = check_sheet({place: like(place) for place in range(10)} | {0: like(5), 5: like(0)}, 0.01)
    assert (check.hands_swapped, check.exchanged) == (False, ((0, 5),))


def test_one_emphatic_print_cannot_swap_the_hands():
    assert (
        check_sheet({0: like(5, 1e-9)} | {place: like(place, 0.1) for place in (1, 2, 3)}, 0.01).hands_swapped
        is False
    )


def test_three_prints_are_too_few_to_judge_the_hands():
    assert check_sheet({place: like(place + 5) for place in range(3)}, 0.01).hands_swapped is None
