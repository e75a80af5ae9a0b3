import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from intaglio.commands.handwriting import identify
from intaglio.handwriting import Gallery


@pytest.fixture
def folder(tmp_path, hand):
    (tmp_path / "crops").mkdir()
    for table, page, names in (("known", 1, ["001", "002", "003"]), ("questioned", 2, ["x", "y"])):
        lines = ["file,writer,character"]
        for writer, name in enumerate(names, 1):
            for place, (crop, character) in enumerate(zip(hand(writer, page), hand.text, strict=True)):
                Image.fromarray(crop).save(tmp_path / "crops" / f"{name}-{place}.png")
                lines.append(f"crops/{name}-{place}.png,{name},{character}")
        (tmp_path / f"{table}.csv").write_text("\n".join(lines) + "\n")
    return tmp_path


def run(folder, *options):
    tables = ["--known", str(folder / "known.csv"), "--questioned", str(folder / "questioned.csv")]
    return CliRunner().invoke(identify, [*tables, *options])


def add(table, line):
    table.write_text(table.read_text() + line + "\n")


def test_command_gives_the_librarys_ranking(folder, hand):
    images = [crop for writer in (1, 2, 3) for crop in hand(writer, 1)]
    gallery = Gallery.build(images, np.repeat(["001", "002", "003"], 14), hand.text * 3)
    expected = [{"writer": c.writer, "score": c.score} for c in gallery.rank(hand(2, 2), hand.text)]
    assert json.loads(run(folder, "--json").stdout)["rankings"]["y"] == expected


def test_vote_and_top_are_obeyed(folder):
    rankings = json.loads(run(folder, "--json", "--method", "vote", "--top", "1").stdout)["rankings"]
    assert {name: [c["writer"] for c in found] for name, found in rankings.items()} == {
        "x": ["001"],
        "y": ["002"],
    }
    assert 7 < rankings["x"][0]["score"] < 15


def test_table_says_what_the_score_is_not(folder):
    result = run(folder, "--characters", "digits")
    assert result.exit_code == 0
    assert "3 characters, 3 known writers" in result.stdout
    assert "not a probability" in result.stdout


def test_bad_crops_are_named_and_the_rest_are_ranked(folder):
    clean = json.loads(run(folder, "--json").stdout)["rankings"]
    Image.new("L", (9, 9), 255).save(folder / "blank.png")
    add(folder / "known.csv", "gone.png,001,a")
    add(folder / "questioned.csv", "blank.png,z,a")
    result = run(folder, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["rankings"]) == (2, clean)
    assert [error["file"] for error in found["errors"][:2]] == ["gone.png", "blank.png"]
    assert "writer z" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [("a.png,,a", "empty"), ("a.png,001,the", "one letter"), ("crops\\001-0.png,002,a", "line 2 too")],
)
def test_faulty_row_is_refused_with_its_place(folder, line, cause):
    add(folder / "known.csv", line)
    message = str(run(folder).exception)
    assert all(part in message for part in ("known.csv", "44", cause))
