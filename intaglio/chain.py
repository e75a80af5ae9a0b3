"""The audit trail's hashes, apart from any database, so that an outside expert can check them."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

GENESIS = "0" * 64


def link(previous_hash: str, fields: Sequence[Any]) -> str:
    """SHA-256 of the JSON list of the previous entry's hash and this entry's fields."""
    return hashlib.sha256(json.dumps([previous_hash, *fields]).encode()).hexdigest()


def details_digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()
