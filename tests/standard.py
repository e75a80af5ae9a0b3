"""The standard installation as plain processes: the commands of docker-compose.yml, on loopback addresses."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import requests
import yaml

from tests import servers
from tests.installation import Person, environment, free_ports, staff

ROOT = Path(__file__).parents[1]
COMPOSED = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PROGRAMS = ("caddy", "weed")
WORKERS = ("short-worker", "long-worker")
PUBLIC_HOST = (
    "127.0.0.2"  # Loopback too, but a host that Intaglio accepts only because INTAGLIO_URL names it.
)


@dataclass
class Standard:
    folder: Path
    settings: dict[str, str]
    services: dict[str, servers.Server]
    examiner: Person
    head: Person


@contextmanager
def standard_installation(folder):
    """Each of Intaglio's processes has a data folder of its own, so they share only database, queue and store."""
    with ExitStack() as stack:
        log = {name: folder / f"{name}.log" for name in [*COMPOSED, "store"]}
        postgres_settings = [option.removeprefix("--") for option in COMPOSED["postgres"]["command"][1:]]
        services = {
            "postgres": stack.enter_context(servers.postgresql(*postgres_settings, log=log["postgres"])),
            "redis": stack.enter_context(servers.redis_server(log["redis"])),
            "store": stack.enter_context(servers.seaweedfs(folder / "store", log["store"])),
        }
        public_port, web_port = free_ports(2)
        url = f"https://{PUBLIC_HOST}:{public_port}"
        settings = services["store"].settings | {
            "INTAGLIO_URL": url,
            "DATABASE_URL": services["postgres"].url,
            "REDIS_URL": services["redis"].url,
            "INTAGLIO_SECOND_FACTOR": "false",
            "INTAGLIO_LEASE_SECONDS": "30",
        }

        def command(name):
            program, *arguments = COMPOSED[name]["command"]
            return [str(Path(sys.executable).with_name(program)), *arguments]

        def place(name):
            return {"env": environment(INTAGLIO_DATA=str(folder / name), **settings), "cwd": folder}

        def add(name, probe, *options):
            services[name] = servers.Server(url, [*command(name), *options], probe, log[name], **place(name))

        def heard(name):
            def probe(url):
                beats = "SELECT 1 FROM analyses_worker WHERE name LIKE %s"
                sender = f"%-{services[name].process.pid}@%" if name in WORKERS else "scheduler@%"
                with psycopg.connect(settings["DATABASE_URL"]) as database:
                    if not database.execute(beats, [sender]).fetchone():
                        raise ConnectionError

            return probe

        prepared = subprocess.run(command("prepare"), capture_output=True, text=True, **place("prepare"))
        assert prepared.returncode == 0, prepared.stderr
        for name in (*WORKERS, "scheduler"):
            add(name, heard(name))
        web = f"127.0.0.1:{web_port}"
        add("web", lambda url: _healthy(f"http://{web}"), "--host", "127.0.0.1", "--port", str(web_port))

        authority = str(folder / "proxy" / "caddy" / "pki" / "authorities" / "local" / "root.crt")
        services["proxy"] = servers.Server(
            url,
            ["caddy", "run", "--config", ROOT / "deploy" / "Caddyfile"],
            lambda url: _healthy(url, authority),
            log["proxy"],
            env=environment(
                INTAGLIO_URL=url,
                INTAGLIO_WEB=web,
                INTAGLIO_PROXY_BIND=PUBLIC_HOST,
                XDG_DATA_HOME=str(folder / "proxy"),
                XDG_CONFIG_HOME=str(folder / "proxy"),
            ),
        )
        together = [services[name] for name in (*WORKERS, "scheduler", "web", "proxy")]
        for server in together:
            stack.enter_context(server.running(wait=False))
        for server in together:
            server.wait_until_ready()
        upkeep = settings | {"INTAGLIO_DATA": str(folder / "upkeep")}
        yield Standard(folder, upkeep, services, *staff(prepared.stdout, authority))


def _healthy(url, authority=True):
    with requests.Session() as session:
        session.trust_env = False
        session.get(f"{url}/healthz", verify=authority, timeout=30).raise_for_status()
