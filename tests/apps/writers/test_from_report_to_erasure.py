import io
import zipfile

import pypdfium2
from click.testing import CliRunner

from apps.cases import examinations
from apps.oversight import disclosing, integrity, ledger, retention
from apps.reports import drafting, review, sections
from apps.writers.models import Sample
from apps.writers.services import comparison, identification
from config.cli import main
from tests.world import api, body, work


def test_a_search_and_its_chart_are_reported_disclosed_verified_and_erased(
    world, questioned, enrolled, tmp_path, django_capture_on_commit_callbacks
):
    request = examinations.request_examination(world.officer, world.case, question="Who wrote it?")
    examinations.assign(world.supervisor, request, examiner=world.examiner)
    identification.identify(world.examiner, questioned, reason="Request 1")
    work()
    comparison.make_chart(world.examiner, questioned, code=enrolled[2].code, reason="Request 1")
    values = drafting.starting_values(world.examiner, world.case)
    findings = list(sections.offers_by_key(world.case))
    report = drafting.draft(world.examiner, world.case, findings=findings, opinion="A lead.", **values)
    drafting.submit(world.examiner, report)
    review.release(world.supervisor, report, round=1)
    report.refresh_from_db()
    disclosure = disclosing.request_disclosure(world.examiner, report, recipient="Defence", purpose="Order")
    disclosing.approve(world.supervisor, disclosure, withheld=[], withheld_because="")
    disclosing.build(disclosure.pk)

    bundle = body(api(world.examiner).get(f"/api/disclosures/{disclosure.pk}/bundle/"))
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        assert not any(b"abroad" in archive.read(name) for name in archive.namelist())
        printed = archive.read(f"reports/{report.number}.pdf")
    with pypdfium2.PdfDocument(printed) as pdf:
        text = " ".join(page.get_textpage().get_text_range() for page in pdf)
    assert (enrolled[2].code in text, "abroad" in text) == (True, False)
    (tmp_path / "bundle.zip").write_bytes(bundle)
    checked = CliRunner().invoke(main, ["verify", str(tmp_path / "bundle.zip")])
    assert (checked.exit_code, "agrees" in checked.output) == (0, True), checked.output

    with django_capture_on_commit_callbacks(execute=True):
        erasure = retention.request_erasure(world.officer, world.case, ground="unlawful")
        retention.approve_erasure(world.supervisor, erasure, case_number=world.case.number)
    assert set(Sample.objects.values_list("writer", flat=True)) == {one.pk for one in enrolled.values()}
    ledger.keep_head()
    assert list(integrity.faults()) == []
