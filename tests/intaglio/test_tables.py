import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.tables import limits, read_table, reading, workbook, write_csv, write_xlsx

CLEAN = "writer,length,top\nJosé Müller,214.8,9.7\n007,215,-0.25\nZoë,1214.5,10.125\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def book(*sheets, change=lambda sheet: None):
    made = openpyxl.Workbook()
    for index, rows in enumerate(sheets):
        sheet = made.create_sheet(f"S{index}") if index else made.active
        for row in rows:
            sheet.append(row)
    change(made.active)
    content = io.BytesIO()
    made.save(content)
    return content.getvalue()


def padded(text, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in text.splitlines())


CELLS = [
    ["writer", "length", "top"],
    ["José Müller", 214.8, 9.7],
    ["007", 215, -0.25],
    ["Zoë", 1214.5, 10.125],
]
SAVED = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "unseen characters": CLEAN.replace("é M", "e\u0301\u00a0M").replace("007", "007\u200b"),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Notes of 2024\n\n" + CLEAN,
    "title with a comma": "Notes, 2024\n" + EUROPEAN,
    "padded title": "Notes;;\nExported:;2024-01-02;\n;;\n" + EUROPEAN,
    "group names": "Who,Millimetres,\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": padded(CLEAN, ",", ",,"),
    "separator ends data rows": CLEAN.replace("\n", ",\n").replace("top,", "top"),
    "joined files": CLEAN.replace("007", "writer,length,top\n007"),
    "thousands": EUROPEAN.replace("1214,5", "1.214,5"),
    "Swiss thousands": CLEAN.replace("1214.5", "1'214.5"),
    "typographic minus": CLEAN.replace("-", "−"),
    "id as a formula": CLEAN.replace("007", '="007"'),
    "workbook": book(CELLS),
    "workbook with a title": book([["Notes"], [], *([None, *row] for row in CELLS)]),
    "workbook with a cover sheet": book([["Exported today"]], CELLS),
}


def read(content, **options):
    return read_table(content.encode() if isinstance(content, str) else content, "notes.csv", **options)


@pytest.mark.parametrize("header", [True, None])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way, header):
    table = read(SAVED[way], header=header)
    assert table.columns == ("writer", "length", "top")
    assert table.texts(" Writer") == ["José Müller", "007", "Zoë"]
    assert table.numbers("LENGTH").tolist() == [214.8, 215, 1214.5]
    assert table.numbers(2).tolist() == [9.7, -0.25, 10.125]


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b"\n"D 1" 1.5 2\n"D2" 3 4\n',
        '"a" "b"\n"D 1" 1,5 2\n"D2" 3 4\n',
        "a\tb\nD 1\t1.5\t2\nD2\t3\t4\n",
        '"a","b"\n"D 1",1.5,2\n"D2",3,4\n',
        '"","a","b"\n"D 1",1.5,2\n"D2",3,4\n',
    ],
)
def test_row_names_as_r_writes_them_become_an_unnamed_first_column(text):
    table = read(text)
    assert table.columns == ("", "a", "b")
    assert table.texts(0) == ["D 1", "D2"]
    assert table.numbers("a").tolist() == [1.5, 3]


@pytest.mark.parametrize(
    ("text", "columns", "first"),
    [
        (",1,2\nD1,1,0\nD2,0,1\n", ("", "1", "2"), ("D1", "1", "0")),
        (",a\nD1,1\nD2,0\n", ("", "a"), ("D1", "1")),
        ("id,a,b,c\nD1,,,\nD2,X,,\nD3,,,\n", ("id", "a", "b", "c"), ("D1", "", "", "")),
        ("id,a,\nD1,yes,seen\nD2,no,later\n", ("id", "a", "column 3"), ("D1", "yes", "seen")),
        ("name\nAnn Lee\nBo Li\n", ("name",), ("Ann Lee",)),
        ("name\nDoc 1\nDoc 2\n", ("name",), ("Doc 1",)),
        ("length\n1,5\n2,5\n", ("length",), ("1,5",)),
        ("id,tags\nD1,a;b\nD2,c;d\n", ("id", "tags"), ("D1", "a;b")),
        ("id;Top, mm\nD1;1,5\nD2;2,5\n", ("id", "Top, mm"), ("D1", "1,5")),
    ],
)
def test_an_unusual_header_is_not_taken_for_a_title(text, columns, first):
    table = read(text)
    assert (table.columns, table.rows[0]) == (columns, first)


@pytest.mark.parametrize(
    "text", ["3.6,8.6,0\n4.5,8.1,0\n", "3,6;8,6;0\n4,5;8,1;0\n", "3.6  8.6 0\n4.5  8.1 0\n"]
)
def test_a_first_row_of_numbers_is_data_when_the_header_is_left_open(text):
    table = read(text, header=None)
    assert table.columns == ("column 1", "column 2", "column 3")
    assert table.numbers("column 1").tolist() == [3.6, 4.5]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("id,a\nx,1.234\ny,987\n", [1.234, 987]),
        ("id;a\nx;1,234\ny;0,5\n", [1.234, 0.5]),
        ("id;a;b\nx;1,234;0,5\ny;987;1\n", [1.234, 987]),
        ("id;a\nx;1.234\ny;1.234,5\n", [1234, 1234.5]),
        ('id,a\nx,"1,234"\ny,"1,234,567"\n', [1234, 1234567]),
        ("id;a\nx;1 234,5\ny;1,5E-3\n", [1234.5, 0.0015]),
        ("id;a\nx;1 090,125\ny;1'090.125\n", [1090.125, 1090.125]),
    ],
)
def test_a_doubtful_number_is_read_when_the_file_settles_it(text, values):
    assert read(text).numbers("a").tolist() == values


@pytest.mark.parametrize(
    "content",
    [
        "id;a\nx;1.234\ny;987\n",
        "id\ta\nx\t1,234\ny\t987\n",
        'id,a,b\nx,"1,234",0.5\ny,987,1\n',
        "id;a\nx;1.234\ny;0,5\n",
        book([["id", "a"], ["x", 1.234], ["y", "1.234,5"]]),
    ],
)
def test_a_doubtful_number_is_never_guessed(content):
    with pytest.raises(BadInput, match=r'line 2, column "a": "1[.,]234" could be a fraction or .* 1234'):
        read(content).numbers("a")


@pytest.mark.parametrize("cell", ["", "nan", "inf", "1e999", "1_0", "1.2.3", "12 34", "about 3", "-", "0x1"])
def test_a_cell_that_is_no_number_is_named_by_file_line_and_column(cell):
    with pytest.raises(BadInput, match=r'^notes.csv, line 6, column "Top": '):
        read(f'Notes\n\nid,Top\n"two\nlines",1\nx,{cell}\n').numbers("top")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n\n", "is empty"),
        (book([]), "is empty"),
        ("id,a,a\nx,1,2\n", 'line 1: columns 2 and 3 are both named "a"'),
        ("id,a\nx,214,8\ny,215,1\n", "line 2 has 3 cells, but the table has 2 columns"),
        ("id,a,b\nx,1,2\ny,1\nz,1,2\n", "line 3 has 2 cells"),
        ('id,a\nx,1\ny,"2\nz,3\n', "line 3: a quotation mark"),
        (CLEAN + "Total,1644.3,19.575\n", 'line 5: "Total" looks like a row of totals'),
        ("id,a\nx,\0\n", "line 2 holds a null character"),
        (b"%PDF-1.7", "is a PDF"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (book(CELLS)[:-200], "is damaged"),
        (book(CELLS, change=lambda sheet: sheet.cell(1_000_000, 90, 1)), "more cells than the limit"),
        ("a," * 2001 + "a\n", "more columns than the limit of 2,000"),
        ("id,a\nx," + "y" * 200_000, "line 2: a cell is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "file",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(BadInput, match=f"^notes.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (reading, "MAX_BYTES", CLEAN),
        (limits, "MAX_LINES", CLEAN),
        (limits, "MAX_CELLS", CLEAN),
        (workbook, "MAX_UNPACKED_BYTES", SAVED["workbook"]),
    ],
    ids=["bytes", "lines", "cells", "unpacked"],
)
def test_each_limit_refuses(monkeypatch, module, limit, content):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(BadInput, match="the limit of"):
        read(content)


def test_a_path_is_read_by_content_and_a_missing_one_is_named(tmp_path):
    path = tmp_path / "notes.csv"
    with pytest.raises(BadInput, match=r"notes\.csv cannot be opened"):
        read_table(path)
    path.write_bytes(book(CELLS))
    assert read_table(path).lines == [2, 3, 4]


def test_a_missing_or_twofold_column_is_named():
    table = read("Top Edge,top edge,b\n1,2,3\n")
    assert (table.find("top edge"), table.find("c")) == (1, None)
    with pytest.raises(BadInput, match="could each be"):
        table.find("TOPEDGE")
    with pytest.raises(BadInput, match=r'no column "c"\. Its columns are "Top Edge", "top edge", "b"'):
        table.texts("c")


def test_workbook_cells_read_as_they_are_shown():
    def pad(sheet):
        sheet["A2"].number_format = "0000"

    content = book([list("abcde"), [7, 1.0, True, datetime.date(2024, 1, 2), "#DIV/0!"]], change=pad)
    assert read(content).rows == [("0007", "1", "TRUE", "2024-01-02", "#DIV/0!")]


def test_written_text_is_never_a_formula():
    texts = ["=1+1", "+a", "-b", "@c", "\t=d"]
    assert write_csv(["=h"], [[text] for text in [*texts, "-1.5", "-"]]).decode("utf-8-sig").splitlines() == [
        "'=h",
        *(f"'{text}" for text in texts),
        "-1.5",
        "-",
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(write_xlsx(texts, [[1, 2.5, np.True_, None, "007"]]))).active
    assert [(cell.value, cell.data_type) for cell in sheet[1]] == [(text, "s") for text in texts]
    assert [cell.value for cell in sheet[2]] == [1, 2.5, True, None, "007"]


def test_a_workbook_keeps_its_header_without_rows_and_loses_nothing():
    assert list(openpyxl.load_workbook(io.BytesIO(write_xlsx(["a", "b"], []))).active.values) == [("a", "b")]
    with pytest.raises(BadInput, match="same name"):
        write_xlsx(["a", "a"], [[1, 2]])
    with pytest.raises(BadInput, match="32,767"):
        write_xlsx(["a"], [["short"], ["x" * 32_768]])


WRITERS = [write_xlsx, *(lambda c, r, d=d: write_csv(c, r, d) for d in ",;\t")]
PIECES = [
    "=",
    "'",
    '"',
    ",",
    ";",
    "\t",
    "|",
    "\n",
    "\r",
    " ",
    "-",
    "1",
    "0",
    "é",
    "李",
    "\x07",
    "_x0041_",
    "<r>",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: "".join(pieces).strip())
GROUPINGS = [",.", ".,", " ,", " .", "\u202f,", "'.", "',"]
FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.just(1.234)


@pytest.mark.parametrize("write", WRITERS, ids=["xlsx", "comma", "semicolon", "tab"])
@given(label=TEXTS, rows=st.lists(st.tuples(TEXTS, FLOATS), min_size=1, max_size=4))
def test_what_is_written_reads_back_the_same(write, label, rows):
    columns = ("id", f"{label}x", "value")
    table = read(write(columns, [(f"D{i}", *row) for i, row in enumerate(rows)]))
    assert table.columns == columns
    assert list(zip(table.texts(1), table.numbers("value"), strict=True)) == rows


@given(st.integers(1000, 10**9), st.text("0123456789", min_size=1, max_size=4), st.sampled_from(GROUPINGS))
def test_a_grouped_number_keeps_its_value_with_any_count_of_decimals(whole, decimals, signs):
    cell = f"{whole:_}".replace("_", signs[0]) + signs[1] + decimals
    assert read(f"id;a\nx;{cell}\n").numbers("a").tolist() == [float(f"{whole}.{decimals}")]


def read_or_refuse(content):
    try:
        table = read(content, header=None)
        assert all(len(row) == len(table.columns) for row in table.rows)
        assert len(table.lines) == len(table.rows)
        assert np.isfinite(table.numbers(-1)).all()
    except BadInput as error:
        return str(error)
    return "notes.csv"


@given(st.lists(st.sampled_from([*PIECES, "sep=", ".", "a"])).map("".join) | st.binary())
def test_any_text_gives_even_rows_or_a_message(content):
    assert read_or_refuse(content).startswith("notes.csv")


@given(st.randoms(use_true_random=False))
def test_a_workbook_with_damaged_parts_gives_even_rows_or_a_message(random):
    damaged = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SAVED["workbook"])) as sound, zipfile.ZipFile(damaged, "w") as archive:
        for member in sound.namelist():
            part = bytearray(sound.read(member))
            part[random.randrange(len(part))] = random.choice(b'09AZ<>"/ ')
            archive.writestr(member, part if random.random() < 0.4 else sound.read(member))
    assert read_or_refuse(damaged.getvalue()).startswith("notes.csv")


@pytest.mark.data
def test_the_uci_banknotes_read_as_numpy_reads_them_with_or_without_a_header(data):
    path = data / "banknotes" / "uci_banknote_authentication.csv"
    expected = np.loadtxt(path, delimiter=",", skiprows=1)
    for source in (path, path.read_bytes().partition(b"\n")[2]):
        table = read_table(source, header=None)
        assert np.array_equal(np.transpose([table.numbers(column) for column in table.columns]), expected)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "Иванов Москва Петрова"),
        ("cp1253", "Αθήνα Νίκος Πάτρα"),
        ("cp1250", "Łódź Wałęsa Świętosław"),
    ],
)
def test_a_legacy_encoding_that_would_be_garbled_is_refused_with_the_cure(encoding, names):
    text = "name;m1\r\n" + "".join(f"{name};1\r\n" for name in names.split())
    assert read(text).texts("name") == names.split()
    with pytest.raises(BadInput, match="CSV UTF-8"):
        read(text.encode(encoding))


@pytest.mark.parametrize("name", ["Søren", "Niccolò", "Größe", "œillet", "Ibáñez", "µm", "mm²", "50 €"])
def test_a_western_file_full_of_marks_is_not_taken_for_garbled(name):
    assert read((f"id;{name};b;c\r\n" + "7;?;?;?\r\n" * 200).encode("cp1252")).columns[1] == name
