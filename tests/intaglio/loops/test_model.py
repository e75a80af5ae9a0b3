import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from intaglio.errors import BadInput
from intaglio.loops import ln_likelihood_ratio, model_parameters
from intaglio.loops.model import Models, Samples, scores


def random_case(seed, p=3):
    random = np.random.default_rng(seed)
    B, W = (root @ root.T + 0.1 * np.eye(p) for root in random.normal(size=(2, p, p)))
    one, two = (random.normal(size=(random.integers(1, 9), p)) for _ in range(2))
    return one, two, random.normal(size=p), B, W


@pytest.mark.data
def test_every_worked_ratio_is_matched(data):
    cases = json.loads((data / "loops/oracle.json").read_text())["cases"]
    assert len(cases) == 14
    for case in cases:
        arguments = (case[key] for key in ("reference", "questioned", "mu", "B", "U", "nw"))
        assert ln_likelihood_ratio(*arguments) == pytest.approx(case["ln_lr"], abs=1e-8)


def test_worked_ratios_of_one_feature():
    close = [[0.9], [1.3], [1.1], [0.7], [1.2]], [[1.0], [1.4], [0.8]]
    assert ln_likelihood_ratio(*close, [0], [[1]], [[0.5]], 10) == pytest.approx(2.22472396594, abs=1e-9)
    assert ln_likelihood_ratio([[1.5]], [[1.2]], [0], [[1]], [[0.5]], 7) == pytest.approx(
        1.35986891201, abs=1e-9
    )


@pytest.mark.parametrize("p", [2, 5, 10, 19])
@pytest.mark.parametrize(("excess", "distance"), [(0.5, 1), (8, 1), (8, 12)])
def test_the_ratio_agrees_with_quadrature_over_the_one_direction_in_which_writers_differ(p, excess, distance):
    one, two, mu, B, U = random_case(p, p)
    axis, nw = B[0] / np.linalg.norm(B[0]), 2 * p + excess
    one, two = one + distance * axis, two + distance * axis

    def ln_m(rows):
        # Given θ, the rows are matrix-t: each in turn is multivariate t given those before it.
        steps = np.linspace(-8, 20, 1401)
        total, scale = stats.norm.logpdf(steps), np.tile(U, (len(steps), 1, 1))
        for seen, row in enumerate(rows):
            df, gap = nw - 2 * p + seen, row - mu - steps[:, None] * axis
            distances = (gap * np.linalg.solve(scale, gap[..., None])[..., 0]).sum(axis=1)
            total += math.lgamma((df + p) / 2) - math.lgamma(df / 2) - np.linalg.slogdet(np.pi * scale)[1] / 2
            total -= (df + p) / 2 * np.log1p(distances)
            scale = scale + gap[:, :, None] * gap[:, None, :]
        return total.max() + np.log(integrate.trapezoid(np.exp(total - total.max()), steps))

    expected = ln_m(np.vstack([one, two])) - ln_m(one) - ln_m(two)
    assert ln_likelihood_ratio(one, two, mu, np.outer(axis, axis), U, nw) == pytest.approx(expected, abs=1e-8)


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_sides_row_order_and_affine_maps_change_nothing(seed, p):
    one, two, mu, B, U = random_case(seed, p)
    nw = 2 * p + 5
    plain = pytest.approx(ln_likelihood_ratio(one, two, mu, B, U, nw), abs=1e-7)
    assert ln_likelihood_ratio(two[::-1], one, mu, B, U, nw) == plain
    A = np.geomspace(1e-3, 1e3, p)[:, None] * np.linalg.qr(B)[0]
    assert (
        ln_likelihood_ratio(one @ A.T + 7, two @ A.T + 7, A @ mu + 7, A @ B @ A.T, A @ U @ A.T, nw) == plain
    )


@given(st.integers(0, 10**6))
def test_constant_w_is_the_joint_normal_density_and_the_limit_of_large_nw(seed):
    one, two, mu, B, W = random_case(seed)

    def ln_m(rows):
        n = len(rows)
        covariance = np.kron(np.ones((n, n)), B) + np.kron(np.eye(n), W)
        return stats.multivariate_normal.logpdf(rows.ravel(), np.tile(mu, n), covariance)

    expected = ln_m(np.vstack([one, two])) - ln_m(one) - ln_m(two)
    model = Models(mu[None, None], B[None, None], W[None, None])
    assert scores(Samples.of_one_letter([one, two]), np.array([[0, 0, 1]]), model, math.inf) == pytest.approx(
        [expected]
    )
    assert scores(Samples.of_one_letter([one, two]), np.array([[0, 0, 1]]), model, 1e7) == pytest.approx(
        [expected], abs=0.01
    )


def test_the_parameters_of_simulated_writers_are_recovered():
    random = np.random.default_rng(0)
    B, W, nw = np.array([[2, 0.6], [0.6, 1]]), np.array([[1, -0.3], [-0.3, 0.5]]), 16
    habits = random.multivariate_normal([5, -1], B, 1500)
    spreads = stats.invwishart.rvs(nw - 3, (nw - 6) * W, 1500, random_state=random)
    rows = np.vstack([random.multivariate_normal(*each, 6) for each in zip(habits, spreads, strict=True)])
    mu, fitted_B, U, fitted_nw = model_parameters(rows, np.arange(1500).repeat(6))
    assert mu == pytest.approx([5, -1], abs=0.1)
    assert fitted_B == pytest.approx(B, abs=0.15)
    assert U / (fitted_nw - 6) == pytest.approx(W, abs=0.05)
    assert fitted_nw == pytest.approx(nw, abs=2)


def test_taking_a_loop_out_equals_summarising_the_rest():
    rows, letters = np.random.default_rng(0).normal(size=(6, 3)), np.array([0, 1, 0, 0, 1, 0])
    taken = Samples.of(rows, letters, 2).without(Samples.of(rows[:1], letters[:1], 2))
    for name, expected in vars(Samples.of(rows[1:], letters[1:], 2)).items():
        assert getattr(taken, name) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nw": 2}, "above 2"),
        ({"U": [[0]]}, "positive definite"),
        ({"B": [[-1]]}, "negative eigenvalue"),
        ({"reference": [[math.nan]]}, "finite"),
        ({"reference": []}, "at least one row"),
        ({"questioned": [[1, 2]]}, "as many features"),
        ({"questioned": [[1e100]]}, "too far"),
    ],
)
def test_unusable_arguments_are_named(change, message):
    arguments = {"reference": [[1]], "questioned": [[2]], "mu": [0], "B": [[1]], "U": [[1]], "nw": 9}
    with pytest.raises(BadInput, match=message):
        ln_likelihood_ratio(**arguments | change)
