from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.audit.trail import record
from apps.documents import files
from apps.documents.models import StoredFile
from apps.documents.services import add_picture, store_picture
from apps.oversight import integrity, ledger
from apps.oversight.sweeping import sweep
from tests.world import picture


@pytest.fixture(autouse=True)
def _head(world):
    ledger.keep_head()


def sweep_after(hours):
    StoredFile.objects.update(unused_since=F("unused_since") - timedelta(hours=hours))
    sweep()


def broken_off(content=b"broken off"):
    with transaction.atomic():
        file = files.store(content, "text/plain")
        transaction.set_rollback(True)
    return file


def is_there(*stored):
    return [default_storage.exists(file.path) for file in stored]


def test_bytes_that_no_row_has_pointed_at_for_a_day_are_destroyed(world, settings):
    used = add_picture(world.officer, world.exhibit, picture()).file
    refused, broken = files.store(b"refused", "text/plain"), broken_off()
    files.keep_derived(refused.sha256, "preview", b"pixels")
    sweep()
    assert StoredFile.objects.get(unused_since=None) == used
    sweep_after(23)
    assert is_there(used, refused, broken) == [True, True, True]
    sweep_after(1)
    assert is_there(used, refused, broken) == [True, False, False]
    assert not list(settings.MEDIA_ROOT.rglob("preview"))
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
    sweep()
    assert is_there(back, again) == [False, True]


@pytest.mark.parametrize(
    "lose",
    [lambda: record(None, "restored"), lambda: ledger.start_from((10**6, "0" * 64))],
    ids=["restored", "put back"],
)
def test_files_that_an_older_database_does_not_know_are_kept(lose):
    evidence = broken_off()
    lose()
    sweep()
    sweep_after(25)
    assert is_there(evidence) == [True]
