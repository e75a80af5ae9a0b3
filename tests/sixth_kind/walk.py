"""Run by `test_sixth_kind.py`, in a process that has the example app."""

from apps.paper.models import Sheet

from apps.documents import files
from apps.oversight import disclosing
from intaglio.disclosure.verification import verify
from tests.reporting import pdf_text, released_report
from tests.world import SECRET, World, api, body, pages, whole_database, work


def test_it_is_gated_searched_reported_disclosed_and_erased(db, tmp_path, django_capture_on_commit_callbacks):
    world = World()

    def post(user, path, **fields):
        answer = api(user).post(f"/api/{path}/", fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    examiner, measure = pages(world.examiner), f"exhibits/{world.exhibit.pk}/measure-paper"
    assert f"/{measure}/" in examiner.get(world.exhibit.get_absolute_url()).text
    sheet = post(world.examiner, measure, watermark=f"Crown {SECRET}", top=100, bottom=104)
    work()
    assert "102 microns thick" in examiner.get(f"/analyses/{sheet['analysis']}/").text
    assert f"/sheets/{sheet['id']}/" in examiner.get("/cases/search/?q=crown").text
    assert pages(world.outsider).get(f"/sheets/{sheet['id']}/").status_code == 404

    report = released_report(world, [f"analysis-{sheet['analysis']}"])
    assert "102 microns thick" in pdf_text(files.read(report.pdf))
    asked = post(world.examiner, f"reports/{report.pk}/disclose", recipient="Defence", purpose="Order")
    post(world.supervisor, f"disclosures/{asked['id']}/approve")
    disclosing.build(asked["id"])
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(body(api(world.examiner).get(f"/api/disclosures/{asked['id']}/bundle/")))
    [recomputed] = [check for check in verify(bundle).checks if "paper.thickness" in check.subject]
    assert recomputed.note.startswith("computed again")

    asked = post(world.officer, f"cases/{world.case.pk}/request-erasure", ground="ordered")
    with django_capture_on_commit_callbacks(execute=True):
        post(world.supervisor, f"erasures/{asked['id']}/approve", case_number=world.case.number)
    assert not Sheet.objects.exists()
    assert "crown" not in whole_database()
