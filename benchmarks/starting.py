"""The waits of a new installation. Each group has caches of its own, which begin empty."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks.bench import Bench, Work, laboratory, run_command
from benchmarks.ways import Api
from tests import main_jobs
from tests.installation import serving

SIGNING_IN = 15
"""Seconds that a person takes from a start to a first analysis, at the least."""


def start_up(bench: Bench, timed: Callable[[Work], float]) -> Iterator[tuple[str, str, float]]:
    """Each wait in words, with its column and its time."""

    def empty(cache: str) -> dict[str, str]:
        return {cache: str(bench.folder / str(bench.seed()))}

    table = bench.save(b"id,a,b,c\n1,1,0,1\n2,0,1,1\n3,1,1,0\n", "csv")
    yield "`intaglio --help`", "Command", timed(partial(run_command, ["--help"]))
    cold = empty("NUMBA_CACHE_DIR")
    for words, caches in (
        ("first after install", cold),
        ("second", cold),
        (
            "first with no bytecode either, not even Python's",
            empty("NUMBA_CACHE_DIR") | empty("PYTHONPYCACHEPREFIX"),
        ),
    ):
        yield (
            f"`intaglio lattice`, {words}",
            "Command",
            timed(partial(run_command, ["lattice", table], **caches)),
        )

    for words, options in (("`serve`", []), ("`serve --demo`", ["--demo"])):
        folder, cold = bench.folder / str(bench.seed()), empty("NUMBA_CACHE_DIR")
        for start in ("first", "second"):
            with ExitStack() as stack:
                started = serving(folder, *options, **cold)
                yield (
                    f"{words} until healthy, {start} start",
                    "Command",
                    timed(partial(stack.enter_context, started)),
                )

    cold = empty("NUMBA_CACHE_DIR")
    for words, pause in (("at once after install", 0), (f"{SIGNING_IN} s after a later start", SIGNING_IN)):
        with laboratory(bench.folder / str(bench.seed()), **cold) as (examiner, _):
            time.sleep(pause)

            def analyse() -> None:
                main_jobs.import_signatures(examiner, main_jobs.random_signatures(20, 8))
                Api(examiner).settle()

            yield f"A table's import and four analyses, {words}", "API", timed(analyse)
