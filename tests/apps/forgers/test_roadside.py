from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.cases.models import Case
from apps.forgers.models import Seizure, Signature
from tests.seizing import ONE, THREE, TWO, answer, define, get, load, post, refusal, results, seize, table
from tests.world import SECRET, api, pages, picture, work


def test_recording_opens_a_case_with_its_exhibit_and_leads_on_to_a_request(world, model):
    seizure = seize(world.officer, model, ONE, reference="AB 12/26", place="Bridge")
    case = seizure.exhibit.case
    assert (case.owner, case.reference, seizure.exhibit.kind) == (
        world.officer,
        "AB 12/26",
        "identity_document",
    )
    assert (seizure.state, seizure.signature.marks, seizure.seized_on) == (
        "provisional",
        ONE,
        timezone.localdate(),
    )
    page = pages(world.officer).get(seizure.get_absolute_url()).text
    assert "A new signature" in page
    assert f"/cases/{case.pk}/request-examination/" in page


def test_a_reference_joins_a_case_without_opening_it(world, model):
    seizure = seize(world.colleague, model, ONE, reference=world.case.reference)
    assert seizure.exhibit.case == world.case
    page = pages(world.colleague).get(seizure.get_absolute_url()).text
    assert world.case.number in page
    assert SECRET not in page


def test_a_reader_cannot_add_a_seizure_to_a_case(world, model):
    world.case.memberships.create(user=world.colleague, standing="reader")
    assert "cannot add" in refusal(
        world.colleague, f"document-models/{model.pk}/record-seizure", case=world.case.pk
    )


def test_sending_twice_records_once_and_keeps_each_photograph_once(world, model):
    body = {"key": str(uuid4()), **results(model, ONE)}
    url, client = f"/api/document-models/{model.pk}/record-seizure/", api(world.officer)
    sent = [
        client.post(url, body | extra, format="multipart")
        for extra in ({}, {"photos": picture()}, {"photos": picture()})
    ]
    assert len({response.json()["id"] for response in sent}) == 1
    assert (
        Signature.objects.count(),
        Case.objects.count(),
        Seizure.objects.get().exhibit.documents.count(),
    ) == (1, 2, 1)
    assert "another seizure" in refusal(world.colleague, f"document-models/{model.pk}/record-seizure", **body)


def test_a_bad_photograph_does_not_cost_the_seizure(world, model):
    body = {**results(model, ONE), "photos": SimpleUploadedFile("torn.jpg", b"no picture")}
    sent = api(world.officer).post(
        f"/api/document-models/{model.pk}/record-seizure/", body, format="multipart"
    )
    assert "torn.jpg" in sent.json()["warnings"][0]
    assert Seizure.objects.count() == 1


def test_impossible_entries_are_refused_and_nothing_is_recorded(world, model):
    url, check = f"document-models/{model.pk}/record-seizure", model.checks.first().pk
    assert "both" in refusal(world.officer, url, reproduced=[check], failed=[check])
    assert "valid choice" in refusal(world.officer, url, failed=[define(world.examiner).checks.first().pk])
    assert "future" in refusal(world.officer, url, seized_on=str(timezone.localdate() + timedelta(days=3)))
    assert Case.objects.count() == 1


@pytest.mark.parametrize(
    ("marks", "verdict", "differing"),
    [
        (ONE, "known", []),
        (ONE[:8], "known", []),
        ("0" + ONE[1:], "near", ["m1"]),
        (THREE, "new", None),
        (ONE[:3], "too_few_checks", None),
        ("0" * 11, "fails_everything", None),
        ("1" * 11, "no_fault", None),
    ],
)
def test_the_answer_says_where_the_signature_stands(world, model, marks, verdict, differing):
    for earlier in (ONE, ONE, ONE, TWO):
        seize(world.outsider, model, earlier)
    seizure = seize(world.officer, model, marks)
    found = answer(world.officer, seizure)
    assert found["verdict"] == verdict
    assert [link["differing"] for link in found["links"]] == ([] if differing is None else [differing])
    assert bool(seizure.signature.series) == (differing is not None)
    assert found["headline"] in pages(world.officer).get(seizure.get_absolute_url()).text


def test_a_seizure_is_put_in_the_report_once_it_has_a_verdict(world, model):
    seizure, client = seize(world.officer, model, ONE, case=world.case.pk), pages(world.examiner)
    assert "Put in the report" not in client.get(seizure.get_absolute_url()).text
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="counterfeit")
    assert "Put in the report" in client.get(seizure.get_absolute_url()).text
    post(world.examiner, f"seizures/{seizure.pk}/add-to-report")
    assert [section.key for section in world.case.reports.get().sections.all()] == [f"seizure-{seizure.pk}"]


def test_a_large_series_does_not_draw_in_what_the_checks_do_not_support(world):
    model, _ = load(world.examiner, "one.csv", table([ONE] * 200))
    work()
    for differing in range(1, 7):
        marks = "".join("10"[int(mark)] for mark in ONE[:differing]) + ONE[differing:]
        seizure = seize(world.officer, model, marks, case=world.case.pk)
        assert all(link["log10_weight"] >= 0.3 for link in answer(world.officer, seizure)["links"])
        post(world.examiner, f"seizures/{seizure.pk}/verdict", state="genuine")


def test_the_worked_example_is_one_check_from_three_signatures(world):
    model, _ = load(world.examiner, "paper.csv", table(["1001", "1100", "1011", "0101"]))
    found = answer(world.officer, seize(world.officer, model, "1101"))
    nearest = {near["document"]["code"]: near["differing"] for near in found["nearest"]}
    assert nearest == {"g1": ["m2"], "g2": ["m4"], "g4": ["m1"]}
    assert found["same_signature"] == 0
    assert answer(world.officer, seize(world.officer, model, "1011"))["verdict"] == "known"


def test_a_match_in_a_closed_door_case_says_whom_to_call_and_tells_its_owner(world, model):
    seize(
        world.officer, model, ONE, case=world.case.pk, seller=SECRET, place=SECRET, document_number="ab 12-34"
    )
    found = answer(world.outsider, seize(world.outsider, model, ONE, document_number="AB1234"))
    for seen in (*found["call"], *found["same_number"]):
        assert (seen["case_number"], seen["owner"], seen["seizure_url"]) == (world.case.number, "Officer", "")
    assert [seen["verdict"] for seen in found["call"]] == ["Provisional"]
    assert len(found["same_number"]) == 1
    assert SECRET not in str(found)
    news = " ".join(world.officer.notifications.values_list("text", flat=True))
    assert "A new match" in news
    assert "seen again" in news


def test_a_match_is_no_news_to_the_owner_of_a_closed_case(world, model):
    seize(world.officer, model, ONE, case=world.case.pk)
    Case.objects.filter(pk=world.case.pk).update(state="closed")
    assert seize(world.outsider, model, ONE).signature.series
    assert not world.officer.notifications.filter(text__contains="match").exists()


def test_every_check_is_asked_until_enough_forgeries_are_on_record(world):
    model, _ = load(world.examiner, "few.csv", table(["110"] * 19))
    work()
    m1, m2, m3 = model.checks.order_by("column").values_list("pk", flat=True)
    assert get(world.officer, f"document-models/{model.pk}/plan")["first"] == [m1, m2, m3]
    seize(world.officer, model, "110")
    work()
    assert get(world.officer, f"document-models/{model.pk}/plan")["first"] == [m3]
    # No worker has run since this one, which passes the checklist, was seized.
    seize(world.officer, model, "011")
    assert get(world.officer, f"document-models/{model.pk}/plan")["first"] == [m3, m1]


def test_the_guide_asks_what_divides_and_hints_without_storing(world):
    model, _ = load(world.examiner, "table.csv", table(["0010", "0011", "0010", "0011", "1100"]))
    m1, m2, m3, m4 = model.checks.order_by("column").values_list("pk", flat=True)
    guide = get(world.officer, f"document-models/{model.pk}/guide", failed=m1)
    assert (guide["order"][0], guide["support"], guide["implied_failed"], guide["implied_reproduced"]) == (
        m4,
        4,
        [m2],
        [m3],
    )
    assert seize(world.officer, model, "0??1").signature.marks == "0??1"


def test_a_validator_judges_what_is_typed(world, model):
    post(
        world.examiner, f"document-models/{model.pk}/add-check", name="DNI", category="A", validator="es.dni"
    )
    url = f"checks/{model.checks.get(name='DNI').pk}/judge"
    assert post(world.officer, url, text="12345678-z")["passed"]
    assert not post(world.officer, url, text="12345678A")["passed"]
    assert "length and form" in refusal(world.officer, url, text="123")


def test_an_unlisted_document_is_referred_and_can_be_checked_later(world, model):
    referred = post(world.officer, "seizures/refer", description="Atlantis passport", case=world.case.pk)
    assert [exhibit.pk for exhibit in world.case.requests.get().exhibits.all()] == [referred["exhibit"]]
    assert get(world.officer, f"seizures/{referred['id']}/answer")["verdict"] == "unlisted"
    seize(world.officer, model, ONE)
    post(world.examiner, f"seizures/{referred['id']}/name-model", document_model=model.pk)
    post(world.examiner, f"seizures/{referred['id']}/verdict", state="counterfeit", **results(model, ONE))
    assert get(world.officer, f"seizures/{referred['id']}/answer")["links"][0]["is_member"]


def test_the_search_box_finds_a_document_number_however_it_was_spaced(world, model):
    seize(world.officer, model, ONE, document_number="ab 12-34")
    assert [one["resource"] for one in get(world.officer, "cases/search", q="AB1234")["found"]] == [
        "seizures"
    ]
    assert get(world.outsider, "cases/search", q="AB1234")["found"] == []


def test_queries_do_not_grow_with_the_seizures(world, model):
    client = pages(world.examiner)

    def counts():
        for _ in range(2):
            seize(world.outsider, model, TWO)
            seize(world.outsider, model, ONE)
            last = seize(world.officer, model, ONE, case=world.case.pk, seller="Someone")
        urls = [last.get_absolute_url(), last.signature.series.get_absolute_url(), model.get_absolute_url()]
        urls.append(f"{urls[-1]}record-seizure/")
        for url in (*urls, "/seizures/", "/signatures/", "/series/", "/", f"{urls[1]}interviews/"):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            yield len(queries)

    before, after = list(counts()), list(counts())
    assert all(later <= earlier for earlier, later in zip(before, after, strict=True))
