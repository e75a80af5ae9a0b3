import pypdfium2
import pytest

from apps.accounts.models import Notification
from apps.analyses.findings import offers_in
from apps.analyses.models import Analysis
from apps.banknotes.models import Banknote
from apps.banknotes.services import likeness, notes
from apps.cases.access import admit
from apps.cases.models import Standing
from apps.cases.services import open_case
from apps.oversight.erasing import erase
from apps.reports.drafting import draft
from tests.banknotes import FORGED, GENUINE, OTHER_FORGED, get, import_set, refusal, send, table
from tests.world import SECRET, api, body, pages, work

pytestmark = pytest.mark.usefixtures("fitted_once")


def record(user, case, serials, currency="EUR"):
    return send(
        api(user), f"cases/{case.pk}/record-serials", currency=currency, denomination="50", serials=serials
    )


def judge(user, case, *measured):
    bundle = table(["id", "width", "weight"], [[SECRET, *note] for note in measured])
    send(api(user), f"cases/{case.pk}/judge-banknotes", table=bundle)
    work()


def links(user, case):
    return get(api(user), f"cases/{case.pk}/banknote-links")["links"]


def news(user):
    return [one.text for one in user.notifications.all() if "link" in one.text]


def test_repeated_serial_links_cases_by_number_and_owner_alone(world, elsewhere):
    record(world.officer, world.case, "SA0000000005\nSA0000000005")
    record(world.outsider, elsewhere, "sa 0000-000005")
    (link,) = links(world.outsider, elsewhere)
    assert link == {
        "case_number": world.case.number,
        "owner": "Officer",
        "url": f"/cases/ask-for-access/?case_number={world.case.number}",
        "is_open_to_you": False,
        "serials": 1,
        "example": "SA0000000005",
        "like_forgeries": 0,
    }
    assert news(world.officer) == [
        f"A banknote's serial number links case {world.case.number} to {elsewhere.number}."
    ]
    page = pages(world.outsider).get(elsewhere.get_absolute_url()).content.decode()
    assert world.case.number in page
    assert SECRET not in page
    (offer,) = offers_in(world.case)
    assert offer.build().blocks[0].rows == [["EUR SA0000000005", "2", "Check digit right", elsewhere.number]]


@pytest.mark.parametrize(("serial", "currency"), [("AB12?4", "EUR"), ("none", "EUR"), ("AB1234", "USD")])
def test_unread_serial_or_another_currency_is_no_link(world, elsewhere, serial, currency):
    record(world.officer, world.case, serial)
    record(world.outsider, elsewhere, serial, currency)
    assert links(world.officer, world.case) == []
    assert news(world.officer) == []


def test_one_who_sees_only_their_own_notes_is_not_told_of_others_in_the_case(world):
    admit(world.supervisor, world.case, world.colleague, Standing.CONTRIBUTOR)
    (theirs,) = record(world.officer, world.case, "A1")["notes"]
    notes.record_serials(world.colleague, world.case, currency="EUR", denomination="50", serials="A1")
    own = Banknote.objects.get(added_by=world.colleague).pk
    assert get(api(world.officer), f"banknotes/{theirs}/links")["twins"] == 1
    assert get(api(world.colleague), f"banknotes/{own}/links")["twins"] == 0


def test_correcting_a_serial_moves_the_link(world, elsewhere):
    record(world.officer, world.case, "A1")
    (note,) = record(world.outsider, elsewhere, "A7")["notes"]
    for serial, linked in (("A1", 1), ("A2", 0)):
        send(api(world.outsider), f"banknotes/{note}/correct", serial=serial)
        assert len(links(world.officer, world.case)) == linked
    assert len(news(world.officer)) == 1


def test_like_forgeries_link_cases_and_tell_both_owners_once(world, client, elsewhere):
    import_set(client)
    unlike = open_case(world.colleague, title="Another printer")
    judge(world.examiner, world.case, FORGED, [10.2, 0.1], GENUINE)
    assert "No other case" in refusal(client, f"cases/{world.case.pk}/find-like-forgeries")
    judge(world.colleague, unlike, OTHER_FORGED, GENUINE)
    judge(world.outsider, elsewhere, [9.9, 0.2])
    assert [(one["case_number"], one["like_forgeries"]) for one in links(world.outsider, elsewhere)] == [
        (world.case.number, 2)
    ]
    assert links(world.colleague, unlike) == []

    searched = send(client, f"cases/{world.case.pk}/find-like-forgeries")["id"]
    work()
    shown = get(client, f"analyses/{searched}/finding")
    assert elsewhere.number in shown["finding"]["conclusion"]
    assert not shown["is_stale"]
    assert [len(news(user)) for user in (world.officer, world.outsider, world.colleague)] == [1, 1, 0]
    theirs = Analysis.objects.get(case=elsewhere, method=likeness.METHOD)
    assert SECRET not in f"{theirs.result}{dict(theirs.snapshots()['notes'])}"


def test_only_the_latest_of_many_linked_cases_are_told(world, client, elsewhere, monkeypatch):
    monkeypatch.setattr("apps.banknotes.services.links.MOST_TOLD", 1)
    import_set(client)
    latest = open_case(world.colleague, title="Latest")
    for user, case in ((world.outsider, elsewhere), (world.colleague, latest), (world.examiner, world.case)):
        Notification.objects.all().delete()
        send(api(user), f"cases/{case.pk}/judge-banknote", measurements=FORGED, serial="A1")
        work()
    assert [len(news(user)) for user in (world.officer, world.colleague, world.outsider)] == [2, 2, 0]
    assert all(text.endswith(f" to {world.case.number}.") for text in news(world.colleague))
    assert len(links(world.outsider, elsewhere)) == 2


def test_verdict_taken_back_takes_its_link_with_it(world, client, elsewhere):
    import_set(client)
    judge(world.examiner, world.case, FORGED)
    judge(world.outsider, elsewhere, [9.9, 0.2])
    (note,) = get(api(world.outsider), "banknotes")["results"]
    assert links(world.officer, world.case)
    send(api(world.outsider), f"banknotes/{note['id']}/judge", measurements=GENUINE)
    work()
    assert links(world.officer, world.case) == []


def test_erasure_reaches_the_measurements_that_another_case_froze(world, client, elsewhere):
    import_set(client)
    judge(world.examiner, world.case, FORGED)
    judge(world.outsider, elsewhere, [9.9, 0.2])
    record(world.officer, world.case, "A1")
    record(world.outsider, elsewhere, "A1")
    erase(world.case.erasures.create(requested_by=world.officer, decided_by=world.supervisor, state="done"))
    assert links(world.outsider, elsewhere) == []
    assert Analysis.objects.get(case=elsewhere, method="banknotes.classify").is_recomputable
    theirs = Analysis.objects.get(case=elsewhere, method=likeness.METHOD)
    assert not theirs.is_recomputable
    assert (
        world.case.number
        in get(api(world.outsider), f"analyses/{theirs.pk}/finding")["finding"]["conclusion"]
    )


def test_report_prints_verdicts_clusters_and_serials(world, client, elsewhere):
    import_set(client)
    record(world.outsider, elsewhere, "A1")
    judge(world.outsider, elsewhere, [9.9, 0.2])
    send(client, f"cases/{world.case.pk}/judge-banknote", measurements=FORGED, serial="A1")
    work()
    keys = [offer.key for offer in offers_in(world.case)]
    report = draft(world.examiner, world.case, findings=keys, title="Banknotes")
    pdf = body(client.get(f"/api/reports/{report.pk}/draft/"))
    pages_of_text = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf))
    text = " ".join(" ".join(pages_of_text).split())
    for words in ("/2: forged.", "measure like forged notes of", "is also on notes of"):
        assert words in text
