"""Pointing at places on the scan, whatever its zoom and rotation."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

TO_SCREEN = """async ([x, y]) => {
  const place = () => new DOMPoint(x, y).matrixTransform(document.querySelector("[data-draws=page]").getScreenCTM());
  for (let before = place(); ; before = place()) {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    if (place().x === before.x && place().y === before.y) return [before.x, before.y];
  }
}"""


def add_handwriting(page, title, png):
    """A new case with an unknown writer, open in the workbench."""
    page.goto("/cases/open/")
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Open a case").click()
    page.get_by_role("button", name="Examine", exact=True).click()
    page.get_by_role("link", name="Add handwriting").click()
    page.get_by_label("Scans").set_input_files({"name": "note.png", "mimeType": "image/png", "buffer": png})
    page.get_by_role("button", name="Add handwriting").click()
    return Workbench(page)


class Workbench:
    def __init__(self, page):
        self.page = page
        expect(page.locator(".workbench")).to_have_attribute("aria-busy", "false")

    def on_screen(self, point):
        """Once the view has come to rest."""
        return self.page.evaluate(TO_SCREEN, [float(value) for value in point])

    def click(self, point):
        self.page.mouse.click(*self.on_screen(point))

    def drag(self, points):
        first, *rest = [self.on_screen(point) for point in points]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def get(self, part):
        return self.page.request.get(f"/api{urlsplit(self.page.url).path}{part}/").json()

    def samples(self):
        """As the server has them."""
        expect(self.page.locator("[data-part=saving]")).to_have_text("all saved")
        return self.get("samples")["samples"]

    def characters(self):
        return "".join(sample["character"] for sample in self.samples())
