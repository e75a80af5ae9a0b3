import errno
import socket
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.cases import services
from apps.documents.storage import DurableStorage
from apps.portal import middleware
from tests.world import api, pages, picture


def test_the_second_of_two_editors_is_told_and_keeps_their_text(world):
    url, client = f"/cases/{world.case.pk}/edit/", pages(world.officer)
    seen = client.get(url).context["form"]["seen"].value()
    api(world.examiner).post(f"/api{url}", {"title": "Theirs"})

    refused = client.post(url, {"title": "Mine", "seen": seen})
    assert refused.status_code == 400
    assert "Theirs" in refused.text
    assert 'value="Mine"' in refused.text
    client.post(url, {"title": "Mine", "seen": refused.context["form"]["seen"].value()})
    world.case.refresh_from_db()
    assert world.case.title == "Mine"


def test_an_edit_through_the_api_keeps_what_it_leaves_out(world):
    answer = api(world.officer).post(f"/api/cases/{world.case.pk}/edit/", {"summary": "New"}).json()
    assert (answer["title"], answer["reference"], answer["summary"]) == (
        world.case.title,
        world.case.reference,
        "New",
    )


@pytest.mark.parametrize(
    "sent",
    [
        [],
        {"nmae": "A"},
        {"born_on": 5},
        {"born_on": "01/02/2000"},
        {"name": "a\0"},
        {"category": {"a": 1}},
        {"notes": "x" * 20_001},
    ],
)
def test_a_wrong_body_is_refused_with_its_reason(world, sent):
    sent = {"name": "A", "category": "victim"} | sent if sent else sent
    assert api(world.officer).post(f"/api/cases/{world.case.pk}/add-person/", sent).status_code == 400


def test_paging_gives_each_row_once(world):
    made = {services.open_case(world.officer, title=str(number)).pk for number in range(7)} | {world.case.pk}
    client, url, found = api(world.officer), "/api/cases/?page_size=3", []
    while url:
        answer = client.get(url).json()
        found, url = found + [row["id"] for row in answer["results"]], answer["next"]
    assert sorted(found) == sorted(made)


@pytest.mark.parametrize("query", ["state=nonsense", "owner=x", f"owner={10**30}"])
def test_a_wrong_filter_is_refused_and_not_ignored(world, query):
    assert api(world.officer).get(f"/api/cases/?{query}").status_code == 400


@pytest.mark.parametrize("url", ["/", "/cases/", "/api/cases/", "/exhibits/", "/people/", "/cases/{case}/"])
def test_queries_do_not_grow_with_the_rows(world, url):
    client, counts = pages(world.officer), []
    for _ in range(3):
        for case in (world.case, services.open_case(world.officer, title="More")):
            services.add_exhibit(world.officer, case, kind="other", description="More")
            services.add_person(world.officer, case, name="More", category="witness")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url.format(case=world.case.pk)).status_code == 200
        counts.append(
            sum("django_session" not in query["sql"] and "SAVEPOINT" not in query["sql"] for query in queries)
        )
    assert counts[1] == counts[2]


def test_a_caller_past_the_rate_is_told_when_to_come_back(world, settings, monkeypatch):
    settings.REQUESTS_A_MINUTE = 3
    monkeypatch.setattr(middleware, "time", SimpleNamespace(time=lambda: 6015))
    client = api(world.officer)
    answers = [client.get("/api/units/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1]["Retry-After"] == "45"


def test_a_full_store_is_named_and_nothing_is_recorded(world, monkeypatch):
    def full(*given):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(DurableStorage, "_save", full)
    client = pages(world.officer)
    client.raise_request_exception = False
    answer = client.post(f"/exhibits/{world.exhibit.pk}/add-files/", {"files": picture()})
    assert (answer.status_code, "disk is full" in answer.text) == (503, True)
    assert not world.exhibit.documents.exists()


def test_signing_in_while_redis_is_away_is_told_to_come_back(world, settings):
    client = pages(None)
    client.raise_request_exception = False
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"redis://127.0.0.1:{unanswered.getsockname()[1]}/0"
        settings.CACHES = {
            "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": address}
        }
        answer = client.post(reverse("account_login"), {"login": "officer", "password": "wrong"})
    assert (answer.status_code, "Try again shortly" in answer.text) == (503, True)


def test_a_fact_that_is_a_hidden_row_is_left_out(world):
    """Someone who joined a case by its reference sees their exhibit, and not whom it was later said to be from."""
    world.case.memberships.create(user=world.colleague, standing="contributor")
    person = services.add_person(world.officer, world.case, name="Hidden Holder", category="suspect")
    type(world.exhibit).objects.update(added_by=world.colleague, person=person)
    url = world.exhibit.get_absolute_url()
    assert "Hidden Holder" in pages(world.officer).get(url).text
    shown = pages(world.colleague).get(url)
    assert (shown.status_code, "Hidden Holder" in shown.text) == (200, False)
