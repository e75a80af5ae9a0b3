"""Checking a bundle's hashes and audit trail, and computing its results again."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from intaglio import chain
from intaglio.disclosure.agreement import first_difference
from intaglio.disclosure.bundle import ANALYSES, FORMAT, MANIFEST, TRAIL, analysis_path, snapshot_path
from intaglio.errors import BadInput
from intaglio.methods import compute, find_method
from intaglio.progress import Progress, portion, silent
from intaglio.snapshots import Snapshot

MOST_BYTES = 200 * 10**9
MOST_BYTES_IN_MEMORY = 4 * 10**9
Outcome = Literal["ok", "failed", "not checked"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


@dataclass(frozen=True)
class Check:
    subject: str
    outcome: Outcome
    note: str


@dataclass(frozen=True)
class Verification:
    sha256: str
    """Of the bundle itself. Only comparing it with the laboratory's record shows that the manifest is theirs."""
    case: str
    checks: list[Check]
    withheld: list[dict[str, str]]
    findings_without_analysis: list[str]
    """Those of the report's findings for which there is nothing to compute again."""

    @property
    def outcome(self) -> Outcome:
        found = {check.outcome for check in self.checks}
        return "failed" if "failed" in found else "not checked" if "not checked" in found else "ok"


def verify(path: Path, progress: Progress = silent) -> Verification:
    with path.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    try:
        with zipfile.ZipFile(path) as archive:
            # Any other method is a sign of damage, and each has errors of its own.
            if {one.compress_type for one in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile("it is not packed as Intaglio packs one")
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise BadInput(
                    f"{path.name} unpacks to more than {MOST_BYTES // 10**9} GB, which is the limit."
                )
            manifest = _json(archive, MANIFEST)
            if manifest["format"] != FORMAT:
                raise BadInput(f"{path.name} is in a newer format. Use Intaglio {manifest['release']}.")
            checks = list(_check_files(archive, manifest["files"], portion(progress, 0, 0.2)))
            if checks[0].outcome == "ok":  # Nothing is computed from files that are not the listed ones.
                checks.append(_check_trail(_json(archive, TRAIL)))
                analyses = [name for name in manifest["files"] if name.startswith(ANALYSES)]
                for index, name in enumerate(analyses):
                    share = portion(
                        portion(progress, 0.2, 1), index / len(analyses), (index + 1) / len(analyses)
                    )
                    checks.append(_recompute(archive, _json(archive, name), share))
            checks += [
                Check(f"Analysis {number}", "not checked", "the report rests on it, but it was withheld")
                for number in manifest["reported_analyses"]
                if analysis_path(number) not in manifest["files"]
            ]
            withheld = [{key: one[key] for key in ("item", "reason")} for one in manifest["withheld"]]
            noted = withheld, list(manifest["findings_without_analysis"])
            return Verification(sha256, manifest["case"], checks, *noted)
    except BadInput:
        raise
    except (*_DAMAGE, KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(
            f"{path.name} is not a whole disclosure bundle ({error}). Ask for it again."
        ) from error


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MOST_BYTES_IN_MEMORY:
        raise BadInput(f"{name} is larger than {MOST_BYTES_IN_MEMORY // 10**9} GB, which is the limit.")
    return archive.read(name)


def _json(archive: zipfile.ZipFile, name: str) -> Any:
    return json.loads(_read(archive, name))


def _check_files(archive: zipfile.ZipFile, listed: dict[str, str], progress: Progress) -> Iterator[Check]:
    present = Counter(name for name in archive.namelist() if not name.endswith("/"))
    faults = {name: "is not in the manifest" for name in present if name not in listed and name != MANIFEST}
    faults |= {name: "is in the bundle twice" for name, count in present.items() if count > 1}
    for index, (name, sha256) in enumerate(listed.items()):
        progress(index / len(listed), "Checking hashes")
        if name not in present:
            faults[name] = "is missing"
        elif _hash(archive, name) != sha256 or (
            name.startswith("snapshots/") and name != snapshot_path(sha256)
        ):
            faults[name] = "does not match its hash"
    yield from (Check(name, "failed", fault) for name, fault in faults.items())
    if not faults:
        yield Check("Files", "ok", f"all {len(listed)} match the manifest")


def _hash(archive: zipfile.ZipFile, name: str) -> str | None:
    try:
        with archive.open(name) as member:
            return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()
    except _DAMAGE:
        return None


def _check_trail(trail: dict[str, Any]) -> Check:
    """The case's entries are a part of the force's chain, so each comes with the hash of the one before it."""
    hashes = {entry["fields"][0]: entry["hash"] for entry in trail["entries"]}
    for entry in trail["entries"]:
        number, *_, digest = entry["fields"]
        whole = (
            chain.link(entry["previous_hash"], entry["fields"]) == entry["hash"]
            and hashes.get(number - 1, entry["previous_hash"]) == entry["previous_hash"]
            and (entry["details"] is None or chain.details_digest(**entry["details"]) == digest)
        )
        if not whole:
            return Check("Audit trail", "failed", f"entry {number} does not match its hash")
    return Check("Audit trail", "ok", f"all {len(hashes)} entries match their hashes")


def _recompute(archive: zipfile.ZipFile, analysis: dict[str, Any], progress: Progress) -> Check:
    check = partial(Check, f"Analysis {analysis['id']} ({analysis['method']})")
    if analysis["state"] != "done":
        return check("ok", f"has no result: it was {analysis['state']}")
    needs = (
        f"needs Intaglio {analysis['release']}, which has version {analysis['method_version']} of this method"
    )
    try:
        method = find_method(analysis["method"])
    except BadInput:
        return check("not checked", needs)
    if method.version != analysis["method_version"]:
        return check("not checked", needs)
    paths = {name: snapshot_path(sha256) for name, sha256 in analysis["input_hashes"].items()}
    if not set(paths.values()) <= set(archive.namelist()):
        return check("not checked", "some of its input was erased or withheld")
    inputs = {
        name: Snapshot(analysis["input_hashes"][name], partial(_read, archive, path))
        for name, path in paths.items()
    }
    try:
        again = compute(method, inputs, analysis["parameters"], progress)
    except BadInput as error:
        return check("failed", str(error))
    if difference := first_difference(analysis["result"], again, method.tolerance):
        return check("failed", difference)
    return check("ok", f"computed again; agrees within {method.tolerance:g}")
