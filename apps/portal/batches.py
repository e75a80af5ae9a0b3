"""Long lists of ids, cut to what one query can take."""

from collections.abc import Iterable
from itertools import batched

IDS_A_QUERY = 5000


def in_batches[Id](ids: Iterable[Id]) -> Iterable[list[Id]]:
    return map(list, batched(ids, IDS_A_QUERY, strict=False))
