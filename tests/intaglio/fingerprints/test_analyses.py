import hashlib
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from intaglio.disclosure.agreement import first_difference
from intaglio.errors import BadInput
from intaglio.fingerprints import (
    PLACES,
    Model,
    describe,
    describe_map,
    draw_map,
    model_snapshot,
    screen,
    shipped_model,
)
from intaglio.methods import find_method
from intaglio.progress import silent
from intaglio.snapshots import Snapshot


def run(greys, places):
    inputs = {f"p{i}": Snapshot.of(grey=grey) for i, grey in enumerate(greys)}
    prints = [{"key": key, "hand": h, "finger": f} for key, (h, f) in zip(inputs, places, strict=True)]
    inputs["model"] = model_snapshot(shipped_model())
    return find_method("fingerprints.screen").run(inputs, {"prints": prints}, silent)


@pytest.fixture
def ten(made_up):
    return [made_up(1, *place).grey for place in PLACES]


def test_a_true_sheet_raises_no_flag_and_names_its_model_and_terms(ten):
    result = run(ten, PLACES)
    assert result == json.loads(json.dumps(result, allow_nan=False)) == run(ten, PLACES)
    assert result["sheet"] == {"checked": 10, "contradicted": [], "exchanged": [], "hands_swapped": False}
    assert not any(each["altered"] for each in result["prints"])
    assert result["model"]["sha256"] == hashlib.sha256(shipped_model().onnx).hexdigest()
    assert "non-commercial" in result["model"]["terms"]


def test_swapped_hands_are_one_flag_and_not_ten(ten):
    sheet = run(ten, PLACES[5:] + PLACES[:5])["sheet"]
    assert sheet["hands_swapped"]
    assert sheet["contradicted"] == []


def test_a_thumb_and_a_little_finger_in_each_others_place_are_flagged(ten):
    ten[0], ten[9] = ten[9], ten[0]
    result = run(ten, PLACES)
    assert result["sheet"]["exchanged"] == [["p0", "p9"]]
    assert [each["contradicts_place"] for each in result["prints"]] == [True, *[False] * 8, True]


def test_a_refused_print_has_a_reason_and_no_verdict_and_the_rest_are_screened(ten):
    blank, other = run([np.full((400, 400), 255, np.uint8), ten[1]], PLACES[:2])["prints"]
    assert set(blank) == {"key", "refusal"}
    assert blank["refusal"]["cause"] == "blank"
    assert other["refusal"] is None


def test_a_print_without_a_declared_place_is_not_checked(ten):
    result = run(ten[:1], [(None, None)])
    assert result["prints"][0]["contradicts_place"] is None
    assert result["sheet"]["hands_swapped"] is None


@pytest.mark.parametrize(
    ("places", "message"), [([PLACES[0]] * 2, "Two prints"), ([PLACES[0], ("left", "toe")], "no left toe")]
)
def test_impossible_declarations_are_refused(ten, places, message):
    with pytest.raises(BadInput, match=message):
        run(ten[:2], places)


def test_sex_comes_with_its_reliability_or_not_at_all(ten):
    screening = screen(ten[0])
    assert "commoner sex" in describe(screening, shipped_model())["sex_reliability"]
    unmeasured = Model(shipped_model().onnx)
    unmeasured.card = replace(unmeasured.card, figures={})
    assert describe(screening, unmeasured)["sex"] is None


def test_the_drawn_map_colours_the_altered_area_only(made_up):
    altered = made_up(1, "right", "thumb", "central_rotation")
    stored = run([altered.grey], [(None, None)])["prints"][0]["map"]
    drawn = Image.open(io.BytesIO(draw_map(altered.grey, stored)))
    red, _, blue = np.asarray(drawn, int).transpose(2, 0, 1)
    truth = np.asarray(Image.fromarray(altered.area).crop(stored["box"]).resize(drawn.size))
    coloured = red - blue > 46
    assert (coloured & truth).sum() / (coloured | truth).sum() > 0.6


def test_a_map_still_verifies_when_the_last_digits_of_the_sums_differ(ten):
    found = screen(ten[0])
    cells = np.linspace(0, 0.999, 10_000, dtype=np.float32).reshape(100, 100)
    here, elsewhere, changed = (
        describe_map(replace(found, map=replace(found.map, cells=cells + shift))) for shift in (0, 1e-4, 1e-2)
    )
    tolerance = find_method("fingerprints.screen").tolerance
    assert first_difference(here, elsewhere, tolerance) is None
    assert first_difference(here, changed, tolerance)
