"""Waits show, uploads can be stopped, and nothing that was typed or chosen is lost meanwhile."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.driving import sign_in, usability_faults
from tests.installation import Caller
from tests.world import picture

pytestmark = pytest.mark.browser


@pytest.fixture
def upload(visit, demonstration):
    """The page that adds files to a new exhibit, and a function that lists them."""
    examiner = Caller(demonstration, "examiner")
    case = examiner.post("cases/open", title="Waiting")["id"]
    exhibit = examiner.post(f"cases/{case}/add-exhibit", kind="other", description="Letter")["id"]
    page = visit("examiner")
    page.goto(f"/exhibits/{exhibit}/add-files/")
    return page, lambda: [one["name"] for one in examiner.get("files", exhibit=exhibit)["results"]]


def choose(page, **contents):
    files = [
        {"name": f"{name}.png", "mimeType": "image/png", "buffer": one} for name, one in contents.items()
    ]
    page.locator("[type=file]").set_input_files(files)


def send(page):
    page.locator("main form .btn-primary").click()


def test_a_slow_upload_shows_its_progress_and_can_be_stopped_and_sent_again(upload):
    page, stored = upload
    line = page.context.new_cdp_session(page)
    speed = {"offline": False, "latency": 0, "downloadThroughput": -1}
    line.send("Network.emulateNetworkConditions", speed | {"uploadThroughput": 20_000})
    choose(page, scan=picture().read() + bytes(3_000_000))
    send(page)
    sign = page.locator("[data-waiting]")
    expect(sign).to_contain_text("Sending")
    assert 0 < sign.locator("progress").evaluate("bar => bar.value") < 1
    assert usability_faults(page) == []
    sign.get_by_role("button", name="Stop").click()
    expect(sign).to_be_hidden()
    assert stored() == []

    line.send("Network.emulateNetworkConditions", speed | {"uploadThroughput": -1})
    send(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Letter")
    assert stored() == ["scan.png"]


def test_a_batch_that_the_server_is_reading_can_be_stopped(upload, demonstration):
    page, stored = upload
    choose(page, **{name: picture(dpi=(300 + place,) * 2).read() for place, name in enumerate("abc")})
    sign = page.locator("[data-waiting]")
    with closing(sqlite3.connect(demonstration.folder / "intaglio.sqlite3", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")  # Keeps the server at its first file.
        send(page)
        expect(sign).to_contain_text("Working")
        with page.expect_response("**/api/accounts/stop/"):
            sign.get_by_role("button", name="Stop").click()
        expect(sign).to_contain_text("Stopping")
    expect(page.locator(".alert-warning")).to_contain_text("Files left out, from the end: 2.")
    assert stored() == ["a.png"]


def test_a_refused_upload_names_the_cause_and_keeps_the_file_chosen(upload):
    page, stored = upload
    choose(page, cut=picture().read()[:200])
    send(page)
    expect(page.locator("[data-errors]")).to_contain_text("cut.png")
    expect(page.locator("[data-errors]")).to_be_focused()
    assert page.locator("[type=file]").evaluate("input => input.files[0].name") == "cut.png"
    assert stored() == []


def test_the_page_after_an_upload_warns_of_the_file_that_was_left_out(upload):
    page, stored = upload
    choose(page, scan=picture().read(), cut=picture().read()[:200])
    send(page)
    expect(page.locator(".alert-warning")).to_contain_text("cut.png")
    assert stored() == ["scan.png"]


def test_an_upload_after_a_time_out_goes_through_once_signed_in_again(upload, demonstration):
    page, stored = upload
    choose(page, scan=picture().read())
    page.context.clear_cookies(name="sessionid")
    send(page)
    expect(page.get_by_role("alert")).to_contain_text("You were signed out")
    sign_in(page.context.new_page(), demonstration.account("examiner"))
    send(page)
    expect(page.get_by_role("link", name="scan.png")).to_be_visible()
    assert stored() == ["scan.png"]


def test_the_sign_of_a_download_goes_when_the_file_comes(upload):
    page, _ = upload
    choose(page, scan=picture().read())
    send(page)
    page.get_by_role("link", name="scan.png").click()
    with page.expect_download():
        page.get_by_role("link", name="Download the original").click()
    page.wait_for_timeout(1000)
    expect(page.locator("[data-waiting]")).to_be_hidden()


def test_a_page_on_which_someone_has_typed_does_not_load_itself_again(visit):
    page, state = visit("examiner"), {"state": "running"}
    box = '<section data-progress="/following"><progress></progress></section></main>'

    def with_progress(route):
        answer = route.fetch()
        route.fulfill(response=answer, body=answer.text().replace("</main>", box))

    page.route("**/cases/", with_progress)
    page.route("**/following", lambda route: route.fulfill(json=state))
    page.goto("/cases/")
    page.get_by_label("Words").fill("half a name")
    state["state"] = "done"
    expect(page.get_by_role("link", name="Show the result")).to_be_visible()
    expect(page.get_by_label("Words")).to_have_value("half a name")
