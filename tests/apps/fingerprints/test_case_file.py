"""Fingerprints in a report, a disclosure and an erasure."""

import zipfile

import pypdfium2
import pytest

from apps.analyses.models import snapshot_of
from apps.documents import files
from apps.documents.models import StoredFile
from apps.fingerprints.models import Fingerprint, PrintResult, PrintValidation
from apps.fingerprints.services import networks
from apps.oversight import disclosing
from intaglio.disclosure.verification import verify
from intaglio.fingerprints import shipped_model
from tests.prints import print_file
from tests.reporting import released_report
from tests.world import api, body, pages, work


@pytest.fixture
def report(world, model, send, results):
    added = send(
        f"cases/{world.case.pk}/add-ten-prints",
        files=[print_file(alteration="obliteration"), print_file("left")],
    )
    assert api(world.examiner).get(results(added)["prints"][0]["map_url"]).status_code == 200
    send(f"print-sets/{added['id']}/confirm", results=list(PrintResult.objects.values_list("pk", flat=True)))
    labelled = print_file(name="9001__M_Right_middle_finger.png")
    networks.validate(world.examiner, world.case, network=model, description="Station 4", files=[labelled])
    work()
    return released_report(world, [f"fingerprints-{added['id']}"])


def test_released_report_prints_the_finding_with_the_models_hash_and_terms(report):
    text = "".join(
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(files.read(report.pdf))
    )
    letters = "".join(filter(str.isalnum, text))
    conclusion = "The examiner finds alteration in: Right middle"
    for words in (conclusion, shipped_model().sha256, "non-commercial", "does not clear a print"):
        assert "".join(filter(str.isalnum, words)) in letters
    assert "Estimated sex" not in text


def test_an_outsider_computes_the_results_again_and_is_told_the_terms_of_the_weights(
    world, model, report, send, tmp_path
):
    asked = send(f"reports/{report.pk}/disclose", recipient="Defence", purpose="Order")
    send(f"disclosures/{asked['id']}/approve", world.supervisor)
    disclosing.build(asked["id"])
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(body(api(world.examiner).get(f"/api/disclosures/{asked['id']}/bundle/")))
    notes = [check.note for check in verify(bundle).checks if "fingerprints." in check.subject]
    assert notes == ["computed again; agrees within 0.001"] * 2
    path, terms = zipfile.Path(bundle, "TERMS.txt").read_text("utf-8").strip().splitlines()
    assert path == f"snapshots/{model.snapshot_id}.npz"
    assert "For non-commercial research only" in terms


def test_erasure_destroys_prints_and_maps_and_keeps_the_model_and_its_figures(
    world, model, report, send, settings, django_capture_on_commit_callbacks
):
    asked = send(f"cases/{world.case.pk}/request-erasure", world.officer, ground="ordered")
    with django_capture_on_commit_callbacks(execute=True):
        send(f"erasures/{asked['id']}/approve", world.supervisor, case_number=world.case.number)
    left = {
        path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file() and "ledger" not in path.parts
    }
    assert left == {model.snapshot_id}
    assert snapshot_of(StoredFile.objects.get(erased_at=None))["onnx"].tobytes() == shipped_model().onnx
    assert (Fingerprint.objects.count(), PrintValidation.objects.count()) == (0, 1)
    assert "Station 4" in pages(world.examiner).get(model.get_absolute_url()).text
