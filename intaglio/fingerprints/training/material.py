"""From labelled files to the examples that training draws on."""

from collections.abc import Sequence

import numpy as np

from intaglio.errors import BadInput
from intaglio.fingerprints import canvas
from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.corpus import LabelledPrint, LoadedPrint, load
from intaglio.fingerprints.labels import KINDS, PLACES, UNALTERED
from intaglio.fingerprints.made_up import DPI, made_up_print
from intaglio.fingerprints.preparation import Unfit
from intaglio.fingerprints.training.examples import ALTERED, UNKNOWN, Example, Examples, skin
from intaglio.images import read_image
from intaglio.progress import Progress, portion

MADE_UP = 300
_FIRST_SEED = 10**6
"""Far from the seeds of the tests and the demonstration."""
_LEAST_CHANGE = 20
"""Working pixels. A file that is labelled altered but hardly differs from its original would teach alarms."""


def gather(
    prints: Sequence[LabelledPrint], other_sensors: Sequence[LabelledPrint], progress: Progress
) -> Examples:
    """Prints that screening would refuse are passed over."""
    examples, foreign, made_up = [], [], []
    reading = portion(progress, 0, 0.8)
    for done, labelled in enumerate((*prints, *other_sensors)):
        reading(done / (len(prints) + len(other_sensors)), f"Reading {labelled.path.name}")
        try:
            loaded = load(labelled)
        except Unfit:
            continue
        if done >= len(prints):
            grey = read_image(labelled.path).grey
            foreign.append(_fine(255 - grey if loaded.prepared.inverted else grey, loaded.prepared.factor))
        elif loaded.area is None or loaded.area.sum() >= _LEAST_CHANGE:
            examples.append(_example(labelled, loaded))
    if all(example.kind for example in examples):
        raise BadInput("No training subject has an unaltered print that can be screened. Add such prints.")
    for number in range(MADE_UP):
        progress(0.8 + 0.2 * number / MADE_UP, "Drawing made-up prints")
        place = number % len(PLACES)
        grey = made_up_print(_FIRST_SEED + number, *PLACES[place]).grey
        made_up.append(_fine(grey, canvas.WORKING_DPI / DPI, place))
    return Examples(examples, foreign, made_up)


def _example(labelled: LabelledPrint, loaded: LoadedPrint) -> Example:
    grey = loaded.prepared.grey.copy()
    return Example(
        grey,
        skin(grey) if loaded.area is None else np.where(loaded.area, np.uint8(ALTERED), skin(grey)),
        kind=(UNALTERED, *KINDS).index(labelled.alteration),
        place=UNKNOWN if labelled.place is None else labelled.place,
        female=UNKNOWN if labelled.sex is None else int(labelled.sex == "F"),
        located=not labelled.altered or loaded.area is not None,
    )


def _fine(grey: Grey, factor: float, place: int = UNKNOWN) -> Example:
    grey = canvas.stretch(canvas.resize(grey, 2 * factor))
    return Example(grey, skin(grey, 2), place=place, zoom=2)
