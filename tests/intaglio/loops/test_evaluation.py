import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.loops import Background, Refusal, cllr, compare_writers, validate_background, weigh
from intaglio.loops.trials import plan_trials, split_writer


@pytest.fixture(scope="module")
def table(invent):
    return invent()


@pytest.fixture(scope="module")
def background(table):
    return Background(table)


def sides(table, one="w0", two="w0"):
    last = table.pages == "p3"
    return table[(table.writers == one) & ~last], table[(table.writers == two) & last]


def test_unseen_writers_get_ratios_that_point_the_right_way(invent):
    table, new = invent(30, letters="ao"), invent(15, letters="ao", seed=1)
    new = replace(new, writers=np.char.add("new ", new.writers))
    found = compare_writers(new[new.pages != "p3"], new[new.pages == "p3"], Background(table))
    ratios, same = np.array([(each.log10_lr, each.reference == each.questioned) for each in found]).T
    assert cllr(ratios[same == 1], ratios[same == 0]) < 0.1
    assert all(each.bounds[0] <= each.log10_lr <= each.bounds[1] for each in found)


def test_writers_who_do_not_differ_give_next_to_no_evidence(invent):
    table = invent(20, between=0)
    found = compare_writers(
        *(table[rows] for rows in (np.arange(18), table.pages == "p3")), Background(table)
    )
    assert max(abs(each.log10_lr or 0) for each in found) < 0.5


def test_the_people_in_the_case_have_no_part_in_its_background(table, background):
    case = sides(table, "w0", "w1")
    others = Background(table[~np.isin(table.writers, ["w0", "w1", "w5"])])
    ours, theirs = weigh(*case, background, leave_out=["w5"]), weigh(*case, others)
    assert (ours.score, ours.case.fit.chosen.calibration) == (
        theirs.score,
        theirs.case.fit.chosen.calibration,
    )


def test_a_writer_is_recognised_in_the_background_by_the_loops_themselves(table, background):
    reference, questioned = sides(table, "w0", "w1")
    resaved = replace(questioned, writers=np.full(len(questioned), "the letter"), a=questioned.a.round(9))
    assert len(weigh(reference, resaved, background).case.population.members) == 10


@pytest.mark.parametrize("name", ["7", "7.0", "007"])
def test_a_writer_is_left_out_however_a_spreadsheet_spells_the_name(table, name):
    numbered = Background(replace(table, writers=np.char.replace(table.writers, "w", "00")))
    assert [numbered.names[index] for index in numbered.involved([name])] == ["007"]


def test_a_pair_has_the_same_ratio_alone_and_in_a_batch(table, background):
    some = table[np.isin(table.writers, ["w0", "w1", "w2"])]
    for each in compare_writers(some[some.pages != "p3"], some[some.pages == "p3"], background):
        assert (
            each.log10_lr == weigh(*sides(table, each.reference, each.questioned), Background(table)).log10_lr
        )


def test_names_order_of_writers_and_repeated_rows_change_nothing(invent):
    table = invent(20, between=0.5)
    case, rest = sides(table), table[table.writers != "w0"]
    other = rest[np.concatenate([np.flatnonzero(rest.writers == f"w{i}") for i in [*range(19, 0, -1), 3]])]
    other = replace(other, writers=np.char.add("x", other.writers))
    assert weigh(*case, Background(other)).log10_lr == weigh(*case, Background(rest)).log10_lr


def test_the_calibration_is_at_about_the_numbers_of_the_case(table, background):
    reference, questioned = sides(table)
    for numbers in ((4, 2), (16, 6)):
        fit = weigh(reference[: numbers[0]], questioned[: numbers[1]], background).case.fit
        assert (fit.reference_loops, fit.questioned_loops, fit.pages_apart) == (*numbers, True)


def test_more_loops_than_the_background_can_match_count_for_less(invent, background):
    reference, questioned = sides(invent(1, per_page=90, seed=5))
    assert weigh(reference, questioned, background).case.weights == pytest.approx(
        (1.5 * 18 / 270, 1.5 * 6 / 90)
    )


@pytest.mark.parametrize("nw", [50, math.inf])
def test_a_chosen_nw_is_used(table, nw):
    assert weigh(*sides(table), Background(table, nw=nw)).case.fit.chosen.nw == nw


def test_an_impossible_nw_is_refused(table):
    with pytest.raises(BadInput, match="above 20"):
        Background(table, nw=20)


def test_a_coefficient_that_never_varies_is_ignored(table):
    flat = replace(table, a=table.a * [1, 0, 1, 1, 1])
    assert weigh(*sides(flat), Background(flat)).log10_lr > 0.5


def test_an_unlabelled_background_of_one_letter_serves_that_letter(table, background):
    unlabelled = Background(replace(table, characters=np.full(len(table), "")))
    assert weigh(*sides(table), unlabelled).log10_lr == weigh(*sides(table), background).log10_lr


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda r, q: (r[:1], q), "Too few loops: 1 reference"),
        (lambda r, q: (r, q[:0]), "0 questioned"),
        (lambda r, q: (r, r), "entered on both sides"),
        (lambda r, q: (r, replace(q, characters=np.full(6, "e"))), "No letter can be compared"),
        (lambda r, q: (r, replace(q, areas=q.areas * 140)), "questioned loops lie outside.*size"),
        (lambda r, q: (replace(r, b=r.b + np.eye(5)[2]), q), "reference loops lie outside.*b2"),
        (lambda r, q: (r, replace(q, areas=q.areas**0.01 * 3, a=q.a / 99, b=q.b / 99)), "vary far less"),
    ],
)
def test_a_case_that_cannot_carry_a_number_gets_its_reason(table, background, change, reason):
    with pytest.raises(Refusal, match=reason):
        weigh(*change(*sides(table)), background)


def test_too_small_a_background_is_a_reason_and_no_number(table):
    (found,) = compare_writers(*sides(table), Background(table[: 8 * 24]))
    assert found.log10_lr is None
    assert "7 are left" in found.reason
    with pytest.raises(Refusal, match="Too few background loops"):
        weigh(*sides(table), Background(table[::24]))
    with pytest.raises(Refusal, match="Too few writers to validate"):
        validate_background(Background(table[: 9 * 24]))


@pytest.mark.parametrize("change", [{"unit": "px"}, {"procedure": "another"}])
def test_unlike_sets_are_never_compared(table, background, change):
    reference, questioned = sides(table)
    with pytest.raises(BadInput, match="Unlike"):
        weigh(reference, replace(questioned, **change), background)


@given(st.lists(st.sampled_from(["", "1", "2", "3"]), max_size=40), st.integers(2, 50), st.integers(1, 50))
def test_the_sides_of_a_mock_case_share_no_loop_and_no_page(pages, reference, questioned):
    labels = np.array(pages, dtype=str)
    splits = split_writer(labels, reference, questioned)
    assert bool(splits) == (len(pages) > 1)
    for one, two in splits:
        assert 0 < len(one) <= reference
        assert 0 < len(two) <= questioned
        assert not set(one) & set(two)
        assert len(set(pages) - {""}) < 2 or not set(labels[one]) & set(labels[two])


@given(st.lists(st.integers(1, 5), min_size=8, max_size=70))
def test_each_mock_case_is_scored_once_and_without_its_own_writers(counts):
    trials = plan_trials(np.array(counts))
    assert trials.held_out[trials.comparisons[:, :1], trials.writers].all()
    assert (np.repeat(np.arange(len(counts)), counts)[trials.comparisons[:, 1:] // 2] == trials.writers).all()
    assert len(np.unique(trials.comparisons[:, 1:], axis=0)) == len(trials.comparisons)
    assert trials.same.sum() == sum(counts)
