import numpy as np
from scipy.stats import multivariate_normal

from intaglio.handwriting.habits import Forms
from intaglio.handwriting.plda import LOADING_RIDGE, CharacterModel, between_scatter, expected_forms

WITHIN = np.array([[1.0, 0.3], [0.3, 0.5]], np.float32)
BETWEEN = np.array([[2.0, -0.4], [-0.4, 0.7]], np.float32)


def test_log_ratio_equals_that_of_the_joint_normal_densities():
    random = np.random.default_rng(0)
    known, asked = random.normal(size=(4, 2)).astype("f4"), random.normal(size=(1, 2)).astype("f4")
    form = Forms.of(known, np.array([3, 0, 1]))
    found = CharacterModel.fit(form, np.zeros((3, 2), "f4"), WITHIN, BETWEEN).log_ratios(asked)

    def one_writer(rows):
        covariance = np.kron(np.eye(len(rows)), WITHIN) + np.kron(np.ones((len(rows),) * 2), BETWEEN)
        return multivariate_normal.logpdf(rows.ravel(), cov=covariance)

    def ratio(own):
        return one_writer(np.vstack([own, asked])) - one_writer(own) - one_writer(asked)

    np.testing.assert_allclose(found[0], [ratio(known[:3]), 0, ratio(known[3:])], atol=1e-4)


def test_covariances_are_recovered_from_uneven_numbers_of_samples():
    random = np.random.default_rng(0)
    counts = random.integers(1, 5, 20_000)
    samples = np.repeat(random.multivariate_normal([0, 0], BETWEEN, len(counts)), counts, axis=0)
    form = Forms.of(samples + random.multivariate_normal([0, 0], WITHIN, len(samples)), counts)
    np.testing.assert_allclose(form.scatter / form.freedom, WITHIN, atol=0.03)
    between = between_scatter(form, np.zeros((len(counts), 2)), WITHIN) / form.trust.sum()
    np.testing.assert_allclose(between, BETWEEN, atol=0.06)


def test_a_writers_expected_form_comes_from_a_regression_without_them():
    random = np.random.default_rng(0)
    form = Forms.of(random.normal(size=(9, 2)), np.array([1, 2, 3, 1, 2]))
    habitual = 5 * random.normal(size=(5, 2))
    expected, _ = expected_forms(form, habitual, np.eye(2), np.zeros((2, 2)))
    x, y, trust = habitual[1:], (form.means - habitual)[1:], form.trust[1:]
    weights = np.linalg.solve(x.T * trust @ x + LOADING_RIDGE * np.eye(2), x.T * trust @ y)
    np.testing.assert_allclose(expected[0], habitual[0] + habitual[0] @ weights)
