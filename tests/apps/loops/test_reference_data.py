"""Real loops and real letters, through the API."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.cases.services import open_case
from apps.loops.models import LikelihoodRatio, Loop
from intaglio import loops
from tests.apps.loops.invented import weigh, writer
from tests.world import api, picture

pytestmark = pytest.mark.data


def post(world, url, **fields):
    answer = api(world.examiner).post(f"/api/{url}/", fields, format="multipart")
    assert answer.status_code == 200, answer.json()
    weigh()
    return answer.json()["id"]


def test_iam_writers_are_told_apart_by_several_letters(world, data):
    content = (data / "loops" / "iam_loops.csv").read_bytes()

    def send(url, **fields):
        table = SimpleUploadedFile("iam_loops.csv", content)
        return post(world, url, table=table, procedure="Tzai and others", unit="px at 300 dpi", **fields)

    send("backgrounds/import", name="IAM")
    questioned, *references = (
        send(f"cases/{world.case.pk}/import-loops", writer=name, part=part)
        for name, part in (("0", "first"), ("0", "second"), ("16", "all"))
    )
    for reference in references:
        post(world, f"cases/{world.case.pk}/compare-loops", questioned=questioned, reference=reference)
    same, different = (ratio.analysis.result for ratio in LikelihoodRatio.objects.order_by("pk"))
    assert same["log10_lr"] > 1 > -1 > different["log10_lr"]
    assert (same["background_writers"], len(same["letters"]) > 3) == (48, True)


def test_ratios_from_crops_of_real_letters_beat_saying_nothing(world, data):
    with np.load(data / "handwriting" / "digilets.npz") as archive:
        rows = archive["character"] == "o"
        images, names = archive["images"][rows], archive["writer"][rows]
    hands, dpi = [images[names == name] for name in np.unique(names)], 6 * 25.4

    def crops(pictures):
        return [picture(pixels, f"{number}.png") for number, pixels in enumerate(pictures)]

    volunteers = open_case(world.examiner, title="Volunteers")
    for hand in hands[12:]:
        writer(world.examiner, volunteers, crops(hand), enrolled=True, dpi=dpi)
    post(world, "backgrounds/build", name="DigiLeTs")
    assert Loop.objects.filter(state="refused").exists()

    def log10_lr(questioned, known):
        sent = {"questioned_crops": crops(questioned[3:]), "known_crops": crops(known[:3])}
        made = post(
            world, f"cases/{world.case.pk}/ratio-from-crops", **sent, questioned_dpi=dpi, known_dpi=dpi
        )
        return LikelihoodRatio.objects.get(pk=made, analysis__state="done").log10_lr or 0

    same, different = (
        np.array([log10_lr(hands[n], hands[(n + step) % 12]) for n in range(12)]) for step in (0, 1)
    )
    assert loops.cllr(same, different) < 1
