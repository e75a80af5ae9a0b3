from statistics import geometric_mean

import pytest

from apps.analyses.findings import offers_in
from apps.loops.models import Background, LoopSet
from apps.loops.services import backgrounds, importing, ratios
from intaglio.errors import BadInput
from tests.apps.loops.invented import (
    COLUMNS,
    STATED,
    imported_background,
    imported_set,
    table,
    table_rows,
    weigh,
)
from tests.world import api, pages


@pytest.mark.parametrize(
    ("picked", "rows"),
    [
        ({}, range(12, 24)),
        ({"pages": "3, 1"}, [*range(12, 16), *range(20, 24)]),
        ({"part": "first"}, range(12, 18)),
        ({"part": "second", "pages": "1"}, [14, 15]),
    ],
)
def test_rows_of_one_writer_are_picked_by_page_and_half(world, picked, rows):
    loop_set = imported_set(world, writer="2", **picked)
    assert [loop.area for loop in loop_set.current()] == pytest.approx([table_rows()[row][3] for row in rows])


@pytest.mark.parametrize("typed", ["1", "1.0"])
@pytest.mark.parametrize("zeros", [".0", ",00"])
def test_a_page_or_writer_that_was_saved_as_a_decimal_is_the_same(world, typed, zeros):
    rows = table_rows([1, 2])
    mixed = [
        [f"{row[0]}{zeros}", f"{row[1]}{zeros}", *row[2:]] if n % 2 else row for n, row in enumerate(rows)
    ]
    found = importing.import_set(
        world.examiner, world.case, table=table(mixed), writer=typed, pages=typed, **STATED
    )
    assert [(loop.table_page, loop.area) for loop in found.current()] == [("1", row[3]) for row in rows[:4]]


def test_the_second_set_leads_to_a_comparison_of_both(world):
    first, second = (imported_set(world, writer=name) for name in "12")
    shown = pages(world.examiner).get(second.get_absolute_url()).text
    assert f"compare-loops/?questioned={first.pk}&amp;reference={second.pk}" in shown
    assert "import-loops/?procedure=Invented&amp;unit=mm" in shown


def test_a_table_imported_twice_is_one_exhibit(world):
    assert imported_set(world, writer="1").table == imported_set(world, writer="2").table


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"writer": ""}, "Name one of this table's writers: 1, 2, 3"),
        ({"writer": "99"}, "Name one of this table's writers"),
        ({"pages": "4"}, "these pages of that writer: 1, 2, 3"),
        ({"procedure": ""}, "does not give its procedure"),
        ({"unit": ""}, "does not give its unit"),
        ({"procedure": "", "unit": ""}, "does not give its procedure or its unit"),
    ],
)
def test_an_unclear_import_asks_and_keeps_nothing(world, sent, said):
    fields = {"table": table(), "writer": "1", **STATED, **sent}
    answer = api(world.examiner).post(f"/api/cases/{world.case.pk}/import-loops/", fields, format="multipart")
    assert said in answer.json()["non_field_errors"][0]
    assert (LoopSet.objects.count(), world.case.exhibits.count()) == (0, 1)


def test_a_table_that_states_its_procedure_and_unit_is_believed(world):
    def stating():
        return table([[*row, "Theirs", "cm"] for row in table_rows([1])], [*COLUMNS, "procedure", "unit"])

    loop_set = importing.import_set(world.examiner, world.case, table=stating())
    assert (loop_set.procedure, loop_set.unit) == ("Theirs", "cm")
    with pytest.raises(BadInput, match="gives its unit as “cm”"):
        importing.import_set(world.examiner, world.case, table=stating(), unit="mm")


def test_unlike_sets_are_never_compared(world):
    imported_background(world.examiner)
    raw = [column.replace("area", "a0") for column in COLUMNS]
    ours = imported_set(world, writer="1")
    for unlike, stated, said in (
        (table(columns=raw), STATED, "Unlike loops"),
        (table(), STATED | {"unit": "px"}, "Unlike sizes"),
    ):
        one, two = (
            importing.import_set(world.examiner, world.case, table=unlike, writer=name, **stated)
            for name in "23"
        )
        with pytest.raises(BadInput, match=said):
            ratios.of_sets(world.examiner, world.case, questioned=ours, reference=one)
        with pytest.raises(BadInput, match=said):
            ratios.of_sets(
                world.examiner, world.case, questioned=two, reference=one, background=Background.objects.get()
            )
        with pytest.raises(BadInput, match="No background is ready"):
            ratios.of_sets(world.examiner, world.case, questioned=two, reference=one)


def test_a_background_of_too_few_writers_is_refused(world):
    with pytest.raises(BadInput, match="84 loops of 7 writers"):
        backgrounds.import_table(world.examiner, name="Few", table=table(table_rows(range(7))), **STATED)
    assert not Background.objects.exists()


@pytest.mark.parametrize("is_in_the_table", [False, True])
def test_raw_coefficients_give_no_length_but_a_relative_size(world, is_in_the_table):
    own, typed = (STATED, {}) if is_in_the_table else ({}, STATED)
    rows = [[*row[:3], *(2500 * x for x in row[3:]), *own.values()] for row in table_rows()]
    columns = [*(column.replace("area", "a0") for column in COLUMNS), *own]
    backgrounds.import_table(world.examiner, name="Raw", table=table(rows, columns), **typed)
    one, two = (
        importing.import_set(world.examiner, world.case, table=table(rows, columns), writer=name, **typed)
        for name in "12"
    )
    for row in (one, one.loops.first()):
        assert " across." not in pages(world.examiner).get(row.get_absolute_url()).text
    ratios.of_sets(world.examiner, world.case, questioned=one, reference=two)
    weigh()
    blocks = offers_in(world.case)[0].build().blocks
    [shapes] = [block for block in blocks if "Size across (reference = 1)" in getattr(block, "columns", ())]
    questioned, reference = (geometric_mean(row[3] for row in rows if row[0] == name) for name in (1, 2))
    assert [row[1] for row in shapes.rows] == [f"{questioned / reference:.2f}", "1.00"]
