import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from intaglio import images
from intaglio.handwriting import made_up
from tests.browser.driving import usability_faults
from tests.browser.workbench import add_handwriting

pytestmark = pytest.mark.browser
WRITTEN = made_up.write(3, "a good day\nto row", seed=77, ruled=True)
SCAN = images.png(WRITTEN.pixels, WRITTEN.dpi)


def middle(letter):
    return np.mean(letter.outline, axis=0)


def test_examiner_cuts_characters_and_goes_from_the_ranking_to_a_chart(visit):
    page = visit("examiner")
    bench = add_handwriting(page, "Cutting", SCAN)
    for letter in WRITTEN.letters[:8]:
        bench.click(middle(letter))
        page.keyboard.press(letter.character)
    page.keyboard.type(" t o r o w")  # Space picks the next shape.
    assert bench.characters() == "agooddaytorow"
    page.keyboard.press("Control+Z")  # As with Caps Lock.
    assert bench.characters() == "agooddaytoro"
    page.keyboard.insert_text("ñ")
    page.keyboard.press("Space")  # No shape is left, so the selection stays.
    page.keyboard.press("w")
    bench.click(middle(WRITTEN.letters[0]))
    page.keyboard.type("*.")
    first = bench.samples()[0]
    assert (first["distinctive"], first["allograph"] is None) == (True, False)
    assert bench.characters() == "agooddaytorow"
    assert page.locator("#navigator canvas").bounding_box()["width"] > 200
    assert usability_faults(page) == []

    page.get_by_role("link", name="Go to the writer").click()
    page.get_by_role("link", name="Rank the known writers").click()
    page.get_by_label("Reason for the search").fill("Who wrote the note?")
    page.get_by_role("button", name="Rank the known writers").click()
    expect(page.locator(".candidate").first).to_contain_text("Invented Writer 3")
    assert usability_faults(page) == []
    page.get_by_role("button", name="Comparison chart").first.click()
    row = page.locator("form.chart-row", has=page.get_by_role("heading", name="o", exact=True))
    before = row.locator(".overlaid").get_attribute("src")
    row.locator("label").nth(1).click()
    expect(row.locator(".overlaid")).not_to_have_attribute("src", before)
    assert usability_faults(page) == []


def test_a_tablet_cuts_by_keyboard_alone_and_at_any_rotation_and_a_colleague_sees_it(visit):
    page = visit("examiner")
    page.set_viewport_size({"width": 768, "height": 1024})
    bench = add_handwriting(page, "Keys", SCAN)
    shape = np.array(bench.get("shapes")["outlines"][1])
    pixel = 100 / (bench.on_screen((100, 0))[0] - bench.on_screen((0, 0))[0])
    page.keyboard.type("  #")
    for key in ("ArrowLeft", "ArrowUp", "Shift+ArrowRight", "Shift+ArrowDown", "Shift+ArrowDown"):
        page.keyboard.press(key)
    page.keyboard.type("g#o<q")  # The second frame starts beside the first.
    first, second = bench.samples()
    drawn = [shape.min(axis=0) - 3 * pixel, shape.max(axis=0) + np.array([0, 3 * pixel])]
    assert np.allclose(first["outline"][::2], drawn, atol=0.1)
    assert np.allclose(second["outline"][0], first["outline"][1], atol=0.1)
    assert bench.characters() == "qo"

    page.get_by_role("radio", name="Move").focus()
    page.keyboard.press("ArrowLeft")  # Round to the ruler.
    page.keyboard.press("#")
    expect(page.locator("[data-part=length]")).to_have_text(re.compile(r"mm · \d+ px"))
    assert usability_faults(page) == []

    colleague = visit("supervisor", phone=True)
    colleague.goto(page.url)
    page.get_by_text("Rectangle", exact=True).click()
    letter = WRITTEN.letters[4]
    left, top, right, bottom = letter.box
    page.get_by_label("Angle in degrees").fill("90")
    page.get_by_role("button", name="Whole page").click()
    bench.drag([(left, bottom), (right, top)])
    page.keyboard.press("d")
    page.get_by_text("Freehand").click()
    bench.drag(WRITTEN.letters[5].outline)
    page.keyboard.press("d")
    rectangle, freehand = bench.samples()[2:]

    crop = Image.open(
        io.BytesIO(page.request.get(f"/api/handwriting-samples/{rectangle['id']}/picture/").body())
    )
    expected = np.rot90(WRITTEN.pixels[top:bottom, left:right], -1)
    assert np.corrcoef(np.ravel(crop.resize(expected.shape[::-1])), expected.ravel())[0, 1] > 0.6
    assert np.abs(np.min(freehand["outline"], axis=0) - WRITTEN.letters[5].box[:2]).max() < 3
    expect(colleague.locator("[data-part=count]")).to_have_text("4")

    bench.drag(WRITTEN.letters[3].outline)
    page.get_by_label("Cut as").select_option("word")
    page.get_by_label("Cut as").focus()
    page.keyboard.type("scowl\n\n")  # Its letters begin the other kinds, and the second Enter has no text.
    assert [bench.samples()[-1][name] for name in ("kind", "character")] == ["word", "scowl"]

    page.get_by_text("Ruler", exact=True).click()
    bench.drag([(100, 100), (500, 100)])
    expect(page.locator("[data-part=length]")).to_have_text(re.compile(r"^25\.\d+ mm"))
    page.get_by_label("its true length").fill("50.8")
    page.get_by_role("button", name="Set the resolution").click()
    expect(page.locator("[data-part=resolution]")).to_have_text(re.compile(r"^(199|200).*ruler"))
