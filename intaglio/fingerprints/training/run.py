"""Train, calibrate and test a model, each on its own subjects."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from intaglio.errors import BadInput
from intaglio.fingerprints.calibration import calibrate
from intaglio.fingerprints.card import Card
from intaglio.fingerprints.corpus import LabelledPrint, digest, part_of
from intaglio.fingerprints.model import CARD_KEY, SEEN_KEY, Model
from intaglio.fingerprints.training.material import gather
from intaglio.fingerprints.validation import measure, run_trials
from intaglio.progress import Progress, portion, silent

PARTS = ("training", "calibration", "test")


def split(prints: Sequence[LabelledPrint]) -> tuple[dict[str, list[LabelledPrint]], set[str]]:
    """The prints of each part, and the digests of those that will train or calibrate.

    One picture is sometimes filed under two subjects. It stays only in the part that is held out furthest.
    """
    digests = {each.path: digest(each) for each in prints if not each.altered}
    furthest: dict[str, int] = {}
    for each in prints:
        if picture := digests.get(each.path):
            furthest[picture] = max(furthest.get(picture, 0), PARTS.index(part_of(each.subject)))
    parts: dict[str, list[LabelledPrint]] = {part: [] for part in PARTS}
    for each in prints:
        part = part_of(each.subject)
        if furthest.get(digests.get(each.original or each.path, ""), 0) <= PARTS.index(part):
            parts[part].append(each)
    for part, members in parts.items():
        if {each.altered for each in members} != {True, False}:
            raise BadInput(
                f"The subjects that fall to {part} lack altered or unaltered prints. About one subject in "
                "ten goes to calibration and one in eight to the test: give both kinds of at least 40 people."
            )
    return parts, {picture for picture, part in furthest.items() if PARTS[part] != "test"}


def train(
    prints: Sequence[LabelledPrint],
    other_sensors: Sequence[LabelledPrint],
    card: Card,
    checkpoint: Path,
    steps: int,
    seed: int = 0,
    progress: Progress = silent,
) -> Model:
    """`other_sensors` are unaltered prints, used for training only. `card` gains calibration and figures."""
    if not (find_spec("torch") and find_spec("onnx")):
        raise BadInput(
            'Training needs PyTorch and ONNX. In a checkout of Intaglio, run: pip install ".[train]"'
        )
    from intaglio.fingerprints.training.fitting import fit

    parts, seen = split(prints)
    seen |= {digest(each) for each in other_sensors}
    labels = [(each.subject, each.alteration, each.place, each.sex, each.dpi) for each in parts["training"]]
    recipe = hashlib.sha256(repr((sorted(seen), labels, seed)).encode()).hexdigest()
    examples = gather(parts["training"], other_sensors, portion(progress, 0, 0.03))
    graph = fit(examples, steps, checkpoint, recipe, seed, portion(progress, 0.03, 0.98))

    raw = with_card(graph, card, seen)
    calibration = calibrate(run_trials(raw, parts["calibration"], portion(progress, 0.98, 0.99)))
    figures = measure(run_trials(raw, parts["test"], portion(progress, 0.99, 1)), calibration)
    people = [len({each.subject for each in parts[part]}) for part in PARTS]
    data = (
        f"{card.data} Trained for {steps:,} steps on {people[0]} subjects, {len(other_sensors)} prints of "
        f"other sensors and made-up prints; calibrated on {people[1]} further subjects and tested on "
        f"{people[2]} more."
    )
    return with_card(graph, replace(card, data=data, calibration=calibration, figures=figures), seen)


def with_card(graph: bytes, card: Card, seen: set[str]) -> Model:
    import onnx

    proto = onnx.load_from_string(graph)
    proto.doc_string = card.terms
    onnx.helper.set_model_props(proto, {CARD_KEY: card.to_json(), SEEN_KEY: " ".join(sorted(seen))})
    return Model(proto.SerializeToString())
