"""The officer's answer among 100,000 made-up seizures against 1,000, through several web processes.

usage: uv run python benchmarks/roadside.py [ROUNDS]
An answer is the recording of a seizure and the page that shows its match, each by another process. The two
installations take turns, so both meet the same load. Exits 1 if an answer takes over twice as long in the large
one, or if it misses the seizure that was saved just before.
"""

import json
import os
import socket
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen
from uuid import uuid4

import django
import numpy as np
import waitress
from django.core.wsgi import get_wsgi_application
from tabulate import tabulate

from intaglio.lattice import make_up_seizures

SIZES, CHECKS, FORGERS, PROCESSES, OFFICERS = (1000, 100_000), 21, 300, 3, 200
SEIZURES = make_up_seizures(SIZES[-1] + 10_000, CHECKS, FORGERS, 0.03, 0.05).cells


def build(folder: Path, size: int) -> None:
    """An installation with `size` seizures of one model, two to a case, and their series computed."""
    os.environ |= environment(folder)
    django.setup()
    from django.core.management import call_command
    from django.test import Client

    from apps.accounts.models import Unit, User
    from apps.accounts.services import issue_token
    from apps.analyses import queue
    from apps.analyses.models import Analysis
    from apps.cases.models import Case, Exhibit
    from apps.forgers.models import Seizure, Signature
    from apps.forgers.services import analysing, document_models
    from apps.forgers.services.forgeries import marks_from, next_revision

    call_command("migrate", verbosity=0)
    unit = Unit.objects.create(name="Made up")
    officers = User.objects.bulk_create(
        User(username=f"o{n}", name=f"Officer {n}", unit=unit, is_officer=True) for n in range(OFFICERS)
    )
    user = officers[0]
    model = document_models.define(user, country="Vesperia")
    checks = document_models.add_checks(user, model, [{"name": f"Check {n}"} for n in range(CHECKS)])
    cases = Case.objects.bulk_create(
        Case(title="Made up", unit=unit, owner=officers[n % OFFICERS]) for n in range(size // 2)
    )
    exhibits = Exhibit.objects.bulk_create(
        Exhibit(case=cases[n // 2], position=n % 2 + 1, description="Licence", added_by=user)
        for n in range(size)
    )
    common = {"document_model": model, "revision": next_revision(model, size)}
    signatures = Signature.objects.bulk_create(
        Signature(marks=marks, seen_on=date(2020, 1, 1) + timedelta(1000 * n // size), **common)
        for n, marks in enumerate(marks_from(SEIZURES[:size], range(CHECKS)))
    )
    Seizure.objects.bulk_create(
        Seizure(key=uuid4(), exhibit=exhibit, signature=signature, number_key=f"n{n}", recorded_by=user)
        for n, (exhibit, signature) in enumerate(zip(exhibits, signatures, strict=True))
    )
    analysing.keep_current(model)
    for analysis in Analysis.objects.all():
        queue.run(analysis.pk)
    assert not Analysis.objects.exclude(state="done").exists()
    browser = Client()
    browser.force_login(user)
    headers = {
        "Authorization": f"Token {issue_token(user, purpose='Benchmark', days=1).data['token']}",
        "Cookie": f"sessionid={browser.cookies['sessionid'].value}",
        "Content-Type": "application/json",
    }
    made = {"headers": headers, "model": model.pk, "checks": [check.pk for check in checks]}
    (folder / "made.json").write_text(json.dumps(made))


def environment(folder: Path) -> dict[str, str]:
    ours = {
        "INTAGLIO_DATA": str(folder),
        "INTAGLIO_SECOND_FACTOR": "false",
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    return {**os.environ, "DJANGO_SETTINGS_MODULE": "config.settings", **ours}


def serve(folder: Path, listening: socket.socket) -> None:
    """The product's own application, which here also says how much CPU time each request took."""
    os.environ |= environment(folder)
    application = get_wsgi_application()

    def timed(request: Any, respond: Any) -> Any:
        start = time.thread_time()
        return application(
            request,
            lambda status, headers: respond(status, [*headers, ("CPU", str(time.thread_time() - start))]),
        )

    waitress.serve(timed, sockets=[listening])


@contextmanager
def web_process(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listening:
        process = get_context("spawn").Process(target=serve, args=(folder, listening))
        process.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            process.terminate()
            process.join()


class Force:
    """An officer whose every request goes to the next web process."""

    def __init__(self, folder: Path, addresses: list[str]) -> None:
        self.made, self.addresses = json.loads((folder / "made.json").read_text()), cycle(addresses)
        self.model = f"/document-models/{self.made['model']}"
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.cpu = 0.0

    def ask(self, path: str, body: Any = None) -> bytes:
        sent = json.dumps(body).encode() if body else None
        with urlopen(Request(next(self.addresses) + path, sent, self.made["headers"])) as response:
            content: bytes = response.read()
            self.cpu += float(response.headers["CPU"])
        return content

    def record(self, cells: Any) -> Any:
        checks = np.array(self.made["checks"])
        body = {"reproduced": checks[cells == 1].tolist(), "failed": checks[cells == 0].tolist()}
        return json.loads(
            self.ask(f"/api{self.model}/record-seizure/", body | {"document_number": uuid4().hex})
        )

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        cpu, start = self.cpu, time.perf_counter()
        yield
        self.times[name].append((self.cpu - cpu, time.perf_counter() - start))

    def stop_a_driver(self, cells: Any) -> None:
        with self.timing("Opening the check"):
            self.ask(f"{self.model}/record-seizure/")
        with self.timing("The next check"):
            self.ask(f"/api{self.model}/guide/?failed={self.made['checks'][int(cells.argmin())]}")
        with self.timing("Answer"):
            self.ask(f"/seizures/{self.record(cells)['id']}/")

    def study(self) -> None:
        largest = json.loads(self.ask("/api/series/?page_size=1"))["results"][0]["id"]
        pages = {
            "The model's page": f"{self.model}/",
            "The largest dossier": f"/series/{largest}/",
            "Lattice overview": f"/api{self.model}/view/",
        }
        for name, path in pages.items():
            with self.timing(name):
                self.ask(path)

    def sees_the_last_seizure(self, cells: Any) -> bool:
        first, second = self.record(cells), self.record(cells)
        nearest = json.loads(self.ask(f"/api/seizures/{second['id']}/answer/"))["nearest"]
        return bool(nearest) and nearest[0]["document"]["url"] == f"/signatures/{first['signature']}/"


def main(rounds: int = 40) -> int:
    with ExitStack() as stack:
        forces = []
        for size in SIZES:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            with get_context("spawn").Pool(1) as builder:
                builder.apply(build, (folder, size))
            forces.append(Force(folder, [stack.enter_context(web_process(folder)) for _ in range(PROCESSES)]))
        for force in forces:
            for _ in range(PROCESSES):
                force.ask("/")
            for _ in range(PROCESSES):
                with force.timing("A process's first reading"):
                    force.ask(f"/api{force.model}/guide/")
        for cells in SEIZURES[SIZES[-1] :][:rounds]:
            for force in forces:
                force.stop_a_driver(cells)
        for force in forces * 7:
            force.study()
        novel = np.random.default_rng(0).integers(2, size=(10, CHECKS))
        missed = sum(not force.sees_the_last_seizure(cells) for force in forces for cells in novel)
    rows = {}
    for name in forces[0].times:
        small, large = (1000 * np.median(force.times[name], axis=0) for force in forces)
        rows[name] = [small[0], large[0], large[0] / small[0], small[1], large[1], large[1] / small[1]]
    columns = [f"{clock} {what}" for clock in ("CPU", "Wall") for what in (*SIZES, "ratio")]
    print(tabulate([[name, *row] for name, row in rows.items()], ["Median, ms", *columns], floatfmt=".2f"))
    print(f"Answers that missed the seizure saved just before: {missed} of {len(novel) * len(forces)}")
    return int(missed > 0 or max(rows["Answer"][2::3]) > 2)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
