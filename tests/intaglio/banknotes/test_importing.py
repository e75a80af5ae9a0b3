import numpy as np
import pytest

from intaglio.banknotes import (
    Notes,
    ReferenceSet,
    label_choices,
    notes_from_table,
    reference_from_table,
    to_rows,
)
from intaglio.errors import BadInput
from intaglio.tables import read_table, write_csv


def table(text):
    return read_table(text.encode(), "notes.csv", header=None)


NAMED = table("id,length,top,status\na,1.5,2.5,Genuine\nb,3.5,4.5,inkjet\nc,5.5,6.5,genuine\nd,7,8,offset\n")
HEADLESS = table("1.5,2.5,0\n3.5,4.5,1\n5.5,6.5,0.0\n")


def test_every_label_but_the_genuine_one_is_a_kind_of_forgery():
    reference = reference_from_table(NAMED, "Status", "GENUINE")
    assert reference.forged.tolist() == [False, True, False, True]
    assert (reference.features, reference.ids) == (("length", "top"), ("a", "b", "c", "d"))


def test_table_without_header_keeps_its_first_row_and_takes_a_column_number():
    reference = reference_from_table(HEADLESS, "3", "0")
    assert reference.values.tolist() == [[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]]
    assert reference.forged.tolist() == [False, True, False]


def test_a_label_saved_as_a_decimal_is_the_same_label():
    assert reference_from_table(HEADLESS, "3", "0.0").kinds == ("0", "1", "0")


def test_table_without_a_label_is_all_genuine():
    assert not reference_from_table(table("a,b\n1,2\n3,4\n"), None).forged.any()


def test_running_number_and_paperwork_are_not_measurements():
    rows = "".join(f"{n + 100},{n // 6},{n * n},{n > 5}\n" for n in range(12))
    assert reference_from_table(table("lfd,batch,size,fake\n" + rows), "fake", "False").features == ("size",)


def test_doubtful_label_is_taken_once_it_is_named_as_forged():
    doubtful = table("x,s\n1,ｇｅｎｕｉｎｅ\n2,suspect\n")
    assert reference_from_table(doubtful, "s", "genuine", forged=["suspect"]).forged.tolist() == [False, True]


def test_coarse_measurements_are_not_offered_as_labels():
    table = read_table(b"Status;Left;Code\ngenuine;129,0;0\nforged;129,4;1.0\n", "notes.csv")
    assert list(label_choices(table)) == ["Status", "Code"]


def test_label_choices_count_each_label():
    assert label_choices(HEADLESS)["column 3"] == {"0": 2, "1": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,s\n1,genuine\n2,genuin\n3,forged\n", 'line 3.*"genuin"'),
        ("x,s\n1,genuine\n2,\n3,forged\n", "line 3"),
        ("x,s\n1,genuine\n2,unknown\n", "line 3"),
        ("x,s\n1,genuine\n2,genuine\n3,Total\n", "line 4"),
        ("x,s\n" + "1,genuine\n2,forged\n" * 5 + "3,echt\n", 'line 12.*"echt"'),
        ("x,s\n" + "1,genuine\n2,forged\n3,genuine (worn)\n" * 5, "line 4"),
        ("x,s\n1,real\n2,forged\n", "real, forged"),
        ("x,s\n1,genuine\n2,forged\n4,forged\nn/a,forged\n", 'line 5, column "x"'),
        ("x,s\n1,genuine\n1e200,forged\n", "notes.csv.*between"),
        ("x,t\n1,genuine\n", 'no column "s"'),
        ("x,s\nred,genuine\n", "no column of measurements"),
        ("x,s\n", "no notes"),
        ("x,s,measured by\n1,genuine,ruler\n2,forged,laser\n", "different ways"),
    ],
)
def test_doubtful_table_is_refused_with_its_cause(text, message):
    with pytest.raises(BadInput, match=message):
        reference_from_table(table(text), "s", "genuine")


@pytest.mark.parametrize("text", ["Top,serial,LENGTH\n2,X1,1\n", "1,2\n", "q,1,2\n", "q,1,2,genuine\n"])
def test_bundle_is_matched_by_name_or_else_by_position(text):
    reference = reference_from_table(NAMED, "status", "genuine")
    assert notes_from_table(table(text), reference).values.tolist() == [[1, 2]]


def test_bundle_with_other_headings_is_not_matched_by_position():
    with pytest.raises(BadInput, match="lacks top"):
        notes_from_table(table("length,bottom\n1,2\n"), reference_from_table(NAMED, "status", "genuine"))


def test_exported_notes_keep_their_way_of_measuring(made_up):
    reference = made_up(6, 6, measured_by="callipers")
    exported = read_table(write_csv(*to_rows(reference)), "set.csv")
    again = reference_from_table(exported, "forged", "genuine")
    assert (again.fingerprint, again.measured_by) == (reference.fingerprint, "callipers")
    with pytest.raises(BadInput, match="measured the same way"):
        notes_from_table(table("m0,m1,m2\n1,2,3\n"), reference)


def test_snapshot_gives_back_the_same_set():
    reference = reference_from_table(NAMED, "status", "genuine")
    again = ReferenceSet.from_snapshot(reference.to_snapshot())
    assert to_rows(again) == to_rows(reference)
    assert again.to_snapshot() == reference.to_snapshot()


def test_value_that_is_not_a_number_is_refused():
    with pytest.raises(BadInput, match="x of note 2"):
        Notes(features=("x",), values=np.array([[1], [np.nan]]))


def test_rows_joined_by_id_group_or_values_are_one_unit():
    reference = ReferenceSet(
        features=("x",),
        values=np.array([[1], [1], [2], [3], [4], [5]]),
        forged=np.zeros(6),
        ids=("", "a", "a", "", "", ""),
        groups=("", "", "g", "g", "", ""),
    )
    assert reference.units.tolist() == [0, 0, 0, 0, 1, 2]


def test_empty_class_column_is_named_as_the_cause():
    with pytest.raises(BadInput, match='"class" is empty'):
        reference_from_table(read_table(b"width,class\n1.5,\n2.5,\n", "notes.csv"), "class", "genuine")
