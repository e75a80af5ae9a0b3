import pytest
from playwright.sync_api import expect

from intaglio.disclosure.verification import verify
from tests.browser.driving import usability_faults

pytestmark = pytest.mark.browser


def test_a_supervisor_discloses_without_the_interviews_and_erases_a_case(visit):
    page = visit("supervisor")
    page.get_by_role("link", name="Invented Defence Expert").click()
    page.get_by_role("link", name="Approve", exact=True).click()
    page.get_by_label("Seizures: interviews").check()
    page.get_by_label("Why items are withheld").fill("Protects an informant")
    faults = usability_faults(page)
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("The bundle is ready.")).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download the bundle").click()
    verified = verify(saved.value.path())
    assert (verified.outcome, [one["item"] for one in verified.withheld]) == ("ok", ["Seizures: interviews"])
    expect(page.get_by_text(verified.sha256)).to_be_visible()

    page.goto("/erasures/?state=waiting")
    number = page.locator(".rows a").last.inner_text()
    page.get_by_role("link", name=number).click()
    expect(page.get_by_text("People (1)")).to_be_visible()
    faults += usability_faults(page)
    page.get_by_role("link", name="Approve and erase").click()
    page.get_by_label("Type the case's number").fill(number)
    page.get_by_role("button", name="Approve and erase").click()
    expect(page.get_by_text("The case has been erased.")).to_be_visible()
    page.goto(f"/audit/?case={number}")
    expect(page.get_by_role("link", name="Erased: erasure")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Invented Traveller")
    assert faults + usability_faults(page) == []
