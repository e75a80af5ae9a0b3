import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

from intaglio.errors import BadInput
from intaglio.handwriting import RECORD_BYTES, RECORD_VERSION, describe, is_current, sample_arrays
from intaglio.handwriting.gradients import direction_shares, otsu, silhouette
from intaglio.handwriting.ink import redraw
from intaglio.handwriting.records import SHAPE
from intaglio.handwriting.shape import measures


def apart(first, second):
    first, second = (np.frombuffer(record, np.uint8)[SHAPE].astype(float) for record in (first, second))
    return np.linalg.norm(first - second)


def on_grainy_grey(crop):
    grain = np.random.default_rng(0).normal(0, 3, (len(crop) + 20, crop.shape[1] + 20))
    return (np.pad(crop, 10, "edge") * 0.5 + 60 + grain).astype(np.uint8)


def with_far_speck(crop):
    wide = np.pad(crop, 150, "edge")
    wide[:2, :2] = crop.min()
    return wide


SCANS = {
    "margins": lambda crop: np.pad(crop, ((3, 40), (25, 0)), "edge"),
    "1200 dpi": lambda crop: np.array(Image.fromarray(crop).resize(tuple(3 * np.flip(crop.shape)))),
    "100 dpi": lambda crop: np.array(Image.fromarray(np.pad(crop, 4, "edge")).reduce(4)),
    "grey paper": on_grainy_grey,
    "blue ink": lambda crop: np.dstack([crop, crop, np.maximum(crop, 200)]),
    "speck": with_far_speck,
}


@pytest.mark.parametrize("scan", SCANS)
def test_another_scan_of_a_character_is_nearer_than_another_writers(hand, scan):
    for mine, theirs in zip(hand(1, 1, dpi=400), hand(2, 1, dpi=400), strict=True):
        assert (
            apart(describe(mine), describe(SCANS[scan](mine))) < apart(describe(mine), describe(theirs)) / 2
        )


def test_what_lies_outside_a_freehand_outline_is_paper(hand):
    clean = np.pad(hand(1, 1)[0] // 2, 10, "edge")
    inside = np.pad(np.ones(hand(1, 1)[0].shape, bool), 10)
    for outside in (0, 255):
        crop = np.where(inside, clean, outside).astype(np.uint8)
        assert describe(crop, inside) == describe(clean)
        assert crop[0, 0] == outside


def test_stroke_edges_in_a_tiny_tight_crop_are_not_taken_for_grain():
    crop = np.array(
        [[250, 150, 120, 200], [140, 210, 245, 130], [110, 230, 190, 125], [205, 135, 145, 255]], np.uint8
    )
    assert is_current(describe(crop))


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("grain", [0, 6])
def test_bare_paper_is_refused(level, grain):
    paper = np.random.default_rng(0).normal(level, grain if level == 128 else 0, (80, 80)).astype(np.uint8)
    with pytest.raises(BadInput, match="No ink"):
        describe(paper)


@pytest.mark.parametrize("crop", [np.zeros((0, 4), np.uint8), np.ones((9, 9)), np.ones((9, 9, 4), np.uint8)])
def test_what_is_no_image_is_refused(crop):
    with pytest.raises(BadInput, match="8-bit"):
        describe(crop)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_any_crop_gives_a_sound_record_or_a_refusal(crop):
    try:
        record = describe(crop)
    except BadInput:
        return
    assert is_current(record)
    assert np.isfinite(measures(crop)).all()


def test_a_record_of_another_release_is_refused():
    old = bytes([RECORD_VERSION - 1]) * RECORD_BYTES
    with pytest.raises(BadInput, match="another release"):
        sample_arrays(ids=[1], writers=[1], documents=[1], characters="a", records=[old])


def test_features_do_not_change_without_their_version():
    cross = np.full((30, 30), 255, np.uint8)
    cross[4:26, 10:13] = cross[10:13, 4:22] = 0
    record = np.frombuffer(describe(cross), np.uint8).astype(int)
    assert record[0] == 2
    np.testing.assert_allclose(record[1:9], [138, 124, 137, 149, 129, 135, 129, 122], atol=1)


@pytest.mark.parametrize("size", [7, 90])
def test_redrawing_agrees_with_pillow(size):
    ink = np.pad(np.random.default_rng(0).random((20, 20), np.float32), 20)
    expected = Image.fromarray(ink).resize((size, size), Image.Resampling.BICUBIC, box=(15, 15, 45, 45))
    np.testing.assert_allclose(redraw(ink, 14.5, 14.5, 30.0, 30.0, size, size), expected, atol=0.02)


def test_threshold_agrees_with_scikit_image(hand):
    ink = 255 - hand(1, 1)[0]
    np.testing.assert_array_equal(ink / 255 > otsu(ink / np.float32(255)), ink > threshold_otsu(ink))


def test_gradient_features_agree_with_scipys_sobel(hand):
    mask = silhouette(np.array(hand(1, 1)[0]))
    down, right = (ndimage.sobel(mask.astype(int), axis)[1:-1, 1:-1] for axis in (0, 1))
    y, x = np.nonzero((down != 0) | (right != 0))
    degrees = np.degrees(np.arctan2(down[y, x], right[y, x])).round(6) % 360
    counts, _ = np.histogramdd((y, x, degrees), (4, 4, 12), [(0, len(down)), (0, down.shape[1]), (0, 360)])
    assert len(mask) == 124
    np.testing.assert_allclose(direction_shares(mask), counts.ravel() / counts.sum())
