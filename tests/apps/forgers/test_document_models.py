from datetime import timedelta

import pytest
from django.utils import timezone

from apps.analyses.models import Analysis
from apps.forgers.models import DocumentModel
from tests.seizing import ONE, answer, get, load, post, refusal, seize, table
from tests.world import api, body, pages, picture, work


@pytest.fixture
def example(world):
    """The worked example of Ojeda-Aciego and Rodríguez-Jiménez."""
    model, _ = load(world.examiner, "paper.csv", table(["1001", "1100", "1011", "0101"]))
    work()
    return model


def test_a_model_is_defined_with_specimens_and_marked_checks(world):
    assert "before" in refusal(
        world.examiner,
        "document-models/define",
        country="X",
        valid_from="2020-01-01",
        valid_until="2019-01-01",
    )
    url = f"document-models/{post(world.examiner, 'document-models/define', country='<b>X')['id']}"
    api(world.examiner).post(f"/api/{url}/set-specimens/", {"front": picture()}, format="multipart")
    post(world.examiner, f"{url}/add-check", name="<script>", x=100, y=50, width=200, height=100)
    assert "already has" in refusal(world.examiner, f"{url}/add-check", name="<script>")
    assert "runs off" in refusal(world.examiner, f"{url}/add-check", name="Wide", x=900, width=200)
    assert body(api(world.officer).get(f"/api/{url}/specimen/front/")).startswith(b"\xff\xd8")
    for part in ("", "card/", "record-seizure/"):
        page = pages(world.officer).get(f"/{url}/{part}").text
        assert 'x="100" y="50" width="200" height="100"' in page
        assert "<script>" not in page
        assert "<b>X" not in page


def test_one_form_makes_a_model_that_an_officer_can_use_or_makes_nothing(world):
    for checks, told in (("Seal\nSeal", "already has"), (": No name", "Name"), ("x" * 121, "at most 120")):
        assert told in refusal(world.examiner, "document-models/define", country="X", checks=checks)
    assert not DocumentModel.objects.exists()
    entries = {"country": "X", "checks": "Seal: At 3:00.\r\n\r\n Ink ", "back": picture()}
    assert (
        pages(world.examiner).post("/document-models/define/", entries | {"kind": "visa"}).status_code == 302
    )
    model = DocumentModel.objects.get()
    asked = get(world.officer, f"document-models/{model.pk}/plan")["checks"]
    assert [(one["name"], one["instruction"]) for one in asked] == [("Seal", "At 3:00."), ("Ink", "")]
    assert model.specimens.get().side == "back"


def test_only_all_forgeries_read_as_all_and_only_none_as_none(world):
    model, _ = load(world.examiner, "t.csv", table(["0011"] * 300 + ["0101"]))
    accuracy = get(world.examiner, f"document-models/{model.pk}/statistics")["accuracy"]
    assert [row["percent"] for row in accuracy] == [100, 99, 1, 0]


def test_old_signatures_survive_added_moved_and_retired_checks(world, model):
    seize(world.officer, model, ONE)
    seizure = seize(world.officer, model, ONE)
    work()
    post(world.examiner, f"document-models/{model.pk}/add-check", name="new")
    post(world.examiner, f"checks/{model.checks.get(name='m3').pk}/edit", name="reworded", position=1)
    retired = model.checks.get(name="m2").pk
    post(world.examiner, f"checks/{retired}/retire")
    marks = [(row["name"], row["mark"]) for row in answer(world.officer, seizure)["checks"]]
    assert (marks[:3], marks[-1], len(marks)) == (
        [("reworded", "0"), ("m1", "1"), ("m4", "1")],
        ("new", "?"),
        11,
    )
    post(world.examiner, f"checks/{retired}/restore")
    work()
    found = answer(world.officer, seizure)
    assert (found["verdict"], found["checks"][2]["name"], found["checks"][2]["mark"]) == ("known", "m2", "1")


def test_the_worked_example_has_its_published_figures(world, example):
    shown = get(world.examiner, f"document-models/{example.pk}/lattice")
    assert (shown["concept_count"], shown["edge_count"]) == (13, 22)
    assert {row["check"]["name"]: row["percent"] for row in shown["accuracy"]} == {
        "m1": 25,
        "m2": 50,
        "m3": 75,
        "m4": 25,
    }
    assert [row["check"]["name"] for row in shown["checklist"]["checks"]] == ["m3", "m2"]
    shares = [
        get(world.examiner, f"signatures/{one.pk}/answer")["correctness"]
        for one in example.signatures.order_by("pk")
    ]
    assert shares == [round(100 * sevenths / 7) for sevenths in (2, 3, 5, 3)]
    closure = get(
        world.examiner, f"document-models/{example.pk}/closure", failed=example.checks.get(name="m1").pk
    )
    assert (closure["support"], closure["reproduces"], closure["fails"]) == (1, ["m2", "m4"], ["m3"])
    assert ["If a forgery fails “m2”, then it reproduces “m1” and “m4”.", "2"] in closure["rules"]


def test_the_explorer_draws_the_workers_lattice_and_follows_new_seizures(world, example):
    url = f"document-models/{example.pk}"
    view = get(world.examiner, f"{url}/view")
    assert (len(view["nodes"]), len(view["edges"]), view["scope"]) == (13, 22, "whole")
    assert {node["id"]: node["own"] for node in view["nodes"] if node["own"]} == {
        "1001": ["g1"],
        "1100": ["g2"],
        "1011": ["g3"],
        "0101": ["g4"],
    }
    assert [one["code"] for one in get(world.examiner, f"{url}/concept", node="10.1")["documents"]] == [
        "g3",
        "g1",
    ]
    assert get(world.examiner, f"{url}/view", around="G2")["focus"] == "1100"
    assert len(get(world.examiner, f"{url}/view", kind="classic")["nodes"]) == 9
    seize(world.officer, example, "1101")
    assert len(get(world.examiner, f"{url}/view")["nodes"]) == 18
    assert get(world.examiner, f"{url}/lattice")["is_stale"]


def test_every_analysis_presents_with_its_pictures(world, example):
    assert Analysis.objects.count() == 4
    for analysis in Analysis.objects.all():
        assert pages(world.examiner).get(analysis.get_absolute_url()).status_code == 200
        finding = get(world.examiner, f"analyses/{analysis.pk}/finding")["finding"]
        assert "4 forgeries" in finding["limits"][0]
        for block in finding["blocks"]:
            assert block["kind"] != "picture" or b"<svg" in body(api(world.examiner).get(block["url"]))


def test_the_advisory_and_the_periods_show_what_forgers_have_mastered(world):
    model, _ = load(world.examiner, "old.csv", table(["1000?"] * 20))
    today = timezone.localdate()
    for marks, days in [("1000", 800)] * 5 + [("1100", 0)] * 10:
        seize(world.officer, model, marks, seized_on=str(today - timedelta(days=days)))
    advisory = get(world.examiner, f"document-models/{model.pk}/advisory")
    names = {
        group: [row["check"]["name"] for row in advisory[group]]
        for group in ("mastered", "lately", "holding", "unknown")
    }
    assert names == {"mastered": ["m1"], "lately": ["m2"], "holding": ["m3", "m4"], "unknown": ["m5"]}
    over_time = get(world.examiner, f"document-models/{model.pk}/statistics")
    shares = [
        period["percent"]
        for row in over_time["accuracy"]
        if row["check"]["name"] == "m2"
        for period in row["periods"]
    ]
    assert (shares[0], set(shares[1:-1]), shares[-1], over_time["undated"]) == (100, {None}, 0, 20)


@pytest.mark.parametrize("checks", [0, 3])
def test_an_empty_model_has_every_page(world, checks):
    url = f"document-models/{post(world.examiner, 'document-models/define', country='X')['id']}"
    for number in range(checks):
        post(world.examiner, f"{url}/add-check", name=f"m{number}")
    assert "nothing to analyse" in refusal(world.examiner, f"{url}/analyse")
    for _ in range(2):
        for part in (
            "",
            "card/",
            "lattice/",
            "statistics/",
            "closure/",
            "advisory/",
            "record-seizure/",
            "export/",
        ):
            assert pages(world.examiner).get(f"/{url}/{part}").status_code == 200
        recorded = post(world.officer, f"{url}/record-seizure")
        assert get(world.officer, f"seizures/{recorded['id']}/answer")["verdict"] == "too_few_checks"
