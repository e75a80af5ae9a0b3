from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp
from scipy.stats import binomtest

from intaglio.lattice import (
    Pattern,
    check_accuracy,
    distinct_signatures,
    document_correctness,
    held_out_detection,
    make_up_seizures,
    shortest_checklist,
)


def test_worked_example(example):
    assert check_accuracy(example) == [1 / 4, 1 / 2, 3 / 4, 1 / 4]
    assert document_correctness(example) == pytest.approx([2 / 7, 3 / 7, 5 / 7, 3 / 7])
    checklist = shortest_checklist(example)
    assert (checklist.checks, checklist.alternatives, checklist.proven) == ((2, 1), (), True)
    assert [closure.implied for closure in checklist.implied] == [Pattern((), ()), Pattern((0, 3), ())]


def test_unexamined_cells_are_left_out_and_undefined_figures_are_none():
    cells = [[0, 1, -1], [-1, 1, -1], [1, -1, -1]]
    assert check_accuracy(cells) == [0.5, 0.0, None]
    assert document_correctness(cells) == [0.0, None, 1.0]
    assert shortest_checklist(cells).uncovered == (1, 2)


def test_accuracy_counts_documents_not_signatures():
    cells = make_up_seizures(200, 6, 5, unexamined=0.1).cells
    rows, counts, row = distinct_signatures(cells)
    assert np.array_equal(rows[row], cells)
    assert check_accuracy(rows, counts) == check_accuracy(cells) != check_accuracy(rows)


def test_most_accurate_check_is_left_out_when_that_is_shorter():
    cells = np.ones((6, 3), np.int8)
    cells[[0, 1, 3, 4], 0] = cells[:3, 1] = cells[3:, 2] = 0
    assert shortest_checklist(cells).checks == (1, 2)


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_lists_are_ranked_by_length_then_categories_then_accuracy(seed):
    random = np.random.default_rng(seed)
    cells = random.choice([1, 0, -1], (random.integers(1, 12), 8), p=[0.6, 0.3, 0.1])
    categories = random.choice(list("ABC"), 8).tolist()
    accuracy, failed = check_accuracy(cells), cells[(cells == 0).any(axis=1)] == 0

    def merit(checks):
        return len(checks), -len({categories[c] for c in checks}), -round(sum(accuracy[c] for c in checks), 9)

    subsets = (subset for size in range(9) for subset in combinations(range(8), size))
    valid = [subset for subset in subsets if failed[:, list(subset)].any(axis=1).all()]
    expected = sorted(merit(subset) for subset in valid if len(subset) == len(valid[0]))[:6]
    found = shortest_checklist(cells, categories)
    lists = [found.checks, *found.alternatives]
    assert [merit(checks) for checks in lists] == expected
    assert len({tuple(sorted(checks)) for checks in lists} & set(valid)) == len(lists)
    assert [accuracy[c] for c in found.checks] == sorted((accuracy[c] for c in found.checks), reverse=True)


@pytest.mark.parametrize(("documents", "checks", "share"), [(60, 80, 0.15), (150, 30, 0.12)])
def test_length_matches_integer_programming(documents, checks, share):
    failed = np.random.default_rng(3).random((documents, checks)) < share
    rows = LinearConstraint(failed[failed.any(axis=1)], lb=1)
    found = shortest_checklist(~failed)
    assert found.proven
    assert len(found.checks) == round(milp(np.ones(checks), constraints=rows, integrality=1).fun)


def test_search_cut_short_still_catches_all_and_says_so(monkeypatch):
    monkeypatch.setattr("intaglio.lattice.checklist.MAX_STEPS", 10)
    failed = np.random.default_rng(0).random((200, 40)) < 0.4
    found = shortest_checklist(~failed)
    assert not found.proven
    assert failed[:, list(found.checks)].any(axis=1).all()


def test_held_out_rate_misses_forgeries_with_a_fault_of_their_own():
    cells = np.ones((30, 4), np.int8)
    cells[:27, 0] = cells[27, 1] = cells[28, 2] = 0
    detection = held_out_detection(cells)
    assert (detection.caught, detection.documents) == (27, 30)
    assert (detection.low, detection.high) == pytest.approx(binomtest(27, 30).proportion_ci(method="wilson"))
    assert held_out_detection(cells[:19]) is None
