import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.disclosure.agreement import first_difference
from intaglio.disclosure.bundle import safe_name

RESULTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(RESULTS)
def test_a_result_agrees_with_itself(result):
    assert first_difference(result, result, 0) is None


@pytest.mark.parametrize(("recorded", "again"), [(1.0, 1.0000005), (1e9, 1e9 + 500), (0, 1e-7), (2, 2.0)])
def test_rounding_is_within_the_tolerance(recorded, again):
    assert first_difference({"a": [recorded]}, {"a": [again]}, 1e-6) is None


@pytest.mark.parametrize(
    ("recorded", "again"),
    [(1.0, 1.00001), (10**9, 10**9 + 1), (True, 1), (None, 0), ([1], [1, 2]), ({}, {"b": 1}), ("a", "A")],
)
def test_any_other_difference_is_found_and_placed(recorded, again):
    assert first_difference({"a": [recorded]}, {"a": [again]}, 1e-6).startswith("result.a[0] is")


@given(st.text())
def test_a_file_name_never_leaves_its_folder(name):
    assert not set(safe_name(name)) & set('/\\:<>"\0\n') and not safe_name(name).startswith(".")  # noqa: PT018
