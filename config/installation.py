"""Where an installation keeps its things."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import click

LOOPBACK = ("127.0.0.1", "localhost")


def data_folder(*, demonstration: bool = False) -> Path:
    default = click.get_app_dir("intaglio-demonstration" if demonstration else "intaglio")
    return Path(os.environ.get("INTAGLIO_DATA") or default).resolve()


def secret_key(folder: Path) -> str:
    """Generated on first use. A hard link makes two processes that start together agree on one key."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
