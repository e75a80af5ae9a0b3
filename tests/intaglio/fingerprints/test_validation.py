from pathlib import Path

import numpy as np
import pytest

from intaglio.errors import BadInput
from intaglio.fingerprints import PLACES, LabelledPrint, Model, read_corpus, shipped_model, validate
from intaglio.fingerprints.calibration import calibrate
from intaglio.fingerprints.card import Calibration
from intaglio.fingerprints.corpus import digest
from intaglio.fingerprints.model import Logits
from intaglio.fingerprints.preparation import Resolution
from intaglio.fingerprints.reading import Reading
from intaglio.fingerprints.validation import Trial, measure, share
from intaglio.images import png


def trial(alteration, logit, place=0, places=None):
    logits = Logits(
        logit, np.array([0.0, 0, 5]), np.zeros((2, 3, 3)), np.zeros(10) if places is None else places, 0
    )
    reading = Reading(logits, (0, 0, 12, 12), 100, False, Resolution(500, "file", 0.45, None))
    return Trial(LabelledPrint(Path(), "1", alteration, *PLACES[place]), reading)


def test_the_interval_is_wilsons():
    # Newcombe (1998), Statistics in Medicine 17, 857-872: the first example.
    assert share([True] * 81 + [False] * 182)["interval"] == [0.2553, 0.3662]


def test_a_refusal_is_a_wrong_answer_but_no_alarm():
    refused = Trial(LabelledPrint(Path(), "1"), None)
    trials = [
        trial("none", -3),
        trial("none", 1),
        trial("z_cut", 4),
        trial("obliteration", 4),
        trial("z_cut", -1),
    ]
    figures = measure([*trials, refused], Calibration())
    counts = {name: (figure.get("count"), figure["of"]) for name, figure in figures.items()}
    assert counts["altered_or_not"] == (3, 6)
    assert counts["false_alarms"] == (1, 2)
    assert counts["detection"] == (2, 3)
    assert counts["kind"] == (2, 6)
    assert figures["auc"]["value"] == pytest.approx(5 / 6, abs=1e-4)
    assert not {"sex", "sheet_false_alarms", "peak_inside"} & set(figures)


@pytest.mark.parametrize("gap", [3, 6])
def test_calibration_recovers_the_true_likelihood_ratio_and_holds_false_alarms_down(gap):
    # For N(0, 1) against N(gap, 1), ln LR = gap·x − gap²/2.
    rng = np.random.default_rng(0)
    trials = [trial("none", x) for x in rng.normal(0, 1, 3000)]
    trials += [trial("z_cut", x) for x in rng.normal(gap, 1, 9000)]
    fitted = calibrate(trials)
    slope, offset = fitted.altered
    ln_prior_odds = np.log(fitted.prevalence / (1 - fitted.prevalence))
    assert (ln_prior_odds - offset) / slope == pytest.approx(gap / 2, abs=0.15)
    assert slope == pytest.approx(gap, rel=0.25)
    assert -offset / slope > 2.4  # the 99.2nd percentile of N(0, 1)
    assert (fitted.prevalence < 0.5) == (gap == 3)


def test_calibration_cools_overconfident_places_and_sets_their_false_alarms():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (3000, 10))
    truths = (honest + rng.gumbel(size=honest.shape)).argmax(1)
    trials = [trial("none", -5, place, 3 * logits) for place, logits in zip(truths, honest, strict=True)]
    fitted = calibrate(trials)
    assert fitted.place_temperature == pytest.approx(3, rel=0.07)
    assert measure(trials, fitted)["place_false_alarms"]["value"] == pytest.approx(0.005, abs=0.002)


def test_subjects_that_made_the_model_are_left_out_of_its_validation(made_up, tmp_path):
    for subject in (0, 1):
        for suffix, kind in (("", "none"), ("_CR", "central_rotation")):
            grey = made_up(subject, "right", "middle", kind).grey
            (tmp_path / f"{subject}__M_Right_middle_finger{suffix}.png").write_bytes(png(grey))
    prints = read_corpus(tmp_path)
    model = Model(shipped_model().onnx)
    model.seen = frozenset({digest(prints[0])})
    report = validate(model, prints)
    assert (report["subjects"], report["subjects_left_out"]) == (1, 1)
    assert report["figures"]["kind"]["count"] == 2
    assert report["figures"]["peak_inside"]["count"] == 1
    with pytest.raises(BadInput, match="made from all of these subjects"):
        validate(model, prints[:2])
