import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from intaglio.errors import BadInput
from intaglio.lattice import AmbiguousMarks, RepeatedIds, SignatureTable, read_signatures, write_signatures
from intaglio.tables import write_xlsx


def read(text, name="table.csv", **options):
    return read_signatures(text.encode(), name, **options)


@given(arrays(np.int8, (3, 4), elements=st.integers(-1, 1)), st.sampled_from(["cxt", "csv", "xlsx"]))
def test_every_export_reads_back(cells, form):
    table = SignatureTable(("007", "=1+1", "Ștefan; d"), ("document", "has shield", "12", "née, à"), cells)
    again = read_signatures(write_signatures(table, form), f"table.{form}")
    assert (again.documents, again.checks) == (table.documents, table.checks)
    assert np.array_equal(again.cells, cells)


def test_cxt_with_unexamined_cells_has_two_columns_for_each_check():
    table = SignatureTable(("a", "b", "c"), ("m",), np.array([[1], [0], [-1]], np.int8))
    assert write_signatures(table, "cxt") == b"B\n\n3\n2\n\na\nb\nc\nhas m\nlacks m\nX.\n.X\n..\n"


@pytest.mark.parametrize("row", ["1;0;?", "Yes;no;", "TRUE;FALSE;n/a", "1.0;0,0;NaN", "WAHR;FALSCH;"])
def test_usual_spellings_mean_the_same(row):
    assert read(f"id;a;b;c\nd1;{row}\n").cells.tolist() == [[1, 0, -1]]


@pytest.mark.parametrize("head", ["B\n\n", "B\nA name\n", "B\n2024\n", "B\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_cxt_is_read_with_any_name_line_and_numeric_ids(head, newline):
    table = read(f"{head}2\n2\n\n1\n2\n1\n0\nX.\n.x\n".replace("\n", newline), "t.cxt")
    assert (table.documents, table.checks, table.cells.tolist()) == (("1", "2"), ("1", "0"), [[1, 0], [0, 1]])


def test_ids_that_were_saved_as_decimals_are_the_same_ids():
    assert read("id,a\n7.0,1\n7.10,0\n007,1\n").documents == ("7", "7.10", "007")
    with pytest.raises(RepeatedIds):
        read("id,a\n7.0,1\n7,0\n")


def test_sheet_of_marks_asks_what_each_means():
    sheet = "id,a,b\nd1,X,\nd2,,x\n"
    for options in ({}, {"mark": "failed"}, {"blank": "failed"}, {"mark": "failed", "blank": "failed"}):
        with pytest.raises(AmbiguousMarks):
            read(sheet, **options)
    assert read(sheet, mark="failed", blank="reproduced").cells.tolist() == [[0, 1], [1, 0]]
    assert read(sheet, mark="reproduced", blank="unexamined").cells.tolist() == [[1, -1], [-1, 1]]


def test_two_kinds_of_mark_are_not_given_one_meaning():
    with pytest.raises(BadInput, match="several marks"):
        read_signatures(write_xlsx(("id", "a", "b"), [("d1", "✓", "✗")]), mark="reproduced", blank="failed")


def test_repeated_ids_are_refused_or_numbered_but_never_dropped():
    sheet = "id,a\nd,1\nd (2),0\nd,0\n"
    with pytest.raises(RepeatedIds, match=r"line 4.*also on line 2"):
        read(sheet)
    assert read(sheet, number_repeats=True).documents == ("d", "d (2)", "d (3)")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "id,a,b\nd1,1,0\nd2,1,2\n", 'line 3, column "b": "2" is not'),
        ("t.csv", "id,a\n", "no documents"),
        ("t.csv", "id\nd1\n", "no checks"),
        ("t.csv", "d1,1,0\nd2,0,1\n", "first row that names"),
        ("t.csv", "a,b\n1,0\n1,1\n", "first column of document ids"),
        ("t.csv", "id,a,b\nd1,1,1\n,1,0\n", "no id"),
        ("t.csv", "id,a,b\n,1,1\n,1,0\n", "no id"),
        ("t.csv", "id,has a,lacks a\nd1,1,1\n", "both has and lacks"),
        ("t.cxt", "id,a\nd1,1\n", "should be B"),
        ("t.cxt", "B\n\nmany\n", "lines 3 and 4"),
        ("t.cxt", "B\n\n2\n1\n\na\nb\nm\nX\n", "announces 2 documents"),
        ("t.cxt", "B\n\n1\n2\n\na\nm\nn\nX\n", "line 9"),
        ("t.cxt", "B\n\n1\n2\n\na\nm\nm\nX.\n", "both named"),
    ],
)
def test_faulty_file_is_refused_with_its_name_and_the_cause(name, text, cause):
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read(text, name)
