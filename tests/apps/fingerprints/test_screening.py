import hashlib
import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from apps.analyses.models import Analysis
from apps.documents.models import Document
from apps.documents.services import add_picture
from apps.fingerprints.findings import wording
from apps.fingerprints.models import PLACES, Fingerprint, PrintSet, place_name
from apps.fingerprints.services import intake
from intaglio.fingerprints import shipped_model
from tests.prints import drawn, kind_found, print_file, ten
from tests.world import api, body, pages, picture, work

pytestmark = pytest.mark.usefixtures("model")


def test_altered_print_gets_its_kind_a_map_over_the_alteration_and_the_models_terms(world, send, results):
    upload = print_file(alteration="obliteration")
    original = hashlib.sha256(upload.read()).hexdigest()
    upload.seek(0)
    added = send(f"cases/{world.case.pk}/add-print", file=upload, hand="right", finger="middle")
    shown = results(added)
    assert shown["answer"] == f"Appears altered: {kind_found().label}."
    assert shown["card"]["sha256"] == shipped_model().sha256
    assert Document.objects.get(exhibit=added["exhibit"]).file_id == original

    x, y = Analysis.objects.get(pk=added["screening"]).result["prints"][0]["peak"]
    assert drawn(41, "right", "middle", "obliteration").area[y, x]
    drawing = np.asarray(Image.open(io.BytesIO(body(api(world.examiner).get(shown["prints"][0]["map_url"])))))
    assert (drawing[..., 0].astype(int) - drawing[..., 2] > 60).mean() > 0.02

    fingerprint = shown["prints"][0]["fingerprint"]["id"]
    for path in (
        f"print-sets/{added['id']}",
        f"fingerprints/{fingerprint}",
        f"analyses/{added['screening']}",
    ):
        assert "non-commercial" in pages(world.examiner).get(f"/{path}/").text


def test_sex_stands_only_beside_its_reliability(world, send, results):
    added = send(f"cases/{world.case.pk}/add-print", file=print_file())
    particulars = dict(results(added)["prints"][0]["particulars"])
    assert "always naming the commoner sex is right for" in particulars["Estimated sex"]


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (np.full((300, 300), 255, np.uint8), "blank"),
        (np.random.default_rng(0).integers(0, 256, (300, 300), np.uint8), "fingerprint"),
    ],
)
def test_what_is_no_print_is_refused_and_never_unaltered(world, send, results, pixels, reason):
    shown = results(send(f"cases/{world.case.pk}/add-print", file=picture(pixels)))
    assert shown["answer"].startswith("Not screened.")
    assert reason in shown["answer"]
    assert (shown["still_open"], shown["conclusion"]) == (1, None)


def test_stated_resolution_that_the_ridges_contradict_is_overruled_and_said_to_be(world, send, results):
    added = send(f"cases/{world.case.pk}/add-print", file=print_file(dpi=(500, 500)), dpi=2400)
    (shown,) = results(added)["prints"]
    assert "does not fit the examiner's 2400 dpi" in shown["remarks"][0]
    assert dict(shown["particulars"])["Resolution"].startswith("500 dpi, from the file")


def test_true_sheet_raises_no_flag(world, send, results):
    shown = results(send(f"cases/{world.case.pk}/add-ten-prints", files=list(ten().values())))
    assert shown["answer"] == "No alteration was found in the 10 prints screened."
    assert [one["name"] for one in shown["prints"]] == [place_name(*place) for place in PLACES]


def test_swapped_hands_are_flagged_beside_the_measured_false_alarms(world, send, results):
    swapped = {
        f"{hand}_{finger}": ("left" if hand == "right" else "right", finger) for hand, finger in PLACES
    }
    added = send(f"cases/{world.case.pk}/add-ten-prints", **ten(**swapped))
    assert "hands appear to be swapped" in results(added)["answer"]
    figure = shipped_model().card.figures["swap_false_alarms"]
    page = pages(world.examiner).get(f"/print-sets/{added['id']}/").text
    assert f"({figure['count']} of {figure['of']};" in page


def test_correcting_a_declaration_exchanges_two_prints_and_clears_their_flags(world, send, results):
    files = ten(left_thumb=("left", "little"), left_little=("left", "thumb"))
    added = send(f"cases/{world.case.pk}/add-ten-prints", **files)
    assert "each fit the other's place" in results(added)["answer"]
    send(f"fingerprints/{Fingerprint.objects.get(hand='left', finger='thumb').pk}/declare", finger="little")
    assert results(added)["answer"] == "No alteration was found in the 10 prints screened."
    assert api(world.examiner).get(f"/api/analyses/{added['screening']}/finding/").json()["is_stale"]


def test_one_bad_file_does_not_stop_a_sheet_and_each_is_named(world, send, results):
    pages_file = io.BytesIO()
    Image.new("L", (50, 50)).save(pages_file, "TIFF", save_all=True, append_images=[Image.new("L", (50, 50))])
    added = send(
        f"cases/{world.case.pk}/add-ten-prints",
        right_thumb=print_file("right", "thumb"),
        right_index=print_file("right", "thumb", name="copy.png"),
        right_middle=SimpleUploadedFile("cut.png", print_file().read()[:900]),
        right_ring=SimpleUploadedFile("pages.tif", pages_file.getvalue()),
        files=[print_file(name="scan 7.png"), print_file(name="RightThumb.png"), print_file("left", "ring")],
    )
    causes = ["copy.png was left out: the same", "cut.png is a damaged", "pages.tif has 2 pages"]
    causes += ["scan 7.png does not say", "RightThumb.png was left out: another file"]
    assert all(cause in warning for cause, warning in zip(causes, added["warnings"], strict=True))
    assert [one["name"] for one in results(added)["prints"]] == ["Right thumb", "Left ring finger"]


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("add-print", lambda: {"file": SimpleUploadedFile("a.png", b"words")}, "not an image"),
        ("add-print", lambda: {"file": print_file(), "hand": "left"}, "both the hand and the finger"),
        ("add-print", lambda: {"file": print_file(), "dpi": "nan"}, "Enter a number"),
        ("add-print", lambda: {"file": picture(np.zeros((6400, 6400), bool))}, "40 megapixels"),
        ("add-ten-prints", dict, "at least one finger"),
    ],
)
def test_refused_upload_leaves_no_exhibit(world, send, action, fields, cause):
    assert cause in str(send(f"cases/{world.case.pk}/{action}", status=400, **fields()))
    assert world.case.exhibits.count() == 1


def test_files_that_an_officer_added_are_screened_without_another_upload(world, send, results):
    documents = [
        add_picture(world.officer, world.exhibit, print_file("left", name)) for name in ("thumb", "ring")
    ]
    sheet = send(f"exhibits/{world.exhibit.pk}/screen-prints")
    assert [one["name"] for one in results(sheet)["prints"]] == ["Left thumb", "Left ring finger"]
    assert results(send(f"files/{documents[0].pk}/screen-print"))["answer"] == "No alteration found."
    assert Document.objects.count() == 2


def test_print_taken_again_takes_the_place_and_the_earlier_one_stays(world, send, results):
    blank = picture(np.full((300, 300), 255, np.uint8), "blank.png")
    added = send(f"cases/{world.case.pk}/add-print", file=blank, hand="right", finger="middle")
    send(f"print-sets/{added['id']}/add-print", file=print_file(), hand="right", finger="middle")
    assert [(one["name"], one["verdict"]) for one in results(added)["prints"]] == [
        ("Right middle finger", "No alteration found"),
        ("blank.png", "Not screened"),
    ]
    assert "already" in str(send(f"print-sets/{added['id']}/add-print", status=400, file=print_file()))
    assert pages(world.examiner).get(f"/analyses/{added['screening']}/").status_code == 200


def test_a_set_takes_at_most_its_limit_of_prints(world, send, monkeypatch):
    monkeypatch.setattr(intake, "MOST_PRINTS", 2)
    adding = f"print-sets/{send(f'cases/{world.case.pk}/add-print', file=print_file())['id']}/add-print"
    send(adding, file=print_file("left", "thumb"))
    assert "2 prints at most" in str(send(adding, status=400, file=print_file("left", "ring")))


def test_cancelled_screening_can_be_started_again(world, send, results):
    print_set = intake.add_print(world.examiner, world.case, file=print_file())
    assert print_set.state == "running"
    send(f"analyses/{print_set.screening_id}/cancel")
    page = pages(world.examiner).get(print_set.get_absolute_url()).text
    assert "was cancelled" in page
    assert "Screen with the active model" in page
    assert results(send(f"print-sets/{print_set.pk}/screen"))["answer"] == "No alteration found."


def test_file_name_stays_text(world, send):
    added = send(f"cases/{world.case.pk}/add-print", file=print_file(name="<img src=x> %(a)s.png"))
    page = pages(world.examiner).get(f"/print-sets/{added['id']}/").text
    assert "&lt;img src=x&gt; %(a)s.png" in page
    assert "<img src=x>" not in page


def test_queries_do_not_grow_with_prints_or_sets(world, send):
    client = pages(world.examiner)

    def queries(print_set):
        counts = []
        for path in (f"/print-sets/{print_set['id']}/", "/print-sets/", f"/cases/{world.case.pk}/"):
            with CaptureQueriesContext(connection) as captured:
                assert client.get(path).status_code == 200
            counts.append(len(captured))
        return counts

    two = send(f"cases/{world.case.pk}/add-ten-prints", files=list(ten().values())[:2])
    queries(two)
    few = queries(two)
    assert queries(send(f"cases/{world.case.pk}/add-ten-prints", files=list(ten().values())[:5])) == few
    assert PrintSet.objects.count() == 2


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("12__M_Left_index_finger.BMP", ("left", "index")),
        ("RightLittle.wsq", ("right", "little")),
        ("Wright_ring.png", None),
        ("left or right thumb.png", None),
    ],
)
def test_a_name_declares_a_finger_only_in_whole_and_unambiguous_words(name, place):
    assert intake.place_in_name(name) == place


@given(st.floats(0.001, 0.999), st.floats(0.05, 0.95))
def test_probability_where_alteration_is_rare_keeps_the_likelihood_ratio(p, prevalence):
    def odds(share):
        return share / (1 - share)

    assert odds(wording.where_rare(p, prevalence)) / odds(0.01) == pytest.approx(odds(p) / odds(prevalence))


def test_no_alteration_found_comes_with_the_caution_that_it_clears_no_print(world, send, results):
    added = send(f"cases/{world.case.pk}/add-print", file=print_file())
    shown = results(added)
    assert "does not clear a print" in shown["caution"]
    assert shown["caution"] in shown["limits"]
    for path in (f"print-sets/{added['id']}", f"fingerprints/{shown['prints'][0]['fingerprint']['id']}"):
        page = pages(world.examiner).get(f"/{path}/").text
        assert "16 of 30" in page.partition("sheet answer")[2].partition("</section>")[0]
    altered = send(f"cases/{world.case.pk}/add-print", file=print_file(alteration="obliteration"))
    assert results(altered)["caution"] is None


def test_a_file_that_was_left_out_is_still_named_when_the_page_has_reloaded_with_the_result(world):
    browser = pages(world.examiner)
    files = {"right_middle": print_file(), "left_thumb": SimpleUploadedFile("torn.png", b"torn")}
    address = browser.post(f"/cases/{world.case.pk}/add-ten-prints/", files).url
    assert "torn.png" in browser.get(address).text
    work()
    assert "torn.png" in browser.get(address).text
    assert "torn.png" not in browser.get(address).text
