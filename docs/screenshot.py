"""Takes the manual's pictures from a demonstration of its own: python -m docs.screenshot [NAME...]

It needs Chromium. A picture that cannot be taken is named, and the others go on.
"""

import io
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import Error, sync_playwright

from tests.browser.driving import chromium, open_page, sign_in
from tests.installation import Caller, serving, until

FOLDER = Path(__file__).with_name("pictures")
BACKDROP, MARGIN = "#c9d3cf", 20
BUSIEST_FORGERS_FAULTS = re.compile("Coat of arms|Ten years|Microprint|rosette|Ghost portrait|Field numbers")


class Visit:
    def __init__(self, browser, installation):
        self.browser, self.installation, self.api = browser, installation, Caller(installation, "examiner")
        self.desks = {}

    def phone(self):
        page = self._signed_in("officer", phone=True)
        page.get_by_role("link", name="Driving licence").first.tap()
        page.get_by_role("button", name="Passes").wait_for()
        return page

    def desk(self, role, address, height=800):
        if role not in self.desks:
            self.desks[role] = self._signed_in(role)
        self.desks[role].set_viewport_size({"width": 1280, "height": height})
        assert self.desks[role].goto(address).ok, f"{address} does not open"
        return self.desks[role]

    def first(self, resource, **words):
        """The address of the oldest row whose fields hold these words."""
        rows = self.api.get(resource, page_size=500)["results"]
        ids = [row["id"] for row in rows if all(words[field] in row[field] for field in words)]
        assert ids, f"The demonstration has no {resource} with {words}"
        return f"/{resource}/{min(ids)}/"

    def _signed_in(self, role, phone=False):
        page = open_page(self.browser, self.installation.url, [], phone)
        return sign_in(page, self.installation.account(role))


def window(page):
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(1500)  # Tiles fade in after they have loaded.
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def content(page):
    """The page without its menus, cut near the foot of the window where least is drawn."""
    whole, box = window(page), page.locator("main").bounding_box()
    picture = whole.crop((box["x"], box["y"], box["x"] + box["width"], whole.height))
    edges = (abs(np.diff(np.asarray(picture.convert("L"), int))) > 20).sum(axis=1)
    busy = np.convolve(edges, np.ones(16), "same")
    bottom = min(range(picture.height - 150, picture.height - 8), key=lambda row: (busy[row] // 100, -row))
    return side_by_side(picture.crop((0, 0, picture.width, bottom)), margin=1)


def side_by_side(*pictures, margin=MARGIN):
    width = sum(one.width + margin for one in pictures) + margin
    joined = Image.new("RGB", (width, max(one.height for one in pictures) + 2 * margin), BACKDROP)
    left = margin
    for one in pictures:
        joined.paste(one, (left, margin))
        left += one.width + margin
    return joined


def overview(visit):
    desk, phone = visit.desk("examiner", visit.first("handwritten-pages")), visit.phone()
    phone.set_viewport_size({"width": 380, "height": 800})
    return side_by_side(window(desk), window(phone))


def roadside(visit):
    def answer_checks():
        asked = page.locator(".asked:visible [data-name]")
        asked.wait_for()
        while asked.count():
            fails = BUSIEST_FORGERS_FAULTS.search(asked.inner_text())
            page.get_by_role("button", name="Fails" if fails else "Passes").first.tap()

    page = visit.phone()
    check = window(page)
    answer_checks()
    false = window(page)
    page.get_by_role("button", name="Record the seizure").first.tap()
    answer_checks()
    page.get_by_role("button", name="Save and compare").tap()
    page.get_by_role("heading", name="A known signature").wait_for()
    return side_by_side(check, false, window(page))


def case(visit):
    page = visit.desk("examiner", visit.first("cases", title="Anonymous letter"), 860)
    page.locator("main").get_by_role("button", name="Examine").first.click()
    return content(page)


def lattice(visit):
    page = visit.desk("examiner", visit.first("document-models") + "lattice/", 1240)
    page.locator("main svg circle").first.wait_for()
    return content(page)


def shown(role, height, resource="", below="", **words):
    """A picture of one page, on which nothing needs doing, in a window of that height."""
    return lambda visit: content(
        visit.desk(role, (visit.first(resource, **words) if resource else "/") + below, height)
    )


PICTURES = {
    "overview": overview,
    "case": case,
    "lattice": lattice,
    "workbench": shown("examiner", 800, "handwritten-pages"),
    "ranking": shown("examiner", 900, "analyses", method="handwriting.identify"),
    "ratio": shown("examiner", 880, "likelihood-ratios", title="Invented Writer 7"),
    "fingerprints": shown("examiner", 1000, "print-sets"),
    "banknote": shown("examiner", 860, "analyses", title="Note 1"),
    "supervisor": shown("supervisor", 820),
    "review": shown("supervisor", 860, "reports", state="submitted"),
    "accounts": shown("administrator", 590, below="accounts/"),
    "roadside": roadside,  # Last, since it records a seizure.
}


def take(installation, names):
    """Return the names of the pictures that could not be taken."""
    FOLDER.mkdir(exist_ok=True)
    failed = []
    with sync_playwright() as playwright:
        visit = Visit(playwright.chromium.launch(executable_path=chromium()), installation)
        until(
            lambda: not any(visit.api.get("analyses", state=at)["results"] for at in ("queued", "running")),
            "the demonstration's analyses",
        )
        for name in names:
            try:
                PICTURES[name](visit).save(FOLDER / f"{name}.webp", quality=88, method=6)
            except (Error, AssertionError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                failed.append(name)
    return failed


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PICTURES):
        sys.exit(f"There is no picture {unknown.pop()}. Choose from {', '.join(PICTURES)}.")
    with TemporaryDirectory() as folder, serving(Path(folder) / "demonstration", "--demo") as demonstration:
        failed = take(demonstration, sys.argv[1:] or PICTURES)
    if failed:
        sys.exit(f"Not taken: {', '.join(failed)}.")
