"""Cutting, tiles, proposals and plates."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from intaglio import images
from intaglio.handwriting import made_up, plates, tiles
from intaglio.handwriting.cutting import Cut
from intaglio.handwriting.letterforms import FORMS
from intaglio.handwriting.proposals import propose

NOISE = np.random.default_rng(0).integers(0, 256, (90, 120), dtype=np.uint8)


def cut(page, outline, rotation=0):
    height, width = page.shape
    drawn = Cut.checked(outline, rotation, width, height)
    return drawn.pixels(lambda box: page[box[1] : box[3], box[0] : box[2]], width, height)


@given(st.integers(0, 100), st.integers(0, 70), st.integers(4, 20), st.integers(4, 20), st.integers(-4, 4))
def test_a_rectangle_at_right_angles_keeps_every_pixel(left, top, width, height, quarters):
    outline = [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]
    expected = np.rot90(NOISE[top : top + height, left : left + width], -quarters)
    assert np.array_equal(cut(NOISE, outline, 90 * quarters), expected)


@given(st.floats(-360, 360))
def test_a_crop_shows_what_the_turned_page_showed(degrees):
    smooth = ndimage.gaussian_filter(NOISE.astype(float), 3)
    page = np.rint(255 * (smooth - smooth.min()) / np.ptp(smooth)).astype(np.uint8)
    turn = np.exp(-1j * np.radians(round(degrees, 2)))
    origin = np.round((60 + 45j) / turn) - (15 + 10j)
    corners = (origin + np.array([0, 30, 30 + 20j, 20j])) * turn
    centres = (origin + np.arange(30) + 0.5 + 1j * (np.arange(20)[:, None] + 0.5)) * turn
    expected = ndimage.map_coordinates(page.astype(float), [centres.imag - 0.5, centres.real - 0.5])
    assert np.abs(cut(page, np.c_[corners.real, corners.imag], degrees) - expected).mean() < 1.5


@pytest.mark.parametrize(("paper", "ink"), [(230, 20), (15, 240)])
def test_what_lies_outside_the_outline_or_the_page_becomes_paper(paper, ink):
    page = np.full((60, 60), paper, np.uint8)
    page[5:9, 5:9] = page[40:44, 40:44] = ink
    crop = cut(page, [(-10, -10), (55, -10), (-10, 55)])
    assert (set(crop.ravel()), (crop == ink).sum()) == ({paper, ink}, 16)


@pytest.mark.parametrize("shape", [(1, 1), (512, 513), (1025, 700, 3)])
def test_blocks_give_back_the_grey_page_and_tiles_cover_each_level(shape):
    scan = images.Scan(np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8), None)
    pieces, (height, width) = dict([*tiles.tiles_of(scan), *tiles.blocks_of(scan)]), shape[:2]
    box = (width // 3, height // 3, width, height)
    window = tiles.window(lambda *place: tiles.read_block(pieces[tiles.block_name(*place)]), box)
    assert len(pieces) == tiles.piece_count(width, height)
    assert np.array_equal(window, scan.grey[box[1] :, box[0] :])
    last = tiles.level_count(width, height) - 1
    assert Image.open(io.BytesIO(pieces[tiles.tile_name(last, 0, 0)])).size == tiles.level_size(
        width, height, last
    )


@pytest.mark.parametrize("skew", [0, 2.5, -4])
def test_each_letter_is_one_shape_on_squared_shaded_grainy_paper(skew):
    written = made_up.write(5, "just a quick jolly\ngame of 47 pigs", dpi=300)
    page = np.pad(written.pixels, 60, constant_values=made_up.PAPER)
    for start in (0, 1):
        page[start::67] = np.minimum(page[start::67], 110)
        page[:, start::210] = np.minimum(page[:, start::210], 110)
    page = np.array(Image.fromarray(page).rotate(skew, Image.Resampling.BICUBIC, fillcolor=made_up.PAPER))
    page = page * np.linspace(0.65, 1, page.shape[1]) + np.random.default_rng(0).normal(0, 3, page.shape)
    outlines = propose(page.clip(0, 255).astype(np.uint8))

    centre = complex(*page.shape[::-1]) / 2
    assert len(outlines) == len(written.letters)
    for outline, letter in zip(outlines, written.letters, strict=True):
        expected = (complex(*np.mean(letter.outline, axis=0) + 60) - centre) * np.exp(-1j * np.radians(skew))
        found = complex(*np.min(outline, axis=0) + np.max(outline, axis=0)) / 2 - centre
        # A dot that lies on a line goes with the line.
        assert abs(found - expected) < (14 if letter.character in "ij" else 6), letter


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (400, 300)])
@pytest.mark.parametrize("grain", [0, 4])
def test_bare_paper_has_no_shapes(shape, grain):
    assert propose(np.random.default_rng(0).normal(220, grain, shape).astype(np.uint8)) == []


def test_ruled_paper_alone_has_no_shapes():
    page = np.full((600, 800), 240, np.uint8)
    page[30::40] = 60
    assert propose(page) == []


def test_invented_writers_are_repeatable_and_write_every_character():
    text = "".join(FORMS)
    first, again, other = (made_up.write(writer, text, dpi=100) for writer in (1, 1, 2))
    assert "".join(letter.character for letter in first.letters) == text
    assert np.array_equal(first.pixels, again.pixels)
    assert not np.array_equal(first.pixels, other.pixels)


def test_an_overlay_is_blind_to_size_and_place():
    written = made_up.write(1, "g", dpi=600)
    crop = cut(written.pixels, written.letters[0].outline)
    larger = np.pad(
        np.kron(crop, np.ones((2, 2), np.uint8)), ((90, 0), (0, 40)), constant_values=made_up.PAPER
    )
    assert np.abs(plates.overlay(crop, larger).astype(int) - plates.overlay(crop, crop)).mean() < 1


def test_a_caption_stays_text():
    svg = ElementTree.fromstring(
        plates.plate([plates.Cell(0, 0, "<b>&Ж"), plates.Cell(0, 20, pixels=NOISE)], 2)
    )
    assert svg[0].text == "<b>&Ж"


@pytest.mark.data
def test_real_pages_have_between_one_shape_a_word_and_one_a_letter(data):
    """The London Letter has 86 words and about 400 characters."""
    for path in sorted((data / "handwriting" / "pages").glob("*_pLND_*.png")):
        assert 86 <= len(propose(images.read_image(path).grey)) <= 420, path.name
