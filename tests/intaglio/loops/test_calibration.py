import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from intaglio.loops import metrics
from intaglio.loops.calibration import bounds, calibrate

RANDOM = np.random.RandomState(1)
SAME, DIFFERENT = RANDOM.normal(1.2, 1, 60).round(2), RANDOM.normal(-1.5, 1.1, 400).round(2)


def test_metrics_and_bounds_equal_those_of_lir_1_3_1():
    assert metrics.cllr(SAME, DIFFERENT) == pytest.approx(0.325366988353866)
    assert metrics.cllr_min(SAME, DIFFERENT) == pytest.approx(0.24785773107247583)
    entropies = [metrics.cross_entropy(SAME, DIFFERENT, odds) for odds in (-2, 1)]
    assert entropies == pytest.approx([0.040988539939070735, 0.15687328762124675])
    assert bounds(SAME, DIFFERENT) == pytest.approx((-1.469, 1.772), abs=0.001)  # lir's grid step


def test_saying_nothing_costs_one_bit_and_misleads_nobody():
    nothing = np.zeros(5), np.zeros(9)
    assert (metrics.cllr(*nothing), metrics.cllr_min(*nothing)) == pytest.approx((1, 1))
    assert metrics.misleading_rates(*nothing) == (0, 0)
    assert metrics.misleading_rates(np.array([-2, 1]), np.array([-1, 0.5, 0.9, 3]), 10) == (0.5, 0.25)


@given(st.integers(0, 10**6), st.floats(0, 3))
def test_bounds_equal_a_search_over_thresholds(seed, separation):
    random = np.random.default_rng(seed)
    same, different = random.normal(separation, 1, 20), random.normal(-separation, 1, 50)
    for direction, bound in zip((-1, 1), bounds(same, different), strict=True):
        at = direction * np.arange(0, 3, 1e-4)[:, None]
        cost = (1 + (same <= at).sum(1)) / 21 + 10 ** at[:, 0] * (1 + (different > at).sum(1)) / 51
        first = at[np.argmax(cost > np.minimum(1, 10 ** at[:, 0])), 0]
        assert bound == pytest.approx(first, abs=2e-4)


def test_the_line_is_that_of_a_balanced_logistic_regression():
    labels = np.repeat([1, 0], [60, 400])
    peer = LogisticRegression(alpha=460 / 12, class_weight="balanced", tol=1e-10)
    peer.fit(np.concatenate([SAME, DIFFERENT])[:, None], labels)
    line = calibrate(SAME, DIFFERENT, writers=12)
    assert (line.alpha, line.beta) == pytest.approx((peer.intercept_[0], peer.coef_[0, 0]), abs=1e-5)


def test_separated_classes_give_ratios_no_stronger_than_their_numbers_allow():
    line = calibrate(np.linspace(50, 900, 20), np.linspace(-9000, -50, 99), writers=10)
    assert 10 ** line.log10_lr(np.array([-1e9, 1e9])) == pytest.approx([1 / 21 / 0.99, 100 * 20 / 21])


def test_a_score_that_points_the_wrong_way_is_not_turned_round():
    assert calibrate(DIFFERENT, SAME, writers=12).log10_lr(np.array([-50, 50])).tolist() == [0, 0]
