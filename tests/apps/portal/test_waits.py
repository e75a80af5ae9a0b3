"""Work inside a request tells its progress, and a stop at any point leaves the case as it says."""

from copy import deepcopy
from itertools import count

import pytest
import redis
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses import queue
from apps.documents import services as documents
from apps.documents.models import Document
from apps.fingerprints.services import networks
from apps.forgers.models import Signature
from apps.loops.services import backgrounds, ratios
from apps.portal import batches, waits
from apps.writers.services import intake
from intaglio import loops
from tests import banknotes
from tests.apps.loops import invented
from tests.apps.loops.invented import crops
from tests.seizing import ONE, TWO, table, upload
from tests.world import api, pages, picture

NOT_CASEWORK = ("audit.", "sessions.", "accounts.token", "documents.storedfile")


@pytest.fixture
def stopping(world, monkeypatch):
    """Send a request, and stop it through the API at its nth report. Gives the answer and the shares seen."""
    monkeypatch.setattr(waits, "REPORT_EVERY", 0)
    client, store = api(world.examiner), cache.set

    def send(path, fields, at, by=client):
        seen = []

        def watching(key, value, *options):
            store(key, value, *options)
            if value is not True:
                seen.append(client.get("/api/accounts/progress/?wait=mine").json()["progress"])
                if len(seen) == at:
                    assert by.post("/api/accounts/stop/", {"wait": "mine"}).status_code == 200

        with monkeypatch.context() as patched:
            patched.setattr(cache, "set", watching)
            return client.post(f"/api/{path}/", fields, format="multipart", headers={"X-Wait": "mine"}), seen

    return send


def casework():
    models = (one for one in apps.get_models() if not one._meta.label_lower.startswith(NOT_CASEWORK))
    return {one._meta.label: list(one._base_manager.values()) for one in models}


def stop_at_every_point(stopping, path, fields):
    """Until the stop comes too late. Returns that last answer and its shares."""
    before = casework()
    for at in count(1):
        answer, seen = stopping(path, fields(), at)
        if len(seen) < at:
            break
        assert answer.json() == {"non_field_errors": ["You stopped this, and nothing was saved."]}
        assert casework() == before
    assert answer.status_code == 200, answer.text
    assert seen == sorted(seen)
    assert seen[0] == 0 < seen[-1] < 1
    return answer, seen


def test_crops_of_several_writers_are_all_or_nothing(world, stopping):
    def fields():
        files = crops(1, 2)
        rows = "".join(f"{file.name},Writer {place},o\n" for place, file in enumerate(files))
        labels = SimpleUploadedFile("labels.csv", f"file,writer,character\n{rows}".encode())
        return {"files": files, "table": labels, "kind": "known"}

    answer, seen = stop_at_every_point(stopping, f"cases/{world.case.pk}/import-crops", fields)
    assert (len(answer.json()["samples"]), len(seen)) == (2, 6)


def test_a_signature_table_is_previewed_and_imported_all_or_nothing(world, stopping, monkeypatch):
    monkeypatch.setattr(batches, "IDS_A_QUERY", 2)
    content = table([ONE, TWO] * 3)
    stop_at_every_point(
        stopping, "document-models/import", lambda: {"file": SimpleUploadedFile("a.csv", content)}
    )
    waiting = upload(world.examiner, "b.csv", content).json()["id"]
    _, seen = stop_at_every_point(stopping, f"signature-imports/{waiting}/confirm", dict)
    assert (Signature.objects.count(), len(seen)) == (6, 4)


def test_a_ratio_from_crops_adds_both_writers_or_neither(world, stopping):
    measured = {"table": invented.table(), "procedure": loops.Procedure().name, "unit": "mm"}
    background = backgrounds.import_table(world.examiner, name="Hands", **measured)

    def fields():
        heaps = {"questioned_crops": crops(1, 1, dpi=(400, 400)), "known_crops": crops(2, 2, dpi=(400, 400))}
        return heaps | {"background": background.pk}

    stop_at_every_point(stopping, f"cases/{world.case.pk}/ratio-from-crops", fields)
    assert world.case.writers.count() == 2


def test_banknote_scans_are_all_or_nothing(world, stopping):
    started = banknotes.send(api(world.examiner), "banknote-sets/start", currency="XTS", denomination="50")
    path = f"banknote-sets/{started['id']}/add-scans"
    answer, _ = stop_at_every_point(stopping, path, lambda: scans(2) | {"known_as": "genuine"})
    assert len(answer.json()["scans"]) == 2


def test_tables_and_validation_prints_can_be_stopped(world, stopping):
    def stop(path, **fields):
        return stop_at_every_point(stopping, path, lambda: deepcopy(fields))[0].json()["id"]

    case = f"cases/{world.case.pk}"
    stop("backgrounds/import", name="Hands", table=invented.table(), **invented.STATED)
    stop(f"{case}/import-loops", writer="1", table=invented.table(), **invented.STATED)
    notes = {"currency": "XTS", "denomination": "50", "label": "class", "genuine": "real"}
    reference = stop("banknote-sets/import", table=banknotes.reference_table(), **notes)
    stop(f"{case}/judge-banknotes", reference=reference, table=banknotes.table(["width", "weight"], [[0, 1]]))
    network = networks.add_shipped(world.examiner)
    queue.run(network.inspection_id)
    stop(f"{case}/validate-print-model", network=network.pk, description="Ours", **scans(1))


def test_turning_a_documents_ink_round_is_all_or_nothing(world, stopping, monkeypatch):
    monkeypatch.setattr(intake, "DESCRIBED_AT_ONCE", 1)
    writing = invented.writer(world.examiner, world.case, crops(1, 2)).writings.get()
    stop_at_every_point(stopping, f"handwritten-documents/{writing.pk}/edit", lambda: {"light_ink": True})


def test_drafting_a_report_can_be_stopped(world, stopping):
    invented.imported_background(world.examiner)
    first, second = (invented.imported_set(world, writer="1", part=part) for part in ("first", "second"))
    for questioned, reference in ((first, second), (second, first)):
        ratios.of_sets(world.examiner, world.case, questioned=questioned, reference=reference)
    invented.weigh()
    stop_at_every_point(stopping, f"cases/{world.case.pk}/draft-report", lambda: {"question": "Who?"})


def test_a_stopped_import_can_be_stopped_again_from_the_page_that_says_so(world):
    waiting = upload(world.examiner, "a.csv", table([ONE, TWO])).json()["id"]
    assert "data-stoppable" in pages(world.examiner).get(f"/signature-imports/{waiting}/confirm/").text


def scans(number):
    return {"files": [picture(name=f"{place}.png", dpi=(300 + place,) * 2) for place in range(number)]}


def test_files_already_added_stay_and_the_rest_are_counted(world, stopping):
    answer, _ = stopping(f"exhibits/{world.exhibit.pk}/add-files", scans(5), at=3)
    assert answer.json()["warnings"] == ["You stopped this. Files left out, from the end: 3."]
    assert sorted(Document.objects.values_list("name", flat=True)) == ["0.png", "1.png"]
    assert api(world.examiner).get("/api/accounts/progress/?wait=mine").json() == {"progress": None}


def test_a_stop_before_the_first_readable_scan_leaves_no_writer(world, stopping):
    files = [SimpleUploadedFile("torn.png", b"no"), *scans(2)["files"]]
    answer, _ = stopping(f"cases/{world.case.pk}/add-handwriting", {"files": files, "kind": "known"}, at=2)
    assert "Files left out, from the end: 2." in answer.json()["non_field_errors"][0]
    assert not world.case.writers.exists()


def test_a_stop_that_comes_too_late_is_told_so(world, monkeypatch):
    add, client = documents.add_stored_picture, api(world.examiner)

    def stopped_meanwhile(*arguments):
        client.post("/api/accounts/stop/", {"wait": "mine"})
        return add(*arguments)

    monkeypatch.setattr(documents, "add_stored_picture", stopped_meanwhile)
    url = f"/api/exhibits/{world.exhibit.pk}/add-files/"
    answer = client.post(url, scans(1), format="multipart", headers={"X-Wait": "mine"})
    assert answer.json()["warnings"] == ["It was too late to stop: the work is done."]
    assert Document.objects.count() == 1


def test_nobody_stops_another_persons_request(world, stopping):
    stopping(f"exhibits/{world.exhibit.pk}/add-files", scans(3), at=1, by=api(world.supervisor))
    assert Document.objects.count() == 3


def test_the_work_goes_on_when_redis_is_away(world, monkeypatch):
    tries = []

    def away(*arguments):
        tries.append(arguments)
        raise redis.ConnectionError

    monkeypatch.setattr(waits, "REPORT_EVERY", 0)
    monkeypatch.setattr(cache, "set", away)
    url = f"/api/exhibits/{world.exhibit.pk}/add-files/"
    api(world.examiner).post(url, scans(3), format="multipart", headers={"X-Wait": "mine"})
    assert (Document.objects.count(), len(tries)) == (3, 1)
