"""Every list, search and detail page in a national database, against its time in the demonstration.

usage: uv run python -m benchmarks.national FOLDER|postgresql [PART OF AN ADDRESS]
FOLDER keeps the two SQLite databases (4 GB), so that a second run starts at once; `postgresql` starts a server on
loopback. A page's time is the least of seven loads, in each role that has it: CPU time on SQLite, and wall time on
PostgreSQL, which works in another process. Exits 1 if a page takes over twice as long, or more queries.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from django.db import connection, reset_queries
from tabulate import tabulate

from config import startup
from tests import servers

ROLES = ("officer", "examiner", "supervisor", "administrator")


def use(database: Path | str) -> None:
    connection.close()
    connection.settings_dict["NAME"] = database


def build(folder: Path) -> tuple[Path, Path]:
    from benchmarks.national_database import grow, make_demonstration

    small, large = folder / "intaglio.sqlite3", folder / "national.sqlite3"
    if not large.exists():
        make_demonstration(folder)
        use(folder / "growing.sqlite3")
        shutil.copy(small, folder / "growing.sqlite3")
        grow()
        use(small)
        (folder / "growing.sqlite3").rename(large)
    return small, large


def build_on_postgresql(folder: Path) -> tuple[str, str]:
    from benchmarks.national_database import grow, make_demonstration

    small = connection.settings_dict["NAME"]
    make_demonstration(folder)
    connection.cursor().execute("VACUUM ANALYZE")
    connection.cursor().execute(f"CREATE DATABASE national_size TEMPLATE {small}")
    use("national_size")
    grow()
    return small, "national_size"


def pages() -> Iterator[tuple[str, str]]:
    from django.urls import reverse

    from apps.accounts.models import User
    from apps.portal.parts import Resource, parts
    from apps.portal.search import is_searchable

    for role in ROLES:
        user = User.objects.get(username=role)
        yield role, "/"
        if user.works_on_cases:
            yield from (
                (role, f"{reverse('case-search')}?q={words}") for words in ("made-up", "nothing-like-it")
            )
        for resource in parts(Resource):
            if resource.pages and user.holds(resource.roles):
                yield role, f"/{resource.slug}/"
                if is_searchable(resource.model):
                    yield role, f"/{resource.slug}/?q=nothing-like-it"
                if row := resource.model.restrict(user).order_by("pk").first():
                    yield role, row.get_absolute_url()


def cost(role: str, url: str) -> tuple[float, int]:
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from apps.accounts.models import User

    client, times = Client(SERVER_NAME="localhost"), []
    client.force_login(User.objects.get(username=role))
    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter
    while len(times) < 7 and sum(times) < 2:
        reset_queries()
        start = clock()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, url
        times.append(clock() - start)
    return min(times) * 1000, sum(query["sql"].startswith("SELECT") for query in queries)


def main(folder: Path, only: str = "") -> int:
    folder.mkdir(exist_ok=True)
    (folder / "DEMONSTRATION").touch()
    startup.load(folder)
    small, large = build(folder) if connection.vendor == "sqlite" else build_on_postgresql(folder)
    use(small)
    chosen = [page for page in pages() if only in " ".join(page)]
    before = [cost(*page) for page in chosen]
    use(large)
    after = [cost(*page) for page in chosen]
    rows = [
        (*page, small_ms, large_ms, large_ms / small_ms, queries, national_queries)
        for page, (small_ms, queries), (large_ms, national_queries) in zip(chosen, before, after, strict=True)
    ]
    over = sorted((row for row in rows if row[4] > 2 or row[6] > row[5]), key=lambda row: -row[3])
    headers = ["Role", "Page", "Demonstration, ms", "National, ms", "Ratio", "Queries", "National"]
    print(tabulate(over, headers, floatfmt=".1f"))
    times = sorted(row[3] for row in rows)
    print(f"{len(rows) - len(over)} of {len(rows)} pages are within twice their time, with no more queries.")
    print(f"National: median {median(times):.0f} ms, 95th percentile {times[len(times) * 95 // 100]:.0f} ms.")
    print(f"Median ratio: {median(row[4] for row in rows):.2f}")
    return 1 if over else 0


if __name__ == "__main__":
    if sys.argv[1] != "postgresql":
        sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
    with servers.postgresql("max_wal_size=8GB") as server, tempfile.TemporaryDirectory() as scratch:
        os.environ["DATABASE_URL"] = server.url
        sys.exit(main(Path(scratch), *sys.argv[2:]))
