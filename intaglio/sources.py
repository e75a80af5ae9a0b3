"""Opening a user's file, given as a path or as the bytes of an upload."""

import io
from pathlib import Path
from typing import BinaryIO

from intaglio.errors import BadInput

Source = Path | bytes


def source_name(source: Source, name: str | None) -> str:
    """What messages call the file."""
    return name or ("The file" if isinstance(source, bytes) else str(source))


def open_source(source: Source, name: str, max_bytes: int) -> BinaryIO:
    """Open a file, refusing one that is missing, empty or over the limit before any of it is read."""
    try:
        size = len(source) if isinstance(source, bytes) else Path(source).stat().st_size
        if size > max_bytes:
            raise BadInput(
                f"{name} is larger than the limit of {max_bytes // 10**6:,} MB. Split it into smaller files."
            )
        stream = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise BadInput(f"{name} cannot be opened: {error.strerror}.") from error
    if not size:
        stream.close()
        raise BadInput(f"{name} is empty. Save or copy it again.")
    return stream
