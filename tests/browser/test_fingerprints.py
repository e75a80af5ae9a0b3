import pytest
from playwright.sync_api import expect

from tests.browser.driving import usability_faults
from tests.prints import print_file

pytestmark = pytest.mark.browser


def as_chosen(upload):
    return {"name": upload.name, "mimeType": "image/png", "buffer": upload.read()}


def test_examiner_screens_prints_then_confirms_one_result_and_rejects_another(visit):
    page = visit("examiner")
    page.goto("/cases/open/")
    page.get_by_label("Title").fill("Two fingertips")
    page.get_by_role("button", name="Open a case").click()
    page.get_by_role("button", name="Examine", exact=True).click()
    page.get_by_role("link", name="Screen a person's ten fingerprints").click()
    assert usability_faults(page) == []
    page.get_by_label("All the prints at once").set_input_files(as_chosen(print_file("left", "thumb")))
    page.get_by_label("Right middle finger").set_input_files(as_chosen(print_file(alteration="obliteration")))
    page.get_by_role("button", name="Screen for alteration").click()

    expect(
        page.get_by_text("1 of the 2 prints screened appears altered: Right middle finger.")
    ).to_be_visible()
    expect(page.locator(".print-terms")).to_contain_text("non-commercial")
    assert usability_faults(page) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.get_by_label("Confirm Left thumb").check()
    page.get_by_role("button", name="Confirm the ticked results").click()

    page.get_by_role("link", name="Reject… Right middle finger").click()
    assert usability_faults(page) == []
    page.get_by_label("I reject it").check()
    page.get_by_label("What you find").select_option("none")
    page.get_by_label("What you saw").fill("A wet patch.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The examiner finds no alteration in any of the 2 prints.")).to_be_visible()


def test_supervisor_reads_the_card_and_a_sheet_on_a_phone(visit):
    page = visit("supervisor", phone=True)
    page.goto("/print-sets/")
    page.get_by_role("row").filter(has_text="Invented Traveller 2").get_by_role("link").click()
    expect(page.get_by_text("The left and right hands appear to be swapped.")).to_be_visible()
    assert usability_faults(page) == []
    page.get_by_role("link", name="Model cards").click()
    page.locator("main table a").first.click()
    expect(page.get_by_role("heading", name="Terms")).to_be_visible()
    assert usability_faults(page) == []
