"""Long lists of ids, cut to what one query can take."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

IDS_A_QUERY = 5000
Id = TypeVar("Id")


def in_batches(ids: Iterable[Id]) -> Iterable[list[Id]]:
    remaining = iter(ids)
    return iter(lambda: list(islice(remaining, IDS_A_QUERY)), [])
