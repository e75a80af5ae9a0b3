"""Driving a page as a person would, and checking that they could."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def open_page(browser, url, errors, phone=False):
    size = {"width": 360, "height": 740} if phone else {"width": 1360, "height": 860}
    page = browser.new_context(base_url=url, viewport=size, has_touch=phone).new_page()
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    # A refused form answers 400, and the browser logs that too.
    page.on(
        "console", lambda line: line.type == "error" and "400" not in line.text and errors.append(line.text)
    )
    return page


def sign_in(page, account):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(account["username"])
    page.get_by_label("Password").fill(account["password"])
    page.get_by_role("button", name="Sign in", exact=True).click()
    page.wait_for_url("/")
    return page


def usability_faults(page):
    """What axe finds at WCAG 2.2 AA, and whether the page is wider than its window."""
    page.wait_for_load_state()
    page.evaluate(AXE.read_text())
    found = page.evaluate("tags => axe.run({runOnly: tags, resultTypes: ['violations']})", WCAG)["violations"]
    faults = [f"{page.url}: {rule['id']} at {rule['nodes'][0]['html'][:160]}" for rule in found]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append(f"{page.url}: wider than the window")
    return faults
