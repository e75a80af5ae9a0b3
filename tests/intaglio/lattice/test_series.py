import json
from dataclasses import replace
from itertools import islice, product
from math import factorial, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from intaglio.errors import BadInput
from intaglio.lattice import SeriesModel, fit_series, make_up_seizures, sampler

A = [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
B = [0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0]
NEAR_A = [0, *A[1:]]
OTHER = [0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1]


def groups(fit):
    return [set(series.documents) for series in fit.series]


@pytest.fixture(scope="module")
def two_forgers():
    return fit_series([A] * 8 + [NEAR_A] + [B] * 5)


def test_sampler_draws_from_the_exact_posterior(monkeypatch):
    cells = np.array([[1, 1, 0], [1, 1, -1], [1, 0, 0], [0, 0, 1]], np.int8)
    base, slip, alpha = np.array([0.3, 0.5, 0.6]), np.array([0.1, 0.15, 0.05]), 1.5
    monkeypatch.setattr(
        sampler, "_draw_rates", lambda old, *_: SeriesModel(old.sizes, old.votes, base, slip, alpha)
    )

    def weight(rows):
        right, wrong = (rows == 1).sum(axis=0), (rows == 0).sum(axis=0)
        by_check = base * (1 - slip) ** right * slip**wrong + (1 - base) * slip**right * (1 - slip) ** wrong
        return alpha * factorial(len(rows) - 1) * by_check.prod()

    partitions = {tuple(labels.index(x) for x in labels) for labels in product(range(4), repeat=4)}
    partitions = [np.array(labels) for labels in partitions]
    weights = [prod(weight(cells[labels == k]) for k in set(labels)) for labels in partitions]
    exact = np.average([labels[:, None] == labels for labels in partitions], axis=0, weights=weights)
    free = sampler.Decisions(np.full(4, -1), csr_array((4, 0)))
    chain = islice(sampler.run_chain(cells, free, 0, np.random.default_rng(0)), 10, 6000)
    assert np.mean([labels[:, None] == labels for labels, _ in chain], axis=0) == pytest.approx(
        exact, abs=0.02
    )


@pytest.mark.parametrize("arguments", [(200, 21, 30, 0.03), (200, 21, 30, 0.03, 0.1), (300, 80, 20, 0.05)])
def test_made_up_forgers_and_their_slip_rate_are_recovered(arguments):
    made = make_up_seizures(*arguments)
    fit = fit_series(made.cells)
    assert adjusted_rand_score(made.forgers, fit.labels) > 0.93
    assert fit.model.slip.mean() == pytest.approx(arguments[3], abs=0.01)
    assert sorted(row for series in fit.series for row in series.documents) == list(range(arguments[0]))


def test_two_large_series_one_check_apart_are_told_apart_and_offered_for_merging():
    fit = fit_series([A] * 600 + [NEAR_A] * 150 + [B] * 300)
    assert [(len(one.documents), one.similar) for one in fit.series] == [(600, (2,)), (300, ()), (150, (0,))]


def test_documents_by_different_forgers_are_seldom_linked():
    fit = fit_series(make_up_seizures(1, 21, 150).signatures)
    assert len(fit.series) >= 140


def test_signature_on_record_is_known_even_when_it_is_weak_evidence(example):
    model = fit_series(example).model
    assert {model.place(row).verdict for row in example} == {"known"}
    assert model.place([1, 1, 0, 1]).verdict == "near"


def test_checks_that_do_not_tell_two_series_apart_are_too_few():
    twin = [*A[:8], 1, 1, 1, 1]
    assert fit_series([A] * 6 + [twin] * 6).model.place(A[:8] + [-1] * 4).verdict == "too_few_checks"


def test_slip_stays_in_its_series_as_a_weaker_link(two_forgers):
    assert groups(two_forgers) == [set(range(9)), set(range(9, 14))]
    assert two_forgers.series[0].signature == tuple(A)
    clean, slipped = two_forgers.links[0], two_forgers.links[8]
    assert (clean.differing, slipped.differing) == ((), (0,))
    assert clean.log10_weight > slipped.log10_weight > 0
    assert 0 not in slipped.carrying


def test_rare_shared_failure_carries_the_link():
    made = make_up_seizures(100, 15, 20).cells
    made[:, 4] = 1
    made[:2] = made[0]
    made[:2, [4, 5, 6]] = 0, 1 - made[0, 5], 1 - made[0, 6]
    assert fit_series(made).links[0].carrying[0] == 4


def test_all_fail_and_barely_examined_signatures_are_never_linked():
    sparse = A[:5] + [-1] * 7
    fit = fit_series([[0] * 12] * 4 + [sparse] * 2 + [A] * 3)
    assert groups(fit) == [{6, 7, 8}, {0}, {1}, {2}, {3}, {4}, {5}]
    assert (fit.fails_everything, fit.too_few_checks) == ((0, 1, 2, 3), (4, 5))
    assert fit.links[:6] == [None] * 6


@pytest.mark.parametrize("cells", [np.zeros((0, 8)), np.zeros((2, 8)), np.ones((1, 8))])
def test_table_with_nothing_to_link_leaves_each_document_alone(cells):
    fit = fit_series(cells)
    assert groups(fit) == [{row} for row in range(len(cells))]
    assert fit.model.place([1, 0] * 4).verdict == "new"


def test_decisions_override_the_evidence():
    cells = [A] * 6 + [B] * 4 + [[0] * 12]
    assert groups(fit_series(cells, apart=[([0], range(1, 6))])) == [
        set(range(1, 6)),
        {6, 7, 8, 9},
        {0},
        {10},
    ]
    merged = fit_series(cells, confirmed=[range(11)])
    assert (groups(merged), merged.series[0].confirmed) == ([set(range(11))], 0)
    split = fit_series(cells, confirmed=[[0, 1], [2, 3, 4, 5], [6, 10]])
    assert {series.confirmed: series.documents for series in split.series} == {
        0: (0, 1),
        1: (2, 3, 4, 5),
        2: (6, 7, 8, 9, 10),
    }


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_any_consistent_decisions_hold(seed):
    made = make_up_seizures(30, 9, 3, unexamined=0.2, seed=seed)
    rows = np.random.default_rng(seed).permutation(30).tolist()
    confirmed = [rows[:3], rows[3:5], []]
    apart = [(rows[5:7], rows[:1]), (rows[7:11], rows[11:15]), (rows[3:4], rows[15:16])]
    labels = fit_series(made.cells, confirmed=confirmed, apart=apart).labels
    assert len(set(labels[rows[:3]])) == len(set(labels[rows[3:5]])) == 1
    assert labels[rows[0]] != labels[rows[3]]
    assert not any(set(labels[one]) & set(labels[other]) for one, other in apart)


@pytest.mark.parametrize(
    "decisions",
    [{"confirmed": [[0, 1], [1, 2]]}, {"confirmed": [[0, 1]], "apart": [([0], [1])]}, {"confirmed": [[3]]}],
)
def test_contradictory_decisions_are_refused(decisions):
    with pytest.raises(BadInput):
        fit_series([A] * 3, **decisions)


def test_table_with_too_many_series_is_refused(monkeypatch):
    monkeypatch.setattr(sampler, "MAX_SERIES", 5)
    with pytest.raises(BadInput, match="more than 5 series"):
        fit_series(np.random.default_rng(0).integers(2, size=(50, 40)))


@pytest.mark.parametrize(
    ("signature", "verdict", "series"),
    [
        (A, "known", [0]),
        ([*B[:-1], -1], "known", [1]),
        ([*A[:-1], 1], "near", [0]),
        (OTHER, "new", []),
        (A[:4] + [-1] * 8, "too_few_checks", []),
        ([0] * 12, "fails_everything", []),
    ],
)
def test_new_signature_is_placed(two_forgers, signature, verdict, series):
    model = SeriesModel.from_json(json.loads(json.dumps(two_forgers.model.to_json())))
    placement = model.place(signature)
    assert (placement.verdict, [link.series for link in placement.links]) == (verdict, series)


def test_added_and_retired_checks_leave_the_series_usable(two_forgers):
    model = two_forgers.model.with_checks([*range(1, 12), -1])
    assert model.place([*B[1:], 0]).verdict == "known"


def test_of_two_series_that_fit_alike_the_busier_forger_is_likelier_by_their_share():
    votes = np.tile(9 * (2 * np.array(B) - 1), (2, 1))
    model = replace(SeriesModel.empty(len(B)), sizes=np.array([10, 30]), votes=votes)
    busier, other = model.place(B).links
    assert (busier.series, busier.probability / other.probability) == (1, pytest.approx(3))
