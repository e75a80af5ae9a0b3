"""All of training that comes before PyTorch."""

from collections import Counter

import numpy as np
import pytest

from intaglio.errors import BadInput
from intaglio.fingerprints import LabelledPrint
from intaglio.fingerprints.canvas import WINDOW
from intaglio.fingerprints.corpus import digest, part_of
from intaglio.fingerprints.training import material
from intaglio.fingerprints.training.examples import ALTERED, SKIN, UNKNOWN, Example, Examples
from intaglio.fingerprints.training.run import split
from intaglio.images import png
from intaglio.progress import silent


def people(folder, count):
    prints = []
    for subject in range(count):
        path = folder / f"{subject}.png"
        path.write_bytes(png(np.full((20, 20), subject, np.uint8)))
        prints += [
            LabelledPrint(path, str(subject)),
            LabelledPrint(folder / "x", str(subject), "z_cut", original=path),
        ]
    return prints


def test_no_subject_and_no_picture_is_on_both_sides_of_the_split(tmp_path):
    prints = people(tmp_path, 60)
    taught, tested = (next(p for p in prints if part_of(p.subject) == part) for part in ("training", "test"))
    taught.path.write_bytes(tested.path.read_bytes())
    parts, seen = split(prints)
    homes = Counter(subject for members in parts.values() for subject in {each.subject for each in members})
    assert homes == {str(subject): 1 for subject in range(60) if str(subject) != taught.subject}
    assert seen == {digest(each) for each in parts["training"] + parts["calibration"] if not each.altered}
    assert digest(tested) not in seen


def test_too_few_people_are_refused_before_training_starts(tmp_path):
    with pytest.raises(BadInput, match="at least 40 people"):
        split(people(tmp_path, 2))


def test_a_mirrored_example_is_labelled_as_the_other_hand_and_its_area_moves_with_it():
    grey, regions = np.full(WINDOW, 255, np.uint8), np.full(WINDOW, SKIN, np.uint8)
    grey[35:60, 15:35], regions[35:60, 15:35] = 0, ALTERED
    plain = Example(grey, np.full(WINDOW, SKIN, np.uint8))
    batch = Examples([plain, Example(grey, regions, kind=1, place=2)], [], [plain]).batch(
        300, np.random.default_rng(0)
    )
    placed = batch["place"] != UNKNOWN
    areas = batch["regions"][placed, 0] == ALTERED
    on_the_left = areas[:, :, :44].sum((1, 2)) > areas[:, :, 44:].sum((1, 2))
    assert 0.3 < on_the_left.mean() < 0.7
    assert np.array_equal(batch["place"][placed], np.where(on_the_left, 2, 7))
    assert batch["ink"][placed, 0][areas].mean() > 0.75


def test_files_of_any_size_become_seeded_batches_in_which_only_altered_examples_have_an_altered_area(
    made_up, tmp_path, monkeypatch
):
    monkeypatch.setattr(material, "MADE_UP", 1)
    for kind in ("none", "z_cut"):
        (tmp_path / f"{kind}.png").write_bytes(png(made_up(0, "right", "middle", kind).grey))
    (tmp_path / "blank.png").write_bytes(png(np.zeros((99, 99), np.uint8)))
    plain, cut, blank = (tmp_path / f"{name}.png" for name in ("none", "z_cut", "blank"))
    prints = [
        LabelledPrint(plain, "1"),
        LabelledPrint(cut, "1", "z_cut", original=plain),
        LabelledPrint(cut, "1", "z_cut"),
        LabelledPrint(plain, "1", "z_cut", original=plain),
        LabelledPrint(blank, "1"),
    ]
    examples = material.gather(prints, prints[:1], silent)
    assert [len(pool) for pool in (examples.unaltered, examples.altered, examples.other_sensors)] == [1, 2, 1]
    batch, again = (examples.batch(200, np.random.default_rng(0)) for _ in range(2))
    assert np.array_equal(batch["ink"], again["ink"])
    assert batch["ink"].shape == (200, 1, *WINDOW)
    known = batch["located"] & (batch["kind"] != UNKNOWN)
    assert np.array_equal((batch["regions"] == ALTERED).any((1, 2, 3))[known], batch["kind"][known] > 0)
