"""The commands that run Intaglio: `serve` for one machine, and its parts for several. Django loads when one runs."""

import os
import signal
import socket
import sys
from pathlib import Path

import click

from config.installation import data_folder
from intaglio.errors import BadInput

data_option = click.option(
    "--data", type=click.Path(file_okay=False, path_type=Path), help="The data folder."
)
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")


@click.command()
@click.option("--demo", is_flag=True, help="Fill a folder of its own with a made-up unit.")
@port_option
@data_option
def serve(demo: bool, port: int, data: Path | None) -> None:
    """Start all of Intaglio on this machine."""
    from config import startup

    folder = data.resolve() if data else data_folder(demonstration=demo)
    listener = _listen("127.0.0.1", port)
    os.environ.setdefault("INTAGLIO_URL", f"http://127.0.0.1:{port}")
    _stop_on_sigterm()
    startup.load(folder)
    startup.check_services()
    startup.bring_up_to_date()
    greeting = _demonstration(folder) if demo else _first_link()

    from config import processes

    workers = processes.Workers()
    try:
        processes.start_scheduler()
        click.echo(f"Intaglio is at {os.environ['INTAGLIO_URL']} with its data in {folder}\n{greeting}")
        processes.run_web(listener)
    finally:
        workers.stop()


@click.command()
@data_option
def prepare(data: Path | None) -> None:
    """Check the settings and migrate, before web and workers start."""
    from config import startup

    startup.load(data)
    startup.check_services()
    startup.bring_up_to_date()
    click.echo(_first_link() or "Ready.")


@click.command()
@host_option
@port_option
@data_option
def web(host: str, port: int, data: Path | None) -> None:
    """Run the web server alone, behind a TLS proxy."""
    from config import startup

    listener = _listen(host, port)
    _stop_on_sigterm()
    startup.load(data)
    startup.check_store_is_ours()

    from config import processes

    processes.run_web(listener)


@click.command()
@click.option(
    "--queue", "queues", multiple=True, type=click.Choice(["short", "long"]), default=["short", "long"]
)
@data_option
def worker(queues: tuple[str, ...], data: Path | None) -> None:
    """Run one Celery worker."""
    from config import startup

    startup.load(data)
    startup.check_store_is_ours()

    from config.celery import app

    name = f"{'-'.join(queues)}-{os.getpid()}@%h"
    alone = ["--pool=solo", "--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", f"--hostname={name}", *alone])


@click.command()
@data_option
def scheduler(data: Path | None) -> None:
    """Run the periodic chores, such as queueing lost work again."""
    from config import startup

    _stop_on_sigterm()
    startup.load(data)
    startup.check_store_is_ours()

    from apps.analyses.health import beat, keep_doing
    from config import processes

    processes.start_scheduler()
    keep_doing(lambda: beat(f"scheduler@{socket.gethostname()}", ["scheduler"]))


def _stop_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, lambda *ignored: sys.exit(0))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise BadInput(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from error


def _demonstration(folder: Path) -> str:
    from django.conf import settings

    from apps.accounts.models import User
    from config.demonstration import demonstration_accounts

    if not settings.DEMONSTRATION:
        if User.objects.exists():
            raise BadInput(
                f"{folder} holds a real installation. Give the demonstration another folder with --data."
            )
        click.echo(
            "Making up the demonstration unit. This happens once, and takes about half a minute.", err=True
        )
        settings.DEMONSTRATION_MARK.touch()
        settings.DEMONSTRATION = True
        settings.SECOND_FACTOR_REQUIRED = False
    lines = [f"  {one['username']:<14} password {one['password']}" for one in demonstration_accounts(folder)]
    return "\n".join(["Sign in as:", *lines])


def _first_link() -> str:
    from apps.accounts.services import first_administrator_link
    from apps.oversight.ledger import keep_head

    if not (link := first_administrator_link()):
        return ""
    keep_head()  # The trail begins here, and `check` may come before the scheduler.
    return f"Open this one-time link to create the first administrator:\n  {link}"
