"""A real installation in a folder of its own, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import requests

PRODUCT_SETTINGS = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "INTAGLIO_")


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
        assert response.status_code == 200, f"{response.url}: {response.status_code} {response.text[:500]}"
        return response.json() if response.headers["Content-Type"] == "application/json" else response.content


def intaglio(*arguments, **settings):
    command = [sys.executable, "-m", "config.cli", *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=600)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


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
def serving(folder, *options, **settings):
    port, log = free_port(), folder.with_suffix(".log")
    command = [
        sys.executable,
        "-m",
        "config.cli",
        "serve",
        "--port",
        str(port),
        "--data",
        str(folder),
        *options,
    ]
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment(**settings))
    try:
        wait_until_healthy(f"http://127.0.0.1:{port}", process, log)
        yield Installation(f"http://127.0.0.1:{port}", folder, process, log)
    finally:
        process.terminate()
        process.wait(30)
