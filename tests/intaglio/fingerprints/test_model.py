import pytest

from intaglio.errors import BadInput
from intaglio.fingerprints import FIGURE_NAMES, Card, Model, screen, shipped_model
from intaglio.images import read_image


def test_the_shipped_model_is_small_and_carries_its_terms_limits_and_figures():
    model = shipped_model()
    assert len(model.onnx) < 10**7
    assert "non-commercial research" in model.card.terms
    assert any("digital" in limit for limit in model.card.limits)
    assert set(model.card.figures) == set(FIGURE_NAMES)
    assert Card.from_json(model.card.to_json()) == model.card


@pytest.mark.parametrize(
    "damage",
    [
        lambda onnx: b"",
        lambda onnx: b"not a model",
        lambda onnx: onnx[: len(onnx) // 2],
        lambda onnx: onnx.replace(b"intaglio.card", b"somebody.else"),
    ],
)
def test_a_file_that_is_not_a_whole_model_is_refused_by_name(damage):
    with pytest.raises(BadInput, match=r"ours\.onnx is not a fingerprint model"):
        Model(damage(shipped_model().onnx), "ours.onnx")


@pytest.mark.data
def test_the_shipped_models_caution_gives_its_true_score_on_prints_edited_by_others(data):
    found = [
        screen(read_image(path).grey).altered for path in (data / "fingerprints/edited/altered").iterdir()
    ]
    assert f"only {sum(found)} of {len(found)} prints" in shipped_model().caution
