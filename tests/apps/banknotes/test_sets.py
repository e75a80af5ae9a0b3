import json
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses.models import Analysis
from apps.banknotes.models import BanknoteScan, BanknoteSet
from apps.banknotes.services import scans
from intaglio import banknotes
from tests.banknotes import (
    FORGED,
    REGION,
    get,
    import_set,
    reference_table,
    refusal,
    scan,
    scanned_set,
    send,
    start_marking,
    table,
)
from tests.world import body, pages, picture, work


def test_examiner_says_which_label_means_genuine(client):
    labels = send(client, "banknote-sets/inspect-table", table=reference_table())["labels"]
    assert [(label["value"], label["notes"]) for label in labels] == [
        ("inkjet", 15),
        ("laser", 15),
        ("real", 30),
    ]
    names = {"currency": "EUR", "denomination": "50"}
    for unsaid in ({}, {"label": "class"}, {"label": "class", "genuine": "real", "all_genuine": True}):
        assert "which label" in refusal(
            client, "banknote-sets/import", table=reference_table(), **names, **unsaid
        )
    made = import_set(client, genuine="laser")
    assert (made["genuine"], made["forged"], made["features"]) == (15, 45, ["width", "weight"])


def test_bad_table_is_refused_by_line_and_leaves_nothing(client):
    rows = [[n, "oops" if n == 7 else n * 1.5, "real"] for n in range(0, 70, 7)]
    fields = {"currency": "EUR", "denomination": "5", "label": "class", "genuine": "real"}
    assert "line 3" in refusal(
        client, "banknote-sets/import", table=table(["a", "b", "class"], rows), **fields
    )
    assert not BanknoteSet.objects.exists()


def test_second_import_is_the_next_version_and_the_first_is_kept(client):
    first, second = (
        import_set(client, series="Europa"),
        import_set(client, reference_table(1), series="EUROPA"),
    )
    assert (second["version"], second["series"], second["is_current"]) == (2, "Europa", True)
    kept = get(client, f"banknote-sets/{first['id']}")
    assert (kept["snapshot"], kept["state"], kept["is_current"]) == (first["snapshot"], "frozen", False)


def test_used_set_is_frozen_and_a_new_cap_makes_a_version(world, client):
    made = import_set(client)["id"]
    send(client, f"banknote-sets/{made}/compare-models", cap=2)
    assert BanknoteSet.objects.get().cap == 2
    send(client, f"cases/{world.case.pk}/judge-banknote", measurements=FORGED)
    send(client, f"banknote-sets/{made}/compare-models", cap=5)
    versions = BanknoteSet.objects.order_by("version").values_list("state", "cap", "is_current")
    assert list(versions) == [("frozen", 2, False), ("open", 5, True)]


def test_exploring_draws_every_picture_and_keeps_names_as_text(world, client):
    name = "<script>$x^$"
    rows = [[n % 7, n * 0.37 + 9 * (n % 2), 1.5, "ab"[n % 2]] for n in range(30)]
    made = import_set(client, table([name, "size", "constant", "class"], rows), genuine="a")
    explored = send(client, f"banknote-sets/{made['id']}/explore", clusters=7, cap=5)["id"]
    work()
    drawn = {}
    for analysis in (explored, made["comparison"]):
        blocks = get(client, f"analyses/{analysis}/finding")["finding"]["blocks"]
        drawn |= {block["name"]: block["url"] for block in blocks if block["kind"] == "picture"}
        assert name.encode() not in pages(world.examiner).get(f"/analyses/{analysis}/").content
    clusters = {f"clusters-{count}" for count in (5, 7, 10, 20)}
    assert set(drawn) == {"map", "histograms-1", "correlations", "isolation", "tree", "roc", *clusters}
    for url in (drawn[name] for name in set(drawn) - clusters | {"clusters-7"}):
        assert not [node for node in fromstring(body(client.get(url))).iter() if node.tag.endswith("script")]


@pytest.mark.usefixtures("fitted_once")
def test_measurements_of_a_table_without_a_header_can_be_named(world, client):
    rows = reference_table().read().split(b"\n", 1)[1]
    made = import_set(client, SimpleUploadedFile("bare.csv", rows), label="3", names="width\nweight")
    assert made["features"] == ["width", "weight"]
    for name, bundle in (("bare.csv", b"10,0\n"), ("headed.csv", b"weight,width\n0,10\n")):
        send(client, f"cases/{world.case.pk}/judge-banknotes", table=SimpleUploadedFile(name, bundle))
    work()
    assert [verdict["values"] for verdict in get(client, "banknote-verdicts")["results"]] == [[10, 0]] * 2
    fields = {"currency": "EUR", "denomination": "5", "label": "class", "genuine": "real"}
    for names, cause in (("width", "name for each"), ("Class\nweight", "same name")):
        assert cause in refusal(
            client, "banknote-sets/import", table=reference_table(), names=names, **fields
        )


def test_scans_are_measured_by_the_recipe_that_the_first_lays_down(client):
    made = scanned_set(client, genuine=5, inkjet=1)
    assert (made["genuine"], made["forged"], made["is_current"]) == (5, 1, True)
    assert made["measured_by"] == banknotes.SPECIMEN_RECIPE.key
    assert (
        BanknoteSet.objects.get().notes().values == banknotes.specimen_set(genuine=5, inkjet=1).values
    ).all()


def test_scan_at_another_resolution_is_refused_before_it_is_recorded(world, client):
    made = scanned_set(client, genuine=5)
    adding = f"banknote-sets/{made['id']}/add-scans"
    assert "again at 300 dpi" in refusal(client, adding, files=[scan("laser", 0, 600)], known_as="forged")
    judging = f"cases/{world.case.pk}/judge-banknote-scan"
    assert "again at 300 dpi" in refusal(client, judging, scan=scan("laser", 1, 600))
    assert (BanknoteSet.objects.get().scans.count(), get(client, "banknotes")["results"]) == (5, [])


def test_scan_that_cannot_be_measured_is_named_and_stops_no_other(world, client):
    made = send(client, "banknote-sets/start", currency="XTS", denomination="50")["id"]
    blank = picture(np.full((400, 400), 255, np.uint8), "blank.png", dpi=(300, 300))
    files = [scan("genuine", 0), blank, scan("genuine", 1)]
    first, left, _ = send(client, f"banknote-sets/{made}/add-scans", files=files, known_as="genuine")["scans"]
    measuring = send(client, f"banknote-scans/{first}/mark", and_the_rest=True, **REGION)["measuring"]
    assert "data-progress" in pages(world.examiner).get(f"/banknote-sets/{made}/").text
    work()
    shown = get(client, f"analyses/{measuring}/finding")["finding"]
    assert (shown["conclusion"], shown["blocks"][0]["rows"][0][0]) == ("Scans measured: 1 of 2.", "blank.png")
    assert [one.pk for one in scans.unmarked(BanknoteSet.objects.get(genuine=2))] == [left]


def test_what_was_done_by_hand_while_the_worker_measured_stands(client):
    made = start_marking(client, genuine=3)["id"]
    _, second, third = BanknoteSet.objects.get().scans.order_by("number")
    send(client, f"banknote-scans/{second.pk}/mark", **REGION | {"x": 100})
    send(client, f"banknote-scans/{third.pk}/remove")
    send(client, f"banknote-sets/{made}/add-scans", files=[scan("laser", 0)], known_as="forged")
    work()
    regions = BanknoteSet.objects.get().scans.order_by("number").values_list("number", "region")
    assert list(regions) == [(1, REGION), (2, REGION | {"x": 100}), (3, None)]


def test_measurements_of_a_region_whose_size_was_changed_meanwhile_are_not_kept(client):
    measuring = start_marking(client, genuine=2)["measuring"]
    send(client, f"banknote-scans/{BanknoteScan.objects.get(number=1).pk}/mark", **REGION | {"width": 64})
    work()
    assert "changed meanwhile" in Analysis.objects.get(pk=measuring).failure
    assert BanknoteSet.objects.get().genuine == 1


def test_one_bad_scan_does_not_stop_the_rest(client):
    made = send(client, "banknote-sets/start", currency="XTS", denomination="50")["id"]
    files = [
        SimpleUploadedFile("torn.png", b"no"),
        scan("genuine", 0),
        scan("genuine", 0),
        scan("genuine", 1, None),
    ]
    added = send(client, f"banknote-sets/{made}/add-scans", files=files, known_as="genuine")
    assert len(added["scans"]) == 1
    for warning, cause in zip(added["warnings"], ("torn.png", "already", "resolution"), strict=True):
        assert cause in warning


def test_changing_a_used_set_of_scans_leaves_it_as_it_was(world, client):
    made = scanned_set(client, genuine=6)
    note = send(client, f"cases/{world.case.pk}/judge-banknote-scan", scan=scan("inkjet", 9))["id"]
    judged = send(client, f"banknotes/{note}/mark", **REGION)["id"]
    first = BanknoteSet.objects.get().scans.get(number=1)
    later = send(client, f"banknote-scans/{first.pk}/remove")
    assert (later["version"], later["genuine"]) == (2, 5)
    assert get(client, f"banknote-sets/{made['id']}")["snapshot"] == made["snapshot"]
    assert first.reference.scans.count() == 6
    assert "later version" in refusal(client, f"banknote-scans/{first.pk}/relabel", known_as="forged")

    second = BanknoteSet.objects.get(version=2).scans.get(number=2)
    work()
    assert get(client, f"analyses/{judged}/finding")["is_stale"]
    send(client, f"banknote-scans/{second.pk}/relabel", known_as="forged")
    assert BanknoteSet.objects.get(is_current=True).version == 1  # Four genuine notes are too few.


def test_exported_set_reads_back_with_its_recipe(client):
    made = scanned_set(client, genuine=5)
    exported = SimpleUploadedFile("set.csv", body(client.get(f"/api/banknote-sets/{made['id']}/export/")))
    again = import_set(client, exported, genuine="genuine")
    assert again["measured_by"] == made["measured_by"]
    first, second = (one.notes().values.tolist() for one in BanknoteSet.objects.all())
    assert first == second


@pytest.mark.data
@pytest.mark.parametrize("name", ["uci", "swiss"])
def test_public_table_gives_the_published_statistics(world, client, data, name):
    expected = json.loads((data / "banknotes" / "expected.json").read_text())[name]
    if name == "uci":  # As distributed: no header, and DOS line ends.
        header, *lines = (data / "banknotes" / "uci_banknote_authentication.csv").read_text().splitlines()
        upload = SimpleUploadedFile("data_banknote_authentication.txt", "\r\n".join(lines).encode())
        made, names = import_set(client, upload, explored=True, label="5", genuine="0"), header.split(",")[:4]
    else:
        upload = SimpleUploadedFile("swiss.csv", (data / "banknotes" / "swiss_banknotes.csv").read_bytes())
        made = import_set(client, upload, explored=True, label="Status", genuine="genuine")
        names = made["features"]
    assert (made["genuine"], made["forged"]) == {"uci": (762, 610), "swiss": (100, 100)}[name]
    work()
    explored = get(client, f"analyses/{made['exploration']}")["result"]
    labels = {"uci": ("0", "1"), "swiss": ("genuine", "counterfeit")}[name]
    for kind, label in zip(("genuine", "forged"), labels, strict=True):
        for ours, theirs in zip(made["features"], names, strict=True):
            published = expected["summary_by_class"][label][theirs]
            assert explored["summary_by_class"][kind][ours] == pytest.approx(published, abs=1e-5)
    verdicts = Analysis.objects.get(pk=made["comparison"]).result["verdicts"]
    if name == "swiss":
        assert verdicts["wrong"]["rate"] <= 0.01
        return
    for ours, theirs in zip(made["features"], names, strict=True):
        r = explored["correlations"][ours]["column 5"]
        assert r == pytest.approx(expected["pearson"][theirs]["class"], abs=1e-5)
        for side in ("capped_low", "capped_high"):
            assert explored["outliers"][ours][side] == expected["winsorised_1_99"][theirs][side]
    sizes = sorted(cluster["size"] for cluster in explored["clusterings"][-1]["clusters"])
    assert sizes == expected["ward_20_standardised"]["sizes"]
    assert verdicts["wrong"]["count"] == 0
    assert verdicts["inconclusive"]["rate"] <= 0.03
    judged = send(client, f"cases/{world.case.pk}/judge-banknote", measurements=[30, 0.1, 8, 5])["id"]
    work()
    (verdict,) = get(client, "banknote-verdicts", analysis=judged)["results"]
    assert (verdict["state"], verdict["novel"], verdict["p_forged"]) == ("inconclusive", True, None)
