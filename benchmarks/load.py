"""People at work at once in a national database, on a server that this script starts on loopback.

usage: uv run python -m benchmarks.load embedded|postgresql [PEOPLE] [SECONDS]
Each person pauses 1 to 5 s between steps: opens pages, searches, records seizures, names people and uploads files.
Afterwards every write that was acknowledged is looked up, and the new part of the audit chain is checked. Exits 1 on
any error or lost write.
"""

import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import requests
from django.apps import apps
from django.db import connection
from tabulate import tabulate

from config import startup
from tests import servers
from tests.installation import serving

PEOPLE = {"embedded": 10, "postgresql": 50}
times: dict[str, list[float]] = defaultdict(list)
errors: list[str] = []
written: list[tuple[str, int]] = []


class Officer:
    def __init__(self, number: int) -> None:
        from django.test import Client

        from apps.accounts.models import User
        from apps.accounts.services import issue_token
        from apps.forgers.models import Seizure

        user, client = User.objects.get(username=f"made-up-{number}"), Client()
        client.force_login(user)
        self.session, self.random = requests.Session(), random.Random(number)
        self.session.cookies["sessionid"] = client.cookies["sessionid"].value
        self.session.headers["Authorization"] = (
            f"Token {issue_token(user, purpose='Load', days=1).data['token']}"
        )
        self.model = Seizure.objects.exclude(signature=None).earliest("pk").signature.document_model
        self.checks = list(self.model.checks.values_list("pk", "column"))
        self.forgeries = list(self.model.signatures.order_by("pk").values_list("marks", flat=True)[:200])

    def step(self, name: str, path: str, **sent: Any) -> Any:
        time.sleep(self.random.uniform(1, 5))
        start = time.perf_counter()
        answer = self.session.request(
            "POST" if sent else "GET", self.url + path, timeout=120, allow_redirects=False, **sent
        )
        times[name].append(time.perf_counter() - start)
        if answer.status_code != 200:
            raise requests.HTTPError(f"{name}: {answer.status_code} {answer.text[:200]}")
        return answer.json() if sent else None

    def stop_a_driver(self) -> None:
        self.step("Home page", "/")
        marks = self.random.choice(self.forgeries)
        sent = {
            name: [pk for pk, column in self.checks if marks[column : column + 1] == mark]
            for name, mark in (("reproduced", "1"), ("failed", "0"))
        }
        address = f"/api{self.model.get_absolute_url()}record-seizure/"
        seizure = self.step("Record a seizure", address, json=sent | {"document_number": uuid4().hex})
        written.append(("forgers.Seizure", seizure["id"]))
        self.step("Its answer", f"/seizures/{seizure['id']}/")
        table = {"files": ("notes.csv", uuid4().hex.encode())}
        added = self.step("Upload a file", f"/api/exhibits/{seizure['exhibit']}/add-files/", files=table)
        written.append(("documents.Document", added["documents"][0]))
        self.step("Case page", f"/cases/{added['case']}/")
        person = {"name": "Made-up holder", "category": "suspect"}
        written.append(
            (
                "cases.Person",
                self.step("Add a person", f"/api/cases/{added['case']}/add-person/", json=person)["id"],
            )
        )
        self.step("Search", "/cases/search/?q=holder")
        self.step("List of cases", "/cases/")

    def work(self, url: str, until: float) -> None:
        self.url = url
        while time.monotonic() < until:
            try:
                self.stop_a_driver()
            except requests.RequestException as error:
                errors.append(str(error))


def broken_links(after: int) -> int:
    from apps.audit.models import Entry
    from intaglio import chain

    entries = list(Entry.objects.filter(pk__gte=after).order_by("pk"))
    return sum(chain.link(one.hash, other.chained_fields()) != other.hash for one, other in pairwise(entries))


def main(stack: str, people: int, seconds: int) -> int:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory())) / "data"
        folder.mkdir()
        (folder / "DEMONSTRATION").touch()
        settings = {}
        if stack == "postgresql":
            settings["DATABASE_URL"] = running.enter_context(servers.postgresql("max_wal_size=8GB")).url
            settings["REDIS_URL"] = running.enter_context(servers.redis_server()).url
        os.environ.update(settings)
        startup.load(folder)

        from apps.audit.models import Entry
        from benchmarks.national_database import grow, make_demonstration

        make_demonstration(folder)
        grow()
        officers = [Officer(number) for number in range(people)]
        last_entry = Entry.objects.latest("pk").pk
        with serving(folder, **settings) as installation, ThreadPoolExecutor(people) as pool:
            until = time.monotonic() + seconds
            list(pool.map(lambda officer: officer.work(installation.url, until), officers))
            load = os.getloadavg()[1]
        lost = sum(not apps.get_model(model).objects.filter(pk=pk).exists() for model, pk in written)
        broken = broken_links(last_entry)
        connection.close()

    times["All"] = [one for step in times.values() for one in step]
    rows = [(name, len(step), *np.percentile(step, [50, 95]) * 1000) for name, step in times.items()]
    print(tabulate(rows, ["Step", "Requests", "Median, ms", "95th percentile, ms"], floatfmt=".0f"))
    print(
        f"{people} people, {len(errors)} errors, {lost} of {len(written)} writes lost, {broken} broken audit links."
    )
    print(f"Load average: {load:.1f}", *errors[:5], sep="\n")
    return 1 if errors or lost or broken else 0


if __name__ == "__main__":
    stack, *sizes = sys.argv[1:]
    sys.exit(main(stack, int(sizes[0]) if sizes else PEOPLE[stack], int(sizes[1]) if sizes[1:] else 300))
