import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.lattice import KnownSignatures, Match


def test_new_document_is_one_check_from_three_of_the_worked_example(example):
    matches = KnownSignatures(example).nearest([1, 1, 0, 1])
    assert [(match.row, match.differing) for match in matches] == [
        (0, (1,)),
        (1, (3,)),
        (3, (0,)),
        (2, (1, 2)),
    ]
    assert not any(match.exact for match in matches)


def test_exact_match_comes_first_with_its_count(example):
    assert KnownSignatures(example, [1, 1, 9, 1]).nearest([1, 0, 1, 1], top=1) == [Match(2, 9, 4, (), True)]


def test_barely_examined_record_is_no_match():
    known = KnownSignatures([[1, *[-1] * 9], [0, *[1] * 9], [-1, *[1] * 9]])
    assert known.nearest([1] * 10) == [Match(2, 1, 9, (), False), Match(1, 1, 10, (0,), False)]
    assert known.nearest([-1] * 10) == []


@given(st.integers(0, 10**6), st.sampled_from([20, 70]))
def test_nearest_matches_a_plain_search(seed, checks):
    random = np.random.default_rng(seed)
    signature, *rows = random.choice([1, 0, -1], (60, checks), p=[0.48, 0.48, 0.04]).tolist()
    differing = [tuple(c for c in range(checks) if {row[c], signature[c]} == {0, 1}) for row in rows]
    matches = KnownSignatures(rows).nearest(signature)
    assert [len(match.differing) for match in matches] == sorted(map(len, differing))[:5]
    assert all(match.differing == differing[match.row] for match in matches)


def test_most_telling_check_divides_the_documents_that_still_fit():
    known = KnownSignatures([[1, 1, 1, 1], [1, 1, 1, 0], [0, 1, 1, 1], [0, 1, 0, 1]], [10] * 4)
    assert known.telling_order([-1, -1, -1, -1])[0] == 0
    assert known.telling_order([1, -1, -1, -1]) == [3, 2, 1]
    assert known.telling_order([0, -1, -1, -1]) == [2, 3, 1]


def test_with_nothing_on_record_the_examiners_order_stands():
    known = KnownSignatures(np.zeros((0, 3)))
    assert known.telling_order([-1, 0, -1]) == [0, 2]
    assert known.nearest([1, 0, 1]) == []


def test_signature_of_the_wrong_length_is_refused(example):
    with pytest.raises(BadInput, match="each of the 4 checks"):
        KnownSignatures(example).nearest([1, 0])


def test_what_a_web_request_calls_loads_neither_numba_nor_scipy():
    code = (
        "import sys\n"
        "from intaglio.lattice import Explorer, KnownSignatures, SeriesModel, check_accuracy, validate\n"
        "from intaglio.lattice import read_signatures, shortest_checklist, write_signatures\n"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
