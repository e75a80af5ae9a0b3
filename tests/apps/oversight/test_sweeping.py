import os
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, ProtectedError
from django.utils import timezone

from apps.documents import files
from apps.documents.models import Document, StoredFile
from apps.documents.services import add_picture, store_picture
from apps.oversight import integrity, ledger
from apps.oversight.sweeping import sweep
from tests.world import picture


@pytest.fixture(autouse=True)
def _head(world):
    ledger.keep_head()


def sweep_after(hours):
    StoredFile.objects.update(unused_since=F("unused_since") - timedelta(hours=hours))
    for path in settings.MEDIA_ROOT.glob("unfinished/*"):
        os.utime(path, (0, path.stat().st_mtime - 3600 * hours))
    sweep()


def broken_off(content=b"broken off"):
    with transaction.atomic():
        file = files.store(content, "text/plain")
        transaction.set_rollback(True)
    return file


def is_there(*stored):
    return [default_storage.exists(file.path) for file in stored]


def test_bytes_that_no_row_has_pointed_at_for_a_day_are_destroyed(world):
    used = add_picture(world.officer, world.exhibit, picture()).file
    refused, broken = files.store(b"refused", "text/plain"), broken_off()
    files.keep_derived(refused.sha256, "preview", b"pixels")
    sweep()
    assert StoredFile.objects.get(unused_since=None) == used
    sweep_after(23)
    assert is_there(used, refused, broken) == [True, True, True]
    sweep_after(1)
    assert is_there(used, refused, broken) == [True, False, False]
    assert [*settings.MEDIA_ROOT.rglob("preview"), *settings.MEDIA_ROOT.glob("unfinished/*")] == []
    assert list(integrity.faults()) == []


def test_sending_the_same_bytes_again_starts_the_day_anew():
    file = broken_off()
    sweep()
    files.store(b"broken off", "text/plain")
    sweep_after(25)
    assert is_there(file) == [True]
    assert StoredFile.objects.values_list("size", "media_type").get() == (10, "text/plain")


def test_an_upload_that_finds_its_bytes_just_before_they_are_swept_stores_them_again(world, monkeypatch):
    store_picture(picture())
    sweep()

    def seen_and_then_swept(path):
        monkeypatch.undo()
        sweep_after(25)
        assert not default_storage.exists(path)
        return True

    monkeypatch.setattr(default_storage, "exists", seen_and_then_swept)
    assert files.read(add_picture(world.officer, world.exhibit, picture()).file) == picture().read()


def test_an_erased_file_that_came_back_without_its_row_goes_and_one_sent_again_stays():
    back, again = (files.store(content, "text/plain") for content in (b"broken off", b"again"))
    StoredFile.objects.update(erased_at=timezone.now())
    files.store(b"again", "text/plain")
    files.destroy_if_erased(again.sha256)
    sweep_after(25)
    assert is_there(back, again) == [False, True]


def test_a_file_that_was_once_acknowledged_outlives_a_database_that_does_not_know_it(
    django_capture_on_commit_callbacks,
):
    broken_off(b"evidence")
    with django_capture_on_commit_callbacks(execute=True):
        evidence = files.store(b"evidence", "text/plain")
    StoredFile.objects.all().delete()
    for _ in range(3):
        sweep_after(25)
    assert is_there(evidence) == [True]


def test_a_database_that_is_older_than_the_store_sweeps_nothing():
    file = files.store(b"in use by now", "text/plain")
    ledger.start_from((10**6, "0" * 64))
    sweep()
    sweep_after(25)
    assert is_there(file) == [True]


def test_a_file_that_comes_into_use_at_the_last_moment_keeps_its_bytes(world, monkeypatch):
    file = files.store(b"evidence", "text/plain")
    sweep()
    delete = StoredFile.delete

    def used_first(row):
        Document.objects.create(exhibit=world.exhibit, file=row, added_by=world.officer)
        delete(row)

    monkeypatch.setattr(StoredFile, "delete", used_first)
    with pytest.raises(ProtectedError):
        sweep_after(25)
    assert is_there(file) == [True]


def test_a_file_that_was_swept_while_its_row_went_into_a_backup_is_not_missed(world):
    swept = files.store(b"refused", "text/plain")
    sweep()
    default_storage.delete(swept.path)
    assert list(integrity.faults()) == []
    Document.objects.create(exhibit=world.exhibit, file=swept, added_by=world.officer)
    assert list(integrity.faults()) == [f"File {swept} is missing."]
