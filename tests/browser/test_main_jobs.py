"""Both main jobs, from the officer's phone through the laboratory and its real worker back to that phone."""

import hashlib
import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser.driving import usability_faults
from tests.browser.test_forgers import BUSIEST_FORGERS_FAULTS, Thumb
from tests.browser.test_loops import crops_of, examine, open_case

pytestmark = pytest.mark.browser


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, name):
    press(page, name, "link")


def from_home(page, section, name):
    page.goto("/")
    sheet = page.locator(".sheet", has=page.get_by_role("heading", name=section, exact=True))
    sheet.get_by_role("link", name=name).first.click()


def request_and_assign(officer, supervisor, question):
    follow(officer, "Request an examination")
    officer.get_by_label("Question").fill(question)
    press(officer, "Send the request")
    expect(officer.get_by_text("The laboratory has your request")).to_be_visible()
    from_home(supervisor, "Waiting to be assigned", question)
    follow(supervisor, "Assign")
    supervisor.get_by_label("Examiner").select_option(
        label="Demo Examiner (Demonstration Document Laboratory)"
    )
    press(supervisor, "Assign")
    expect(supervisor.locator(".state.is-assigned")).to_be_visible()


def submit(examiner):
    press(examiner, "Submit for review")
    expect(examiner.get_by_text("The report is with the supervisors")).to_be_visible()


def release(supervisor):
    follow(supervisor, "Release")
    press(supervisor, "Release the report")
    expect(supervisor.get_by_text("The report is released.")).to_be_visible()


def download(officer, title):
    """The text of the PDF that reaches the officer, which has to match the hash on its page."""
    from_home(officer, "Released reports", title)
    with officer.expect_download() as saved:
        follow(officer, "Download the PDF")
    pdf = saved.value.path().read_bytes()
    expect(officer.get_by_text(hashlib.sha256(pdf).hexdigest())).to_be_visible()
    assert usability_faults(officer) == []
    text = " ".join(
        " ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)
    )
    assert "DRAFT" not in text
    assert "every person, document and case here is made up" in text
    return text


def test_a_licence_seized_at_the_roadside_ends_in_a_released_report(visit):
    officer, examiner, supervisor = visit("officer", phone=True), visit("examiner"), visit("supervisor")
    question, title = "Who made the licence from the night patrol?", "The licence from the night patrol"
    thumb = Thumb(officer)
    thumb.tap("Vesperia Driving licence 2019", "link")
    thumb.answer(BUSIEST_FORGERS_FAULTS)
    thumb.tap("Record the seizure")
    thumb.answer(BUSIEST_FORGERS_FAULTS)
    thumb.tap("Save and compare")
    expect(officer.get_by_role("heading", name="A known signature")).to_be_visible()
    seizure = officer.url
    request_and_assign(officer, supervisor, question)

    examiner.goto(seizure)
    follow(examiner, "Give a verdict")
    examiner.get_by_label("Counterfeit").check()
    examiner.get_by_label("Grounds").fill("The microprint is a row of dots.")
    press(examiner, "Save the verdict")
    expect(examiner.get_by_role("link", name="The link, as it was weighed")).to_be_visible()
    follow(examiner, "Document models")
    follow(examiner, "Vesperia · Driving licence · 2019")
    examiner.wait_for_url(re.compile(r"/document-models/\d+/$"))
    examiner.goto(f"{examiner.url}lattice/")
    expect(examiner.locator("[data-node]").first).to_be_visible()

    from_home(examiner, "Assigned to you", question)
    follow(examiner, "Draft the report")
    examiner.get_by_label("Title").fill(title)
    examiner.get_by_label("Your opinion").fill("The licence is counterfeit, and its maker is known.")
    assert usability_faults(examiner) == []
    press(examiner, "Save the draft")
    submit(examiner)
    assert officer.request.get(examiner.url).status == 404

    from_home(supervisor, "Reports to review", title)
    supervisor.get_by_text("Comment on the opinion").click()
    supervisor.get_by_role("textbox", name="Comment on the opinion").fill("A series names no maker.")
    supervisor.locator("#opinion").get_by_role("button", name="Add the comment").click()
    follow(supervisor, "Return")
    press(supervisor, "Return the report")
    expect(supervisor.get_by_text("The report is back with its examiner.")).to_be_visible()

    from_home(examiner, "Your reports in progress", title)
    expect(examiner.locator("#opinion")).to_contain_text("A series names no maker.")
    follow(examiner, "Edit the report")
    examiner.get_by_label("Your opinion").fill("The licence is counterfeit, and belongs to a known series.")
    press(examiner, "Save")
    submit(examiner)

    from_home(supervisor, "Reports to review", title)
    expect(supervisor.locator(".changes ins").first).to_contain_text("belongs to a known series")
    assert usability_faults(supervisor) == []
    release(supervisor)

    text = download(officer, title)
    for words in (question, "belongs to a known series", "a row of dots", "support to the proposition"):
        assert words in text
    assert "names no maker" not in text
    follow(officer, question)
    expect(officer.locator(".state.is-answered")).to_be_visible()


def test_the_loops_of_a_letter_end_in_a_released_likelihood_ratio(visit):
    officer, examiner, supervisor = visit("officer", phone=True), visit("examiner"), visit("supervisor")
    question, title = "Did Σοφία Иванова write the note?", "The note on the windscreen"
    case = open_case(officer, title)
    request_and_assign(officer, supervisor, question)

    examine(examiner, case, "Likelihood ratio from crops")
    examiner.get_by_label("Crops from the questioned document").set_input_files(list(crops_of(31, seed=1)))
    examiner.get_by_label("Crops from the suspect's writing").set_input_files(list(crops_of(31, seed=2)))
    press(examiner, "Weigh the loops")
    expect(examiner.locator(".answer")).to_contain_text("support for the same writer")
    conclusion = examiner.locator(".answer .lead").inner_text()
    press(examiner, "Put in the report")
    examiner.get_by_label("Your opinion").fill("The loops support the proposition that she wrote it.")
    press(examiner, "Save")
    submit(examiner)

    from_home(supervisor, "Reports to review", title)
    expect(supervisor.locator(".report-finding")).to_contain_text(conclusion)
    expect(supervisor.get_by_text("Reported in 4.1")).to_be_visible()
    assert usability_faults(supervisor) == []
    assert supervisor.evaluate("[...document.querySelectorAll('figure img')].every(img => img.naturalWidth)")
    release(supervisor)

    text = download(officer, title)
    assert re.sub(r"\s", "", conclusion) in re.sub(r"\s", "", text)
    for words in (question, "Figure 1", "loops.evaluate", "loops.measure", "Demo Supervisor"):
        assert words in text
