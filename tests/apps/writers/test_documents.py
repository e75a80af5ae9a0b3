import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.cases.services import add_person
from apps.writers.models import Page, Sample, Writer
from apps.writers.services import allographs, crops, intake, ready_cut
from intaglio import tables
from intaglio.errors import BadInput
from intaglio.handwriting import made_up
from tests.handwriting import add_page, scan_of
from tests.world import api, body, picture

WRITTEN = made_up.write(1, "aoñoa", dpi=200)


def letter(index, name, **options):
    left, top, right, bottom = WRITTEN.letters[index].box
    return picture(WRITTEN.pixels[top:bottom, left:right], name, **options)


def table(text):
    return SimpleUploadedFile("labels.csv", text.encode())


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_each_page_of_a_file_is_cut_from_its_own_pixels(world, kind):
    written = [made_up.write(1, text, dpi=200) for text in ("a", "two\nlines")]
    content = io.BytesIO()
    first, second = (Image.fromarray(one.pixels) for one in written)
    first.save(content, kind, save_all=True, append_images=[second], dpi=(200, 200))
    client = api(world.examiner)
    upload = {"kind": "known", "files": [SimpleUploadedFile("letter", content.getvalue())], "pen": "Quill"}
    added = client.post(f"/api/cases/{world.case.pk}/add-handwriting/", upload, format="multipart").json()

    pages = Page.objects.filter(pk__in=added["pages"]).order_by("number")
    assert [(page.height, page.width, page.dpi) for page in pages] == [
        (*one.pixels.shape, 200) for one in written
    ]
    assert pages[1].writing.pen == "Quill"
    last = written[1].letters[-1]
    cut = client.post(
        f"/api/handwritten-pages/{pages[1].pk}/cut/", {"outline": last.outline, "character": "s"}
    )
    crop = Image.open(io.BytesIO(body(client.get(f"/api/handwriting-samples/{cut.json()['id']}/picture/"))))
    assert np.abs(np.array(crop, int) - second.crop(last.box)).mean() <= (6 if kind == "PDF" else 0)  # JPEG


def test_a_bad_or_repeated_file_does_not_stop_the_rest(world, writer):
    uploads = [
        scan_of(WRITTEN),
        SimpleUploadedFile("broken.png", b"no"),
        scan_of(WRITTEN, "again.png"),
        picture(),
    ]
    outcome = intake.add_scans(world.examiner, writer, files=uploads, one_document=True)
    assert [warning.split()[0] for warning in outcome.warnings] == ["broken.png", "again.png"]
    assert [(page.number, page.dpi_origin) for page in writer.writings.get().pages.all()] == [
        (1, "file"),
        (2, ""),
    ]


def test_no_writer_is_left_behind_when_no_scan_can_be_read(world):
    with pytest.raises(BadInput, match="broken"):
        intake.add_handwriting(
            world.examiner, world.case, kind="known", files=[SimpleUploadedFile("broken.png", b"no")]
        )
    assert not Writer.objects.exists()


def test_the_ruler_sets_the_resolution_of_a_page_and_its_samples(world, writer):
    page = add_page(world.examiner, writer, 1)
    url, client = f"/api/handwritten-pages/{page.pk}/set-resolution/", api(world.examiner)
    assert client.post(url, {"pixels": 1200, "millimetres": 50.8}).json()["dpi_origin"] == "ruler"
    assert Sample.objects.first().dpi == 600
    for wrong in ({}, {"dpi": 0}, {"dpi": 300, "pixels": 5}, {"pixels": 100, "millimetres": 0}):
        assert client.post(url, wrong).status_code == 400


def test_a_document_moves_to_another_writer_with_its_samples(world, writer, questioned):
    writing = questioned.writings.get()
    api(world.examiner).post(f"/api/handwritten-documents/{writing.pk}/edit/", {"writer": writer.pk})
    assert (questioned.characters().count(), writer.characters().count()) == (0, 9)


def test_light_ink_is_described_like_dark_ink(world, writer):
    dark = add_page(world.examiner, writer, 1)
    written = made_up.write(1, "Good dog 47", dpi=200)
    page = intake.add_scans(world.examiner, writer, files=[picture(~written.pixels)]).row
    client = api(world.examiner)
    client.post(
        f"/api/handwritten-pages/{page.pk}/cut/", {"outline": written.letters[0].outline, "character": "G"}
    )
    client.post(f"/api/handwritten-documents/{page.writing_id}/edit/", {"light_ink": True})
    assert bytes(page.samples.get().features) == bytes(dark.samples.get(character="G").features)
    assert len(client.get(f"/api/handwritten-pages/{page.pk}/shapes/").json()["outlines"]) == 9


@pytest.mark.parametrize(
    ("kind", "category"), [("unknown", "suspect"), ("known", "victim"), ("known", "witness")]
)
def test_unknown_writers_victims_and_witnesses_are_not_enrolled(world, kind, category):
    person = add_person(world.officer, world.case, name="A", category=category)
    with pytest.raises(BadInput):
        intake.add_writer(world.examiner, world.case, kind=kind, person=person, enrolled=True)
    assert not Writer.objects.exists()


def test_ready_cut_crops_take_one_character_for_all(world, writer):
    blank = picture(np.full((30, 30), 250, np.uint8), "blank.png")
    uploads = [
        letter(1, "1.png", dpi=(600, 600)),
        letter(2, "2.png"),
        blank,
        letter(1, "twice.png", dpi=(600, 600)),
    ]
    outcome = ready_cut.add_crops(world.examiner, writer, files=uploads, character="o")
    first, second = writer.characters().order_by("pk")
    assert (first.dpi, second.dpi) == (600, None)
    assert np.array_equal(crops.pixels_of(first), Image.open(letter(1, "1.png")))
    assert ["blank.png" in outcome.warnings[0], "twice.png" in outcome.warnings[1]] == [True, True]


@pytest.mark.parametrize("write", [tables.write_csv, tables.write_xlsx])
def test_a_table_labels_the_crops_of_several_writers(world, write):
    allographs.add_common(world.examiner)
    rows = [
        ["C:\\crops\\A.PNG", "Ann", "a", "print A", "Yes", "Diary"],
        ["crops/b.png", "Ann", "n\u0303", "", "", "Will"],
        ["c.png", "Bob", "0", "", "no", ""],
        ["lost.png", "Bob", "O", "", "", ""],
    ]
    labels = write(["File", "Writer", "Character", "Type", "Distinctive", "Document"], rows)
    upload = {
        "files": [letter(index, f"{name}.png") for index, name in enumerate("abcd")],
        "table": SimpleUploadedFile("labels", labels),
        "enrolled": True,
    }
    answer = api(world.examiner).post(f"/api/cases/{world.case.pk}/import-crops/", upload, format="multipart")
    assert [warning.split()[-1] for warning in answer.json()["warnings"]] == ["d.png.", "lost.png."]
    found = Sample.objects.order_by("pk").values_list(
        "writer__name", "character", "allograph__name", "distinctive"
    )
    assert list(found) == [
        ("Ann", "a", "Print a", True),
        ("Ann", "ñ", None, False),
        ("Bob", "0", None, False),
    ]
    assert [writing.title for writing in Writer.objects.get(name="Ann", enrolled=True).writings.all()] == [
        "Diary",
        "Will",
    ]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("file,character\na.png,ab", "line 2.*not one letter"),
        ("file,character\na.png,a\nx/a.png,o", "same name"),
        ("file,label\na.png,a", 'no column "character"'),
        ("file,character,type\na.png,a,Gothic", "no such allograph"),
        ("file,character,writer\na.png,a,Ann\nb.png,o,Bob", "several writers"),
        ("file,character\nother.png,a", "none of these"),
    ],
)
def test_a_faulty_table_adds_nothing_and_names_the_cause(world, writer, labels, cause):
    with pytest.raises(BadInput, match=cause):
        ready_cut.add_crops(
            world.examiner, writer, files=[letter(0, "a.png"), letter(1, "b.png")], table=table(labels)
        )
    assert not writer.writings.exists()
