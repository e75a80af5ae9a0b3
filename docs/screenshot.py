"""Takes the README's screenshot from a running demonstration: python -m docs.screenshot URL DATA_FOLDER"""

import io
import json
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.browser.driving import open_page, sign_in

MARGIN = 24


def picture(page: Page) -> Image.Image:
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(2000)
    return Image.open(io.BytesIO(page.screenshot()))


def main(url: str, folder: Path) -> None:
    accounts = {one["role"]: one for one in json.loads((folder / "demo-accounts.json").read_text())}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        desk = sign_in(open_page(browser, url, []), accounts["examiner"])
        first = desk.request.get("/api/handwritten-pages/?page_size=500").json()["results"][-1]
        desk.goto(f"/handwritten-pages/{first['id']}/")
        phone = sign_in(open_page(browser, url, [], phone=True), accounts["officer"])
        phone.set_viewport_size({"width": 400, "height": 860})
        phone.get_by_role("link", name="Vesperia Driving licence 2019").first.tap()
        left, right = picture(desk), picture(phone)
    both = Image.new("RGB", (left.width + right.width + 3 * MARGIN, left.height + 2 * MARGIN), "#c9d3cf")
    both.paste(left, (MARGIN, MARGIN))
    both.paste(right, (left.width + 2 * MARGIN, MARGIN))
    both.save(Path(__file__).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
