import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from intaglio import tables
from tests.world import api, picture, work

pytestmark = pytest.mark.data


def test_real_crops_are_imported_and_their_writer_comes_first(world, data):
    crops, client = dict(np.load(data / "handwriting" / "digilets.npz")), api(world.examiner)
    names = np.unique(crops["writer"])[:5]
    lower = np.isin(crops["character"], list("abdefghkmnprst"))

    def imported(kind, chosen):
        rows = np.flatnonzero(chosen & lower)
        labels = [[f"{row}.png", str(crops["writer"][row]), str(crops["character"][row])] for row in rows]
        upload = {
            "kind": kind,
            "files": [picture(crops["images"][row], f"{row}.png") for row in rows],
            "table": SimpleUploadedFile(
                "labels.csv", tables.write_csv(["file", "writer", "character"], labels)
            ),
        }
        return client.post(f"/api/cases/{world.case.pk}/import-crops/", upload, format="multipart").json()[
            "writers"
        ]

    among = np.isin(crops["writer"], names)
    known, unknown = (
        imported("known", among & (crops["qrank"] < 0)),
        imported("unknown", among & (crops["qrank"] >= 0)),
    )
    for name in names:
        search = client.post(f"/api/writers/{unknown[name]}/identify/", {"reason": "Check"}).json()
        work()
        assert (
            client.get(f"/api/analyses/{search['id']}/ranked-writers/").json()["candidates"][0]["id"]
            == known[name]
        )


@pytest.mark.parametrize(("name", "dpi"), [("w0001_s02_pPHR_r01.png", 300), ("w0009_s01_pWOZ_r01.png", None)])
def test_the_shapes_on_a_real_page_can_be_cut(world, data, name, dpi):
    client, scan = (
        api(world.examiner),
        SimpleUploadedFile(name, (data / "handwriting/pages" / name).read_bytes()),
    )
    upload = {"kind": "unknown", "files": [scan]}
    page = client.post(f"/api/cases/{world.case.pk}/add-handwriting/", upload, format="multipart").json()
    url = f"/api/handwritten-pages/{page['id']}"
    outlines = client.get(f"{url}/shapes/").json()["outlines"][:25]
    answers = [client.post(f"{url}/cut/", {"outline": outline, "character": "a"}) for outline in outlines]
    assert (page["dpi"], [answer.status_code for answer in answers]) == (dpi, [200] * 25)
