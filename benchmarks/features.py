"""Each feature's jobs, smallest first, on inputs made up from the run's seed."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import handwriting_prototype as prototype
from benchmarks import peers
from benchmarks.bench import Bench, Job, Work, uploads
from benchmarks.ways import Api, wait_for
from intaglio import banknotes, fingerprints, handwriting, images, lattice, loops
from intaglio.handwriting import made_up
from intaglio.tables import read_table, write_csv
from tests import main_jobs

Jobs = Iterator[Job]
TEXT = "a good dog took 47 of the old boots away"


def _seizures(bench: Bench, documents: int, checks: int, forgers: int) -> tuple[str, Any]:
    cells = lattice.make_up_seizures(documents, checks, forgers, seed=bench.seed()).cells
    return f"{documents:,} documents × {checks} checks", cells


def _imported(bench: Bench, cells: Any, method: str) -> Any:
    """The one analysis, of those that an import starts."""
    started = main_jobs.import_signatures(bench.examiner, cells.tolist())
    wanted = started.pop(f"lattice.{method}")
    main_jobs.cancel(bench.examiner, started.values())
    return main_jobs.finished(bench.examiner, wanted)


def _study(
    command: str, method: str, compute: Callable[[Any], object], large: tuple[int, int, int], bench: Bench
) -> Jobs:
    def job(size: tuple[int, int, int]) -> Job:
        words, cells = _seizures(bench, *size)
        rows = ([f"g{number}", *row] for number, row in enumerate(cells.tolist()))
        table = bench.save(write_csv(["id", *(f"m{n}" for n in range(size[1]))], rows), "csv")
        first = cache(partial(_imported, bench, cells, method))
        return Job(
            words,
            partial(compute, cells),
            peers.pyfim(cells) if command == "lattice" else {},
            [command, table, *["--count"] * (command == "lattice")],
            lambda way: partial(way(bench.examiner).do, f"analyses/{first()['id']}/repeat"),
        )

    return map(job, [(60, 11, 12), large])


def _checklist(cells: Any) -> object:
    return lattice.shortest_checklist(cells), lattice.held_out_detection(cells)


def roadside(bench: Bench) -> Jobs:
    def job(documents: int) -> Job:
        _, cells = _seizures(bench, documents + 3, 21, documents // 50 + 10)
        known = lattice.KnownSignatures(*lattice.distinct_signatures(cells[3:])[:2])
        model, new = cache(lambda: _imported(bench, cells[3:], "series")["subject_id"]), iter(cells)

        def served(way: type[Api]) -> Work:
            officer, action = way(bench.examiner), f"document-models/{model()}/record-seizure"
            listed = bench.examiner.get("checks", document_model=model())["results"]
            checks, marks = np.array([check["id"] for check in listed]), next(new)
            results = {"reproduced": checks[marks == 1].tolist(), "failed": checks[marks == 0].tolist()}

            def check() -> None:
                if way is Api:
                    return officer.read(f"{officer.send(action, **results)}/answer")
                officer.read(action)  # The page's script records through the API.
                return officer.read(Api(bench.examiner).send(action, **results))

            return check

        return Job(f"One seizure among {documents:,}", partial(known.nearest, cells[0]), served=served)

    return map(job, (200, 20_000))


class Crops:
    """The letters of one page by each of some invented hands, as arrays and as files with their table."""

    def __init__(self, bench: Bench, hands: range, text: str) -> None:
        self.pixels, self.writers, self.characters = [], [], []
        for hand in hands:
            page = made_up.write(hand, text, seed=bench.seed())
            for letter in page.letters:
                left, top, right, bottom = letter.box
                self.pixels.append(page.pixels[top:bottom, left:right])
                self.writers.append(f"w{hand}")
                self.characters.append(letter.character)
        self.files = [bench.save(images.png(crop, page.dpi), "png") for crop in self.pixels]
        rows = zip((file.name for file in self.files), self.writers, self.characters, strict=True)
        self.table = bench.save(write_csv(["file", "writer", "character"], rows), "csv")

    def add(self, bench: Bench, **fields: Any) -> list[int]:
        sent = uploads(files=self.files, table=self.table)
        return list(bench.prepare(f"{bench.case()}/import-crops", sent, **fields)["writers"].values())


def identification(bench: Bench) -> Jobs:
    enrolled: list[int] = []

    def job(count: int) -> Job:
        hands = bench.hands(count)
        known, asked = Crops(bench, hands, TEXT), Crops(bench, hands[:1], TEXT)

        def rank(method: Any) -> object:
            gallery = method.build(known.pixels, known.writers, known.characters)
            return gallery.rank(asked.pixels, asked.characters)

        def by_prototype() -> object:
            labels = np.array(known.writers), np.array(known.characters)
            described = prototype.describe(known.pixels), prototype.describe(asked.pixels)
            return prototype.compare(described[0], *labels, described[1], np.array(asked.characters))

        @cache
        def enrol() -> None:
            while enrolled:
                bench.examiner.post(f"writers/{enrolled.pop()}/withdraw")
            enrolled.extend(known.add(bench, kind="known", enrolled=True))
            bench.prepare(f"writers/{asked.add(bench, kind='unknown')[0]}/identify", reason="Benchmark")

        def served(way: type[Api]) -> Work:
            enrol()
            [writer] = Crops(bench, hands[:1], TEXT).add(bench, kind="unknown")
            return partial(way(bench.examiner).do, f"writers/{writer}/identify", reason="Benchmark")

        return Job(
            f"{len(asked.pixels)} crops against {len(known.pixels):,} by {count} writers",
            partial(rank, handwriting.Gallery),
            {"the vote": partial(rank, handwriting.VoteGallery), "the prototype": by_prototype},
            ["identify", "--known", known.table, "--questioned", asked.table],
            served,
        )

    return map(job, (5, 60))


def loop_measuring(bench: Bench) -> Jobs:
    def job(lines: int) -> Job:
        crops = Crops(bench, bench.hands(1), "o d o d o d o d o d\n" * lines)
        return Job(
            f"{len(crops.pixels)} crops at 400 dpi",
            lambda: [loops.measure_loops(crop) for crop in crops.pixels],
            command=["fourier", *crops.files],
            served=lambda way: partial(
                way(bench.examiner).do, f"writers/{crops.add(bench, kind='unknown')[0]}/measure-loops"
            ),
        )

    return map(job, (1, 30))


def _loop_table(bench: Bench, writers: int) -> Path:
    return bench.save(main_jobs.loop_table(bench.hands(writers))["table"][1], "csv")


def _background(bench: Bench, writers: int) -> int:
    name, table = f"Invented {bench.seed()}", _loop_table(bench, writers)
    return int(bench.prepare("backgrounds/import", uploads(table=table), name=name, **main_jobs.STATED)["id"])


_one_background = cache(_background)


def _halves(bench: Bench, case: str) -> dict[str, int]:
    """A new writer's loops, as the two sides of a comparison."""
    table = uploads(table=_loop_table(bench, 1))
    return {
        side: bench.prepare(f"{case}/import-loops", table, part=part, **main_jobs.STATED)["id"]
        for side, part in (("questioned", "first"), ("reference", "second"))
    }


def likelihood_ratio(bench: Bench) -> Jobs:
    def job(count: int, compared: int) -> Job:
        table = _loop_table(bench, count)
        everyone = loops.read_loops(table)
        own = everyone[np.isin(everyone.writers, np.unique(everyone.writers)[:compared])]
        sides = own[own.pages != "3"], own[own.pages == "3"]
        reference, questioned = (bench.save(write_csv(*loops.loop_table(side)), "csv") for side in sides)

        def served(way: type[Api]) -> Work:
            case = bench.case()
            background = _background(bench, count)
            asked = {"background": background, **_halves(bench, case)}
            return partial(way(bench.examiner).do, f"{case}/compare-loops", **asked)

        return Job(
            f"{compared} × {compared} writers of a background of {count}",
            lambda: loops.compare_writers(*sides, loops.Background(everyone)),
            command=["lr", "--reference", reference, "--questioned", questioned, "--background", table],
            served=served if compared == 1 else None,
        )

    yield from map(job, (30, 200, 200), (1, 1, 5), strict=True)
    table = loops.read_loops(_loop_table(bench, 30))
    features = table.features(4)
    given = features[:16], features[16:24], *loops.model_parameters(features, table.writers)
    yield Job(
        "The model's own ratio, 16 and 8 loops",
        partial(loops.ln_likelihood_ratio, *given),
        {"plain NumPy": partial(peers.plain_numpy, *given)},
    )


def screening(bench: Bench) -> Jobs:
    if not bench.examiner.get("print-models")["results"]:
        model = bench.prepare("print-models/add-shipped")["id"]
        bench.supervisor.post(f"print-models/{model}/accept", accepts=True)

    def job(count: int, action: str) -> Job:
        seed, places = bench.seed(), fingerprints.PLACES[:count]
        greys = [fingerprints.made_up_print(seed, *place).grey for place in places]
        files = [bench.save(images.png(grey, 500), "png") for grey in greys]
        boxes = dict(zip(map("_".join, places) if count > 1 else ["file"], files, strict=True))
        return Job(
            f"{count} print{'s' * (count > 1)} at 500 dpi",
            lambda: [fingerprints.screen(grey, 500) for grey in greys],
            command=["fingerprint", *files],
            served=lambda way: partial(way(bench.examiner).do, f"{bench.case()}/{action}", uploads(**boxes)),
        )

    return map(job, (1, 10), ("add-print", "add-ten-prints"), strict=True)


def banknote_sets(bench: Bench) -> Jobs:
    def table(count: int) -> Path:
        forged = np.arange(count) % 2
        values = bench.random.normal(forged[:, None] * bench.random.uniform(1, 3, 4), 1, (count, 4))
        rows = ([*row, kind] for row, kind in zip(values.round(4).tolist(), forged.tolist(), strict=True))
        return bench.save(write_csv([*"abcd", "class"], rows), "csv")

    def job(count: int) -> Job:
        path = table(count)
        reference = banknotes.reference_from_table(read_table(path), "class", "0")

        def served(way: type[Api]) -> Work:
            named = {
                "currency": "XTS",
                "denomination": str(bench.seed() % 10**6),
                "label": "class",
                "genuine": "0",
            }
            made = bench.prepare("banknote-sets/import", uploads(table=table(count)), **named)
            return partial(way(bench.examiner).do, f"banknote-sets/{made['id']}/compare-models", cap=1)

        return Job(
            f"Models compared on {count:,} notes",
            partial(banknotes.fit, reference),
            {"scikit-learn": partial(peers.scikit_learn, reference)},
            ["banknotes", path, "--label", "class", "--genuine", "0"],
            served,
        )

    return map(job, (100, 1500))


def _submitted(bench: Bench, findings: int) -> str:
    """A report on so many likelihood ratios."""
    case = bench.case()
    background = _one_background(bench, 30)
    for _ in range(findings):
        bench.prepare(f"{case}/compare-loops", background=background, **_halves(bench, case))
    words = {"title": "Report", "question": "Who wrote it?", "opinion": "See the findings."}
    report = Api(bench.examiner).send(f"{case}/draft-report", **words)
    bench.examiner.post(f"{report}/submit")
    return report


def report(bench: Bench) -> Jobs:
    def served(findings: int, way: type[Api]) -> Work:
        submitted, supervisor = _submitted(bench, findings), way(bench.supervisor)
        return lambda: (supervisor.do(f"{submitted}/release"), bench.supervisor.get(f"{submitted}/pdf"))

    for count in (1, 6):
        yield Job(f"Release and PDF, {count} finding{'s' * (count > 1)}", served=partial(served, count))


def disclosure(bench: Bench) -> Jobs:
    def jobs(findings: int) -> Jobs:
        released = _submitted(bench, findings)
        bench.supervisor.post(f"{released}/release")

        def served(way: type[Api]) -> Work:
            asked = Api(bench.examiner).send(f"{released}/disclose", recipient="Defence", purpose="Order")

            def approve() -> bytes:
                way(bench.supervisor).send(f"{asked}/approve")
                wait_for(lambda: bench.examiner.get(asked)["state"] == "done")
                return bytes(bench.examiner.get(f"{asked}/bundle"))

            return approve

        words = f"{findings} finding{'s' * (findings > 1)}"
        yield Job(f"Approval and bundle, {words}", served=served)
        bundle = bench.save(served(Api)(), "zip")
        yield Job(f"Verifying it, {words}", command=["verify", bundle])

    for count in (1, 6):
        yield from jobs(count)


FEATURES: dict[str, Callable[[Bench], Jobs]] = {
    "lattice": partial(_study, "lattice", "concepts", lattice.mixed_concepts, (500, 21, 50)),
    "implications": partial(_study, "implications", "implications", lattice.canonical_basis, (200, 18, 30)),
    "checklist": partial(_study, "checklist", "checklist", _checklist, (10_000, 24, 200)),
    "series": partial(_study, "series", "series", lattice.fit_series, (10_000, 21, 200)),
    "roadside": roadside,
    "writers": identification,
    "loops": loop_measuring,
    "ratio": likelihood_ratio,
    "fingerprints": screening,
    "banknotes": banknote_sets,
    "report": report,
    "disclosure": disclosure,
}
