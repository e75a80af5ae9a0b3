"""Throw-away servers on loopback. `python -m tests.servers COMMAND...` runs a command on PostgreSQL and Redis."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psutil
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.installation import free_port, free_ports, until


def postgresql_programs():
    """Debian keeps the server's programs off PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(initdb).parent if initdb else None


def missing_programs(*others):
    found = {"PostgreSQL": postgresql_programs(), "Redis": shutil.which("redis-server")}
    found |= {name: shutil.which(name) for name in others}
    return [name for name, program in found.items() if not program]


class Server:
    """A process that a fault test can kill and start again. `probe` raises until it serves."""

    def __init__(self, url, command, probe, log=os.devnull, **options):
        self.url, self.command, self.probe, self.log, self.options = url, command, probe, Path(log), options

    def launch(self):
        with self.log.open("a") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, **self.options)

    def wait_until_ready(self):
        def is_ready():
            assert self.process.poll() is None, f"{self.command[0]} ended:\n{self.log.read_text()[-3000:]}"
            with suppress(psycopg.OperationalError, redis.RedisError, OSError, BotoCoreError, ClientError):
                self.probe(self.url)
                return True
            return False

        until(is_ready, self.command[0])

    def start(self):
        self.launch()
        self.wait_until_ready()

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self):
        """With no warning, and with its children."""
        if self.process.poll() is not None:
            return
        self.process.send_signal(signal.SIGSTOP)  # So that it starts no child that is not listed.
        family = self.family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        until(lambda: not any(map(is_alive, family)), f"the end of {self.command[0]}")

    @contextmanager
    def running(self, *, wait=True):
        self.launch()
        try:
            if wait:
                self.wait_until_ready()
            yield self
        finally:
            self.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def postgresql(*settings, log=os.devnull):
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
        server = Server(url, command, lambda url: psycopg.connect(url).close(), log, cwd=folder, **as_user)
        with server.running():
            try:
                yield server
            finally:  # A kill would leave its shared memory behind.
                server.process.send_signal(signal.SIGINT)
                server.process.wait(120)


@contextmanager
def redis_server(log=os.devnull):
    port, password = free_port(), secrets.token_hex(12)
    command = [
        "redis-server",
        "--save",
        "",
        "--requirepass",
        password,
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    with Server(url, command, lambda url: redis.from_url(url).ping(), log).running() as server:
        yield server


@contextmanager
def seaweedfs(folder, log=os.devnull):
    """An S3 store with one empty bucket. `settings` tells Intaglio of it."""
    folder.mkdir()
    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    identity = {
        "name": "intaglio",
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    options = dict(zip(names, free_ports(len(names)), strict=True)) | {
        "ip": "127.0.0.1",
        "dir": folder,
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # The other way to elect itself takes many seconds.
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 200,
        "volume.max": 20,
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
    }
    url = f"http://127.0.0.1:{options['s3.port']}"
    once = Config(defaults_mode="standard", retries={"total_max_attempts": 1}, proxies={})
    client = boto3.client(
        "s3", "us-east-1", endpoint_url=url, aws_access_key_id=key, aws_secret_access_key=secret, config=once
    )

    def probe(url):
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="intaglio")
        client.put_object(Bucket="intaglio", Key="probe", Body=b"probe")
        client.delete_object(Bucket="intaglio", Key="probe")

    command = ["weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    with Server(url, command, probe, log, cwd=folder).running() as server:
        given = {"BUCKET": "intaglio", "ENDPOINT": url, "ACCESS_KEY": key, "SECRET_KEY": secret}
        server.client, server.settings = (
            client,
            {f"INTAGLIO_S3_{name}": value for name, value in given.items()},
        )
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
