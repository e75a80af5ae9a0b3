"""Doing a job in a running installation, as a program does and as a browser does."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup

from tests.installation import Person


def wait_for(condition: Callable[[], object]) -> None:
    """Ask less often as time passes, so that asking adds little to the wait and little to the load."""
    start = time.monotonic()
    while not condition():
        waited = time.monotonic() - start
        assert waited < 600, "Waited ten minutes in vain."
        time.sleep(0.02 + waited / 25)


class Api:
    def __init__(self, person: Person) -> None:
        self.person = person

    def send(self, action: str, files: Any = None, **fields: Any) -> str:
        """Perform an action, and return the address of its row."""
        row = self.person.post(action, files, **fields)
        return f"{row['resource']}/{row['id']}"

    def read(self, address: str) -> None:
        self.person.get(address)

    def settle(self) -> None:
        """Wait until the workers have nothing left to do."""
        states = ("queued", "running", "queued")  # One that ends may queue another.
        wait_for(lambda: not any(self.person.get("analyses", state=state)["results"] for state in states))
        failed = self.person.get("analyses", state="failed")["results"]
        assert not failed, failed

    def do(self, action: str, files: Any = None, **fields: Any) -> str:
        """From the request to the finished result."""
        address = self.send(action, files, **fields)
        self.settle()
        self.read(address)
        return address


class Pages(Api):
    """Opens the form, sends it as it came but for the entries, and loads the result with its pictures."""

    def send(self, action: str, files: Any = None, **fields: Any) -> str:
        url = f"{self.person.url}/{action}/"
        entries = {}
        for field in self._open(url).select("main form[method=post] :is(input, select, textarea)[name]"):
            if field.name == "select":
                chosen = (
                    field.select("[selected]") or field.select("option")[: not field.has_attr("multiple")]
                )
                entries[field["name"]] = [option["value"] for option in chosen]
            elif field.name == "textarea":
                entries[field["name"]] = [field.text.strip()]
            elif field.has_attr("checked") or field.get("type") not in ("checkbox", "radio", "file"):
                entries.setdefault(field["name"], []).append(
                    field.get("value", "on" * field.has_attr("checked"))
                )
        answer = self.person.session.post(url, entries | fields, files=files, allow_redirects=False)
        assert answer.is_redirect, BeautifulSoup(answer.text, "html.parser").main.get_text(" ", strip=True)
        return urlsplit(answer.headers["Location"]).path.strip("/")

    def read(self, address: str) -> None:
        url = f"{self.person.url}/{address}/"
        for picture in self._open(url).select("img[src^='/']:not([loading=lazy])"):
            self.person.session.get(urljoin(url, picture["src"])).raise_for_status()

    def _open(self, url: str) -> BeautifulSoup:
        page = self.person.session.get(url)
        page.raise_for_status()
        return BeautifulSoup(page.text if "html" in page.headers["Content-Type"] else "", "html.parser")
