"""The handwriting workbench, measured through the application in a throw-away installation.

    python -m benchmarks.workbench search DATA [--samples 130000]   from the click to the ranked list
    python -m benchmarks.workbench page                             A4 in colour at 1200 dpi
    python -m benchmarks.workbench crops DATA                       the largest batch of ready-cut crops
    python -m benchmarks.workbench cutting DATA                     50 characters in Chromium

Times are CPU seconds of web request and worker together, in one process. The wait for the queue is not in them.
"""

import itertools
import os
import resource
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image

DATA = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
DESCRIBED = 8000
"""Larger collections repeat these real samples under new writers, which takes the same time to search."""
RUNS = 9

PAGE = "handwriting/pages/w0001_s01_pLND_r01.png"
WORDS = [  # The page's first 50 characters, model-labelled: text, top, bottom, and the x between letters.
    ("Our", 118, 188, (252, 308, 356, 394)),
    ("London", 120, 190, (460, 510, 538, 584, 630, 664, 720)),
    ("business", 100, 172, (782, 840, 887, 926, 951, 990, 1026, 1065, 1102)),
    ("is", 108, 160, (1135, 1157, 1200)),
    ("good", 84, 198, (1265, 1322, 1351, 1378, 1430)),
    ("but", 82, 152, (1480, 1534, 1566, 1630)),
    ("Vienna", 90, 152, (1655, 1700, 1716, 1762, 1800, 1846, 1897)),
    ("and", 66, 142, (1955, 2004, 2043, 2100)),
    ("Berlin", 62, 128, (2156, 2204, 2234, 2264, 2298, 2315, 2370)),
    ("are", 212, 265, (237, 297, 334, 383)),
    ("quiet", 197, 285, (429, 474, 530, 544, 598, 660)),
    ("M", 203, 263, (767, 844)),
]


@click.group()
def main() -> None:
    pass


@contextmanager
def installation() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "INTAGLIO_DATA": folder,
            "INTAGLIO_SECOND_FACTOR": "false",
            "DJANGO_SETTINGS_MODULE": "config.settings",
        }
        import django
        from django.core.management import call_command
        from django.test.utils import setup_test_environment

        django.setup()
        setup_test_environment()
        call_command("migrate", verbosity=0)
        from tests.world import World

        yield World()


def apart(work: Callable[[], object]) -> None:
    """Prepare in another process, so that its memory is not counted."""
    from django.db import connections

    connections.close_all()
    process = get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert process.exitcode == 0


def seconds(work: Callable[[], object], runs: int = 1, before: Callable[[], object] = lambda: None) -> float:
    spent = []
    for _ in range(runs):
        before()
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return statistics.median(spent)


def peak_memory() -> str:
    return f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def enrol(world: Any, data: Path, count: int) -> None:
    from django.db import transaction

    from apps.cases.services import open_case
    from apps.documents import files
    from apps.writers.models import Sample
    from apps.writers.services import collection, intake
    from intaglio import handwriting
    from intaglio.handwriting.ink import has_ink

    nist = dict(np.load(data / "handwriting" / "nist.npz"))
    file = files.store(b"no picture", "image/png")

    def described(rows: Any) -> list[tuple[str, bytes]]:
        inked = [row for row in rows if has_ink(nist["images"][row])]
        return [(str(nist["character"][row]), handwriting.describe(nist["images"][row])) for row in inked]

    def add(user: Any, case: Any, kind: str, own: list[tuple[str, bytes]]) -> None:
        writer = intake.add_writer(user, case, kind=kind, enrolled=kind == "known")
        page = intake.add_page(intake.add_writing(user, writer, title="Form"), recorded=None, stated=None)
        place = {"writer": writer, "page": page, "file": file, "cut_by": user}
        saved = Sample.objects.bulk_create(Sample(character=c, features=record, **place) for c, record in own)
        collection.note_change([writer.pk], [sample.pk for sample in saved])

    known = np.flatnonzero(nist["qrank"] < 0)[:DESCRIBED]
    hands = [described(rows) for _, rows in itertools.groupby(known, lambda row: nist["writer"][row])]
    asked = (nist["writer"] == nist["writer"][known[0]]) & (nist["qrank"] >= 0) & (nist["qrank"] < 30)
    with transaction.atomic():
        add(world.examiner, world.case, "unknown", described(np.flatnonzero(asked)))
        for hand in itertools.cycle(hands):
            add(world.outsider, open_case(world.outsider, title="Reference"), "known", hand[:count])
            if (count := count - len(hand)) <= 0:
                break


@main.command()
@DATA
@click.option("--samples", "count", default=130_000)
def search(data: Path, count: int) -> None:
    with installation() as world:
        from apps.analyses.models import Analysis
        from apps.writers.models import Sample, Writer
        from apps.writers.services import collection, samples
        from intaglio.handwriting import VoteGallery
        from tests.world import pages, work

        apart(partial(enrol, world, data, count))
        client, writer = pages(world.examiner), world.case.writers.get()
        asked = {"reason": "Benchmark", "among": "all", "characters": "all", "top": 10}

        def click_to_list(method: str) -> None:
            started = client.post(f"/writers/{writer.pk}/identify/", asked | {"method": method})
            work()
            assert client.get(started.url).text.count('class="candidate"') == 10

        def correct_a_sample() -> None:
            sample = Sample.objects.get(pk=count // 2)
            samples.change_sample(world.outsider, sample, character=next(labels))

        def vote_from_the_database() -> None:
            questioned = VoteGallery.read(collection.arrays_of(writer.samples.all()))
            rows = Sample.objects.filter(writer__enrolled=True, character__in=set(questioned.characters))
            gallery = VoteGallery(VoteGallery.read(collection.arrays_of(rows)))
            gallery.weigh(gallery.compare(questioned), questioned.characters)

        labels = itertools.cycle("abcdefghijklmnopqrstuvwxyz")
        print(f"{count:,} known samples of {Writer.objects.count() - 1:,} writers; 30 questioned")
        print(f"Freezing every shard, once: {seconds(collection.current_inputs):.2f}")
        for method in ("default", "vote"):
            searching = partial(click_to_list, method)
            print(f"{method}: a worker's first search {seconds(searching):.2f}", end=", ")
            print(f"after a correction {seconds(searching, 3, correct_a_sample):.3f}. {peak_memory()}")
            assert Analysis.objects.latest("pk").result["known_samples"] == count
        # In turns, so that a busy spell slows both alike.
        turns = [[seconds(partial(click_to_list, m)) for m in ("default", "vote")] for _ in range(2 * RUNS)]
        print("Later searches: default {:.3f}, vote {:.3f}".format(*np.median(turns, axis=0)))
        print(
            f"The vote on features read from the database, no page: {seconds(vote_from_the_database, 3):.3f}"
        )
        own = pages(world.outsider)
        for url in ("/writers/", "/writers/2/", "/cases/2/handwriting-samples/", "/api/handwriting-samples/"):
            print(f"{url} for a member of every case: {seconds(partial(own.get, url), 3):.3f}")


@main.command()
def page() -> None:
    with installation() as world, tempfile.NamedTemporaryFile(suffix=".jpg") as scan:
        from django.core.files.uploadedfile import SimpleUploadedFile

        from apps.writers import tasks
        from apps.writers.services import intake
        from intaglio.handwriting import made_up
        from tests.world import api, body

        def write() -> None:
            lines = "\n".join(["The quick brown fox jumps over the lazy dog and runs"] * 26)
            sheet = Image.fromarray(made_up.write(1, lines, dpi=300, ruled=True).pixels).resize((9921, 14031))
            grain = np.random.default_rng(0).integers(0, 8, sheet.size[::-1], dtype=np.uint8)
            inked = Image.fromarray(np.maximum(sheet, grain) - grain)
            Image.merge("RGB", (inked, inked, sheet)).save(scan.name, quality=90, dpi=(1200, 1200))

        apart(write)
        upload = SimpleUploadedFile("a4.jpg", Path(scan.name).read_bytes())
        added = intake.add_handwriting(world.examiner, world.case, kind="known", files=[upload])
        client, url = api(world.examiner), f"/api{added.row.get_absolute_url()}"

        def get(part: str) -> bytes:
            response = client.get(f"{url}{part}/")
            assert response.status_code == 200
            return body(response)

        def preview() -> None:
            assert client.get(f"/api/files/{added.row.scan_id}/preview/").status_code == 200

        def cut() -> None:
            assert client.post(f"{url}cut/", {"outline": next(outlines), "character": "a"}).status_code == 200

        print(f"The first view: {seconds(preview):.2f}")
        print(f"Preparing it, in the worker: {seconds(partial(tasks.prepare, added.row.pk)):.2f}")
        print(f"A tile: {seconds(partial(get, 'tile/0/7/9'), RUNS):.4f}")
        outlines = iter(client.get(f"{url}shapes/").json()["outlines"])
        print(f"The first cut, which loads the kernels: {seconds(cut):.2f}")
        print(f"Cutting a character: {seconds(cut, RUNS):.4f}\n{peak_memory()}")


@main.command()
@DATA
def crops(data: Path) -> None:
    with installation() as world:
        from tests.world import api, picture

        drawn = np.load(data / "handwriting" / "digilets.npz")["images"][:2000]
        first, *rest = [picture(pixels, f"{number}.png") for number, pixels in enumerate(drawn)]
        client = api(world.examiner)
        writer = client.post(f"/api/cases/{world.case.pk}/add-handwriting/", {"kind": "known"}).json()["id"]

        def add(files: list[Any]) -> None:
            sent = {"files": files, "character": "a"}
            added = client.post(f"/api/writers/{writer}/add-crops/", sent, format="multipart")
            assert len(added.json()["samples"]) == len(files)

        add([first])
        print(f"{len(rest):,} crops of 128 pixels: {seconds(partial(add, rest)):.2f}")


@main.command()
@DATA
def cutting(data: Path) -> None:
    """A character is clicked where a proposed shape spans it and no more; else a rectangle is dragged."""
    from playwright.sync_api import expect, sync_playwright

    from tests.browser.driving import chromium, open_page, sign_in
    from tests.browser.workbench import add_handwriting
    from tests.installation import serving

    expect.set_options(timeout=120_000)
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder) / "demonstration", "--demo") as server,
        sync_playwright() as playwright,
    ):
        browser, errors = playwright.chromium.launch(executable_path=chromium()), []
        window = sign_in(open_page(browser, server.url, errors), server.account("examiner"))
        bench = add_handwriting(window, "London Letter", (data / PAGE).read_bytes())
        boxes = [(*np.min(one, axis=0), *np.max(one, axis=0)) for one in bench.get("shapes")["outlines"]]
        done: Counter[str] = Counter()
        for text, top, bottom, edges in WORDS:
            for character, (left, right) in zip(text, itertools.pairwise(edges), strict=True):
                spans = [
                    b for b in boxes if abs(b[0] - left) + abs(b[2] - right) < 16 and top < b[3] < bottom + 9
                ]
                if spans:
                    bench.click(np.reshape(spans[0], (2, 2)).mean(axis=0))
                else:
                    bench.drag([(left, top), (right, bottom)])
                window.keyboard.press(character)
                done.update(["clicks" if spans else "drags", "keys", *["with Shift"] * character.isupper()])
        saved = bench.samples()
        assert bench.characters() == "".join(text for text, *_ in WORDS)
        assert errors == []
        spans = [pair for *_, edges in WORDS for pair in itertools.pairwise(edges)]
        for sample, (left, right) in zip(saved, spans, strict=True):
            assert left < np.mean([min(sample["outline"])[0], max(sample["outline"])[0]]) < right
        print(f"{len(saved)} characters saved, each in its place: {dict(done)}")


if __name__ == "__main__":
    main()
