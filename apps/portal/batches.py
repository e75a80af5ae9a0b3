"""Long lists of ids, cut to what one query can take."""

from collections.abc import Iterable
from itertools import islice

IDS_A_QUERY = 5000


def in_batches[Id](ids: Iterable[Id]) -> Iterable[list[Id]]:
    remaining = iter(ids)
    return iter(lambda: list(islice(remaining, IDS_A_QUERY)), [])
