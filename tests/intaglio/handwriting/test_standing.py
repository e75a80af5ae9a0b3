import json

import numpy as np
import pytest

from intaglio.handwriting.standing import RATES_FILE, judge, nearest_rates


@pytest.mark.parametrize(
    ("scores", "characters", "verdict"),
    [
        ([90, -5, -20], 10, "stands_out"),
        ([90, 85, -20], 10, "may_be_absent"),
        ([5, -90, -99], 10, "may_be_absent"),
        ([90, -5, -20], 2, "undecided"),
        ([90, -5], 10, "undecided"),
    ],
)
def test_first_must_lead_both_the_second_and_a_stranger(scores, characters, verdict):
    assert judge(np.array(scores, float), characters).verdict == verdict


def test_quoted_rates_are_those_of_the_nearest_measured_sizes():
    assert [(r.characters, r.writers) for r in nearest_rates(25, 4000)] == [(30, 28), (30, 500), (30, 500)]
    assert {(r.characters, r.writers) for r in nearest_rates(3, 3)} == {(3, 3)}


def test_measured_false_alarms_are_near_one_percent_at_most():
    assert max(row["false_alarms"] for row in json.loads(RATES_FILE.read_text())) < 0.015
