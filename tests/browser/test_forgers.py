import json
from uuid import uuid4

import pypdfium2
import pytest
from playwright.sync_api import expect

from apps.forgers.demo import licence
from tests.browser.driving import sign_in, usability_faults

pytestmark = pytest.mark.browser
BUSIEST_FORGERS_FAULTS = {
    "Coat of arms",
    "Ten years' validity",
    "Microprint",
    "Ghost portrait",
    "Field numbers",
}


class Thumb:
    """Counts the officer's taps."""

    def __init__(self, page):
        self.page, self.taps = page, 0

    def tap(self, name, role="button"):
        self.taps += 1
        self.page.get_by_role(role, name=name).first.tap()

    def answer(self, faults):
        """Answer checks as they come, until another screen shows."""
        asked = self.page.locator(".asked:visible [data-name]")
        expect(asked).to_be_visible()
        while asked.count():
            self.tap("Fails" if asked.inner_text() in faults else "Passes")


def start(visit):
    page = visit("officer", phone=True)
    thumb = Thumb(page)
    thumb.tap("Vesperia Driving licence 2019", "link")
    return page, thumb


def change_hands(page, account):
    page.context.clear_cookies()
    sign_in(page, account)


def wait_for_the_lattice(page):
    """Until it is drawn on a page that awaits no analysis, and so will not reload itself."""
    expect(page.locator("main:has([data-node]):not(:has([data-progress]))")).to_be_visible()


def seizures_numbered(page, number):
    return page.request.get(f"/api/seizures/?q={number}").json()["results"]


def test_an_officer_finds_a_forgery_and_its_series_in_few_taps(visit):
    page, thumb = start(visit)
    expect(page.locator(".asked:visible .enlarged")).to_be_visible()
    assert usability_faults(page) == []
    thumb.answer(BUSIEST_FORGERS_FAULTS)
    expect(page.get_by_role("heading", name="Suspected false")).to_be_visible()
    assert thumb.taps <= 5
    assert usability_faults(page) == []
    thumb.tap("Record the seizure")
    thumb.answer(BUSIEST_FORGERS_FAULTS)
    assert usability_faults(page) == []
    thumb.tap("Save and compare")
    expect(page.get_by_role("heading", name="A known signature")).to_be_visible()
    assert thumb.taps <= 20
    assert page.locator("td:nth-child(2) .result:not(.is-unexamined)").count() == 11
    expect(page.get_by_text("Demo Border Officer").first).to_be_visible()
    assert usability_faults(page) == []
    page.get_by_role("link", name="Request an examination").tap()
    page.get_by_role("button", name="Send the request").tap()
    expect(page.get_by_text("The laboratory has your request")).to_be_visible()


def test_a_document_that_passes_is_never_called_genuine(visit):
    page, thumb = start(visit)
    thumb.answer(set())
    expect(page.get_by_role("heading", name="No known forgery fault was found")).to_be_visible()
    assert thumb.taps <= 5  # So one that fails only the last check of the list takes no more.
    thumb.tap("Make the remaining checks")
    while not page.get_by_role("button", name="Test").count():
        thumb.tap("Passes")
    page.get_by_role("textbox").fill("\n".join(licence.zone()).replace("900131", "900130"))
    thumb.tap("Test")
    expect(page.get_by_text("The check digit of the date of birth")).to_be_visible()
    assert usability_faults(page) == []
    thumb.tap("Fails")
    expect(page.locator("[data-reason]")).to_have_text("Machine-readable zone")


def test_a_double_tap_a_lost_page_and_a_dropped_connection_lose_and_repeat_nothing(visit, demonstration):
    page, thumb = start(visit)
    passes = page.get_by_role("button", name="Passes")
    expect(passes).to_be_enabled()
    passes.evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("[data-count]")).to_contain_text("Check 2 of")
    thumb.tap("Fails")
    thumb.tap("Record the seizure")
    thumb.tap("Skip the rest")
    number = uuid4().hex
    page.get_by_role("textbox", name="Document number").fill(number)
    page.locator("#camera").set_input_files(
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": licence.back()}
    )
    page.evaluate(
        "import('/static/js/forgers/drafts.js').then(drafts => drafts.addressesWithDrafts(''))"
    )  # Written.
    check = page.url
    change_hands(page, demonstration.account("examiner"))
    page.goto(check)
    expect(page.locator("[data-count]")).to_contain_text("Check 1 of")
    assert page.locator("[data-photos] img").count() == 0
    change_hands(page, demonstration.account("officer"))
    thumb.tap("Continue a check that this device has not sent", "link")
    thumb.tap("Continue with that document")
    expect(page.get_by_role("textbox", name="Document number")).to_have_value(number)

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(body="<html>Welcome to this wireless network")

    page.route("**/api/**/record-seizure/", lose_the_answer, times=1)
    thumb.tap("Save and compare")
    expect(page.get_by_text("No connection. Your entries are kept")).to_be_visible()
    expect(page.get_by_role("heading", name="Too few checks to link it")).to_be_visible()
    expect(page.get_by_role("link", name="a.jpg")).to_be_visible()
    assert len(seizures_numbered(page, number)) == 1


def test_the_examiners_pages_are_usable_and_the_card_fits_one_sheet(visit):
    page = visit("examiner")
    page.goto("/document-models/")
    page.get_by_role("link", name="Vesperia · Driving licence · 2019").click()
    model = page.url
    faults = usability_faults(page)
    for part in ("statistics/", "closure/", "advisory/", "add-check/", "card/"):
        page.goto(model + part)
        faults += usability_faults(page)
    assert len(pypdfium2.PdfDocument(page.pdf(format="A4"))) == 1
    page.goto("/series/")
    page.locator("tbody a").first.click()
    expect(page.get_by_text("Invented Seller 1").first).to_be_visible()
    assert faults + usability_faults(page) == []


def test_the_lattice_is_explored_and_its_address_keeps_the_view(visit):
    page = visit("examiner")
    page.goto("/document-models/")
    page.get_by_role("link", name="Vesperia · Driving licence · 2019").click()
    page.goto(page.url + "lattice/")
    wait_for_the_lattice(page)
    expect(page.locator("[data-status]")).to_contain_text("An overview")
    page.get_by_label("Check or document").fill("title let")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("[data-list] a").first).to_be_visible()
    assert usability_faults(page) == []
    page.get_by_role("button", name="Show its neighbours").click()
    expect(page.locator("[data-status]")).to_contain_text("A neighbourhood")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save as SVG").click()
    assert "✓ Title lettering" in saved.value.path().read_text()

    page.get_by_label("Show").select_option(label="Failures only")
    page.reload()
    expect(page.get_by_label("Show")).to_have_value("failures")
    page.go_back()
    expect(page.locator("[data-status]")).to_contain_text("A neighbourhood")
    expect(page.get_by_label("Show")).to_have_value("mixed")


@pytest.mark.data
def test_tealady_is_imported_and_its_lattice_drawn(visit, data):
    expected = json.loads((data / "contexts" / "expected.json").read_text())["tealady.cxt"]
    page = visit("examiner")
    page.goto("/document-models/")
    page.get_by_role("link", name="Import signatures").click()
    page.get_by_label("File").set_input_files(data / "contexts" / "tealady.cxt")
    page.get_by_role("button", name="Show the preview").click()
    expect(page.get_by_text("18 documents and 14 checks")).to_be_visible()
    assert usability_faults(page) == []
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text(f"18 forgeries form {expected['mixed']['concepts']:,} concepts")).to_be_visible()
    wait_for_the_lattice(page)
    for kind, counts in (
        ("Reproduced and failed", expected["mixed"]),
        ("Reproduced only", expected["classic"]),
    ):
        page.get_by_label("Show").select_option(label=kind)
        expect(page.locator("[data-node]")).to_have_count(counts["concepts"])
        expect(page.locator("[data-drawing] line")).to_have_count(counts["cover_edges"])
