"""The feature record that is stored with each sample, and the snapshots that are made of such records."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.handwriting.gradients import GRADIENT_BYTES, gradient_features
from intaglio.handwriting.ink import as_grey, has_ink, levels
from intaglio.handwriting.samples import Labels, character_array
from intaglio.handwriting.shape import SHAPE_BYTES, shape_features

RECORD_VERSION = 2
"""The first byte of a record. Raise it whenever the features or the prior's projection change."""

RECORD_BYTES = 1 + SHAPE_BYTES + GRADIENT_BYTES
SHAPE = slice(1, 1 + SHAPE_BYTES)
GRADIENTS = slice(1 + SHAPE_BYTES, RECORD_BYTES)

NO_INK = "No ink can be told from the paper in this crop. Draw the crop again, or leave it out."
OUTDATED = "Some samples were described by another release of Intaglio. Describe them again from their crops."


def describe(crop: NDArray[np.uint8], inside: NDArray[np.bool_] | None = None) -> bytes:
    """Describe one character, dark on light, grey or RGB, at any size, for both methods.

    `inside` marks the pixels within a freehand outline; the rest count as paper.
    """
    grey = as_grey(crop)
    if inside is not None:
        inside = np.asarray(inside, dtype=bool)
        if inside.shape != grey.shape:
            raise BadInput(f"The outline's mask has the shape {inside.shape}, but the crop {grey.shape}.")
        if not inside.any() or not has_ink(grey[inside][None]):
            raise BadInput(NO_INK)
        grey[~inside] = levels(grey[inside][None])[1]
    if not has_ink(grey):
        raise BadInput(NO_INK)
    return bytes([RECORD_VERSION]) + shape_features(grey).tobytes() + gradient_features(grey).tobytes()


def is_current(record: bytes | memoryview) -> bool:
    return len(record) == RECORD_BYTES and record[0] == RECORD_VERSION


def sample_arrays(
    *,
    ids: Labels,
    writers: Labels,
    documents: Labels,
    characters: Labels,
    records: Sequence[bytes | memoryview],
    allographs: Labels | None = None,
    distinctive: Labels | None = None,
) -> dict[str, NDArray[Any]]:
    """Lay samples out as the arrays of a snapshot, known or questioned.

    Ids, writers, documents and allograph types are whole numbers or text. A sample without a type takes 0
    or an empty text.
    """
    if not all(map(is_current, records)):
        raise BadInput(OUTDATED)
    count = len(records)
    arrays = {
        "id": np.asarray(ids),
        "writer": np.asarray(writers),
        "document": np.asarray(documents),
        "character": character_array(characters),
        "allograph": np.zeros(count, np.int8) if allographs is None else np.asarray(allographs),
        "distinctive": np.zeros(count, bool) if distinctive is None else np.asarray(distinctive, dtype=bool),
    }
    for name, values in arrays.items():
        if values.shape != (count,) or values.dtype == object:
            raise BadInput(f"Each of the {count} samples needs one {name}, as a whole number or as text.")
    return arrays | {"record": np.frombuffer(b"".join(records), np.uint8).reshape(count, RECORD_BYTES)}
