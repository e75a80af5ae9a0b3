import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from intaglio.banknotes import Model, fit
from intaglio.banknotes.classifiers import FAMILIES, Logistic, probability
from intaglio.banknotes.distances import Scaling
from intaglio.banknotes.performance import Rate
from intaglio.banknotes.sampling import folds
from intaglio.banknotes.tree import Tree
from intaglio.errors import BadInput


@given(st.lists(st.tuples(st.integers(0, 15), st.booleans()), min_size=1))
def test_folds_keep_units_whole_and_spread_each_class(rows):
    units, forged = map(np.array, zip(*rows, strict=True))
    tests = folds(units, forged, 4)
    assert (np.sum(tests, axis=0) == 1).all()
    assert not any(set(units[test]) & set(units[~test]) for test in tests)
    for kind in (forged, ~forged):
        assert sum((test & kind).any() for test in tests) == min(4, len(set(units[kind])))


def test_logistic_agrees_with_scikit_learn(made_up):
    notes = made_up(60, 40, gap=2)
    peer = LogisticRegression(alpha=2, tol=1e-9).fit(notes.values, notes.forged)
    ours = Logistic.fit(notes.values, notes.forged, ridge=2)
    assert ours.score(notes.values) == pytest.approx(peer.decision_function(notes.values), abs=1e-3)


def test_strong_ridge_follows_fishers_discriminant_on_correlated_measurements(made_up):
    notes = made_up(200, 200, gap=2)
    values = notes.values @ [[1, 0, 0], [2, 1, 0], [0, 1, 1]]
    scaling = Scaling.fit(values)
    _, [ours] = next(FAMILIES["logistic"](values, notes.forged, scaling, [np.ones(400, dtype=bool)]))
    peer = LinearDiscriminantAnalysis().fit(values, notes.forged)
    assert np.corrcoef(ours.score(scaling(values)), peer.decision_function(values))[0, 1] > 0.99


def test_tie_goes_to_the_simplest_model(separated):
    _, fitted = separated
    assert fitted.models["logistic"].accuracy == fitted.models["kernel"].accuracy
    assert fitted.model.best == "logistic"


def test_kernel_fold_agrees_with_kernel_ridge_on_its_training_rows(made_up):
    notes = made_up(30, 30, gap=2)
    scaling = Scaling.fit(notes.values)
    z, trainings = scaling(notes.values), [~test for test in folds(notes.units, notes.forged, 3)]
    _, (ours, *_) = next(FAMILIES["kernel"](notes.values, notes.forged, scaling, trainings))
    peer = KernelRidge(alpha=1, kernel="rbf", gamma=ours.gamma)
    peer.fit(z[trainings[0]], 2.0 * notes.forged[trainings[0]] - 1 - ours.intercept)
    assert ours.score(z) == pytest.approx(peer.predict(z) + ours.intercept, abs=1e-3)


@pytest.mark.parametrize("depth", [1, 2])
def test_cut_tree_agrees_with_scikit_learn(made_up, depth):
    notes, unseen = made_up(200, 151, gap=1), made_up(50, 50, gap=1, seed=1).values
    peer = DecisionTreeClassifier(criterion="entropy", max_depth=depth).fit(notes.values, notes.forged)
    ours = Tree.fit(notes.values, notes.forged, Scaling.fit(notes.values), depth)
    assert (ours.score(unseen) > 0).tolist() == peer.predict(unseen).tolist()


@pytest.mark.parametrize("count", [0, 3, 40])
def test_interval_is_clopper_pearson_over_units(count):
    rate = Rate.among(np.repeat(np.arange(40) < count, 3), np.repeat(np.arange(40), 3))
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(count, 40).proportion_ci()))


def test_images_of_one_note_do_not_vouch_for_each_other(made_up):
    notes = made_up(30, 30, gap=0, width=6)
    images = replace(
        notes,
        values=np.repeat(notes.values, 4, axis=0) + made_up(240, 0, width=6, seed=1).values / 100,
        forged=np.repeat(notes.forged, 4),
    )
    assert fit(images).models["kernel"].accuracy > 0.9
    grouped = fit(replace(images, groups=tuple(str(row // 4) for row in range(240))))
    assert grouped.models["kernel"].accuracy < 0.7
    assert grouped.verdicts.inconclusive.rate > 0.95


def test_kernel_is_chosen_for_a_ring(made_up):
    notes = made_up(300, 0, width=2)
    fitted = fit(replace(notes, forged=np.linalg.norm(notes.values, axis=1) > 1.2))
    assert fitted.model.best == "kernel"
    assert fitted.models["logistic"].auc < 0.65 < 0.99 < fitted.models["kernel"].auc


def test_probabilities_are_close_to_the_true_ones(made_up):
    model = fit(made_up(600, 300, gap=2)).model
    unseen = made_up(600, 300, gap=2, seed=1).values
    true = probability(2 * unseen[:, 0] - 2 + np.log(1 / 2))
    assert np.abs(probability(model.classifiers[model.best].log_odds(unseen)) - true).mean() < 0.04


def test_lopsided_set_without_a_difference_gives_no_verdicts(made_up):
    assert fit(made_up(600, 15, gap=0)).verdicts.inconclusive.rate > 0.99


def test_units_and_a_mistyped_value_do_not_spoil_the_fit(made_up):
    notes = made_up(60, 60)
    values = notes.values * [1e-4, 1e6, 0] + [1e3, 0, 7]
    values[0, 0] = 1e9
    fitted = fit(replace(notes, values=values))
    assert min(performance.accuracy for performance in fitted.models.values()) > 0.97
    assert fitted.verdicts.inconclusive.rate < 0.1


def test_stored_model_is_json_and_scores_as_before(separated):
    reference, fitted = separated
    stored = json.loads(json.dumps(fitted.model.to_json(), allow_nan=False, sort_keys=True))
    for name, classifier in Model.from_json(stored).classifiers.items():
        before = fitted.model.classifiers[name].log_odds(reference.values)
        assert classifier.log_odds(reference.values) == pytest.approx(before, abs=1e-9)
    with pytest.raises(BadInput, match="Fit the set again"):
        Model.from_json(stored | {"format": 2})


def test_too_few_genuine_notes_are_refused(made_up):
    with pytest.raises(BadInput, match="at least 5 independent genuine notes, and has 4"):
        fit(made_up(4, 30))
