import pytest
from playwright.sync_api import expect

from tests.banknotes import reference_table, scan
from tests.browser.driving import usability_faults

pytestmark = pytest.mark.browser


def upload(file):
    return {"name": file.name, "mimeType": "application/octet-stream", "buffer": file.read()}


def examine(page, what):
    page.goto("/cases/open/")
    page.get_by_label("Title").fill("Notes from a till")
    page.get_by_role("button", name="Open a case").click()
    page.get_by_role("button", name="Examine", exact=True).click()
    page.get_by_role("link", name=what).click()


def test_examiner_imports_a_table_and_judges_a_note_against_it(visit):
    page = visit("examiner")
    page.goto("/banknote-sets/import/")
    page.get_by_label("Table", exact=True).set_input_files(upload(reference_table()))
    page.get_by_label("“real” in “class” (30 of the notes)").check()
    page.get_by_label("Currency").fill("XXX")
    page.get_by_label("Denomination").fill("5")
    faults = usability_faults(page)
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".answer")).to_contain_text("No model made fewer errors")
    expect(page.get_by_role("img", name="Map of the set")).to_be_visible()
    name = page.get_by_role("heading", level=1).inner_text()

    examine(page, "Judge a banknote from measurements")
    page.get_by_label("Reference set").select_option(label=name)
    page.get_by_role("spinbutton", name="width", exact=True).fill("10.1")
    page.get_by_role("spinbutton", name="weight", exact=True).fill("-0.2")
    faults += usability_faults(page)
    page.get_by_role("button", name="Judge").click()
    expect(page.locator(".answer")).to_contain_text(": forged.")
    assert faults + usability_faults(page) == []


def test_region_is_marked_by_pointer_and_by_keyboard(visit):
    page = visit("examiner")
    examine(page, "Judge a banknote from a scan")
    page.get_by_label("Scan", exact=True).set_input_files(upload(scan("inkjet", 77)))
    page.get_by_role("button", name="Go on to mark it").click()
    sides = [page.locator(f"input[name={side}]") for side in ("x", "y", "width", "height")]
    expect(sides[0]).to_have_value("130")  # Where the reference notes have it.

    surface = page.get_by_role("application", name="Marked region")
    surface.click()  # The middle of a scan of 360 by 380 pixels.
    assert [int(side.input_value()) for side in sides] == pytest.approx([80, 90, 200, 200], abs=1)
    before = [int(side.input_value()) for side in sides]
    for key in ["ArrowRight"] * 12 + ["ArrowDown"] * 15 + ["Control+ArrowRight", "Shift+ArrowLeft"]:
        surface.press(key)
    assert [int(side.input_value()) - was for side, was in zip(sides, before, strict=True)] == [49, 60, -4, 0]
    assert usability_faults(page) == []
    page.get_by_role("button", name="Judge", exact=True).click()
    expect(page.locator(".answer")).to_contain_text(": forged.")
