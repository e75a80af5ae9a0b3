from datetime import timedelta

import pytest
from django.utils import timezone

from apps.cases import access, examinations, services
from apps.cases.models import AccessRequest, Case, Exhibit, Standing
from apps.gate import Right
from intaglio.errors import BadInput
from tests.world import SECRET, api, pages


def test_a_request_goes_from_officer_through_supervisor_to_examiner(world):
    asked = (
        api(world.officer)
        .post(f"/api/cases/{world.case.pk}/request-examination/", {"question": "Who?"})
        .json()
    )
    assert asked["exhibits"] == [world.exhibit.pk]
    assert b"Who?" in pages(world.supervisor).get("/").content
    assert not world.case.permits(world.colleague)

    api(world.supervisor).post(f"/api/requests/{asked['id']}/assign/", {"examiner": world.colleague.pk})
    assert world.case.permits(world.colleague, Right.EXAMINE)
    assert b"Who?" in pages(world.colleague).get("/").content
    assert "assigned" in world.officer.notifications.get().text


def test_another_units_laboratory_enters_the_case_only_by_taking_the_request(world):
    request = examinations.request_examination(
        world.officer, world.case, question="?", laboratory=world.elsewhere
    )
    examiner = world.account("far", "examiner", unit=world.elsewhere)
    assert request.permits(world.outsider)
    assert SECRET.encode() not in pages(world.outsider).get(request.get_absolute_url()).content
    examinations.assign(world.outsider, request, examiner=examiner)
    assert world.case.permits(world.outsider, Right.SUPERVISE)
    assert world.case.permits(examiner, Right.EXAMINE)


@pytest.mark.parametrize(("typed", "joins"), [("zq7SECRET - 1", True), (f"{SECRET}/10", False), ("", False)])
def test_a_reference_finds_its_case_however_it_is_typed(world, typed, joins):
    assert (services.open_or_join(world.officer, title="Seizure", reference=typed) == world.case) is joins


def test_knowing_a_reference_lets_an_officer_add_to_a_case_but_not_read_it(world):
    case = services.open_or_join(world.colleague, title="Seizure", reference=world.case.reference)
    own = services.add_exhibit(world.colleague, case, kind="other", description="Mine")
    assert list(Exhibit.restrict(world.colleague)) == [own]
    assert not case.permits(world.colleague)
    page = pages(world.colleague).get(own.get_absolute_url())
    assert page.status_code == 200
    assert SECRET.encode() not in page.content

    access.grant(world.officer, AccessRequest.objects.get(), standing=Standing.MEMBER)
    assert Exhibit.restrict(world.colleague).count() == 2


def test_a_grant_to_read_gives_no_right_to_change(world):
    asked = api(world.outsider).post(
        "/api/cases/ask-for-access/", {"case_number": world.case.number, "reason": "Link"}
    )
    grant = f"/api/access-requests/{asked.json()['id']}/grant/"
    assert api(world.outsider).post(grant).status_code == 403
    assert api(world.officer).post(grant).status_code == 200
    assert [right for right in Right if world.case.permits(world.outsider, right)] == [Right.VIEW]


def test_only_owner_and_supervisor_let_people_in(world):
    url, colleague = f"/api/cases/{world.case.pk}/add-member/", {"colleague": world.colleague.pk}
    assert api(world.examiner).post(url, colleague).status_code == 400
    assert api(world.officer).post(url, {"colleague": world.administrator.pk}).status_code == 400
    assert (
        api(world.officer).post(url, {"colleague": world.outsider.pk, "standing": "reviewer"}).status_code
        == 400
    )
    assert api(world.officer).post(url, colleague).status_code == 200


def test_a_member_who_loses_every_case_role_loses_the_case(world):
    world.officer.is_officer, world.officer.is_administrator = False, True
    assert not Case.restrict(world.officer).exists()


def test_a_closed_case_is_read_only_until_reopened(world):
    services.close_case(world.supervisor, world.case)
    assert world.exhibit.permits(world.examiner)
    assert not world.exhibit.permits(world.examiner, Right.CHANGE)
    assert not world.case.permits(world.examiner, Right.EXAMINE)
    with pytest.raises(BadInput, match="closed"):
        services.open_or_join(world.officer, title="Late", reference=world.case.reference)
    services.reopen_case(world.supervisor, world.case)
    assert world.exhibit.permits(world.examiner, Right.CHANGE)


def test_an_exhibit_cannot_name_a_person_of_another_case(world):
    other = services.open_case(world.officer, title="Other")
    person = services.add_person(world.officer, other, name="A", category="witness")
    answer = api(world.officer).post(f"/api/exhibits/{world.exhibit.pk}/edit/", {"person": person.pk})
    assert list(answer.json()) == ["person"]


def test_custody_runs_in_order_and_ends_with_destruction(world):
    def step(act, **details):
        services.record_custody(world.examiner, world.exhibit, act=act, **details)

    with pytest.raises(BadInput, match="who has"):
        step("handed_over")
    with pytest.raises(BadInput, match="before the last"):
        step("examined", at=timezone.now() - timedelta(days=1))
    step("returned", holder="Its owner")
    with pytest.raises(BadInput, match="received again"):
        step("examined")
    step("received")
    world.case.legal_hold = "Appeal"
    with pytest.raises(BadInput, match="legal hold"):
        step("destroyed")
    world.case.legal_hold = ""
    step("destroyed")
    with pytest.raises(BadInput, match="ends its chain"):
        step("received")
    assert [event.act for event in world.exhibit.custody.order_by("pk")] == [
        "received",
        "returned",
        "received",
        "destroyed",
    ]


@pytest.mark.parametrize("typed", ["stefan MUNOZ", "łukasz", "Lukasz", "ΑΛΕΞΗΣ"])
def test_search_is_blind_to_case_and_accents(world, typed):
    services.add_person(world.officer, world.case, name="Ștefan Łukasz Muñoz Αλέξης", category="suspect")
    found = api(world.examiner).get("/api/cases/search/", {"q": typed}).json()["found"]
    assert [group["resource"] for group in found] == ["people"]
    assert "Muñoz" in pages(world.examiner).get("/cases/search/", {"q": typed}).text
    assert api(world.outsider).get("/api/cases/search/", {"q": typed}).json() == {"found": []}
