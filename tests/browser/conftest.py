import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import chromium, open_page, sign_in

expect.set_options(timeout=120_000)  # A first analysis may have a kernel to compile.


@pytest.fixture(scope="package")
def browser():
    if not chromium():
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu"])


@pytest.fixture
def visit(browser, demonstration):
    """`visit("officer", phone=True)` is a page signed in as that role. A console error fails the test."""
    opened, errors = [], []

    def visit(role, phone=False):
        opened.append(open_page(browser, demonstration.url, errors, phone))
        return sign_in(opened[-1], demonstration.account(role))

    yield visit
    for page in opened:
        page.context.close()
    assert errors == []
