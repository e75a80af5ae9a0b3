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
