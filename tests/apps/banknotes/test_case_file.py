"""Banknotes from report to disclosure and erasure."""

import zipfile

from apps.analyses.findings import offers_in
from apps.documents.models import StoredFile
from apps.oversight import disclosing
from intaglio.disclosure.verification import verify
from tests.banknotes import FORGED, REGION, STRANGE, import_set, scan, scanned_set, send, table
from tests.reporting import released_report
from tests.world import api, body, work


def test_outsider_computes_the_verdicts_again_and_erasure_leaves_only_other_peoples_files(
    world, client, case, elsewhere, tmp_path, django_capture_on_commit_callbacks
):
    measured = import_set(client)["id"]
    theirs = table(["id", "serial", "width", "weight"], [["Theirs alone", "B2", *FORGED]])
    send(api(world.outsider), f"cases/{elsewhere.pk}/judge-banknotes", table=theirs)
    scanned_set(client, genuine=5)
    work()
    kept = set(StoredFile.objects.all())

    ours = table(["width", "weight"], [FORGED, STRANGE])
    send(client, f"{case}/judge-banknotes", reference=measured, table=ours)
    note = send(client, f"{case}/judge-banknote-scan", scan=scan("inkjet", 9))["id"]
    send(client, f"banknotes/{note}/mark", **REGION)
    work()
    report = released_report(world, [offer.key for offer in offers_in(world.case)])
    noted = set(world.case.exhibits.exclude(banknotes=None).values_list("pk", flat=True))
    assert all(section.finding["exhibits"] for section in report.sections.all())
    assert set(report.exhibits.values_list("pk", flat=True)) == {world.exhibit.pk, *noted}
    asked = send(client, f"reports/{report.pk}/disclose", recipient="Defence", purpose="Order")["id"]
    send(api(world.supervisor), f"disclosures/{asked}/approve")
    disclosing.build(asked)
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(body(client.get(f"/api/disclosures/{asked}/bundle/")))
    checked = verify(bundle)
    assert checked.outcome == "ok"
    assert sum("computed again" in check.note for check in checked.checks) == 3
    with zipfile.ZipFile(bundle) as archive:
        assert not any(b"Theirs alone" in archive.read(name) for name in archive.namelist())

    asked = send(api(world.officer), f"{case}/request-erasure", ground="ordered")["id"]
    with django_capture_on_commit_callbacks(execute=True):
        send(api(world.supervisor), f"erasures/{asked}/approve", case_number=world.case.number)
    assert set(StoredFile.objects.filter(erased_at=None)) == kept
