"""Every page: axe at WCAG 2.2 AA, the keyboard, a phone's width and a silent console.

The pages come from the URL table, so a new one is tried without being listed here.
"""

from functools import cache

import pytest
from django.urls import resolve, reverse
from playwright.sync_api import expect

from apps.portal.parts import Endpoint, Resource, parts
from tests.access.routes import EXPECTED, PATH_VALUES, ROUTES
from tests.authenticator import code
from tests.browser.driving import AXE, keyboard_faults, open_page, overflow, sign_in, usability_faults
from tests.installation import PASSWORD, Caller, until

pytestmark = pytest.mark.browser

ROLES = ("officer", "examiner", "supervisor", "administrator")
PHONE, TABLET = {"width": 360, "height": 740}, {"width": 768, "height": 1024}
NOT_PAGES = {"loopset-table", "healthz", "api-schema", "mfa_download_recovery_codes"}


def routes_of(resource):
    model = resource.model._meta.model_name
    endpoints = [endpoint.name for endpoint in parts(Endpoint) if endpoint.on is resource.model]
    routes = (f"{model}-list", f"{model}-detail", *endpoints)
    return [route for route in routes if route in ROUTES and route not in NOT_PAGES]


def faults_of(page):
    faults, size = usability_faults(page) + keyboard_faults(page), page.viewport_size
    page.set_viewport_size(TABLET if page.locator(".workbench").count() else PHONE)
    faults += overflow(page)
    page.set_viewport_size(size)
    return faults


@pytest.fixture(scope="module")
def desks(browser, demonstration):
    """A page for each role, the officer's on a phone, once the demonstration's analyses have ended."""
    examiner, errors = Caller(demonstration, "examiner"), []
    until(
        lambda: not any(examiner.get("analyses", state=state)["results"] for state in ("queued", "running")),
        "the analyses",
    )
    Caller(demonstration, "administrator").post("accounts/invite", name="Awaited", is_officer=True)
    examiner.post("document-models/import", files={"file": ("awaited.csv", b"id,a,b\nd1,1,0\n")})
    opened = {role: open_page(browser, demonstration.url, errors, role == "officer") for role in ROLES}
    for page in opened.values():
        page.add_init_script(path=AXE)  # Quicker than sending it to each page.
    yield {role: sign_in(page, demonstration.account(role)) for role, page in opened.items()}, errors
    for page in opened.values():
        page.context.close()


@cache
def rows_of(page, slug):
    listed = page.request.get(f"/api/{slug}/?page_size=500")
    return sorted(listed.json()["results"] if listed.ok else [], key=lambda row: row["id"])


def addresses(route, page, resource):
    """For a row's own page, one row in each state and of each method; for any other, the first that has it."""
    if not ROUTES[route]:
        return [reverse(route, kwargs=PATH_VALUES.get(route))]
    found = {}
    for row in rows_of(page, resource.slug):
        look = (
            (row.get("state"), row.get("method"), not row.get("scan")) if route.endswith("-detail") else None
        )
        address = reverse(route, kwargs=PATH_VALUES.get(route, {}) | {"pk": row["id"]})
        if look not in found and page.request.head(address).ok:
            found[look] = address
    return list(found.values())


@pytest.mark.parametrize(
    "resource", [one for one in parts(Resource) if routes_of(one)], ids=lambda one: one.slug
)
def test_the_pages_of_a_resource_are_usable(desks, resource):
    (pages, errors), faults = desks, []
    errors.clear()
    for route in routes_of(resource):
        for role in (role for role in ROLES if role in EXPECTED[route]):
            if found := addresses(route, pages[role], resource):
                break
        else:
            faults.append(f"{route}: the demonstration has no row to show it with")
        for address in found:
            assert pages[role].goto(address).ok, address
            expect(pages[role].locator("main [aria-busy=true]")).to_have_count(0)
            faults += faults_of(pages[role])
    assert faults + errors == []


def test_the_checks_notice_a_bad_page(browser):
    page = open_page(browser, None, [])
    page.set_content(
        """<html lang="en"><title>Bad</title><img src="data:,"><p style="width: 500px">Wide</p>
        <span role="button">Mouse only</span><a href="#" style="outline: none">Unmarked</a>"""
    )
    found = " ".join(faults_of(page))
    page.context.close()
    for fault in ("image-alt", "wider than 360", "out of reach: <span", "shows no focus: <a"):
        assert fault in found


def test_the_home_pages_are_usable(desks):
    pages, errors = desks
    errors.clear()
    for page in pages.values():
        page.goto("/")
        assert faults_of(page) + errors == []


def test_the_pages_of_signing_in_are_usable_and_no_page_is_left_untried(browser, demonstration):
    errors, tried = [], set()
    page = open_page(browser, demonstration.url, errors)

    def tries(route=None):
        if route:
            assert page.goto(reverse(route)).ok
        page.wait_for_load_state()
        errors.extend(faults_of(page))
        tried.add(resolve(page.evaluate("location.pathname")).url_name)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    invited = Caller(demonstration, "administrator").post("accounts/invite", name="Invented", is_officer=True)
    page.goto(invited["link"])
    tries()
    page.get_by_label("User name").fill("invented")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    press("Create the account")
    tries("account_reauthenticate")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press("Confirm")
    tries("mfa_activate_totp")
    page.get_by_label("Authenticator code").fill(code(page.locator("#key").inner_text()))
    press("Activate")
    tries()
    for route in ("mfa_index", "mfa_reauthenticate", "mfa_generate_recovery_codes", "mfa_deactivate_totp"):
        tries(route)
    for route in ("home", "account_change_password", "account_inactive", "account_logout"):
        tries(route)
    page.context.clear_cookies()
    tries("account_login")
    page.get_by_label("Username").fill("invented")
    page.get_by_label("Password").fill(PASSWORD)
    press("Sign in")
    tries()
    page.context.close()
    assert errors == []
    of_resources = {route for resource in parts(Resource) for route in routes_of(resource)}
    assert tried == {route for route in ROUTES if not route.startswith("api:")} - of_resources - NOT_PAGES
