"""The three things that run: the web server, the workers and the scheduler."""

import os
import socket
import subprocess
import sys
import threading
import time
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.server import create_server

from apps.analyses.health import QUEUES, Chore, forget_workers, keep_doing
from apps.portal.parts import parts

STOP_SECONDS = 3
WEB_THREADS = 8


def run_web(listener: socket.socket) -> None:
    options: dict[str, Any] = {}
    if settings.SECURE_SSL_REDIRECT:  # Then a proxy stands in front, and only it can reach this port.
        options = {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for"}
    application = get_wsgi_application()
    get_resolver().check()  # Builds the URL table now, and not while the first person waits.
    server = create_server(
        application,
        sockets=[listener],
        threads=WEB_THREADS,
        connection_limit=900,
        ident="Intaglio",
        **options,
    )
    server.run()


def start_scheduler() -> None:
    for chore in parts(Chore):
        threading.Thread(target=keep_doing, args=[chore.run], daemon=True).start()


class Workers:
    """For one machine: a Celery worker for each queue, started again whenever it dies."""

    def __init__(self) -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.lock = threading.Lock()
        self.stopping = False
        self._keep_running()
        threading.Thread(target=keep_doing, args=[self._keep_running, 0.5], daemon=True).start()

    def _keep_running(self) -> None:
        with self.lock:
            for queue in QUEUES:
                if self.stopping or (queue in self.processes and self.processes[queue].poll() is None):
                    continue
                command = [sys.executable, "-P", "-m", "config.cli", "worker", "--queue", queue]
                environment = os.environ | {"INTAGLIO_PARENT": str(os.getpid())}
                forget_workers(queue)
                self.processes[queue] = subprocess.Popen(command, env=environment, start_new_session=True)

    def stop(self) -> None:
        with self.lock:
            self.stopping = True
        for process in self.processes.values():
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self.processes.values():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:  # Its analysis goes back to the queue at the next start.
                process.kill()
                process.wait()
