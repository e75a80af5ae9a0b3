import io

import numpy as np
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from intaglio.errors import BadInput
from intaglio.fingerprints import KINDS, Unfit, screen
from intaglio.fingerprints.canvas import resize
from intaglio.images import read_image


def refusal(grey):
    with pytest.raises(Unfit) as raised:
        screen(np.asarray(grey, np.uint8))
    return raised.value.cause


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_an_alteration_is_found_named_and_located(made_up, kind, seed):
    altered = made_up(seed, "right", "middle", kind)
    found = screen(altered.grey)
    x, y = found.map.peak
    assert found.alteration == kind
    assert altered.area[y, x]
    assert not screen(made_up(seed, "right", "middle").grey).altered


@pytest.mark.parametrize("kind", ["none", "obliteration"])
def test_an_inverted_print_gives_the_very_same_answer(made_up, kind):
    grey = made_up(0, "right", "middle", kind).grey
    plain, negative = screen(grey), screen(255 - grey)
    assert (plain.inverted, negative.inverted) == (False, True)
    assert negative.p_altered == plain.p_altered
    assert np.array_equal(negative.p_places, plain.p_places)


def test_a_mirror_swaps_the_hand_and_keeps_the_finger(made_up):
    grey = made_up(1, "right", "thumb").grey
    assert [(s.hand, s.finger) for s in map(screen, (grey, grey[:, ::-1]))] == [
        ("right", "thumb"),
        ("left", "thumb"),
    ]


@pytest.mark.parametrize("dpi", [200, 300, 700, 1000, 2400])
def test_the_answer_holds_at_any_resolution_without_being_told_it(made_up, dpi):
    altered = made_up(0, "right", "middle", "central_rotation")
    found = screen(resize(altered.grey, dpi / 500))
    x, y = found.map.peak
    assert altered.area[y * 500 // dpi, x * 500 // dpi]
    assert found.altered
    assert found.resolution.dpi == pytest.approx(dpi, rel=0.15)
    assert not screen(resize(made_up(0, "right", "middle").grey, dpi / 500)).altered


@pytest.mark.parametrize(
    ("examiner", "file", "used", "source", "overruled"),
    [
        (520, 480, 520, "examiner", False),
        (None, 480, 480, "file", False),
        (96, 480, 480, "file", True),
        (1200, 300, 500, "ridges", True),
        (None, None, 500, "ridges", False),
    ],
)
def test_a_stated_resolution_counts_only_if_the_ridges_fit_it(
    made_up, examiner, file, used, source, overruled
):
    resolution = screen(made_up(0, "right", "middle").grey, examiner, file).resolution
    assert (resolution.dpi, resolution.source, bool(resolution.note)) == (used, source, overruled)


@pytest.mark.parametrize("dpi", [0, -500, float("nan"), float("inf")])
def test_an_impossible_resolution_is_refused(made_up, dpi):
    with pytest.raises(BadInput, match="impossible"):
        screen(made_up(0, "right", "middle").grey, dpi)


@pytest.mark.parametrize("corner", [(40, 60), (700, 720), (1160, 930)])
def test_a_print_is_found_anywhere_on_a_lettered_card(made_up, corner):
    altered = made_up(0, "right", "middle", "central_rotation")
    card = Image.new("L", (1540, 1400), 255)
    pen = ImageDraw.Draw(card)
    pen.rectangle((20, 20, 1520, 1380), outline=0, width=4)
    pen.text((500, 60), "3. R. MIDDLE\nTaken on 2 May", 0, ImageFont.load_default(44))
    card.paste(Image.fromarray(altered.grey), corner)
    x, y = screen(np.asarray(card)).map.peak
    assert altered.area[y - corner[1], x - corner[0]]
    card.paste(Image.fromarray(made_up(0, "right", "middle").grey), corner)
    assert not screen(np.asarray(card)).altered


def test_two_prints_in_one_picture_are_refused(made_up):
    assert refusal(np.hstack([made_up(seed, "right", "middle").grey for seed in (0, 1)])) == "several"


@pytest.mark.parametrize("tone", [0, 128, 255])
def test_a_blank_page_is_refused(tone):
    assert refusal(np.full((300, 300), tone)) == "blank"


@pytest.mark.parametrize("side", [1, 30, 100, 130])
def test_a_scrap_of_a_print_is_refused(made_up, side):
    assert refusal(made_up(0, "right", "middle").grey[150 : 150 + side, 120 : 120 + side]) == "small"


def test_a_print_blurred_beyond_its_ridges_is_refused_and_not_called_obliterated(made_up):
    assert refusal(ndimage.gaussian_filter(made_up(0, "right", "middle").grey, 6)) != "blank"


@given(st.integers(0, 99), st.integers(1, 400), st.integers(1, 400), st.sampled_from([0, 0.7, 1, 1.5, 3]))
def test_noise_of_any_size_and_grain_is_refused(seed, height, width, grain):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    assert refusal(ndimage.gaussian_filter(noise, grain))


@pytest.mark.parametrize("name", ["astronaut", "camera", "chelsea", "coffee", "grass", "page", "text"])
def test_photographs_and_text_are_refused(name):
    picture = Image.fromarray(getattr(skimage.data, name)()).convert("L")
    assert refusal(picture)
    assert refusal(picture.resize((96, 103)))


@pytest.mark.parametrize("period", [3.3, 9])
@pytest.mark.parametrize("angle", [0, 0.6, np.pi / 2])
def test_stripes_are_refused(period, angle):
    y, x = np.indices((int(32 * period),) * 2)
    assert refusal(128 + 120 * np.sin(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / period))


@pytest.mark.data
def test_socofing_files_give_one_answer_whatever_their_depth_and_frame(data):
    for path in sorted((data / "fingerprints/samples").glob("*/*.BMP")):
        found = screen(read_image(path).grey)
        copy = io.BytesIO()
        Image.open(path).convert("RGB").save(copy, "PNG")
        assert screen(read_image(copy.getvalue()).grey).p_altered == pytest.approx(found.p_altered, abs=0.01)
        if path.parent.name != "Altered-Easy":
            assert found.altered == (path.parent.name != "Real")


@pytest.mark.data
def test_a_rolled_print_in_wsq_is_found_on_its_card_at_500_dpi(data):
    found = screen(read_image(data / "fingerprints/wsq/wsq-original.wsq").grey)
    assert (found.altered, found.resolution.dpi) == (False, 500)


@pytest.mark.data
def test_an_unseen_sensor_raises_few_false_alarms(data):
    files = sorted((data / "fingerprints/other_sensors/fvc2002_db1").iterdir())
    assert len(files) == 50
    assert sum(screen(read_image(path).grey).altered for path in files) <= 2
