import json

import pytest
from click.testing import CliRunner

from config.cli import main

EXAMPLE = "id,m1,m2,m3,m4\ng1,1,0,0,1\ng2,1,1,0,0\ng3,1,0,1,1\ng4,0,1,0,1\n"


@pytest.fixture
def run(tmp_path):
    def invoke(command, *options, table=EXAMPLE):
        (tmp_path / "table.csv").write_text(table)
        return CliRunner().invoke(main, [command, str(tmp_path / "table.csv"), *options])

    return invoke


@pytest.mark.parametrize("batch", [3, 1000])
def test_lattice_lists_concepts_and_edges(run, monkeypatch, batch):
    monkeypatch.setattr("intaglio.commands.lattice.BATCH", batch)
    result = json.loads(run("lattice", "--json").stdout)
    concepts = result["concepts"]
    assert (result["concept_count"], len(concepts), len(result["edges"])) == (13, 13, 22)
    assert {"extent": ["g1", "g3"], "has": ["m1", "m4"], "lacks": ["m2"]} in concepts
    assert all(set(concepts[a]["extent"]) > set(concepts[b]["extent"]) for a, b in result["edges"])


def test_lattice_counts(run):
    assert json.loads(run("lattice", "--count", "--classic", "--json").stdout) == {"concept_count": 9}
    assert run("lattice", "--count", "--edges").stdout == "13 concepts, 22 edges\n"


def test_implications_name_their_checks(run):
    rules = json.loads(run("implications", "--json").stdout)["implications"]
    assert len(rules) == 10
    assert {
        "if": {"has": [], "lacks": ["m2"]},
        "then": {"has": ["m1", "m4"], "lacks": []},
        "support": 2,
    } in rules


def test_checklist_gives_the_worked_example(run):
    result = json.loads(run("checklist", "--json").stdout)
    assert result["accuracy"] == {"m1": 0.25, "m2": 0.5, "m3": 0.75, "m4": 0.25}
    assert result["correctness"] == pytest.approx({"g1": 2 / 7, "g2": 3 / 7, "g3": 5 / 7, "g4": 3 / 7})
    assert result["checklist"] == ["m3", "m2"]


def test_series_holds_each_document_once(run):
    result = json.loads(run("series", "--json", table=EXAMPLE + "g5,0,0,0,0\n").stdout)
    assert sorted(document for ids in result["series"] for document in ids) == ["g1", "g2", "g3", "g4", "g5"]
    assert ["g5"] in result["series"]


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("lattice", "has m1, m4; lacks m2"),
        ("implications", "lacks m2"),
        ("checklist", "75.0%"),
        ("series", "g4"),
    ],
)
def test_commands_print_readable_tables(run, command, text):
    assert text in run(command).stdout


def test_sheet_of_marks_exits_2_and_names_the_options(run):
    sheet = "id,a,b\nd1,X,\nd2,,X\n"
    result = run("lattice", table=sheet)
    assert result.exit_code == 2
    assert "table.csv" in result.stderr
    assert "--mark" in result.stderr
    assert (
        run("lattice", "--count", "--mark=failed", "--blank=reproduced", table=sheet).stdout == "4 concepts\n"
    )
