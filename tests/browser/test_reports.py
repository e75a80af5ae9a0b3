import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser.driving import usability_faults

pytestmark = pytest.mark.browser


def test_the_returned_draft_takes_the_workers_findings_and_prints_them(visit):
    page = visit("examiner", phone=True)
    page.goto("/reports/?state=returned")
    page.get_by_role("link", name="Suspect banknotes at the Port Example market").click()
    expect(page.get_by_text("Which notes?")).to_be_visible()
    report, faults = page.url, usability_faults(page)
    page.get_by_role("link", name="genuine or forged?").first.click()
    conclusion = page.locator(".answer .lead").inner_text()
    page.get_by_role("button", name="Put in the report").click()
    expect(page).to_have_url(report)
    expect(page.locator(".changes")).to_contain_text("genuine or forged?")
    assert faults + usability_faults(page) == []
    with page.expect_download() as saved:
        page.get_by_role("link", name="Preview the PDF").click()
    text = "".join(one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(saved.value.path()))
    assert "".join(conclusion.split()) in "".join(text.split())


def test_the_report_in_review_is_current_and_quotes_its_validation(visit):
    page = visit("supervisor")
    page.goto("/reports/?state=submitted")
    page.get_by_role("link", name="letter").first.click()
    expect(page.get_by_text("In this background's validation").first).to_be_attached()
    expect(page.get_by_text("Some findings are out of date")).to_have_count(0)
