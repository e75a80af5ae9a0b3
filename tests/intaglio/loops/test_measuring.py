import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.morphology import skeletonize

from intaglio.errors import BadInput
from intaglio.loops import Procedure, area_mm2, explain, measure_loops, plausible_dpi, ruler_dpi
from intaglio.loops.fourier import describe

T = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
CIRCLE = np.exp(1j * T)
OVAL = (1 + 0.2 * np.cos(2 * T)) * CIRCLE
LINE = np.linspace(0, 1, 400)
# The curve, its area, and its coefficients up to the fourth that are not zero.
SHAPES = {
    "circle": (CIRCLE, np.pi, {"a0": 1}),
    "oval": (OVAL, 1.02 * np.pi, {"a0": 1, "a2": 0.2}),
    "turned oval": (OVAL * np.exp(1j * np.pi / 6), 1.02 * np.pi, {"a0": 1, "a2": 0.1, "b2": 0.173205}),
    "three lobes": ((1 + 0.1 * np.sin(3 * T)) * CIRCLE, 1.005 * np.pi, {"a0": 1, "b3": 0.1}),
    "mixed": (
        (1 + 0.15 * np.cos(2 * T) - 0.1 * np.sin(2 * T) + 0.05 * np.cos(4 * T)) * CIRCLE,
        1.0175 * np.pi,
        {"a0": 1, "a2": 0.15, "b2": -0.1, "a4": 0.05},
    ),
    "ellipse": (
        1.2 * np.cos(T) + 0.6j * np.sin(T),
        0.72 * np.pi,
        {"a0": 0.823728, "a2": 0.278618, "a4": 0.069999},
    ),
    "square": (
        0.8 * CIRCLE / np.maximum(abs(np.cos(T)), abs(np.sin(T))),
        2.56,
        {"a0": 0.898049, "a4": -0.125735},
    ),
    "egg": (
        (1 + 0.2 * np.cos(2 * T) + 0.1 * np.cos(3 * T)) * CIRCLE,
        1.025 * np.pi,
        {"a0": 0.999609, "a1": -0.028270, "a2": 0.205704, "a3": 0.091714, "a4": -0.006199},
    ),
}


def expected(name):
    _, area, terms = SHAPES[name]
    return np.array([terms.get(f"{series}{k}", 0) for series in "ab" for k in range(5)]) / np.sqrt(area)


def coefficients(loop):
    return np.concatenate([loop.a, loop.b])


def polygon(curve):
    return np.column_stack([curve.real, curve.imag])


def band(inner, degrees):
    arc = np.exp(1j * np.radians(np.linspace(-degrees / 2, degrees / 2, 1000)))
    spoke = inner + (1 - inner) * LINE
    return np.concatenate([arc, spoke[::-1] * arc[-1], inner * arc[::-1], spoke * arc[0]])


def codes(remarks):
    return [remark.code for remark in remarks]


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("direction", [1, -1])
def test_exact_curves_give_their_known_coefficients(name, direction):
    shape = describe(polygon(SHAPES[name][0][::direction]))
    assert coefficients(shape) == pytest.approx(expected(name), abs=5e-6)
    assert shape.area == pytest.approx(SHAPES[name][1], rel=1e-5)


@given(st.integers(0, 127), st.floats(0.01, 100), st.complex_numbers(max_magnitude=50))
def test_turning_adds_to_each_phase_while_size_and_place_change_nothing(steps, size, place):
    curve, angle = SHAPES["egg"][0], steps * 2 * np.pi / 128
    before, after = describe(polygon(curve)), describe(polygon(curve * size * np.exp(1j * angle) + place))
    turned = (before.a + 1j * before.b) * np.exp(1j * angle * np.arange(5))
    assert after.a + 1j * after.b == pytest.approx(turned, abs=1e-7)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(
    ("radius", "pen", "error", "area_error"),
    [(100, 9, 0.002, 0.002), (40, 5, 0.003, 0.004), (20, 5, 0.006, 0.013), (10, 3, 0.018, 0.04)],
)
def test_drawn_shapes_are_measured_to_a_fraction_of_a_pixel(draw, name, radius, pen, error, area_error):
    (loop,) = measure_loops(draw(SHAPES[name][0], radius=radius, pen=pen)).loops
    assert coefficients(loop) == pytest.approx(expected(name), abs=error)
    assert loop.area_px == pytest.approx(SHAPES[name][1] * radius**2, rel=area_error)


def test_colour_light_ink_and_padding_change_nothing(draw):
    grey = draw(SHAPES["turned oval"][0], grey=True)
    (plain,) = measure_loops(grey).loops
    share = grey[..., None] / 255
    blue_on_cream = (share * [245, 235, 200] + (1 - share) * [40, 60, 170]).astype(np.uint8)
    for found in (
        measure_loops(blue_on_cream),
        measure_loops(255 - grey, Procedure(light_ink=True)),
        measure_loops(np.pad(grey, ((3, 90), (200, 0)), constant_values=255)),
        measure_loops(grey > 127),
    ):
        assert coefficients(found.loops[0]) == pytest.approx(coefficients(plain), abs=0.001)


def test_uneven_light_grain_and_a_pale_upstroke_do_not_break_a_loop(draw):
    ink = np.pad(1 - draw(OVAL, grey=True) / 255, 30)
    ink[:, :60] *= 0.5
    light = np.linspace(130, 245, ink.shape[1])[::-1]
    picture = light * (1 - 0.7 * ink) + np.random.default_rng(0).normal(0, 3, ink.shape)
    (loop,) = measure_loops(picture.clip(0, 255).astype(np.uint8)).loops
    assert coefficients(loop) == pytest.approx(expected("oval"), abs=0.002)


def test_thinned_input_is_taken_as_it_is(draw):
    thin = ~skeletonize(draw(OVAL) < 128)
    for procedure in (Procedure(thinned=True), Procedure()):
        (loop,) = measure_loops(thin, procedure).loops
        assert coefficients(loop) == pytest.approx(expected("oval"), abs=0.003)


@pytest.mark.parametrize("tail", [1 + LINE, 1 - 0.7 * LINE, 1 + 1j * LINE], ids=["out", "in", "tangent"])
def test_tails_are_dropped(draw, tail):
    (loop,) = measure_loops(draw(CIRCLE, tail)).loops
    assert coefficients(loop) == pytest.approx(expected("circle"), abs=0.002)
    assert not loop.warnings


def test_pinholes_dots_and_a_tight_crop_do_not_matter(draw):
    picture = draw(CIRCLE, np.zeros(1), pen=9)[9:-9, 9:-9]
    picture[3:5, 44:46] = 255
    found = measure_loops(picture)
    assert not found.refused
    assert [coefficients(loop) for loop in found.loops] == [pytest.approx(expected("circle"), abs=0.003)]


def test_a_figure_eight_gives_two_loops(draw):
    found = measure_loops(draw(CIRCLE + 1j, 0.7 * CIRCLE - 0.7j))
    areas = sorted(loop.area_px / 40**2 / np.pi for loop in found.loops)
    assert areas == pytest.approx([0.49, 1], rel=0.02)
    assert codes(found.loops[0].warnings) == ["several"]


def test_lines_are_given_in_the_pictures_own_coordinates(draw):
    picture = np.pad(draw(SHAPES["turned oval"][0]), ((30, 0), (70, 0)), constant_values=255)
    (loop,) = measure_loops(picture).loops
    for line in (loop.centre_line, loop.reconstruction):
        x, y = line.round().astype(int).T
        assert (picture[y, x] == 0).all()


def test_an_open_loop_is_refused_with_its_gap_and_closed_only_on_request(draw):
    picture = draw(CIRCLE[abs(T - np.pi / 4) > 0.15])
    for found in (measure_loops(picture), measure_loops(picture, close_gap=3)):
        assert (found.loops, codes(found.refused)) == ([], ["open"])
        assert "upper right" in found.refused[0].reason
    (loop,) = measure_loops(picture, close_gap=10).loops
    assert codes(loop.warnings) == ["gap_closed"]
    assert coefficients(loop) == pytest.approx(expected("circle"), abs=0.005)


def test_an_open_loop_is_found_beside_a_closed_curl_but_not_on_a_page(draw):
    picture = draw(CIRCLE[abs(T - np.pi / 4) > 0.15], 0.25 * CIRCLE - 1.25)
    found = measure_loops(picture)
    assert codes(found.refused) == ["open"]
    assert "beside_open" in codes(found.loops[0].warnings)
    curl, bridged = measure_loops(picture, close_gap=10).loops
    assert bridged.area_px == pytest.approx(16 * curl.area_px, rel=0.1)
    assert not measure_loops(np.tile(picture, (1, 4))).refused


def test_the_open_bay_of_an_e_is_no_loop(draw):
    found = measure_loops(draw(CIRCLE[1.9 * np.pi > T], 2 * LINE - 1))
    assert (len(found.loops), found.refused) == (1, [])


def test_each_loop_that_cannot_be_described_has_its_reason(draw):
    pictures = {
        "blank": np.random.default_rng(0).integers(240, 250, (40, 40), np.uint8),
        "filled": draw(CIRCLE, radius=8, pen=18),
        "tiny": draw(CIRCLE, radius=3, pen=2),
        "centre_outside": draw(band(0.7, 300), radius=80),
        "open": draw(LINE),
        "inverted": 255 - draw(CIRCLE),
        "crowded": np.tile([[True, False], [False, True]], (110, 110)),
    }
    for code, picture in pictures.items():
        found = measure_loops(picture)
        assert (found.loops, codes(found.refused)) == ([], [code])


def test_small_and_doubling_loops_are_measured_with_a_warning(draw):
    assert codes(measure_loops(draw(CIRCLE, radius=7, pen=3)).loops[0].warnings) == ["coarse"]
    hooked = (1 + 0.4 * np.cos(3 * T)) * np.exp(1j * (T + 0.6 * np.cos(3 * T)))
    assert codes(measure_loops(draw(hooked, radius=60)).loops[0].warnings) == ["not_star_shaped"]


@given(st.integers(0, 10**6), st.integers(1, 40), st.floats(0.1, 0.9), st.booleans())
def test_any_picture_gives_finite_loops_or_a_reason(seed, side, ink, thinned):
    noise = np.random.default_rng(seed).random((side, 30)) > ink
    found = measure_loops(
        noise.repeat(1 + seed % 4, 0).repeat(1 + seed % 3, 1), Procedure(thinned=thinned), 5
    )
    assert found.loops or found.refused
    assert all(np.isfinite(coefficients(loop)).all() for loop in found.loops)


def test_the_phase_of_the_second_harmonic_is_the_slant():
    shape = describe(polygon(SHAPES["turned oval"][0]))
    second = explain(shape.a, shape.b)[1]
    assert (second.name, second.phase_degrees) == ("elongation", pytest.approx(30, abs=0.01))
    assert second.amplitude == pytest.approx(0.2 / np.sqrt(1.02 * np.pi), abs=1e-5)


def test_sizes_become_millimetres_only_with_a_plausible_resolution():
    assert [plausible_dpi(dpi) for dpi in (None, 1, 72, 96, 300)] == [None, None, None, None, 300]
    assert area_mm2(100, ruler_dpi(pixels=500, millimetres=50)) == pytest.approx(1)
    with pytest.raises(BadInput, match="resolution"):
        ruler_dpi(pixels=1, millimetres=50)


def test_more_harmonics_than_the_angles_carry_are_refused():
    with pytest.raises(BadInput, match="1 to 8 harmonics"):
        Procedure(harmonics=9, samples=16)


def test_a_procedure_is_found_by_its_own_name_only():
    for procedure in (Procedure(), Procedure(6, 64, thinned=True)):
        assert Procedure.named(procedure.name, procedure.harmonics) == procedure
    assert Procedure.named("ForensicDocument, 128 angles") is None
