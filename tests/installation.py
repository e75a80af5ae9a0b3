"""A real installation in a folder of its own, on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import requests

PRODUCT_SETTINGS = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "INTAGLIO_")
PROGRAM = (sys.executable, "-m", "config.cli")
PASSWORD = "four unrelated words here"
PERSONAL = "Zq7secret"
"""Put into names, titles and files, to be looked for where it must not be."""


@dataclass
class Installation:
    url: str
    folder: Path
    process: subprocess.Popen
    log: Path

    def account(self, role):
        return next(
            one for one in json.loads((self.folder / "demo-accounts.json").read_text()) if one["role"] == role
        )


class Caller:
    """A program that uses the API with one of the demonstration's tokens."""

    def __init__(self, installation, role):
        self.url, self.session = installation.url, requests.Session()
        self.session.headers["Authorization"] = f"Token {installation.account(role)['token']}"

    def get(self, path, **query):
        return self._answer(self.session.get(f"{self.url}/api/{path}/", params=query, timeout=120))

    def post(self, path, files=None, **fields):
        body = {"data": fields, "files": files} if files else {"json": fields}
        return self._answer(self.session.post(f"{self.url}/api/{path}/", timeout=120, **body))

    def _answer(self, response):
        if response.status_code != 200:
            said = f"{response.url}: {response.status_code} {response.text[:500]}"
            raise requests.HTTPError(said, response=response)
        return response.json() if response.headers["Content-Type"] == "application/json" else response.content


class Person(Caller):
    """Someone who opens a one-time link, and then uses pages and API with a browser's cookies."""

    def __init__(self, link, username, authority=True, **entries):
        self.url, self.session = link.partition("/sign-in/")[0], requests.Session()
        self.session.trust_env, self.session.verify = False, authority
        self.session.headers["Origin"] = self.url
        self.submit(link, username=username, password=PASSWORD, again=PASSWORD, **entries).raise_for_status()

    def submit(self, address, **entries):
        """Open a form's page and send it."""
        self.session.get(address, timeout=120).raise_for_status()
        token = {"csrfmiddlewaretoken": self.session.cookies["csrftoken"]}
        page = self.session.post(address, token | entries, timeout=120)
        self.session.headers["X-CSRFToken"] = self.session.cookies["csrftoken"]
        return page


def staff(printed, authority=True):
    """The two people of a small laboratory, from the link that a first start printed."""
    link = re.search(r"http\S+/welcome/\S+", printed)[0]
    head = Person(
        link, "head", authority, unit_name="Laboratory", name=f"Head {PERSONAL}", is_supervisor="on"
    )
    invited = head.post("accounts/invite", name=f"Examiner {PERSONAL}", is_officer=True, is_examiner=True)
    return Person(invited["link"], "examiner", authority), head


def until(condition, what, seconds=600):
    """Wait for a true value. The limit only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.2)
    return value


def isolated(*command):
    """The command with mounts of its own and no network but loopback, or None where that is not permitted."""
    prefix = [
        "unshare",
        "--map-root-user",
        "--net",
        "--mount",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
        return [*prefix, *map(str, command)]
    return None


def intaglio(*arguments, **settings):
    command = [*PROGRAM, *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=600)


def free_ports(count):
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def free_port():
    return free_ports(1)[0]


def environment(**settings):
    return {
        name: value for name, value in os.environ.items() if not name.startswith(PRODUCT_SETTINGS)
    } | settings


def wait_until_healthy(url, process, log, seconds=600):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(OSError), urlopen(f"{url}/healthz", timeout=5):
            return
        time.sleep(0.2)
    raise AssertionError(f"The server did not become healthy:\n{log.read_text()}")


@contextmanager
def serving(folder, *options, program=PROGRAM, **settings):
    port, log = free_port(), folder.with_suffix(".log")
    command = [*program, "serve", "--port", str(port), "--data", str(folder), *options]
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment(**settings))
    try:
        wait_until_healthy(f"http://127.0.0.1:{port}", process, log)
        yield Installation(f"http://127.0.0.1:{port}", folder, process, log)
    finally:
        process.terminate()
        process.wait(30)
