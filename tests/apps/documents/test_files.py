import hashlib

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.documents import files, services
from intaglio.errors import BadInput
from tests.world import api, body, picture


def test_an_original_comes_back_byte_for_byte_under_its_hash(world):
    content, client = picture(dpi=(600, 600)).read(), api(world.officer)
    sent = {"files": [SimpleUploadedFile("=1+1 <b>.png", content)]}
    [pk] = client.post(f"/api/exhibits/{world.exhibit.pk}/add-files/", sent, format="multipart").json()[
        "documents"
    ]
    document = client.get(f"/api/files/{pk}/").json()
    assert document["file"] == hashlib.sha256(content).hexdigest()
    assert (document["width"], document["height"], round(document["dpi"])) == (60, 40, 600)
    assert body(client.get(f"/api/files/{pk}/original/")) == content
    assert body(client.get(f"/api/files/{pk}/preview/")).startswith(b"\xff\xd8")


def test_one_bad_file_does_not_stop_the_rest(world):
    uploads = [
        SimpleUploadedFile("cut.png", picture().read()[:200]),
        SimpleUploadedFile("empty.png", b""),
        picture(),
        picture(),
    ]
    outcome = services.add_files(world.officer, world.exhibit, files=uploads)
    assert [
        name in warning for name, warning in zip(["cut.png", "empty.png"], outcome.warnings, strict=True)
    ] == [True, True]
    assert world.exhibit.documents.count() == 1


def test_a_picture_with_a_tables_name_is_still_a_picture(world):
    tables = [
        SimpleUploadedFile("table.csv", text) for text in (b"a,b\n1,2", b"BMI,age\n21,30", b"%PDF-,a\n1,2")
    ]
    services.add_files(world.officer, world.exhibit, files=[picture(name="scan.csv"), *tables])
    assert list(world.exhibit.documents.order_by("pk").values_list("pages", flat=True)) == [1, 0, 0, 0]


def test_a_changed_byte_is_never_read_as_the_original(world):
    file = files.store(b"evidence", "text/plain")
    with default_storage.open(file.path, "wb") as stream:
        stream.write(b"evidenze")
    with pytest.raises(BadInput, match="no longer matches"):
        files.read(file)


def test_a_write_that_breaks_off_leaves_no_file(world, settings):
    class Breaking(SimpleUploadedFile):
        def chunks(self, chunk_size=None):
            yield b"half"
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("originals/aa/whole", Breaking("whole", b"half and half"))
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_erasing_a_file_takes_what_was_derived_from_it(world, settings, django_capture_on_commit_callbacks):
    document = services.add_picture(world.officer, world.exhibit, picture())
    services.thumbnail(world.officer, document)
    with django_capture_on_commit_callbacks(execute=True):
        files.erase(document.file)
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    with pytest.raises(BadInput, match="erased"):
        files.read(document.file)
