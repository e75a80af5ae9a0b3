from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import percentileofscore

from intaglio.banknotes import Model, Notes, fit, judge, like_forgeries, likeness, reference_map
from intaglio.errors import BadInput


def suspects(*rows, **fields):
    return Notes(features=("m0", "m1", "m2"), values=np.array(rows), **fields)


def test_notes_are_genuine_forged_or_of_a_new_kind(separated):
    reference, fitted = separated
    genuine, forged, novel = judge(reference, fitted.model, suspects([0, 0, 0], [8, 0, 0], [0, 30, 0]))
    assert [note["verdict"] for note in (genuine, forged, novel)] == ["genuine", "forged", "inconclusive"]
    assert 1 / 143 < genuine["p_forged"] < 0.05 < 0.95 < forged["p_forged"] < 142 / 143
    assert (novel["novel"], novel["p_forged"], genuine["novel"]) == (True, None, False)


def test_finding_places_the_note_among_the_reference_notes(separated):
    reference, fitted = separated
    note = reference.values[100]
    [finding] = judge(reference, fitted.model, suspects(note))
    assert (finding["nearest"][0]["id"], finding["nearest"][0]["distance"]) == ("101", 0)
    expected = percentileofscore(reference.values[reference.forged, 1], note[1], "mean")
    assert finding["place"][1]["forged_percentile"] == pytest.approx(expected)
    assert finding["position"] == pytest.approx(reference_map(reference)["forged"][20], abs=1e-3)
    assert finding["tree"]["steps"][0]["text"].startswith(f"m0 is {note[0]:.6g}, which is above ")
    assert (finding["tree"]["says"], finding["tree"]["forged"]) == ("forged", 60)


@pytest.mark.parametrize("forgeries", [0, 2])
def test_set_without_enough_forgeries_checks_novelty_only(made_up, forgeries):
    reference = made_up(60, forgeries)
    findings = judge(reference, fit(reference).model, suspects([0, 0, 0], [0, 9, 0]))
    assert [(f["verdict"], f["novel"], f["p_forged"]) for f in findings] == [
        ("inconclusive", False, None),
        ("inconclusive", True, None),
    ]


@pytest.mark.parametrize(
    ("dissenters", "limit", "grounds"),
    [(["tree"], 99, "forged"), (["tree", "logistic"], 99, "outvoted"), (["tree", "logistic"], 1, "forged")],
)
def test_best_model_needs_the_support_of_another_or_of_the_notes(separated, dissenters, limit, grounds):
    reference, fitted = separated
    ours = fitted.model.classifiers
    contrary = {name: replace(ours[name], slope=0, offset=-1) for name in dissenters}
    familiar = fitted.model.familiarity
    familiar = familiar | {"genuine": replace(familiar["genuine"], limit=limit)}
    model = replace(fitted.model, best="kernel", classifiers=ours | contrary, familiarity=familiar)
    assert judge(reference, model, suspects([8, 0, 0]))[0]["grounds"] == grounds


def test_a_dozen_notes_cannot_carry_a_verdict(made_up):
    assert fit(made_up(6, 6)).verdicts.inconclusive.rate == 1


def test_notes_measured_another_way_are_refused(separated):
    reference, fitted = separated
    with pytest.raises(BadInput, match="measured the same way"):
        judge(reference, fitted.model, suspects([0, 0, 0], measured_by="ruler"))


def test_model_of_another_set_is_refused(separated, made_up):
    with pytest.raises(BadInput, match="another version"):
        judge(made_up(80, 61), separated[1].model, suspects([0, 0, 0]))


def test_model_stored_in_the_first_format_keeps_its_meaning():
    familiar = {
        "part": "Familiarity",
        "limit": 2,
        "whitening": {"part": "Whitening", "centre": [0], "matrix": [[1]]},
    }
    classifier = {
        "part": "Classifier",
        "scaling": {"part": "Scaling", "centre": [1], "scale": [2], "low": [-9], "high": [9]},
        "scorer": {"part": "Kernel", "centres": [[0]], "gamma": 1, "weights": [2], "intercept": -1},
        "slope": 4,
        "offset": 0,
        "setting": "",
    }
    stored = {
        "part": "Model",
        "reference": "",
        "units": 999,
        "familiarity": {"genuine": familiar, "forged": familiar},
        "classifiers": {"kernel": classifier},
        "best": "kernel",
    }
    model = Model.from_json({"format": 1, "model": stored})
    known, forged = np.array([[1.0], [5.0]]), np.array([True, False])
    decided = model.decide(known, forged, np.array([[1.0], [3.0], [5.0], [20.0]]))
    assert decided.grounds.tolist() == ["forged", "unclear", "genuine", "novel"]
    assert decided.p_forged[0] == pytest.approx(1 / (1 + np.exp(-4)))
    assert model.decide(known, ~forged, np.array([[1.0]])).grounds.tolist() == ["conflict"]


@pytest.mark.parametrize("exact", [4000, 3])
def test_like_forgeries_link_their_seizures(separated, monkeypatch, exact):
    monkeypatch.setattr(likeness, "EXACT", exact)
    notes = suspects(
        *([9, 0, 0], [9, 1, 0], [9, 0, 1], [0, 20, 0], [0, 21, 0], [-20, 0, 0]),
        groups=("A", "B", "B", "C", "C", "A"),
    )
    [cluster] = like_forgeries(separated[0], notes)
    assert (cluster.rows, cluster.seizures) == ([0, 1, 2], ["A", "B"])
    with pytest.raises(BadInput, match="seizure"):
        like_forgeries(separated[0], replace(notes, groups=()))


@pytest.mark.parametrize(("side", "verdict"), [(-1, "genuine"), (1, "forged")])
def test_a_lopsided_set_is_no_evidence(separated, side, verdict):
    """Odds of 50 to 1 decide between even classes, and not where the set itself is 99 to 1 that way."""
    model = separated[1].model
    fixed = replace(model.classifiers[model.best], slope=0, offset=side * np.log(50))
    model = replace(model, classifiers={model.best: fixed})
    notes = np.zeros((100, 3))
    even, lopsided = np.arange(100) < 50, (np.arange(100) < 99) == (verdict == "forged")
    grounds = [model.decide(notes, forged, notes[:1]).grounds[0] for forged in (even, lopsided)]
    assert grounds == [verdict, "unclear"]
