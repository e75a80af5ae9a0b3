"""Driving a page as a person would, and checking that they could."""

import shutil
from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def chromium():
    """Its path, or None. The headless shell does the same work for much less."""
    return next(
        filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None
    )


def open_page(browser, url, errors, phone=False):
    size = {"width": 360, "height": 740} if phone else {"width": 1360, "height": 860}
    # Without transitions, axe never meets a colour on its way to another.
    page = browser.new_context(
        base_url=url, viewport=size, has_touch=phone, reduced_motion="reduce"
    ).new_page()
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
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate(RUN_AXE, WCAG)
    faults = [f"{page.url}: {rule['id']} at {rule['nodes'][0]['html'][:160]}" for rule in found]
    return faults + overflow(page)


def overflow(page):
    is_wider = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return [f"{page.url}: wider than {page.viewport_size['width']} px"] if is_wider else []


def keyboard_faults(page):
    """Press Tab until the focus has gone round: every control is reached, shows its focus and lets it go."""
    stops = page.evaluate(WATCH_FOCUS)
    for _ in range(0, 5 * stops + 10, 10):  # A date has a stop for each of its parts.
        for _ in range(10):
            page.keyboard.down("Tab")
        if not page.evaluate("unreached.size"):
            break
    page.keyboard.up("Tab")
    faults = page.evaluate(
        "[...[...unreached].map(one => ['out of reach', one]), ...[...unmarked].map(one => ['shows no focus', one])]"
        ".map(([fault, one]) => `${fault}: ${one.outerHTML.slice(0, 160)}`)"
    )
    return [f"{page.url}: {fault}" for fault in faults]


# At the foot of the page, where a bar that sticks to the window covers no control.
RUN_AXE = """async (tags) => {
  const from = scrollY;
  scrollTo(0, document.documentElement.scrollHeight);
  const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
  scrollTo(0, from);
  return violations;
}"""

WATCH_FOCUS = """() => {
  const controls = "a[href], button, input, select, textarea, summary, [role=button], [tabindex]:not([tabindex='-1'])";
  const isOffered = (one) =>
    one.checkVisibility({ visibilityProperty: true }) && !one.matches(":disabled") && !one.closest("[inert]");
  window.unreached = new Set([...document.querySelectorAll(controls)].filter(isOffered));
  window.unmarked = new Set();
  const isMarked = (one) => one && getComputedStyle(one).outlineStyle !== "none";
  addEventListener("focusin", ({ target }) => {
    // Arrow keys move within a group of radio buttons.
    const group = target.type === "radio" ? document.getElementsByName(target.name) : [target];
    for (const one of group) unreached.delete(one);
    if (![target, ...(target.labels ?? [])].some(isMarked)) unmarked.add(target);
  });
  return unreached.size;
}"""
