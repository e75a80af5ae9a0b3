from pathlib import Path

import numpy as np
import pytest

from intaglio.errors import BadInput
from intaglio.fingerprints import LabelledPrint, read_corpus
from intaglio.fingerprints.corpus import load, part_of
from intaglio.images import png


def test_a_socofing_folder_gives_labels_and_pairs_each_alteration_with_its_original(tmp_path):
    real = tmp_path / "Real/7__F_Left_ring_finger.BMP"
    cut = tmp_path / "Altered/Altered-Easy/7__F_Left_ring_finger_Zcut.BMP"
    for path in (real, cut, tmp_path / "Real/Thumbs.db", tmp_path / "Real/._7__F_Left_ring_finger.BMP"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert read_corpus(tmp_path) == [
        LabelledPrint(cut, "7", "z_cut", "left", "ring", "F", original=real),
        LabelledPrint(real, "7", "none", "left", "ring", "F"),
    ]


def test_a_folder_of_other_names_or_of_nothing_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no pictures"):
        read_corpus(tmp_path)
    (tmp_path / "scan.png").touch()
    with pytest.raises(BadInput, match=r"scan\.png is not named as in SOCOFing"):
        read_corpus(tmp_path)


@pytest.fixture
def table(tmp_path):
    def write(text):
        for name in ("a.png", "b.png"):
            (tmp_path / name).touch()
        (tmp_path / "prints.csv").write_text(text)
        return read_corpus(tmp_path / "prints.csv", dpi=500)

    return write


def test_a_table_is_read_as_people_type_it(table, tmp_path):
    assert table(
        "File;Subject;Alteration;Hand;Sex;DPI\na.png;007;Z-cut;L;female;1000\n.\\b.png;7.0;Unaltered;;;\n"
    ) == [
        LabelledPrint(tmp_path / "a.png", "7", "z_cut", "left", None, "F", 1000),
        LabelledPrint(tmp_path / "b.png", "7", dpi=500),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.png,1,,", 'line 2, column "alteration": the cell is empty'),
        ("a.png,,none,", 'column "subject": the cell is empty'),
        ("a.png,1,burnt,", "not one of none, obliteration"),
        ("c.png,1,none,", "there is no file"),
        ("a.png,1,none,\na.png,2,none,", "line 3.*listed twice"),
        ("a.png,1,none,\nb.png,1,none,fine", "line 3.*not a number"),
        ("a.png,1,none,0", "a resolution is positive"),
    ],
)
def test_a_faulty_row_is_named(table, rows, message):
    with pytest.raises(BadInput, match=message):
        table(f"file,subject,alteration,dpi\n{rows}\n")


def test_the_split_has_its_stated_shares():
    parts = [part_of(str(subject)) for subject in range(4000)]
    assert parts.count("test") / 4000 == pytest.approx(0.125, abs=0.015)
    assert parts.count("calibration") / 4000 == pytest.approx(0.1, abs=0.015)


def test_the_altered_area_is_recovered_from_the_original(made_up, tmp_path: Path):
    altered = made_up(0, "right", "middle", "central_rotation")
    (tmp_path / "a.png").write_bytes(png(altered.grey))
    (tmp_path / "o.png").write_bytes(png(made_up(0, "right", "middle").grey))
    labelled = LabelledPrint(tmp_path / "a.png", "1", "central_rotation", original=tmp_path / "o.png")
    loaded = load(labelled)
    assert loaded.area.sum() / loaded.prepared.factor**2 == pytest.approx(altered.area.sum(), rel=0.3)
    (tmp_path / "o.png").write_bytes(png(np.zeros((50, 50), np.uint8)))
    with pytest.raises(BadInput, match="differs in size"):
        load(labelled)
