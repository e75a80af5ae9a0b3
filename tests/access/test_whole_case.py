"""A case with every kind of evidence, from its report to its erasure."""

import io
import json
import zipfile
from unittest.mock import patch

import numpy as np
import pypdfium2
from django.apps import apps

from apps.analyses.models import FrozenInput
from apps.audit.trail import amend
from apps.cases import access
from apps.cases.first_steps import FirstResult
from apps.cases.models import CaseContent
from apps.documents import files
from apps.documents.models import Document, StoredFile
from apps.fingerprints.services import decisions, intake
from apps.forgers.models import Seizure
from apps.forgers.services import weighing
from apps.loops.services import measuring
from apps.oversight import disclosing, integrity, ledger, retention
from apps.portal.parts import parts
from apps.reports import drafting, review, sections
from apps.writers.services import crops
from intaglio.disclosure.verification import verify
from tests.prints import print_file
from tests.reporting import pdf_text
from tests.world import SECRET, STRANGER, whole_database, work


def report_everything(case, examiner, supervisor):
    words = drafting.starting_values(examiner, case) | {"question": "Is it so?", "opinion": "It is so."}
    report = drafting.draft(examiner, case, findings=list(sections.offers_by_key(case)), **words)
    drafting.submit(examiner, report)
    review.release(supervisor, report, round=1, out_of_date=list(sections.lapses(report)))
    return report


def disclose(report, supervisor, withheld=()):
    disclosure = disclosing.request_disclosure(report.author, report, recipient="Defence", purpose="Order")
    disclosing.approve(supervisor, disclosure, withheld=withheld, withheld_because="Protects a witness")
    disclosing.build(disclosure.pk)
    disclosure.refresh_from_db()
    return files.read(disclosure.bundle)


def words_in(content):
    """What a reader could get out of a file, unpacked as far as it goes, in lower case."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "\n".join(f"{name.lower()} {words_in(archive.read(name))}" for name in archive.namelist())
    if content.startswith(b"\x93NUMPY"):
        array = np.load(io.BytesIO(content))
        return str(array.tolist()).lower() if array.dtype.kind in "SU" else ""
    return (pdf_text(content) if content.startswith(b"%PDF") else content.decode(errors="replace")).lower()


def test_one_report_carries_all_five_kinds_and_its_bundle_holds_no_stranger(linked, tmp_path):
    access.ask_to_join(linked.outsider, linked.case, reason=f"We hold {STRANGER}")
    altered = intake.add_print(linked.examiner, linked.case, file=print_file(alteration="obliteration"))
    measuring.measure(linked.examiner, linked.rows["writer"])
    weighing.weigh_link(linked.examiner, Seizure.objects.get(pk=linked.rows["seizure"].pk))
    work()
    decisions.confirm(linked.examiner, altered, results=altered.results.all())
    with patch.object(crops, "pixels_of", wraps=crops.pixels_of) as drawn:
        report = report_everything(linked.case, linked.examiner, linked.supervisor)
    assert {call.args[0].writer.case for call in drawn.call_args_list} == {linked.case}

    held = list(report.sections.all())
    kinds = {one.analysis.method.split(".")[0] if one.analysis else one.key.split("-")[0] for one in held}
    assert kinds >= {"lattice", "handwriting", "loops", "fingerprints", "banknotes"}
    assert [one.title for one in held if not one.finding["exhibits"]] == []
    pdf = files.read(report.pdf)
    text = "".join(pdf_text(pdf).split())
    for one in held:
        for said in (one.finding["conclusion"], one.finding["method"], *one.finding["limits"]):
            assert "".join(said.split())[:40] in text or "".join(said.split())[-40:] in text, said
    assert len(pypdfium2.PdfDocument(pdf)) > 5
    assert report.pictures.count() >= 5

    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(disclose(report, linked.supervisor))
    words = words_in(bundle.read_bytes())
    assert SECRET.lower() in words
    assert linked.enrolled.code.lower() in words
    assert [line for line in words.splitlines() if STRANGER.lower() in line] == []
    with zipfile.ZipFile(bundle) as archive:
        inside = set(json.loads(archive.read("manifest.json"))["files"].values())
    assert not inside & set(linked.other.exhibits.values_list("documents__file", flat=True))
    verified = verify(bundle)
    assert [check for check in verified.checks if check.outcome != "ok"] == []
    assert set(verified.findings_without_analysis) == {one.title for one in held if one.analysis is None}
    check_that_pixels_go_with_their_files(linked, report, altered.prints.get(), bundle)


def pictures_in(pdf):
    return sum(
        isinstance(one, pypdfium2.PdfImage)
        for page in pypdfium2.PdfDocument(pdf)
        for one in page.get_objects()
    )


def check_that_pixels_go_with_their_files(linked, report, one_print, bundle):
    """In the same test, since the report takes long to make."""
    documents = Document.objects.filter(exhibit__case=linked.case)

    def without(withheld):
        bundle.write_bytes(
            disclose(report, linked.supervisor, [f"documents.document:{one.pk}" for one in withheld])
        )
        with zipfile.ZipFile(bundle) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    released, logos = pictures_in(files.read(report.pdf)), bool(report.printed["logo"])
    members = without([one_print.document])
    assert pictures_in(members[f"reports/{report.number}-copy.pdf"]) == released - 1 > logos
    assert f"reports/{report.number}.pdf" not in members
    assert f"snapshots/{one_print.pixels_id}.npz" not in members
    unchecked = {check.subject: check.outcome for check in verify(bundle).checks if check.outcome != "ok"}
    unchecked = {
        name: outcome for name, outcome in unchecked.items() if "trial" not in name
    }  # It declares nothing.
    assert unchecked == {f"Analysis {one_print.print_set.screening_id} (fingerprints.screen)": "not checked"}

    members = without(documents)
    assert pictures_in(members[f"reports/{report.number}-copy.pdf"]) == logos
    pixels = FrozenInput.objects.filter(analysis__method__in=["loops.measure", "fingerprints.screen"])
    assert pixels.filter(name="crops", analysis__case=linked.case).exists()
    assert not {f"snapshots/{one.file_id}.npz" for one in pixels.exclude(name="model")} & set(members)


def test_every_way_to_a_first_result_sees_that_it_was_gone(linked):
    assert [step.title for way in parts(FirstResult) for step in way.steps if not step.is_done()] == []


def test_the_interviews_of_a_seizure_can_be_withheld(linked):
    amend(linked.officer, linked.rows["seizure"], statement="Bought from my cousin")
    report = linked.rows["report-pdf"]
    assert "my cousin" in words_in(disclose(report, linked.supervisor))
    without = words_in(disclose(report, linked.supervisor, ["forgers.seizure#price"]))
    assert ("my cousin" in without, "seizures: interviews" in without) == (False, True)


def test_erasure_leaves_nothing_in_the_database_the_store_or_a_linked_case(
    linked, settings, django_capture_on_commit_callbacks
):
    disclose(report_everything(linked.case, linked.examiner, linked.supervisor), linked.supervisor)
    linked.clients["examiner"]["api"].get("/api/writers/reference-collection/", {"reason": SECRET})
    with django_capture_on_commit_callbacks(execute=True):
        retention.approve_erasure(linked.supervisor, linked.rows["erasure"], case_number=linked.case.number)
    ledger.keep_head()

    assert list(integrity.faults()) == []
    assert [row for row in whole_database().split("}, {") if SECRET.lower() in row] == []
    left = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert [path for path in left if SECRET.lower() in words_in(path.read_bytes())] == []
    unused = set(StoredFile.objects.filter(erased_at=None).values_list("pk", flat=True))
    kept = set(unused)
    for model in apps.get_models():
        for field in (field for field in model._meta.fields if field.related_model is StoredFile):
            unused -= set(model._default_manager.values_list(field.name, flat=True))
    assert unused == set()
    sources = {path.parent.name for path in left if "derived" in path.parts}
    assert {source for source in sources if len(source) == 64} <= kept

    for model in apps.get_models():  # The linked case still shows.
        if issubclass(model, CaseContent):
            for row in model.objects.filter(**{model.case_path: linked.other})[:2]:
                assert linked.clients["outsider"]["page"].get(row.get_absolute_url()).status_code == 200
