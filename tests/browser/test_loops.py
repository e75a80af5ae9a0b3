import re

import pytest
from playwright.sync_api import expect

from intaglio import images
from intaglio.handwriting import made_up
from tests.browser.driving import usability_faults

pytestmark = pytest.mark.browser


def open_case(page, title):
    page.goto("/cases/open/")
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Open a case").click()
    page.wait_for_url(re.compile(r"/cases/\d+/$"))
    return page.url


def examine(page, case, choice):
    page.goto(case)
    page.get_by_role("button", name="Examine", exact=True).click()
    page.get_by_role("link", name=choice).click()


def crops_of(hand, seed):
    written = made_up.write(hand, "o o o o o o o o", seed=seed)
    for number, letter in enumerate(written.letters):
        left, top, right, bottom = letter.box
        crop = images.png(written.pixels[top:bottom, left:right], written.dpi)
        yield {"name": f"{seed}-{number}.png", "mimeType": "image/png", "buffer": crop}


def test_crops_are_weighed_and_a_loop_left_out_is_reported(visit):
    page = visit("examiner")
    examine(page, open_case(page, "Made-up crops"), "Likelihood ratio from crops")
    page.get_by_label("Crops from the questioned document").set_input_files(list(crops_of(31, seed=1)))
    page.get_by_label("Crops from the suspect's writing").set_input_files(list(crops_of(31, seed=2)))
    faults = usability_faults(page)
    page.get_by_role("button", name="Weigh the loops").click()
    expect(page.locator(".answer")).to_contain_text("support for the same writer")
    faults += usability_faults(page)
    assert (
        page.evaluate("[...document.querySelectorAll('figure img')].filter(img => img.naturalWidth).length")
        == 4
    )

    ratio = page.url
    page.get_by_role("link", name=re.compile("Loops of .* Unknown writer")).click()
    faults += usability_faults(page)
    page.locator(".loop-tiles .is-used a").first.click()
    faults += usability_faults(page)
    page.get_by_role("link", name="Leave this loop out").click()
    page.get_by_label("Reason").fill("A crease runs through it")
    page.get_by_role("button", name="Leave this loop out").click()
    expect(page.get_by_text("The loop is left out.")).to_be_visible()
    page.goto(ratio)
    page.get_by_role("button", name="Weigh again").click()
    expect(page.get_by_role("cell", name="A crease runs through it")).to_be_visible()
    assert faults == []


def test_a_ranked_writer_of_another_case_goes_on_to_a_ratio(visit):
    page = visit("examiner", phone=True)
    page.goto("/cases/?q=Anonymous+letter+Rook")
    page.get_by_role("link", name="Anonymous letter to the Rook Hotel").click()
    page.get_by_role("link", name=re.compile("^Known writers ranked")).last.click()
    runner_up = page.locator("details.candidate").nth(1)
    runner_up.locator("summary").click()
    runner_up.get_by_role("link", name="Likelihood ratio").click()
    page.get_by_role("button", name="Weigh the loops").click()
    expect(page.locator(".answer")).to_contain_text("found by a database search")
    assert usability_faults(page) == []


@pytest.mark.data
def test_half_of_marquiss_writer_1_supports_the_other_half_and_not_writer_2(visit, data):
    page = visit("examiner")

    def send_table():
        page.get_by_label("Table", exact=True).set_input_files(data / "loops" / "character_o.csv")
        page.get_by_label("Procedure").fill("ForensicDocument")
        page.get_by_label("Unit of length").fill("px of the Lausanne scans")
        page.get_by_role("button", name="Import", exact=True).click()

    page.goto("/backgrounds/import/")
    page.get_by_label("Name", exact=True).fill("Lausanne, letter o")
    send_table()
    expect(page.locator(".answer")).to_contain_text("554 loops of 13 writers")

    case = open_case(page, "Marquis's writers")
    for writer, part in (("1", "The first half"), ("1", "The second half"), ("2", "All")):
        examine(page, case, "Import a table of loops")
        page.get_by_label(re.compile("^Writer")).fill(writer)
        page.get_by_label("Of those rows, take").select_option(label=part)
        send_table()
        expect(page.locator(".answer")).to_contain_text("loops are used")

    for reference, supported in (
        ("writer 1, second half", "the same writer"),
        ("writer 2", "different writers"),
    ):
        examine(page, case, "Likelihood ratio of two sets of loops")
        page.get_by_label("Questioned loops").select_option(label="character_o.csv, writer 1, first half")
        page.get_by_label("Reference loops").select_option(label=f"character_o.csv, {reference}")
        page.get_by_role("button", name="Weigh the loops").click()
        expect(page.locator(".answer")).to_contain_text(f"support for {supported}")
        expect(page.get_by_text("Without the people in the case, 11 writers remain.")).to_be_visible()
