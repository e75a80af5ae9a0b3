"""Break a working installation, and count what is lost: `python -m benchmarks.faults [--kills 100] [--seed 0]`.

The standard installation is killed part by part. The embedded one meets a full disk, bad messages and kills,
in a mount and network namespace of its own. The exit status is 1 if anything was lost.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from urllib.request import urlopen

import requests

from tests import main_jobs, servers
from tests.installation import PROGRAM, environment, free_port, intaglio, isolated, staff, until
from tests.standard import PROGRAMS, ROOT, WORKERS, standard_installation

VICTIMS = (*WORKERS, "web", "redis", "postgres")
MOST_PENDING = 3
VOLUME_MB = 16
AWAY = (502, 503)
RECORD = """
import json
from apps.audit.models import Entry
ends = Entry.objects.filter(subject_type="analyses.analysis", act__in=["finished", "failed"])
attempts = dict(Analysis.objects.values_list("pk", "attempts"))
print(json.dumps([list(ends.values_list("subject_id", flat=True)), attempts]))
"""


@dataclass
class Tally:
    caused: dict[str, int] = field(default_factory=Counter)
    uploads: int = 0
    """Those that were acknowledged."""
    refused: int = 0
    """Requests that were cut off, or told to come back."""
    done: int = 0
    done_after_interruption: int = 0
    failed_with_reason: int = 0
    faults: list[str] = field(default_factory=list)


class Work:
    """Uploads and analyses, and afterwards the proof that all that was acknowledged is there."""

    def __init__(self, examiner, seed):
        self.examiner, self.draw, self.tally, self.sent = examiner, random.Random(seed), Tally(), {}
        # One for each queue. The lattice takes a second or two, so that kills meet it running.
        short = main_jobs.finished(examiner, main_jobs.likelihood_ratio(examiner)["analysis"])
        long = main_jobs.lattice(examiner, main_jobs.random_signatures(100, 22))
        self.originals = {one["id"]: one for one in (short, long)}
        self.exhibit = examiner.post(
            f"cases/{short['case']}/add-exhibit", kind="other", description="Faults"
        )["id"]
        self.started = []

    def upload(self, size=20_000):
        content = self.draw.randbytes(size // 2).hex().encode()
        added = self.examiner.post(f"exhibits/{self.exhibit}/add-files", {"files": ("table.csv", content)})
        self.sent[added["documents"][0]] = content

    def analyse(self, original):
        self.started.append(self.examiner.post(f"analyses/{original}/repeat")["id"])
        return self.started[-1]

    def listed(self, state):
        return self.examiner.get("analyses", state=state, page_size=500)["results"]

    def step(self):
        self.upload()
        waiting = Counter(one["repeats"] for one in self.listed("queued"))
        for original in self.originals:
            if waiting[original] < MOST_PENDING:
                self.analyse(original)

    def attempt(self, action, *arguments):
        """A request may fail during a fault, but never as a fault of Intaglio's."""
        try:
            action(*arguments)
        except requests.RequestException as error:
            self.tally.refused += 1
            if isinstance(error, requests.HTTPError) and error.response.status_code not in AWAY:
                self.tally.faults.append(str(error)[:200])
            return False
        return True

    @contextmanager
    def going_on(self):
        stop = threading.Event()

        def keep_working():
            while not stop.wait(0.3):
                self.attempt(self.step)

        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(keep_working)
            try:
                yield
            finally:
                stop.set()
            working.result()

    def settle(self):
        until(lambda: not self.listed("queued") + self.listed("running"), "every analysis to end")

    def audit(self, settings):
        self.settle()
        self.tally.uploads = len(self.sent)
        for document, content in self.sent.items():
            answer = self.examiner.session.get(f"{self.examiner.url}/api/files/{document}/original/")
            if answer.content != content:
                self.tally.faults.append(f"Upload {document} is lost or changed.")
        ends, attempts = json.loads(intaglio("manage", "shell", "-v0", "-c", RECORD, **settings).stdout)
        # Also those whose start was never acknowledged.
        for analysis_id in sorted(
            {*self.started, *(pk for pk in map(int, attempts) if pk > max(self.originals))}
        ):
            self.judge(self.examiner.get(f"analyses/{analysis_id}"), ends, attempts[str(analysis_id)])
        checked = intaglio("check", **settings)
        if checked.returncode:
            self.tally.faults.append(checked.stdout + checked.stderr)
        return self.tally

    def judge(self, analysis, ends, attempts):
        if analysis["repeats"] not in self.originals:
            return
        if ends.count(analysis["id"]) != 1:
            self.tally.faults.append(f"Analysis {analysis['id']} ended {ends.count(analysis['id'])} times.")
        elif analysis["result"] == self.originals[analysis["repeats"]]["result"]:
            self.tally.done += 1
            self.tally.done_after_interruption += attempts > 1
        elif analysis["state"] == "failed" and "interrupted" in analysis["failure"]:
            self.tally.failed_with_reason += 1
        else:
            self.tally.faults.append(f"Analysis {analysis['id']} has another result. {analysis['failure']}")


def kill_at_random(standard, kills, seed, minutes=60):
    """Each part equally often, in a seeded order and at seeded moments. It is started again as Compose would."""
    work, draw = Work(standard.examiner, seed), random.Random(seed)
    victims = [VICTIMS[number % len(VICTIMS)] for number in range(kills)]
    draw.shuffle(victims)
    deadline = time.monotonic() + 60 * minutes
    with work.going_on():
        for number, name in enumerate(victims, 1):
            if time.monotonic() > deadline:
                break
            time.sleep(draw.uniform(0.5, 3))
            print(f"Kill {number} of {kills}: {name}", file=sys.stderr)
            standard.services[name].kill()
            work.tally.caused[f"kills of {name}"] += 1
            time.sleep(draw.uniform(0, 1.5))
            standard.services[name].start()
    work.tally.faults += [
        f"{name} ended by itself."
        for name, one in standard.services.items()
        if one.process.poll() is not None
    ]
    return work.audit(standard.settings)


def workers_of(server):
    return {
        child.cmdline()[-1]: child
        for child in server.family()[1:]
        if servers.is_alive(child) and "worker" in child.cmdline()
    }


def spoil_messages(work, server, queue):
    """With the workers paused, double each message, and put an empty and a cut-off one ahead of it."""
    work.settle()
    workers = workers_of(server)
    for worker in workers.values():
        worker.suspend()
    try:
        for original in work.originals:
            work.analyse(original)
        for number, message in enumerate(list(queue.glob("*.msg"))):
            ending, content = message.name.partition(".")[2], message.read_bytes()
            for kind, spoilt in (("empty", b""), ("cut-off", content[:50]), ("doubled", content)):
                (queue / f"0_{kind}{number}.{ending}").write_bytes(spoilt)
                work.tally.caused[f"{kind} messages"] += 1
    finally:
        for worker in workers.values():
            worker.resume()
    until(lambda: not list(queue.glob("*.msg")), "the queue to empty")
    work.settle()
    if workers_of(server) != workers:
        work.tally.faults.append("A bad message ended a worker.")


def fill_volume(work, volume):
    """Let uploads take the last megabyte, go on working on the full disk, and then make room."""
    ballast = volume / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(volume).free - 2**20))
    while work.attempt(work.upload, 200_000):
        pass
    with suppress(OSError), ballast.open("ab", buffering=0) as stream:
        while stream.write(bytes(4096)):
            pass
    work.tally.caused["full volumes"] += 1
    for _ in range(5):
        work.attempt(work.upload)
        for original in work.originals:
            work.attempt(work.analyse, original)
        time.sleep(0.4)
    ballast.unlink()
    work.step()


def kill_embedded(work, server, kills, seed):
    draw = random.Random(seed)
    with work.going_on():
        for name, _ in zip(cycle(("long", "serve", "short")), range(kills), strict=False):
            time.sleep(draw.uniform(0.5, 3))
            work.tally.caused[f"kills of {name}"] += 1
            if name == "serve":
                server.kill()
                server.start()
            else:
                until(lambda name=name: workers_of(server).get(name), "a worker").kill()


def embedded_faults(folder, kills, seed):
    """It mounts a volume, so it runs only in a namespace of its own."""
    volume, port = folder / "volume", free_port()
    volume.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={VOLUME_MB}m", "tmpfs", volume], check=True)
    settings = {"INTAGLIO_DATA": str(volume / "data"), "INTAGLIO_SECOND_FACTOR": "false"}
    server = servers.Server(
        f"http://127.0.0.1:{port}",
        [*PROGRAM, "serve", "--port", str(port)],
        lambda url: urlopen(f"{url}/healthz", timeout=60).close(),
        folder / "serve.log",
        env=environment(**settings),
    )
    with server.running():
        work = Work(staff(server.log.read_text())[0], seed)
        spoil_messages(work, server, volume / "data" / "queue")
        fill_volume(work, volume)
        kill_embedded(work, server, kills, seed)
        return work.audit(settings)


def break_embedded(folder, kills, seed):
    """None where no namespace can be made."""
    options = ["--in-namespace", folder, "--embedded-kills", kills, "--seed", seed]
    command = isolated(sys.executable, "-m", "benchmarks.faults", *options)
    return command and Tally(**json.loads(subprocess.check_output(command, cwd=ROOT)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="Of the standard installation's parts.")
    parser.add_argument("--minutes", type=float, default=60, help="No more of those kills after this long.")
    parser.add_argument("--embedded-kills", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--in-namespace", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.in_namespace:
        print(json.dumps(vars(embedded_faults(options.in_namespace, options.embedded_kills, options.seed))))
        return
    if missing := servers.missing_programs(*PROGRAMS) + (
        [] if isolated("true") else ["unshare with iproute2"]
    ):
        sys.exit(f"Not available: {', '.join(missing)}")
    with tempfile.TemporaryDirectory(prefix="intaglio-faults-") as folder:
        with standard_installation(Path(folder)) as standard:
            first = kill_at_random(standard, options.kills, options.seed, options.minutes)
        print("Standard:", json.dumps(vars(first), indent=2), flush=True)
        second = break_embedded(Path(folder), options.embedded_kills, options.seed)
        print("Embedded:", json.dumps(vars(second), indent=2))
    sys.exit(1 if first.faults or second.faults else 0)


if __name__ == "__main__":
    main()
