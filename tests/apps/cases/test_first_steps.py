import re

import pytest

from apps.accounts.models import Unit, User
from apps.cases import first_steps
from apps.cases.first_steps import FirstResult, Step
from apps.cases.services import open_case
from apps.portal.parts import parts
from apps.writers.services.identification import identify
from tests.handwriting import add_page, add_writer
from tests.world import pages, work


@pytest.fixture
def first(db):
    return User.objects.create(username="first", unit=Unit.objects.create(name="Lab"), is_administrator=True)


def next_steps(user, page="/"):
    panel = re.search(r'"sheet first-steps".*?</section>', pages(user).get(page).text, re.S)
    return panel and re.findall(r'btn-primary[^>]* href="([^"]+)"', panel[0])


def test_each_step_leads_to_a_page_that_opens_in_an_empty_installation(first):
    assert next_steps(first) == [f"/accounts/{first.pk}/edit/"]
    User.objects.update(is_examiner=True, is_supervisor=True)
    assert next_steps(first, first.get_absolute_url()) == ["/cases/open/"]
    first.refresh_from_db()
    case = open_case(first, title="First")
    assert len(next_steps(first, case.get_absolute_url())) == len(parts(FirstResult)) == 5
    client, ways = pages(first), first_steps.panel(first, None)["ways"]
    assert {client.get(step["url"]).status_code for way in ways for step in way["steps"]} == {200}


def test_steps_tick_themselves_off_and_the_last_takes_the_panel_away(first, monkeypatch):
    done = set()
    steps = [Step(name, name, lambda name=name: name in done) for name in ("unit-list", "user-list")]
    monkeypatch.setattr(first_steps, "parts", lambda kind: [FirstResult(question="?", needs="", steps=steps)])
    first.is_examiner = first.is_supervisor = True
    first.save()
    open_case(first, title="First")
    assert next_steps(first) == ["/units/"]
    done.add("unit-list")
    assert next_steps(first) == ["/accounts/"]
    done.add("user-list")
    assert next_steps(first) is None


def test_the_page_at_which_a_step_ends_leads_to_the_next(first):
    def onward(row):
        found = re.search(r'"next-step".*?href="([^"]+)"', pages(first).get(row.get_absolute_url()).text)
        return found and found[1]

    first.is_examiner = first.is_supervisor = True
    first.save()
    case = open_case(first, title="First")
    add_known = f"/cases/{case.pk}/add-handwriting/?kind=known"
    questioned = add_writer(first, case, 1, kind="unknown", seeds=())
    assert onward(questioned) == f"/cases/{case.pk}/add-handwriting/"
    assert onward(add_page(first, questioned, 1, seed=5)) == add_known
    assert onward(add_writer(first, case, 1)) == add_known  # One alone gives no ranking.
    assert onward(add_writer(first, case, 2)) == f"/writers/{questioned.pk}/identify/"
    identify(first, questioned, reason="A first try")
    work()
    assert onward(questioned) is None


def test_an_empty_list_of_casework_leads_to_the_cases(world):
    for slug in ("writers", "loop-sets", "likelihood-ratios", "reports"):
        assert '<a href="/cases/">Go to your cases</a>' in pages(world.examiner).get(f"/{slug}/").text
