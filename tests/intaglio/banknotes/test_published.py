import json

import numpy as np
import pytest

from intaglio.banknotes import Notes, explore, fit, judge, reference_from_table
from intaglio.tables import read_table

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def uci(data):
    return reference_from_table(read_table(data / "banknotes/uci_banknote_authentication.csv"), "class", "0")


@pytest.fixture(scope="module")
def swiss(data):
    return reference_from_table(read_table(data / "banknotes/swiss_banknotes.csv"), "Status", "genuine")


def assert_matches(found, expected):
    for column, figures in expected.items():
        assert {name: found[column][name] for name in figures} == pytest.approx(figures, abs=1e-6)


def test_exploration_gives_the_expected_figures(data, uci, swiss):
    expected = json.loads((data / "banknotes/expected.json").read_text())
    found = explore(uci)
    for ours, theirs in (
        ("summary", "summary"),
        ("correlations", "pearson"),
        ("outliers", "winsorised_1_99"),
    ):
        assert_matches(found[ours], expected["uci"][theirs])
    assert_matches(found["summary_by_class"]["forged"], expected["uci"]["summary_by_class"]["1"])
    assert_matches(
        explore(swiss)["summary_by_class"]["genuine"], expected["swiss"]["summary_by_class"]["genuine"]
    )
    sizes = sorted(cluster["size"] for cluster in found["clusterings"][-1]["clusters"])
    assert sizes == expected["uci"]["ward_20_standardised"]["sizes"]
    assert found["isolation"]["auc"] > 0.9


def test_uci_table_without_its_header_is_the_same_set(data, uci):
    rows = (data / "banknotes/uci_banknote_authentication.csv").read_bytes().split(b"\n", 1)[1]
    assert (
        reference_from_table(read_table(rows, "uci.txt", header=None), "5", "0").fingerprint
        == uci.fingerprint
    )


def test_uci_verdicts_are_never_wrong_and_the_far_note_is_inconclusive(uci):
    fitted = fit(uci)
    assert fitted.verdicts.wrong.count == 0
    assert fitted.verdicts.inconclusive.rate <= 0.03
    [far] = judge(uci, fitted.model, Notes(features=uci.features, values=np.array([[30, 0.1, 8, 5]])))
    assert (far["verdict"], far["novel"]) == ("inconclusive", True)


def test_swiss_verdicts_are_right(swiss):
    record = fit(swiss).verdicts
    assert record.wrong.count == 0
    assert record.inconclusive.rate <= 0.04
