import time
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.documents import files
from apps.documents.models import StoredFile
from apps.writers import tasks
from apps.writers.models import Page
from apps.writers.services import intake, samples, scans
from intaglio.errors import BadInput
from intaglio.handwriting import made_up
from tests.handwriting import scan_of
from tests.world import api, pages, picture

WRITTEN = made_up.write(1, "go", seed=41)


@pytest.fixture
def page(world, writer):
    page = intake.add_scans(world.examiner, writer, files=[scan_of(WRITTEN)]).row
    files.erase_derived(page.scan.file_id)
    return page


def first_tile(page):
    return scans.tile(None, page, level=0, column=0, row=0).content


def test_large_pages_are_sent_to_the_worker_on_upload_or_from_the_page_before(world, writer, monkeypatch):
    sent = []
    monkeypatch.setattr(scans.queue, "send", lambda task, pk, queue: sent.append(pk))
    monkeypatch.setattr(scans, "QUICK_PIXELS", 40 * 60)
    monkeypatch.setattr(intake, "PAGES_AHEAD", 2)
    uploads = [picture(), *(scan_of(made_up.write(1, text, seed=42)) for text in "ab")]
    intake.add_scans(world.examiner, writer, files=uploads, one_document=True)
    _small, second, third = Page.objects.order_by("pk")
    assert sent == [second.pk]
    pages(world.examiner).get(second.get_absolute_url())
    assert sent == [second.pk, third.pk]


def test_a_prepared_page_is_shown_and_cut_without_reading_its_scan(world, page, monkeypatch):
    client, url = api(world.examiner), f"/api{page.get_absolute_url()}"
    assert client.get(f"{url}preparation/").json()["done"] == 0
    tasks.prepare(page.pk)
    monkeypatch.delattr(files, "read")
    assert client.get(f"{url}preparation/").json()["done"] == 1
    assert {client.get(f"{url}{part}/").status_code for part in ("tile/0/0/0", "thumbnail")} == {200}
    samples.cut(
        world.examiner, page, outline=client.get(f"{url}shapes/").json()["outlines"][0], character="g"
    )


def test_a_request_waits_for_the_worker_until_that_falls_silent(page, monkeypatch):
    now = [time.time()]
    files.keep_derived(page.scan.file_id, "page-0-progress.json", b'{"done": 0.5, "at": %f}' % now[0])
    monkeypatch.setattr(
        scans, "time", SimpleNamespace(time=lambda: now[-1], sleep=lambda _: now.append(now[-1] + 8))
    )
    assert first_tile(page)
    assert now[-1] - now[0] == 24


def test_nobody_waits_for_a_page_that_could_not_be_read(page, monkeypatch):
    monkeypatch.setattr(files, "read", lambda file: b"damaged")
    tasks.prepare(page.pk)
    monkeypatch.setattr(scans, "time", SimpleNamespace(time=time.time))
    with pytest.raises(BadInput, match="not an image"):
        first_tile(page)


def test_nothing_stays_of_a_scan_that_is_erased_while_it_is_prepared(page, monkeypatch):
    read, sha256 = scans.read_page, page.scan.file_id

    def read_and_erase(*place):
        scan = read(*place)
        StoredFile.objects.filter(pk=sha256).update(erased_at=timezone.now())
        return scan

    monkeypatch.setattr(scans, "read_page", read_and_erase)
    tasks.prepare(page.pk)
    assert default_storage.listdir(f"derived/{sha256[-2:]}/{sha256}")[1] == []
