"""The file store on a local disk."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

ABANDONED_SECONDS = 600


class DurableStorage(FileSystemStorage):
    """A file appears whole and on disk, or not at all: Django's own storage can leave half of one."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _partial_folder(self) -> Path:
        """One place for files being written, cleared of what a killed process left: no erasure would find that."""
        folder = Path(self.path("partial"))
        folder.mkdir(exist_ok=True)
        for partial in folder.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                    partial.unlink()
        return folder

    def _save(self, name: str, content: File[Any]) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, partial = tempfile.mkstemp(dir=self._partial_folder())
        durable = not name.startswith(("derived/", "unfinished/"))  # Losing these loses no evidence.
        try:
            with os.fdopen(handle, "wb") as stream:
                stream.writelines(content.chunks())
                if durable:
                    stream.flush()
                    os.fsync(handle)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        if durable and os.name == "posix":
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return name
