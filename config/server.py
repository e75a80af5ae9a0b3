"""`intaglio serve`: the web server, the workers and the sweeper of one machine."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import click

from config.installation import DEMONSTRATION_MARK, data_folder
from intaglio.errors import BadInput

STOP_SECONDS = 3


@click.command()
@click.option("--demo", is_flag=True, help="Fill a folder of its own with a made-up unit.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="The data folder.")
def serve(demo: bool, port: int, data: Path | None) -> None:
    """Start Intaglio on this machine."""
    folder = data.resolve() if data else data_folder(demonstration=demo)
    listener = _listen(port)
    os.environ["INTAGLIO_DATA"] = str(folder)
    os.environ.setdefault("INTAGLIO_URL", f"http://127.0.0.1:{port}")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    signal.signal(signal.SIGTERM, lambda *ignored: sys.exit(0))

    import waitress
    from django.conf import settings
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application

    application = get_wsgi_application()
    call_command("migrate", verbosity=0)
    greeting = _demonstration(folder) if demo else _first_link()

    from apps.analyses import health
    from apps.analyses.models import Worker
    from apps.portal.parts import parts

    Worker.objects.filter(name__endswith=f"@{socket.gethostname()}").delete()
    workers = Workers(health.QUEUES)
    try:
        threading.Thread(target=health.keep_doing, args=[workers.keep_running, 0.5], daemon=True).start()
        for chore in parts(health.Chore):
            threading.Thread(target=health.keep_doing, args=[chore.run], daemon=True).start()
        click.echo(f"Intaglio is at {settings.PUBLIC_URL} with its data in {folder}\n{greeting}")
        waitress.serve(application, sockets=[listener], threads=8, ident="Intaglio", _quiet=True)
    finally:
        workers.stop()


class Workers:
    """One Celery worker for each queue, started again whenever it dies."""

    def __init__(self, queues: tuple[str, ...]) -> None:
        self.queues = queues
        self.processes: dict[str, subprocess.Popen[Any]] = {}
        self.lock = threading.Lock()

    def keep_running(self) -> None:
        with self.lock:
            for queue in self.queues:
                if queue not in self.processes or self.processes[queue].poll() is not None:
                    command = [sys.executable, "-m", "config.cli", "worker", "--queue", queue]
                    self.processes[queue] = subprocess.Popen(command, start_new_session=True)

    def stop(self) -> None:
        with self.lock:
            self.queues = ()
        for process in self.processes.values():
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self.processes.values():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:  # Its analysis goes back to the queue when the lease runs out.
                process.kill()
                process.wait()


@click.command()
@click.option(
    "--queue", "queues", multiple=True, type=click.Choice(["short", "long"]), default=["short", "long"]
)
def worker(queues: tuple[str, ...]) -> None:
    """Run a Celery worker."""
    from config.celery import app

    name = f"{'-'.join(queues)}-{os.getpid()}@%h"
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(
        ["--quiet", "worker", "--pool=solo", f"--queues={','.join(queues)}", f"--hostname={name}", *quiet]
    )


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    execute_from_command_line(["intaglio manage", *arguments])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another with --port."
        ) from error


def _demonstration(folder: Path) -> str:
    from django.conf import settings

    from apps.accounts.models import User
    from config.demonstration import demonstration_accounts

    if not settings.DEMONSTRATION:
        if User.objects.exists():
            raise BadInput(
                f"{folder} holds a real installation. Give the demonstration a folder of its own with --data."
            )
        click.echo("Making up the demonstration unit. This happens once.", err=True)
        (folder / DEMONSTRATION_MARK).write_text("Everything in this folder is made up.\n")
        settings.DEMONSTRATION = True
        settings.SECOND_FACTOR_REQUIRED = False
    lines = [f"  {one['username']:<14} password {one['password']}" for one in demonstration_accounts(folder)]
    return "\n".join(["Sign in as:", *lines])


def _first_link() -> str:
    from apps.accounts.services import first_administrator_link

    link = first_administrator_link()
    return f"Open this one-time link to create the first administrator:\n  {link}" if link else ""
