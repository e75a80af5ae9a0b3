from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from apps.audit.models import Details
from apps.cases import services as cases
from apps.cases.models import Case
from apps.documents import files
from apps.documents.services import add_picture
from apps.oversight import erasing, integrity, ledger, retention
from intaglio.errors import BadInput
from tests.world import SECRET, api, pages, picture, whole_database


@pytest.fixture
def erase(full, django_capture_on_commit_callbacks):
    def erase():
        asked = (
            api(full.officer)
            .post(f"/api/cases/{full.case.pk}/request-erasure/", {"ground": "ordered"})
            .json()
        )
        with django_capture_on_commit_callbacks(execute=True):
            done = api(full.supervisor).post(
                f"/api/erasures/{asked['id']}/approve/", {"case_number": full.case.number}
            )
        assert done.status_code == 200, done.json()
        return done.json()

    return erase


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file() and "ledger" not in path.parts]


def test_an_erasure_that_was_cut_off_after_its_commit_is_finished(
    full, settings, django_capture_on_commit_callbacks
):
    asked = retention.request_erasure(full.officer, full.case, ground="ordered")
    retention.approve_erasure(full.supervisor, asked, case_number=full.case.number)
    assert stored(settings)
    with django_capture_on_commit_callbacks(execute=True):
        erasing.finish_erasures()
    assert stored(settings) == []
    assert [note["case"] for note in ledger.erasure_notes()] == [full.case.pk]


def test_erasure_leaves_no_personal_data_and_a_trail_that_verifies(full, erase, settings):
    for terms in (f"ana {SECRET}", f"{SECRET.upper()}/1", "unrelated"):
        api(full.outsider).get("/api/cases/search/", {"q": terms})
    api(full.examiner).get("/api/exhibits/", {"q": SECRET})
    assert len(stored(settings)) >= 5

    done = erase()
    ledger.keep_head()
    assert SECRET.lower() not in whole_database()
    assert stored(settings) == []
    assert full.document.file_id in done["erased_files"]
    assert Details.objects.filter(text__contains="unrelated").exists()
    assert list(integrity.faults()) == []
    assert "Erased" in pages(full.officer).get(full.officer.notifications.latest("pk").url).text
    assert "Erased" in pages(full.supervisor).get(full.case.get_absolute_url()).text
    assert api(full.examiner).get(f"/api/cases/{full.case.pk}/").status_code == 404


def test_erasure_deletes_the_copies_of_the_database_from_before_upgrades(erase, settings, tmp_path):
    settings.DATA = tmp_path
    (tmp_path / "before-upgrade-20260101-120000.sqlite3").write_text(SECRET)
    (tmp_path / "intaglio.sqlite3").touch()
    erase()
    assert [path.name for path in tmp_path.glob("*.sqlite3")] == ["intaglio.sqlite3"]


def test_a_file_that_another_case_uses_is_kept(full, erase):
    other = cases.open_case(full.outsider, title="Other")
    twin = add_picture(
        full.outsider, cases.add_exhibit(full.outsider, other, kind="other", description="Twin"), picture()
    )
    assert twin.file_id == full.document.file_id
    assert twin.file_id not in erase()["erased_files"]
    twin.file.refresh_from_db()
    assert files.read(twin.file) == picture().read()


def test_whoever_asks_for_an_erasure_cannot_approve_it(world):
    erasure = retention.request_erasure(world.supervisor, world.case, ground="ordered")
    with pytest.raises(BadInput, match="another supervisor"):
        retention.approve_erasure(world.supervisor, erasure, case_number=world.case.number)
    with pytest.raises(BadInput, match="Type the number"):
        retention.approve_erasure(world.account("second", "supervisor"), erasure, case_number="C-999999")
    assert world.case.exhibits.exists()


def test_only_the_owner_or_a_supervisor_asks(world):
    with pytest.raises(BadInput, match="owner or a supervisor"):
        retention.request_erasure(world.examiner, world.case, ground="ordered")


def test_a_legal_hold_stops_an_erasure_even_after_it_was_asked_for(world):
    erasure = retention.request_erasure(world.officer, world.case, ground="ordered")
    api(world.supervisor).post(f"/api/cases/{world.case.pk}/retention/", {"legal_hold": "Appeal pending"})
    with pytest.raises(BadInput, match="legal hold"):
        retention.approve_erasure(world.supervisor, erasure, case_number=world.case.number)


def test_a_case_past_its_review_date_reaches_its_supervisor(world):
    assert "Due for retention review" not in pages(world.supervisor).get("/").text
    Case.objects.update(review_on=timezone.localdate() - timedelta(days=1))
    assert "Due for retention review" in pages(world.supervisor).get("/").text
    asked = [
        "still needed?" in pages(user).get(world.case.get_absolute_url()).text
        for user in (world.supervisor, world.officer)
    ]
    assert asked == [True, False]
    assert len(api(world.supervisor).get("/api/cases/?review_due=true").json()["results"]) == 1


def test_an_erasure_is_repeated_on_a_database_from_before_it(full, erase, django_capture_on_commit_callbacks):
    with transaction.atomic():
        erase()
        transaction.set_rollback(True)
    assert SECRET.lower() in whole_database()
    with django_capture_on_commit_callbacks(execute=True):
        assert erasing.erase_again() == [full.case]
    assert SECRET.lower() not in whole_database()
    assert erasing.erase_again() == []
