"""Work inside a request tells its progress, and a stop at any point leaves the case as it says."""

from itertools import count

import pytest
import redis
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.documents import services as documents
from apps.documents.models import Document
from apps.forgers.models import Signature
from apps.portal import batches, waits
from tests.apps.loops.invented import crops
from tests.seizing import ONE, TWO, table, upload
from tests.world import api, picture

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
