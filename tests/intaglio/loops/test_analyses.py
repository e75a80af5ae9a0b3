import json
from dataclasses import replace

import numpy as np
import pytest

from intaglio.methods import find_method
from intaglio.progress import silent
from intaglio.snapshots import Snapshot


def run(name, inputs, progress=silent, **parameters):
    result = find_method(f"loops.{name}").run(inputs, parameters, progress)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result


@pytest.fixture(scope="module")
def table(invent):
    return invent(14, letters="ao", between=0.5)


@pytest.fixture(scope="module")
def inputs(table):
    sets = {"reference": table[:18], "questioned": table[18:24], "background": table}
    return {name: loops.snapshot() for name, loops in sets.items()}


def test_crops_are_measured_in_millimetres_or_refused(draw):
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 999))
    crops = Snapshot.of(**{"7": draw(circle), "8": draw(circle[:900])})
    closed, gapped = run("measure", {"crops": crops}, crops=[{"id": 7, "dpi": 254}, {"id": 8}])["crops"]
    assert closed["loops"][0]["area_mm2"] == pytest.approx(np.pi * 4**2, rel=0.005)
    assert (gapped["loops"], gapped["refused"][0]["code"]) == ([], "open")


def test_an_evaluation_is_repeatable_and_whole(inputs):
    steps = []
    result = run("evaluate", inputs, lambda done, step: steps.append(done))
    assert result == run("evaluate", inputs)
    assert steps == sorted(steps)
    assert result["log10_lr"] > 0.3
    assert result["verbal"] in result["sentence"]
    assert result["background_writers"] == len(result["map"]["writers"]) == 13
    resampled, omitted = result["sensitivity"].values()
    assert resampled["low"] < result["log10_lr"] < resampled["high"]
    assert omitted["low"] <= result["log10_lr"] <= omitted["high"]
    assert len(omitted["loops"]) == 24
    assert [(each["character"], each["reference"]["loops"]) for each in result["shapes"]] == [
        ("a", 9),
        ("o", 9),
    ]
    assert all(np.array(result["tippett"]["same"]) >= result["tippett"]["different"])


def test_a_loop_left_out_is_recorded_and_moves_the_ratio_as_foreseen(inputs):
    foreseen = run("evaluate", inputs)["sensitivity"]["omitted"]["loops"][3]
    left_out = [{"side": "reference", "label": "3", "reason": "blotted"}]
    result = run("evaluate", inputs, left_out_loops=left_out)
    assert (result["left_out_loops"], result["loops"]["reference"]) == (left_out, 17)
    assert result["log10_lr"] == pytest.approx(foreseen["log10_lr"])


def test_a_ratio_that_one_loop_turns_round_is_called_fragile(table, inputs):
    assert "fragile" not in str(run("evaluate", inputs)["notes"])
    results = [
        run("evaluate", inputs | {"questioned": table[n : n + 2].snapshot()}) for n in range(24, 96, 4)
    ]
    turned = [
        result
        for result in results
        if abs(result["log10_lr"]) > 0.31
        and result["sensitivity"]["omitted"]["low"] < 0 < result["sensitivity"]["omitted"]["high"]
    ]
    assert turned
    assert all("when a single loop is left out" in str(result["notes"]) for result in turned)


def test_the_count_of_mock_cases_that_misled_as_much_agrees_with_the_tippett_plot(table, inputs):
    result = run("evaluate", inputs | {"questioned": table[18:19].snapshot()})
    line, curves = result["calibration"], result["tippett"]
    assert result["log10_lr"] > 0
    share = np.interp(result["log10_lr"], curves["log10_lr"], curves["different"])
    assert line["as_misleading"] == pytest.approx(share * line["different"], abs=3)
    assert line["as_misleading"] > 3


def test_the_examiners_choices_reach_the_result(inputs):
    result = run(
        "evaluate", inputs, database_search=True, scale=[[1.1, "some"]], letters=["o"], constant_w=True
    )
    assert "database search" in result["sentence"]
    assert result["verbal"].startswith("some support")
    assert (result["letters"], result["model"]["name"]) == (["o"], "constant W")


def test_suspected_disguise_gives_no_number(inputs):
    result = run("evaluate", inputs, disguise=True)
    assert result["log10_lr"] is None
    assert "Disguise" in result["sentence"]


def test_a_calibration_without_pages_is_called_optimistic(table, inputs):
    unpaged = replace(table, pages=np.full(len(table), "")).snapshot()
    assert "optimistic" in run("evaluate", inputs | {"background": unpaged})["notes"][0]
    assert "optimistic" not in str(run("evaluate", inputs)["notes"])


def test_a_validation_covers_every_pair_of_a_small_background(invent):
    result = run("validate", {"background": invent(10).snapshot()}, questioned_loops=6)
    assert (result["same"], result["different"]) == (40, 360)
    assert result["cllr_min"] <= result["cllr"] < 0.4
    assert result["cross_entropy"]["reported"][30] == pytest.approx(result["cllr"], abs=1e-4)
    assert sum(step["same"] + step["different"] for step in result["calibration"]) == 400
