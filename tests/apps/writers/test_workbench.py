import io

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from apps.audit.models import Entry
from apps.cases import access
from apps.documents import files
from apps.writers.models import Allograph, Sample
from apps.writers.services import allographs, crops, intake, samples
from intaglio.errors import BadInput
from intaglio.handwriting import made_up
from tests.handwriting import add_page, scan_of
from tests.world import api, body, pages

WRITTEN = made_up.write(1, "a quiet day\nat sea", ruled=True)
A = WRITTEN.letters[0].outline


@pytest.fixture
def page(world, writer):
    return intake.add_scans(world.examiner, writer, files=[scan_of(WRITTEN)]).row


def cut(user, page, **fields):
    return api(user).post(
        f"/api/handwritten-pages/{page.pk}/cut/", {"outline": A, "character": "a", **fields}
    )


def change(user, sample, **fields):
    return api(user).post(f"/api/handwriting-samples/{sample['id']}/change/", fields)


def test_tiles_exist_only_within_the_page(world, page):
    client, url = api(world.supervisor), f"/api/handwritten-pages/{page.pk}/tile"
    tile = Image.open(io.BytesIO(body(client.get(f"{url}/0/1/0/"))))
    assert np.abs(np.array(tile, int) - WRITTEN.pixels[:512, 512:1024]).mean() < 1
    assert {client.get(f"{url}/{place}/").status_code for place in ("0/9/0", "0/0/9", "9/0/0")} == {404}


def test_every_proposed_shape_can_be_cut_as_it_is(world, page):
    outlines = api(world.examiner).get(f"/api/handwritten-pages/{page.pk}/shapes/").json()["outlines"]
    for outline, letter in zip(outlines, WRITTEN.letters, strict=True):
        sample = samples.cut(world.examiner, page, outline=outline, character=letter.character)
        left, top, right, bottom = letter.box
        assert (crops.pixels_of(sample) < 128).sum() == (WRITTEN.pixels[top:bottom, left:right] < 128).sum()


def test_a_lost_crop_is_cut_again_from_the_original(world, page):
    sample = Sample.objects.get(pk=cut(world.examiner, page, rotation=33.3).json()["id"])
    before = crops.pixels_of(sample)
    files.erase_derived(sample.file_id)
    assert np.array_equal(crops.pixels_of(sample), before)


@pytest.mark.parametrize(
    ("typed", "kept"), [("Ж", "Ж"), ("e\u0301", "é"), ("٣", "٣"), (" ß ", "ß"), ("कि", "कि")]
)
def test_any_letter_or_digit_is_a_character(typed, kept):
    assert samples.label_for("character", typed) == kept


@pytest.mark.parametrize(
    "fields",
    [
        {"character": "ab"},
        {"character": "?"},
        {"character": ""},
        {"outline": [[0, 0], [1, 1]]},
        {"outline": {"x": 1}},
        {"outline": [[-50, -50], [-9, -50], [-9, -9]]},
        {"outline": [[2, 2], [30, 2], [30, 30], [2, 30]]},
        {"rotation": "nan"},
    ],
)
def test_a_wrong_label_a_wrong_outline_and_bare_paper_are_refused(world, page, fields):
    assert cut(world.examiner, page, **fields).status_code == 400
    assert not Sample.objects.exists()


def test_words_and_signatures_are_no_characters(world, writer, page):
    assert cut(world.examiner, page, kind="word", character="a quiet").json()["character"] == "a quiet"
    assert cut(world.examiner, page, kind="signature", character="").json()["character"] == "signature"
    assert not writer.characters().exists()


def test_two_examiners_do_not_overwrite_each_other(world, page):
    access.admit(world.supervisor, world.case, world.colleague, "member")
    sample = cut(world.examiner, page).json()
    assert cut(world.colleague, page).json()["id"] == sample["id"]
    assert "Examiner has cut this shape as “a”" in cut(world.colleague, page, character="o").text
    assert change(world.colleague, sample, character="d", version=1).json()["version"] == 2
    assert "it is now “d”" in change(world.examiner, sample, character="q", version=1).text
    assert change(world.examiner, sample, distinctive=True, version=2).json()["character"] == "d"


def test_polling_tells_of_changes_only_and_leaves_no_trail(world, page):
    client, url = api(world.supervisor), f"/api/handwritten-pages/{page.pk}/samples/"
    entries, seen = Entry.objects.count(), client.get(url).json()["revision"]
    assert client.get(url, {"revision": seen}).json() == {"revision": seen}
    assert Entry.objects.count() == entries
    sample = cut(world.examiner, page).json()
    assert len(client.get(url, {"revision": seen}).json()["samples"]) == 1
    change(world.examiner, sample, removed=True)
    assert client.get(url, {"revision": seen}).json()["samples"] == []


def test_a_type_stays_only_with_a_character_that_it_fits(world, page):
    allographs.add_common(world.examiner)
    print_a = Allograph.objects.get(name="Print a").pk
    assert cut(world.examiner, page, character="o", allograph=print_a).status_code == 400
    sample = cut(world.examiner, page, allograph=print_a).json()
    assert change(world.examiner, sample, character="á").json()["allograph"] == print_a
    assert change(world.examiner, sample, character="o").json()["allograph"] is None
    with pytest.raises(BadInput, match="already has"):
        allographs.add_allograph(world.examiner, name="PRINT A")


def test_many_samples_are_found_and_relabelled_all_or_none(world, writer, questioned):
    add_page(world.examiner, writer, 1)
    client, case = api(world.examiner), f"/api/cases/{world.case.pk}"

    def found(**asked):
        return [
            sample["id"] for sample in client.get(f"{case}/handwriting-samples/", asked).json()["samples"]
        ]

    chosen = found(writer=writer.pk, characters="o, G")
    assert len(chosen) == 4
    only_o = allographs.add_allograph(world.examiner, name="Round o", characters="o").pk
    assert (
        client.post(f"{case}/relabel-samples/", {"samples": chosen, "allograph": only_o}).status_code == 400
    )
    assert found(allograph=only_o) == []
    client.post(f"{case}/relabel-samples/", {"samples": chosen, "character": "Q", "distinctive": True})
    assert found(characters="Q") == found(distinctive=True) == sorted(chosen)
    client.post(f"{case}/relabel-samples/", {"samples": chosen[:1], "removed": True})
    assert (found(removed=True), len(found(document=writer.writings.get().pk))) == (chosen[:1], 8)
    assert (
        pages(world.supervisor).get(f"/cases/{world.case.pk}/sample-sheet/").text.count('class="crop"') == 17
    )


def test_queries_do_not_grow_with_the_samples(world, writer):
    page = add_page(world.examiner, writer, 1)
    client, case = pages(world.examiner), world.case.get_absolute_url()
    urls = [
        case,
        f"{case}handwriting-samples/",
        f"{case}sample-sheet/",
        writer.get_absolute_url(),
        "/writers/",
    ]
    urls += [page.get_absolute_url(), "/api/handwriting-samples/"]

    def queries():
        with CaptureQueriesContext(connection) as asked:
            assert {client.get(url).status_code for url in urls} == {200}
        return len(asked)

    queries()
    before = queries()
    add_page(world.examiner, writer, 1, seed=1)
    add_page(world.examiner, intake.add_writer(world.examiner, world.case, kind="known"), 2)
    assert queries() == before
