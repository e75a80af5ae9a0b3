import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from config.cli import main
from intaglio.banknotes import Notes, to_rows
from intaglio.methods import find_method
from intaglio.tables import write_csv


def run(name, parameters, **inputs):
    steps = []
    snapshots = {key: notes.to_snapshot() for key, notes in inputs.items()}
    result = find_method(f"banknotes.{name}").run(snapshots, parameters, lambda done, _: steps.append(done))
    assert steps
    assert all(0 <= done <= 1 for done in steps)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result


def test_stored_model_gives_the_findings_of_a_fresh_fit(made_up):
    reference = made_up(30, 30)
    notes = Notes(features=reference.features, values=np.array([[0, 0, 0], [8, 0, 0], [50, 0, 0]]))
    fitted = run("fit", {}, reference=reference)
    stored = {"model": fitted["model"], "validation": fitted["verdicts"]}
    result = run("classify", stored, reference=reference, notes=notes)
    assert result == run("classify", {}, reference=reference, notes=notes)
    assert (result["counts"], result["novel"]) == ({"genuine": 1, "forged": 1, "inconclusive": 1}, 1)


def test_constant_measurement_is_explored_without_nan(made_up):
    reference = made_up(10, 10)
    result = run(
        "explore", {"clusters": [2]}, reference=replace(reference, values=reference.values * [1, 1, 0])
    )
    assert result["correlations"]["m0"]["m2"] is None
    assert result["correlations"]["m0"]["forged"] > 0.9


def test_links_name_the_seizures(made_up):
    notes = Notes(features=("m0",), values=np.array([[9], [9.1]]), groups=("7", "8"))
    assert run("links", {}, reference=made_up(20, 0, width=1), notes=notes)["clusters"][0]["seizures"] == [
        "7",
        "8",
    ]


@pytest.fixture
def command(made_up, tmp_path):
    (tmp_path / "set.csv").write_bytes(write_csv(*to_rows(made_up(30, 30))))
    (tmp_path / "new.csv").write_text("id,m0,m1,m2\n007,8,0,0\n")
    arguments = [
        "banknotes",
        str(tmp_path / "set.csv"),
        "--label",
        "forged",
        "--classify",
        str(tmp_path / "new.csv"),
    ]
    return lambda *more: CliRunner().invoke(main, [*arguments, *more])


def test_command_prints_json(command):
    found = json.loads(command("--genuine", "genuine", "--json").stdout)
    assert [(note["id"], note["verdict"]) for note in found["classified"]] == [("007", "forged")]
    assert list(found["models"]) == ["tree", "logistic", "kernel"]


def test_command_prints_a_table(command):
    assert command("--genuine", "genuine").stdout.splitlines()[-1].split()[:2] == ["007", "forged"]


def test_command_names_the_file_and_its_labels_when_the_genuine_one_is_absent(command):
    result = command("--genuine", "real")
    assert result.exit_code == 2
    assert "set.csv" in result.stderr
    assert "genuine, forged" in result.stderr
