import re

import pytest
from playwright.sync_api import expect

from tests.authenticator import code
from tests.browser.driving import open_page, usability_faults
from tests.installation import serving
from tests.prints import print_file

pytestmark = pytest.mark.browser
PASSWORD = "four unrelated words here"


def test_an_empty_installation_takes_its_first_user_from_the_link_to_a_result(browser, tmp_path):
    errors = []
    with serving(tmp_path / "empty") as installation:
        page = open_page(browser, installation.url, errors, phone=True)
        page.goto(re.search(r"http\S+/welcome/\S+", installation.log.read_text())[0])
        errors += usability_faults(page)
        page.get_by_label("Name of your unit").fill("Laboratory")
        page.get_by_label("Full name").fill("First User")
        page.get_by_label("User name").fill("first")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create the account").click()

        page.get_by_label("Authenticator code").fill(code(page.locator("#key").inner_text()))
        errors += usability_faults(page)
        page.get_by_role("button", name="Activate").click()
        page.get_by_role("link", name="Continue").click()

        steps = page.get_by_role("region", name="Getting started")
        steps.get_by_role("link", name="Open your first case").click()
        page.get_by_label("Title").fill("<script>alert(1)</script>")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("C-000001 · <script>alert(1)</script>")
        expect(steps.get_by_text("Done")).to_have_count(3)
        errors += usability_faults(page)

        steps.get_by_role("link", name="Screen one fingerprint").click()
        scan = print_file(alteration="obliteration")
        page.locator("[type=file]").set_input_files(
            {"name": scan.name, "mimeType": "image/png", "buffer": scan.read()}
        )
        page.get_by_role("button", name="Screen for alteration").click()
        page.get_by_role("link", name="Read the terms and limits").click()
        page.get_by_label("I accept").check()
        page.get_by_role("button", name="Accept").click()
        page.get_by_role("button", name="Screen with the active model").click()
        expect(page.locator(".answer .lead")).to_contain_text(re.compile("appears altered", re.I))

        page.goto("/")
        expect(page.get_by_role("heading", name="Your work")).to_be_visible()
        expect(steps).to_have_count(0)
        page.context.close()
    assert errors == []
