import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.analyses.models import Analysis
from intaglio import fingerprints
from intaglio.images import read_image

pytestmark = [pytest.mark.data, pytest.mark.usefixtures("model")]


def screened(world, send, name, content):
    added = send(f"cases/{world.case.pk}/add-print", file=SimpleUploadedFile(name, content))
    return Analysis.objects.get(pk=added["screening"]).result["prints"][0]


def test_original_files_get_the_librarys_answer_under_any_name(world, send, data):
    folder = data / "fingerprints"
    paths = [*sorted((folder / "samples").rglob("*.BMP")), folder / "wsq" / "wsq-original.wsq"]
    assert len(paths) == 12
    for path in paths:
        scan = read_image(path)
        expected = fingerprints.screen(scan.grey, file_dpi=scan.dpi)
        found = screened(world, send, "print.dat", path.read_bytes())
        assert (found["alteration"], found["hand"]) == (expected.alteration, expected.hand)
        assert found["p_altered"] == pytest.approx(expected.p_altered, abs=1e-5)


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF", "JPEG"])
def test_real_print_and_its_alteration_are_told_apart_in_each_format(world, send, data, kind):
    with np.load(data / "fingerprints" / "socofing_0.npz") as shard:
        row = np.flatnonzero((shard["alteration"] == "obliteration") & (shard["difficulty"] == "hard"))[0]
        pair = shard["images"][[shard["source"][row], row]]
    found = []
    for pixels in pair:
        content = io.BytesIO()
        Image.fromarray(pixels).save(content, kind, **({"quality": 95} if kind == "JPEG" else {}))
        found.append(screened(world, send, "print", content.getvalue())["alteration"])
    assert found == ["none", "obliteration"]
