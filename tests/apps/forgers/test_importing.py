import json
from uuid import uuid4

import pytest
from django.db import transaction
from hypothesis import given

from apps.analyses.models import Analysis
from apps.forgers.models import DocumentModel, Signature
from apps.forgers.services import document_models
from tests.damage import damaged_json
from tests.seizing import ONE, TWO, answer, get, load, post, refusal, seize, table, upload
from tests.world import SECRET, api, body, picture, work


def export(user, model, form):
    return body(api(user).get(f"/api/document-models/{model.pk}/export/", {"form": form}))


def from_another_force(content):
    """The same file as a force with other ids would have written it."""
    shared = json.loads(content)
    shared["model"]["uuid"] = str(uuid4())
    for signature in shared["signatures"]:
        signature["id"] = str(uuid4())
    return shared


def test_a_preview_imports_nothing_and_a_file_is_imported_once(world):
    waiting = upload(world.examiner, "t.csv", table(["10?", "011"])).json()
    assert waiting["preview"]["rows"] == [
        {"id": "g1", "marks": ["1", "0", "?"]},
        {"id": "g2", "marks": ["0", "1", "1"]},
    ]
    assert not DocumentModel.objects.exists()
    assert (
        post(world.examiner, f"signature-imports/{waiting['id']}/confirm", country="Vesperia")["added"] == 2
    )
    assert "already" in refusal(world.examiner, f"signature-imports/{waiting['id']}/confirm")


@pytest.mark.parametrize(("documents", "is_built"), [(5, True), (30, False)])
def test_an_import_builds_the_whole_lattice_unasked_only_if_it_is_small(world, documents, is_built):
    """Each document fails a check of its own, so every set of documents is a concept."""
    rows = [("1" * place + "0").ljust(30, "1") for place in range(documents)]
    model, _ = load(world.examiner, "t.csv", table(rows))
    started = Analysis.of(model).values_list("method", flat=True)
    assert ("lattice.series" in started.all(), started.count()) == (True, 4 if is_built else 2)
    post(world.examiner, f"document-models/{model.pk}/analyse")
    assert started.count() == 4


def test_a_sheet_of_crosses_is_not_guessed_at(world):
    waiting = upload(world.examiner, "x.csv", b"id,a,b\nd1,X,\nd2,,X\n").json()
    assert "could mean" in waiting["preview"]["question"]
    assert "could mean" in refusal(world.examiner, f"signature-imports/{waiting['id']}/confirm")
    post(world.examiner, f"signature-imports/{waiting['id']}/explain", mark="failed", blank="reproduced")
    post(world.examiner, f"signature-imports/{waiting['id']}/confirm")
    assert dict(Signature.objects.values_list("label", "marks")) == {"d1": "01", "d2": "10"}


def test_columns_find_their_checks_by_name_and_a_clash_of_ids_is_refused(world):
    model, _ = load(world.examiner, "t.csv", table(["10"]))
    _, added = load(world.examiner, "u.csv", b"id,M2,other,m1\nh1,1,0,0\ng1,0,?,1\n", document_model=model.pk)
    assert (added, model.checks.count(), model.signatures.get(label="h1").marks) == (1, 3, "010")
    assert "other results" in upload(world.examiner, "v.csv", table(["01"]), document_model=model.pk).text


@pytest.mark.parametrize("form", ["csv", "xlsx", "cxt"])
def test_an_export_reads_back_as_it_was(world, model, form):
    for marks in (ONE, "?" + TWO[1:]):
        seize(world.officer, model, marks)
    content = export(world.examiner, model, form)
    copy, _ = load(world.examiner, f"copy.{form}", content)
    assert list(copy.signatures.order_by("pk").values_list("marks", flat=True)) == [ONE, "?" + TWO[1:]]
    assert load(world.examiner, f"again.{form}", content, document_model=model.pk)[1] == 0


def test_an_exchange_file_holds_no_personal_data_and_loads_once(world, model):
    document_models.set_specimens(world.examiner, model, front=picture())
    load(world.examiner, "t.csv", table([TWO]).replace(b"g1", SECRET.encode()), document_model=model.pk)
    seizure = seize(
        world.officer, model, ONE, case=world.case.pk, document_number=SECRET, place=SECRET, seller=SECRET
    )
    content = export(world.examiner, model, "exchange")
    for private in (SECRET, world.case.number, "Officer", "Examiner", str(seizure.seized_on)):
        assert private.encode() not in content
    assert load(world.examiner, "own.json", content) == (model, 0)

    theirs = json.dumps(from_another_force(content)).encode()
    loaded, added = load(world.outsider, "theirs.json", theirs)
    assert (added, loaded.name, loaded.checks.count(), loaded.specimens.count()) == (2, model.name, 11, 1)
    assert load(world.outsider, "theirs.json", theirs) == (loaded, 0)
    assert answer(world.outsider, seize(world.outsider, loaded, ONE))["call"][0]["shared_by"] == "Laboratory"


def test_a_later_exchange_file_withdraws_their_signatures_but_never_ours(world, model):
    seize(world.officer, model, ONE)
    shared = from_another_force(export(world.examiner, model, "exchange"))
    loaded, _ = load(world.outsider, "theirs.json", json.dumps(shared).encode())
    ours = seize(world.outsider, loaded, ONE)
    shared["signatures"] = [{"id": shared["signatures"][0]["id"]}, {"id": str(ours.signature.uuid)}]
    load(world.outsider, "later.json", json.dumps(shared).encode())
    work()
    assert answer(world.outsider, ours)["verdict"] == "new"
    assert loaded.signatures.get(marks="").state == ""  # Not "genuine": it may have been erased.
    assert get(world.outsider, f"document-models/{loaded.pk}/statistics")["documents"] == 1


def test_an_older_exchange_file_does_not_undo_a_newer_one(world, model):
    seize(world.officer, model, ONE)
    older = from_another_force(export(world.examiner, model, "exchange"))
    newer = json.loads(json.dumps(older))
    newer["edition"]["revision"] += 1
    newer["signatures"][0]["state"] = "counterfeit"
    loaded, _ = load(world.outsider, "newer.json", json.dumps(newer).encode())
    with pytest.raises(AssertionError, match="newer file"):
        load(world.outsider, "older.json", json.dumps(older).encode())
    assert loaded.signatures.get().state == "counterfeit"


def test_a_senders_correction_does_not_undo_a_confirmed_link(world, model):
    seize(world.officer, model, ONE)
    shared = from_another_force(export(world.examiner, model, "exchange"))
    loaded, _ = load(world.outsider, "theirs.json", json.dumps(shared).encode())
    series = seize(world.outsider, loaded, ONE).signature.series
    post(world.outsider, f"series/{series.pk}/confirm")
    shared["signatures"][0]["marks"] = TWO
    load(world.outsider, "later.json", json.dumps(shared).encode())
    assert sorted(series.signatures.values_list("marks", flat=True)) == [TWO, ONE]


@pytest.mark.parametrize(
    "damage",
    [
        lambda shared: [],
        lambda shared: shared | {"format": "other"},
        lambda shared: shared | {"checks": shared["checks"][1:]},
        lambda shared: shared | {"checks": [shared["checks"][0]] * 11},
        lambda shared: shared | {"model": shared["model"] | {"country": "x" * 500}},
        lambda shared: shared | {"specimens": {"edge": ""}},
        lambda shared: shared | {"signatures": shared["signatures"] * 2},
        lambda shared: shared | {"signatures": [shared["signatures"][0] | {"marks": list(ONE)}]},
        lambda shared: shared | {"signatures": [shared["signatures"][0] | {"month": "2026-13"}]},
    ],
)
def test_a_damaged_exchange_file_is_refused_whole(world, model, damage):
    seize(world.officer, model, ONE)
    damaged = damage(from_another_force(export(world.examiner, model, "exchange")))
    assert "damaged" in upload(world.examiner, "theirs.json", json.dumps(damaged).encode()).text


def test_no_damage_to_an_exchange_file_is_a_server_error(world, model):
    document_models.set_specimens(world.examiner, model, front=picture())
    seize(world.officer, model, ONE)
    shared = from_another_force(export(world.examiner, model, "exchange"))

    @given(damaged_json(shared))
    def imported_or_refused(damaged):
        with transaction.atomic():
            answer = upload(world.examiner, "theirs.json", json.dumps(damaged).encode())
            if answer.status_code == 200:
                answer = api(world.examiner).post(f"/api/signature-imports/{answer.json()['id']}/confirm/")
            assert answer.status_code in (200, 400)
            transaction.set_rollback(True)

    imported_or_refused()


@pytest.mark.data
@pytest.mark.parametrize("name", ["tealady.cxt", "planets_en.cxt", "livingbeings_en.cxt", "music_en.cxt"])
def test_a_reference_context_has_its_published_lattice(world, data, name):
    expected = json.loads((data / "contexts" / "expected.json").read_text())[name]["mixed"]
    model, _ = load(world.examiner, name, (data / "contexts" / name).read_bytes())
    work()
    shown = get(world.examiner, f"document-models/{model.pk}/lattice")
    assert (shown["concept_count"], shown["edge_count"]) == (expected["concepts"], expected["cover_edges"])
