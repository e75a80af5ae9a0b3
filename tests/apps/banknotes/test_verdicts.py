import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.analyses.findings import offers_in
from apps.banknotes.models import Banknote, BanknoteSet, BanknoteVerdict
from apps.banknotes.services import notes, sets
from apps.documents.services import add_picture
from intaglio import tables
from intaglio.errors import BadInput
from tests.banknotes import (
    FORGED,
    GENUINE,
    REGION,
    STRANGE,
    get,
    import_set,
    reference_table,
    refusal,
    scan,
    scanned_set,
    send,
    table,
)
from tests.world import api, body, pages, work

pytestmark = pytest.mark.usefixtures("fitted_once")

COLUMNS = ["id", "serial", "width", "weight"]


def finding(client, analysis):
    return get(client, f"analyses/{analysis}/finding")


def test_typed_note_gets_its_verdict_place_neighbours_and_reasons_into_the_report(world, client, case):
    import_set(client)
    judged = send(client, f"{case}/judge-banknote", measurements=FORGED, serial="sa 000 000 0005")["id"]
    work()
    shown = finding(client, judged)
    assert shown["finding"]["conclusion"].startswith(f"Note 1 of {world.case.number}/2: forged.")
    assert shown["finding"]["adverse"]
    blocks = {block["heading"]: block for block in shown["finding"]["blocks"]}
    assert [row[1] for row in blocks["Nearest reference notes"]["rows"]] == ["Forged (inkjet)"] * 5
    assert "width is 10, which is above" in blocks["The decision tree's reasons"]["text"]
    assert not shown["is_stale"]
    (offer,) = [offer for offer in offers_in(world.case) if offer.analysis]
    assert "0 of " in offer.build().method
    assert offer.build().pictures()["map"].draw().startswith(b"<?xml")


@pytest.mark.parametrize("typed", [[1], [1, 2, 3], [1, ""], [1, "nan"], [1, "two"], [1, 1e200], []])
def test_unusable_measurements_leave_no_note_and_no_exhibit(world, client, case, typed):
    import_set(client)
    assert "number" in refusal(client, f"{case}/judge-banknote", measurements=typed)
    assert (Banknote.objects.count(), world.case.exhibits.count()) == (0, 1)


def test_bundle_is_judged_note_by_note_and_only_once(client, case):
    import_set(client)
    rows = [["=1+1", "", *GENUINE], ["b", "SA0000000006", *FORGED], ["c", "", *STRANGE]]
    judged = send(client, f"{case}/judge-banknotes", table=table(COLUMNS, rows))
    assert "check digit is wrong" in judged["warnings"][0]
    work()
    verdicts = get(client, "banknote-verdicts", analysis=judged["id"])["results"]
    assert [(one["state"], one["novel"]) for one in verdicts] == [
        ("genuine", False),
        ("forged", False),
        ("inconclusive", True),
    ]
    assert verdicts[0]["p_forged"] < 0.05 < 0.95 < verdicts[1]["p_forged"]
    assert verdicts[2]["p_forged"] is None
    exported = tables.read_table(
        body(client.get(f"/api/analyses/{judged['id']}/banknote-verdicts/")), "v.csv"
    )
    assert exported.texts("verdict") == ["genuine", "forged", "inconclusive"]
    assert "already" in refusal(client, f"{case}/judge-banknotes", table=table(COLUMNS, rows))

    alone = send(client, f"banknote-verdicts/{verdicts[2]['id']}/single-out")["id"]
    again = send(client, f"analyses/{judged['id']}/repeat")["id"]
    work()
    assert "possible new kind" in finding(client, alone)["finding"]["conclusion"]
    assert (
        finding(client, again)["finding"]["conclusion"]
        == finding(client, judged["id"])["finding"]["conclusion"]
    )
    assert [finding(client, one)["is_stale"] for one in (judged["id"], alone, again)] == [False] * 3


def test_cancelled_bundle_records_no_note_and_is_never_recorded_twice(client, case):
    import_set(client)
    first = send(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [FORGED]))["id"]
    assert "already" in refusal(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [FORGED]))
    send(client, f"analyses/{first}/cancel")
    assert not Banknote.objects.exists()
    send(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [FORGED]))
    work()
    send(client, f"analyses/{first}/retry")
    work()
    assert "already" in get(client, f"analyses/{first}")["failure"]
    assert Banknote.objects.count() == 1


def test_new_version_dates_a_finding_and_the_notes_can_be_judged_again(client, case):
    import_set(client)
    first = send(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [GENUINE, FORGED]))["id"]
    work()
    later = import_set(client, reference_table(1))["id"]
    assert finding(client, first)["is_stale"]
    second = send(client, f"analyses/{first}/judge-banknotes-again")["id"]
    work()
    assert not finding(client, second)["is_stale"]
    current = get(client, "banknote-verdicts", is_current="true")["results"]
    assert [(one["reference"], one["state"]) for one in current] == [(later, "genuine"), (later, "forged")]
    assert BanknoteVerdict.objects.count() == 4


def test_corrected_serial_dates_a_finding(client, case):
    import_set(client)
    judged = send(client, f"{case}/judge-banknote", measurements=FORGED, serial="A1")
    work()
    send(client, f"banknotes/{judged['note']}/correct", serial="A2")
    assert finding(client, judged["id"])["is_stale"]


def test_set_of_genuine_notes_only_flags_the_strange_and_clears_none(world, client, case):
    rows = [[n % 5 - 2, n // 5 - 2.1] for n in range(25)]
    made = import_set(client, table(COLUMNS[2:], rows), explored=True, label="", genuine="", all_genuine=True)
    judged = send(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [GENUINE, STRANGE]))["id"]
    work()
    assert list(BanknoteVerdict.objects.order_by("pk").values_list("state", "novel")) == [
        ("inconclusive", False),
        ("inconclusive", True),
    ]
    for analysis in (judged, made["exploration"], made["comparison"]):
        assert pages(world.examiner).get(f"/analyses/{analysis}/").status_code == 200


def test_scan_is_judged_only_against_a_set_measured_the_same_way(world, client, case):
    scanned = scanned_set(client, genuine=14, inkjet=8)["id"]
    tabled = import_set(client, currency="XTS", denomination="20")["id"]
    assert "valid choice" in refusal(
        client, f"{case}/judge-banknote-scan", scan=scan("inkjet", 50), reference=tabled
    )
    assert "valid choice" in refusal(
        client, f"{case}/judge-banknote", measurements=[1, 2, 3, 4], reference=scanned
    )
    typed = table(["variance", "skewness", "kurtosis", "entropy"], [[1, 2, 3, 4]])
    assert "measured the same way" in refusal(
        client, f"{case}/judge-banknotes", table=typed, reference=scanned
    )

    document = add_picture(world.officer, world.exhibit, scan("inkjet", 50, dpi=None))
    note = send(client, f"files/{document.pk}/judge-as-banknote")["id"]
    assert "resolution" in refusal(client, f"banknotes/{note}/mark", **REGION)
    assert "same part" in refusal(client, f"banknotes/{note}/mark", **REGION | {"width": 90}, dpi=300)
    judged = send(client, f"banknotes/{note}/mark", **REGION, dpi=300)["id"]
    work()
    assert BanknoteVerdict.objects.get().state == "forged"
    assert body(client.get(f"/api/analyses/{judged}/picture/scan/")).startswith(b"\xff\xd8")


def test_note_that_an_officer_recorded_is_judged_without_a_second_record(world, client, case):
    import_set(client)
    officer = api(world.officer)
    (note,) = send(officer, f"{case}/record-serials", currency="EUR", denomination="50", serials="X1")[
        "notes"
    ]
    send(client, f"banknotes/{note}/judge", measurements=STRANGE)
    send(client, f"banknotes/{note}/judge", measurements=FORGED)
    work()
    assert Banknote.objects.get().verdicts.get(is_current=True).state == "forged"
    assert b"Forged" not in pages(world.officer).get(f"/banknotes/{note}/").content


def test_bundle_takes_up_the_serials_that_were_recorded_before(world, client, case):
    import_set(client)
    exhibit = send(client, f"{case}/record-serials", currency="EUR", denomination="50", serials="X1\nX2")[
        "id"
    ]
    rows = [["", serial, *FORGED] for serial in ("x 2", "X1", "X1")]
    assert "Choose that exhibit" in refusal(client, f"{case}/judge-banknotes", table=table(COLUMNS, rows))
    bundle = send(client, f"{case}/judge-banknotes", table=table(COLUMNS, rows), exhibit=exhibit)["id"]
    work()
    (listed,) = [block for block in finding(client, bundle)["finding"]["blocks"] if block["kind"] == "table"]
    assert [row[0] for row in listed["rows"]] == ["Note 2", "Note 1", "Note 3"]
    judged = BanknoteVerdict.objects.order_by("pk").values_list("note__position", "note__serial")
    assert (list(judged), Banknote.objects.count()) == ([(2, "X2"), (1, "X1"), (3, "X1")], 3)


def test_note_is_never_judged_against_another_denomination(client, case):
    import_set(client)
    (note,) = send(client, f"{case}/record-serials", currency="EUR", denomination="20", serials="X1")["notes"]
    assert "recorded as EUR 20" in refusal(client, f"banknotes/{note}/judge", measurements=FORGED)
    send(client, f"banknotes/{note}/correct", denomination="50")
    send(client, f"banknotes/{note}/judge", measurements=FORGED)
    assert "was judged as EUR 50" in refusal(client, f"banknotes/{note}/correct", denomination="20")


def test_without_a_suitable_set_the_form_leads_to_making_one(world, client, case):
    browser = pages(world.examiner)
    assert "/banknote-sets/import/" in browser.get(f"/{case}/judge-banknotes/").text
    import_set(client)
    assert "/banknote-sets/import/" not in browser.get(f"/{case}/judge-banknotes/").text
    assert "/banknote-sets/start/" in browser.get(f"/{case}/judge-banknote-scan/").text


def test_note_is_not_judged_by_a_set_that_changed_after_it_was_read(world, client):
    scanned_set(client, genuine=6)
    as_read = BanknoteSet.objects.get()
    send(client, f"banknote-scans/{as_read.scans.last().pk}/remove")
    with pytest.raises(BadInput, match="changed a moment ago"):
        sets.freeze(world.examiner, as_read)


def test_oversized_bundle_is_refused(client, case, monkeypatch):
    import_set(client)
    monkeypatch.setattr(notes, "MOST_NOTES", 2)
    assert "at most 2" in refusal(client, f"{case}/judge-banknotes", table=table(COLUMNS[2:], [FORGED] * 3))


def test_queries_do_not_grow_with_the_notes(world, client, case):
    import_set(client)
    browser, counts = pages(world.examiner), []
    for size in (11, 40):
        rows = [[f"n{n}", f"S{n}", *FORGED] for n in range(size)]
        judged = send(
            client, f"{case}/judge-banknotes", table=table(COLUMNS, rows), exhibit=world.exhibit.pk
        )["id"]
        work()
        urls = [
            f"/{case}/",
            f"/exhibits/{world.exhibit.pk}/",
            f"/analyses/{judged}/",
            "/banknotes/",
            "/banknote-verdicts/",
        ]
        browser.get("/")
        with CaptureQueriesContext(connection) as queries:
            assert {browser.get(url).status_code for url in urls} == {200}
        counts.append(len(queries))
    assert counts[0] == counts[1]
