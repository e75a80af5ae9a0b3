"""Every feature and every start, timed in one table. docs/speed.md gives the method."""

import os

# Before NumPy loads. Peers and Intaglio get one thread each, and bytecode is kept as it is for any user.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}

import secrets
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import click
import numpy as np
import psutil
from tabulate import tabulate

from benchmarks.bench import Bench, Job, run_command
from benchmarks.features import FEATURES
from benchmarks.starting import start_up
from benchmarks.timing import seconds
from benchmarks.ways import Api, Pages

COLUMNS = ["Feature", "Input", "Page", "API", "Command", "Library", "Peer, against the library"]
NAMES = ["start-up", *FEATURES]
Row = dict[str, str]
Clock = Callable[[], float]


def cpu_time() -> float:
    """Of this process and all that it started, living or ended."""
    total = time.process_time() + sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def shown(took: float) -> str:
    return f"{took:.1f} s" if took >= 0.995 else f"{float(f'{1000 * took:.2g}'):g} ms"


def measure(job: Job, clock: Clock) -> Row:
    row = {"Input": job.input, COLUMNS[-1]: "no peer"}
    if job.library:
        ours = seconds(job.library, 0.5)
        theirs = {name: seconds(peer, 0.5) for name, peer in job.peers.items()}
        row["Library"] = shown(ours)
        row[COLUMNS[-1]] = (
            "; ".join(f"{name} {shown(took)} ({took / ours:.1f}×)" for name, took in theirs.items())
            or "no peer"
        )
    if job.command:
        row["Command"] = shown(seconds(partial(run_command, job.command), clock=clock))
    if job.served:
        for column, way in (("API", Api), ("Page", Pages)):
            row[column] = shown(seconds(job.served(way), clock=clock))
    return row


def warm_up(job: Job) -> None:
    """What a first use loads belongs under start-up."""
    if job.library:
        job.library()
    if job.served:
        job.served(Pages)()


def rows(name: str, bench: Bench, clock: Clock) -> Iterator[Row]:
    if name in FEATURES:
        warm_up(next(FEATURES[name](bench)))
        yield from (measure(job, clock) for job in FEATURES[name](bench))
    else:
        for words, column, took in start_up(bench, partial(seconds, clock=clock)):
            yield {"Input": words, column: shown(took), COLUMNS[-1]: "no peer"}


@click.command()
@click.argument("features", nargs=-1, type=click.Choice(NAMES))
@click.option("--seed", type=click.IntRange(0), help="Repeat an earlier run's inputs.  [default: a new one]")
@click.option("--cpu", is_flag=True, help="On a busy machine: the CPU time of all processes, not the wait.")
def main(features: tuple[str, ...], seed: int | None, cpu: bool) -> None:
    """Time the named features, or all, and print a Markdown table."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    began, table, failed = time.monotonic(), [], []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        bench = Bench(Path(folder), stack)
        for name in sorted(set(features or NAMES), key=NAMES.index):
            bench.random = np.random.default_rng([seed, NAMES.index(name)])
            try:
                for row in rows(name, bench, cpu_time if cpu else time.perf_counter):
                    table.append([({"Feature": name} | row).get(column, "–") for column in COLUMNS])
                    click.echo(f"{time.monotonic() - began:4.0f} s  {' | '.join(table[-1])}", err=True)
            except Exception:
                traceback.print_exc()
                failed.append(name)
    click.echo(tabulate(table, COLUMNS, "github", disable_numparse=True))
    click.echo(f"\nSeed {seed}; {'CPU' if cpu else 'wall'} time; {os.cpu_count()} cores.")
    if failed:
        raise click.ClickException(f"Not timed to the end: {', '.join(failed)}.")


main()
