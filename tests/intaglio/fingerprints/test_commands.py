import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from config.cli import main
from intaglio.fingerprints import shipped_model
from intaglio.images import png


def intaglio(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.fixture
def files(made_up, tmp_path):
    paths = [tmp_path / f"{name}.png" for name in ("plain", "cut")]
    for path, kind in zip(paths, ("none", "z_cut"), strict=True):
        path.write_bytes(png(made_up(0, "right", "middle", kind).grey, 500))
    return paths


def test_a_bad_picture_gets_an_error_the_rest_are_done_and_the_exit_status_is_2(files, tmp_path):
    blank, missing, pages = (tmp_path / name for name in ("blank.png", "missing.png", "pages.tif"))
    blank.write_bytes(png(np.full((200, 200), 255, np.uint8)))
    Image.open(files[0]).save(pages, save_all=True, append_images=[Image.open(files[1])])
    result = intaglio("fingerprint", blank, missing, pages, *files, "--json")
    *bad, plain, cut = json.loads(result.stdout)["images"]
    assert result.exit_code == 2
    for each, cause in zip(bad, ("is blank", "cannot be opened", "has 2 pages"), strict=True):
        assert set(each) == {"file", "error"}
        assert each["file"] in each["error"]
        assert cause in each["error"]
    assert [plain[key] for key in ("altered", "alteration", "hand", "finger")] == [
        False,
        "none",
        "right",
        "middle",
    ]
    assert (cut["altered"], cut["alteration"]) == (True, "z_cut")
    assert plain["p_altered"] < 0.5 < cut["p_altered"]
    assert plain["sex"] in ("M", "F")


def test_the_table_names_the_model_its_terms_and_an_overruled_resolution(files, tmp_path):
    result = intaglio("fingerprint", *files, "--dpi", 96, "--maps", tmp_path / "maps")
    assert result.exit_code == 0
    for words in (
        shipped_model().sha256[:12],
        "non-commercial",
        "examiner's 96 dpi",
        "commoner sex",
        "z_cut",
    ):
        assert words in result.stdout
    assert sorted(path.name for path in (tmp_path / "maps").iterdir()) == ["1-plain.png", "2-cut.png"]


def test_a_file_that_is_no_model_exits_2(files):
    result = intaglio("fingerprint", files[0], "--model", files[1])
    assert result.exit_code == 2
    assert "cut.png is not a fingerprint model" in result.stderr


@pytest.fixture
def table(files, tmp_path, monkeypatch):
    import scipy.stats  # noqa: F401  Its first import trips over the None below.

    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "prints.csv").write_text("file,subject,alteration\nplain.png,a,none\ncut.png,a,z_cut\n")
    return tmp_path / "prints.csv"


def test_a_laboratory_validates_without_torch(table):
    figures = json.loads(intaglio("fingerprint-validate", table, "--json").stdout)["figures"]
    assert (figures["kind"]["count"], figures["false_alarms"]["count"]) == (2, 0)
    assert "Altered prints found" in intaglio("fingerprint-validate", table).stdout


def test_training_without_torch_says_what_to_install(table, tmp_path):
    result = intaglio("fingerprint-train", table, tmp_path / "ours.onnx")
    assert result.exit_code == 2
    assert 'pip install ".[train]"' in result.stderr
