"""Throw-away PostgreSQL and Redis on loopback. `python -m tests.servers COMMAND...` runs a command on both."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis

from tests.installation import free_port


def postgresql_programs():
    """Debian keeps the server's programs off PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(initdb).parent if initdb else None


def missing_programs():
    found = {"PostgreSQL": postgresql_programs(), "Redis": shutil.which("redis-server")}
    return [name for name, program in found.items() if not program]


class Server:
    """A process that a fault test can kill and start again."""

    def __init__(self, url, command, probe, **options):
        self.url, self.command, self.probe, self.options = url, command, probe, options

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        for _ in range(1200):
            with suppress(psycopg.OperationalError, redis.RedisError):
                return self.probe(self.url)
            time.sleep(0.1)
        raise RuntimeError(f"{self.command[0]} did not start")

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()


@contextmanager
def postgresql(*settings):
    as_user = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
    programs, port, password = postgresql_programs(), free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory(prefix="intaglio-postgresql-") as folder:
        Path(folder, "password").write_text(password)
        if as_user:
            shutil.chown(folder, **as_user)
        cluster = ["-D", "cluster", "-U", "intaglio", "-E", "UTF8", "--no-locale", "--no-sync"]
        initdb = [programs / "initdb", *cluster, "--auth=scram-sha-256", "--pwfile=password"]
        subprocess.run(initdb, check=True, capture_output=True, cwd=folder, **as_user)
        command = [programs / "postgres", "-D", "cluster", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        url = f"postgresql://intaglio:{password}@127.0.0.1:{port}/postgres"
        command += [f"--{setting}" for setting in settings]
        with Server(
            url, command, lambda url: psycopg.connect(url).close(), cwd=folder, **as_user
        ).running() as server:
            yield server


@contextmanager
def redis_server():
    port, password = free_port(), secrets.token_hex(12)
    command = [
        "redis-server",
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
        "--requirepass",
        password,
    ]
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    with Server(url, command, lambda url: redis.from_url(url).ping()).running() as server:
        yield server


def main(command):
    if missing := missing_programs():
        print(f"SKIPPED the tests on PostgreSQL and Redis. Not installed: {', '.join(missing)}")
        return 1 if os.environ.get("SKIPS_FAIL") else 0
    with postgresql("fsync=off") as database, redis_server() as broker:
        return subprocess.call(
            command, env=os.environ | {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
