"""A bundle is a ZIP archive whose manifest lists every other file with its SHA-256."""

import hashlib
import json
import zipfile
from collections.abc import Iterable
from typing import IO, Any

FORMAT = 1
MANIFEST = "manifest.json"
TRAIL = "audit-trail.json"
TERMS = "TERMS.txt"
ANALYSES = "analyses/"
README = """This is a disclosure bundle made by Intaglio.

manifest.json     every file with its SHA-256, and what was withheld and why
reports/          the released report, with any version that it replaces; a copy where pictures are withheld
originals/        the files of each exhibit, byte for byte as they were received
records/          the case file: people, exhibits, chain of custody and the rest
analyses/         every analysis run for the case: method, version, parameters and result
snapshots/        their frozen inputs, as NumPy .npz files. People from other cases appear only as coded features
audit-trail.json  who did what in the case, and when
TERMS.txt         if present: frozen inputs, such as a trained model, that you may use only on the terms given

To check all of this and compute the results again, install Intaglio and run:

    intaglio verify BUNDLE.zip

It needs no database and no network.
"""


def analysis_path(number: int) -> str:
    return f"{ANALYSES}{number:08d}.json"


def snapshot_path(sha256: str) -> str:
    return f"snapshots/{sha256}.npz"


def safe_name(name: str) -> str:
    """A user's file name as one harmless step of a path, on any system."""
    return "".join(letter if letter.isalnum() or letter in "-_. " else "_" for letter in name)[-100:].strip(
        ". "
    )


class BundleWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._hashes: dict[str, str] = {}
        self.add("README.txt", [README.encode()])

    def __contains__(self, path: str) -> bool:
        return path in self._hashes

    def add(self, path: str, chunks: Iterable[bytes]) -> str:
        """Write one file without holding it in memory, and return its hash."""
        digest = hashlib.sha256()
        with self._archive.open(path, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self._hashes[path] = digest.hexdigest()
        return self._hashes[path]

    def add_json(self, path: str, content: Any) -> None:
        self.add(path, [json.dumps(content, ensure_ascii=False, indent=1, default=str).encode()])

    def finish(self, **facts: Any) -> None:
        self.add_json(MANIFEST, {"format": FORMAT, **facts, "files": dict(sorted(self._hashes.items()))})
        self.close()

    def close(self) -> None:
        self._archive.close()
