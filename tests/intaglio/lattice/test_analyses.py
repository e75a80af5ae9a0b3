import json

import numpy as np
import pytest

from intaglio.lattice import make_up_seizures
from intaglio.methods import find_method
from intaglio.progress import silent
from intaglio.snapshots import Snapshot


def run(name, cells, progress=silent, **parameters):
    return find_method(f"lattice.{name}").run({"signatures": Snapshot.of(cells=cells)}, parameters, progress)


@pytest.mark.parametrize("name", ["concepts", "implications", "checklist", "series"])
@pytest.mark.parametrize("documents", [0, 40])
def test_result_is_strict_json_and_repeatable(name, documents):
    cells = make_up_seizures(documents, 9, 6, unexamined=0.1).cells
    reports = []
    result = run(name, cells, lambda done, step: reports.append(done))
    assert json.loads(json.dumps(result, allow_nan=False)) == result == run(name, cells)
    assert all(0 <= done <= 1 for done in reports)


def test_worked_example(example):
    lattice = run("concepts", example)
    assert (lattice["concept_count"], lattice["edge_count"], lattice["whole"]) == (13, 22, True)
    assert len(lattice["view"]["nodes"]) == 13
    assert run("implications", example, classic=True)["implication_count"] == 2
    assert run("checklist", np.c_[example, np.ones(4)])["mastered"] == [4]
    assert run("series", example, confirmed=[[1, 2, 3]])["series"][0]["documents"][-3:] == [1, 2, 3]


def test_large_lattice_is_counted_and_drawn_as_an_overview():
    result = run("concepts", make_up_seizures(60, 21, 12).cells)
    assert not result["whole"]
    assert len(result["view"]["nodes"]) < 110 < result["concept_count"]


def test_a_link_is_the_product_of_each_checks_factor_as_worked_by_hand():
    given = Snapshot.of(signature=[0, 1, -1], sizes=[1], votes=[[-1, -1, 1]], base=[0.5] * 3, slip=[0.1] * 3)
    [link] = find_method("lattice.link").run({"link": given}, {}, silent)["links"]
    # One other document fails the check: the next fails it with chance 0.9 * 0.9 + 0.1 * 0.1, against 0.5.
    assert 10 ** link["log10_weight"] == pytest.approx(0.82 / 0.5 * 0.18 / 0.5)
    assert (link["carrying"], link["differing"], link["signature"]) == ([0], [1], [0, 0, 1])
