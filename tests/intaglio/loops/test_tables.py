import numpy as np
import pytest

from intaglio.errors import BadInput
from intaglio.loops import LoopSet, loop_table, read_loops
from intaglio.tables import write_csv, write_xlsx


@pytest.mark.parametrize("write", [write_csv, write_xlsx, lambda *table: write_csv(*table, "\t")])
def test_a_set_survives_a_table_and_a_snapshot(invent, write):
    loops = invent(2, letters="ao")
    back = LoopSet.from_snapshot(read_loops(write(*loop_table(loops)), "loops").snapshot())
    assert back.features(4) == pytest.approx(loops.features(4), rel=1e-14)
    for name in ("procedure", "unit", "labels", "writers", "pages", "characters"):
        assert np.array_equal(getattr(back, name), getattr(loops, name))


def test_forensicdocuments_table_is_read_by_column_name_and_sized_by_a0():
    table = b'"","a0","a1","a2","b1","b2"\n"x.png",200,1,2,3,4\n"y.png",400,2,4,6,8\n'
    loops = read_loops(table, "fourier.csv", writer="suspect", character="o")
    small, large = loops.features(2)
    assert small[1:] * 200 * np.sqrt(np.pi) == pytest.approx([1, 3, 2, 4])
    assert large - small == pytest.approx([np.log(4), 0, 0, 0, 0])
    assert [(loop.writer, loop.character, loop.label) for loop in loops][1] == ("suspect", "o", "line 3")
    assert loops.procedure != read_loops(b"writer,area,a1,b1\n1,5,0,0\n", "other.csv").procedure


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("writer,area,a1,b1\n", "no loops"),
        ("writer,a1,b1\n1,0,0\n", "not a table of loops"),
        ("area,a1,b1\n5,0,0\n", 'no column "writer"'),
        ("writer,area,a1,b1,a2\n1,5,0,0,0\n", 'no column "b2"'),
        ("writer,area,a1,b1,a3,b3\n1,5,0,0,0,0\n", 'no column "a2"'),
        ("writer,area,a1,b1\n1,5,0,0\n1,0,0,0\n", "line 3.*above zero"),
        ("writer,area,a1,b1\n1,5,0,0\n,6,0,0\n", "line 3.*writer is missing"),
        ("writer,area,a1,b1\n1,5,NA,0\n", "line 2.*not a number"),
        ("writer,area,a1,b1\n1,5,1e200,0\n", "line 2.*too large"),
        ("writer,area,a0,a1,b1\n1,5000,40,2,1\n", "not divided by"),
        ("writer,unit,area,a1,b1\n1,mm,5,0,0\n1,px,6,0,0\n", "more than one unit"),
    ],
)
def test_a_faulty_table_is_refused_with_file_and_cause(table, message):
    with pytest.raises(BadInput, match=f"loops.csv.*{message}"):
        read_loops(table.encode(), "loops.csv")
