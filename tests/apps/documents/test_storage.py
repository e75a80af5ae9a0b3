import os
import socket

import pytest
from django.core.files.base import ContentFile

from apps.documents.object_storage import ObjectStorage
from apps.documents.storage import DurableStorage


def test_what_a_killed_upload_left_is_cleared_and_one_under_way_is_not(tmp_path):
    (tmp_path / "partial").mkdir()
    left, under_way = tmp_path / "partial" / "left", tmp_path / "partial" / "under-way"
    left.touch()
    os.utime(left, (0, 0))
    under_way.touch()
    DurableStorage(tmp_path).save("originals/ab/abc", ContentFile(b"whole"))
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {"abc", "under-way"}


@pytest.mark.parametrize("act", ["open", "exists", "delete", "listdir"])
def test_an_s3_store_that_is_away_fails_as_a_disk_does(act):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        store = ObjectStorage(endpoint_url=address, access_key="a", secret_key="s", bucket_name="b")
        with pytest.raises(OSError, match="Could not connect"):
            getattr(store, act)("name")
