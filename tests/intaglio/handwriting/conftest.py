from functools import cache

import numpy as np
import pytest

from intaglio.handwriting import describe, made_up, sample_arrays
from intaglio.snapshots import Snapshot

TEXT = "adegkmrsABR247"


@cache
def _crops(writer, document, text=TEXT, dpi=200):
    page = made_up.write(writer, "  ".join(text), seed=document, dpi=dpi)
    boxes = [letter.box for letter in page.letters]
    return [page.pixels[top - 2 : bottom + 2, left - 2 : right + 2] for left, top, right, bottom in boxes]


@pytest.fixture(scope="session")
def hand():
    """hand(writer, document): made-up crops of `hand.text`."""
    _crops.text = TEXT
    return _crops


@pytest.fixture(scope="session")
def collection(hand):
    """Writers 1 to 6 with documents 11, 12, 21, 22 ..., as the columns of a snapshot."""
    rows = [
        (writer, 10 * writer + page, character, describe(crop))
        for writer in range(1, 7)
        for page in (1, 2)
        for crop, character in zip(hand(writer, page), TEXT, strict=True)
    ]
    writers, documents, characters, records = zip(*rows, strict=True)
    return sample_arrays(
        ids=np.arange(len(rows)), writers=writers, documents=documents, characters=characters, records=records
    )


@pytest.fixture(scope="session")
def questioned(hand):
    """questioned(writer): a snapshot of a third document, filed under the unknown writer 99."""

    def snapshot(writer, **changes):
        columns = {
            "ids": 1000 + np.arange(len(TEXT)),
            "writers": [99] * len(TEXT),
            "documents": [990] * len(TEXT),
            "characters": TEXT,
            "records": [describe(crop) for crop in hand(writer, 3)],
        }
        return Snapshot.of(**sample_arrays(**columns | changes))

    return snapshot
