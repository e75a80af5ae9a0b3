"""The embedded queue: Kombu's folder of messages, made safe against a kill or a full disk."""

import logging
import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps

log = logging.getLogger(__name__)


class Channel(filesystem.Channel):
    # Routes stay in memory. Kombu's file of them, once left empty, would stop every worker for good.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, message: Any, **ignored: Any) -> None:  # type: ignore[override]
        """Kombu's own shows the file to workers before it is written."""
        partial = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.partial")
        try:
            partial.write_text(dumps(message))
            partial.replace(partial.with_suffix(f".{queue}.msg"))
        finally:
            partial.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        while True:
            try:
                return super()._get(queue)
            except ValueError:
                log.warning("An unreadable message was dropped; the sweeper will send it again")


class Transport(filesystem.Transport):
    Channel = Channel
