import hashlib
import io
import json
import re
import zipfile

import pytest
from click.testing import CliRunner

from apps.analyses import services as analyses
from apps.cases import access
from apps.cases import services as cases
from apps.cases.models import Standing
from apps.documents import files
from apps.documents.models import StoredFile
from apps.documents.services import add_picture
from apps.oversight import bundling, disclosing
from apps.reports import redacting
from apps.reports.models import Report
from config.cli import main
from tests.world import SECRET, api, body, pages, picture


def disclose(world, **approval):
    asked = {"recipient": "Defence", "purpose": "Order"}
    pk = api(world.examiner).post(f"/api/reports/{world.report.pk}/disclose/", asked).json()["id"]
    assert api(world.examiner).get(f"/api/disclosures/{pk}/bundle/").status_code == 400
    assert api(world.supervisor).post(f"/api/disclosures/{pk}/approve/", approval).status_code == 200
    disclosing.build(pk)
    disclosing.build(pk)
    content = body(api(world.examiner).get(f"/api/disclosures/{pk}/bundle/"))
    assert hashlib.sha256(content).hexdigest() in pages(world.examiner).get(f"/disclosures/{pk}/").text
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def verify(tmp_path):
    def verify(members, *, rehash=False):
        if rehash:
            manifest = json.loads(members["manifest.json"])
            manifest["files"] = {
                name: hashlib.sha256(members[name]).hexdigest() for name in manifest["files"]
            }
            members["manifest.json"] = json.dumps(manifest).encode()
        with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return CliRunner().invoke(main, ["verify", str(tmp_path / "bundle.zip")])

    return verify


def member(members, start):
    return next(name for name in members if name.startswith(start))


def test_a_bundle_holds_the_case_and_verifies_without_the_database(full, verify, django_assert_num_queries):
    other = cases.open_case(full.outsider, title="Stranger")
    cases.add_person(full.outsider, other, name="Stranger", category="victim")
    for unrelated in (other, full.unit):
        analyses.start(full.outsider, "trial.mean", unrelated, title="Stranger", inputs={})
    members = disclose(full)
    assert members[f"originals/exhibit-1/{full.document.pk}-_1_1 {SECRET}.png"] == picture().read()
    assert members[f"reports/{full.report.number}.pdf"].startswith(b"%PDF")
    assert json.loads(members["records/custody.json"])[0]["act"] == "received"
    assert {"id": full.officer.pk, "name": "Officer", "unit": "Laboratory"} in json.loads(
        members["records/staff.json"]
    )
    assert not any(b"Stranger" in content for content in members.values())
    with django_assert_num_queries(0):
        checked = verify(members)
    assert (checked.exit_code, "agrees within 1e-06" in checked.output) == (0, True)


@pytest.mark.parametrize("interview", ["cases.person", "cases.person#notes"])
def test_what_is_withheld_is_listed_and_appears_nowhere(full, verify, interview):
    withheld = [interview, f"documents.document:{full.document.pk}"]
    members = disclose(full, withheld=withheld, withheld_because="Protects a witness")
    assert not any(b"-interview" in content or b"1+1" in content for content in members.values())
    assert not any(name.startswith("originals/") for name in members)
    checked = verify(members)
    assert checked.output.count("Protects a witness") == 2
    # This kind of analysis does not say whose pixels it holds, so they may be the withheld file's.
    assert not any(name.startswith("snapshots/") for name in members)
    assert (checked.exit_code, "input was erased or withheld" in checked.output) == (3, True)


def test_a_withheld_file_goes_under_every_name(full):
    again = cases.add_exhibit(full.officer, full.case, kind="other", description="Again")
    add_picture(full.officer, again, picture(name="twin.png"))
    members = disclose(full, withheld=[f"documents.document:{full.document.pk}"], withheld_because="Witness")
    assert picture().read() not in members.values()
    assert b"the same as a withheld file" in members["manifest.json"]
    assert f"reports/{full.report.number}.pdf" in members  # Its chart shows no file.


def test_a_report_that_rests_on_a_withheld_analysis_does_not_verify_in_full(full, verify):
    checked = verify(
        disclose(full, withheld=[f"analyses.analysis:{full.analysis.pk}"], withheld_because="Secret")
    )
    assert (checked.exit_code, "the report rests on it" in checked.output) == (3, True)


def test_an_examiner_who_may_only_read_the_case_cannot_ask_for_a_disclosure(world):
    access.admit(world.supervisor, world.case, world.colleague, Standing.READER)
    report = Report(case=world.case)
    assert [disclosing.may_request(one, report) for one in (world.examiner, world.colleague)] == [True, False]


@pytest.mark.parametrize(
    ("content", "media_type", "pixels_from", "goes"),
    [
        (b"png", "image/png", [], True),
        (b"<svg><image/></svg>", "image/svg+xml", [], True),
        (b"<svg><path/></svg>", "image/svg+xml", [], False),
        (b"png", "image/png", ["another file"], False),
    ],
)
def test_pixels_of_unstated_origin_go_with_any_withheld_file(world, content, media_type, pixels_from, goes):
    stored = files.store(content, media_type)
    block = {"kind": "picture", "sha256": stored.pk, "media_type": media_type, "pixels_from": pixels_from}
    report = Report(printed={"findings": [{"blocks": [block]}]})
    assert bool(redacting.pictures_showing(report, {"withheld file"})) == goes


def test_withholding_needs_a_reason(full):
    disclosure = disclosing.request_disclosure(full.examiner, full.report, recipient="Court", purpose="Order")
    answer = api(full.supervisor).post(
        f"/api/disclosures/{disclosure.pk}/approve/", {"withheld": ["cases.person"]}
    )
    assert "Say why" in answer.text


def approved(full):
    disclosure = disclosing.request_disclosure(full.examiner, full.report, recipient="Court", purpose="Order")
    disclosing.approve(full.supervisor, disclosure, withheld=["cases.person"], withheld_because="A witness")
    return disclosure


def test_a_cancelled_bundle_waits_for_a_new_decision_with_its_ticks(full):
    disclosure, supervisor = approved(full), pages(full.supervisor)
    address = disclosure.get_absolute_url()
    assert f"{address}cancel/" in supervisor.get(address).text
    supervisor.post(f"{address}cancel/")
    disclosing.build(disclosure.pk)
    disclosure.refresh_from_db()
    assert (disclosure.state, disclosure.decided_by, disclosure.bundle) == ("waiting", None, None)
    form = supervisor.get(f"{address}approve/").text
    assert re.findall(r'value="([^"]+)"[^>]* checked', form) == ["cases.person"]
    assert "A witness" in form
    assert api(full.supervisor).post(f"/api{address}cancel/").status_code == 400


@pytest.mark.parametrize("step", ["pixels_of", "_staff"], ids=["early", "late"])
def test_a_bundle_begun_under_a_cancelled_approval_is_never_given_out(full, monkeypatch, step):
    disclosure, as_before = approved(full), getattr(bundling, step)

    def decided_anew(begun):
        monkeypatch.undo()
        disclosing.cancel(full.supervisor, disclosure)
        withheld = [f"documents.document:{full.document.pk}"]
        disclosing.approve(full.supervisor, disclosure, withheld=withheld, withheld_because="On reflection")
        return as_before(begun)

    monkeypatch.setattr(bundling, step, decided_anew)
    disclosing.build(disclosure.pk)
    assert not StoredFile.objects.filter(media_type="application/zip", erased_at=None).exists()
    disclosing.build(disclosure.pk)
    disclosure.refresh_from_db()
    with zipfile.ZipFile(io.BytesIO(files.read(disclosure.bundle))) as archive:
        assert not any(name.startswith("originals/") for name in archive.namelist())


def test_a_fault_ends_a_bundle_with_a_stated_failure(full, monkeypatch):
    disclosure = approved(full)
    monkeypatch.setattr(bundling, "_staff", None)
    disclosing.build(disclosure.pk)
    assert "A fault in Intaglio" in pages(full.supervisor).get(disclosure.get_absolute_url()).text


def test_each_kind_of_tampering_fails(full, verify):
    whole = disclose(full)
    original, analysis = member(whole, "originals/"), member(whole, "analyses/")
    tamperings = [
        ("does not match its hash", whole | {original: whole[original] + b" "}, False),
        ("is missing", {name: content for name, content in whole.items() if name != original}, False),
        ("not in the manifest", whole | {"extra.txt": b""}, False),
        (
            "result.mean is 2.5 on record and 1.5 now",
            whole | {analysis: whole[analysis].replace(b"1.5", b"2.5")},
            True,
        ),
        (
            "entry 1 does not match",
            whole | {"audit-trail.json": whole["audit-trail.json"].replace(b"opened", b"closed")},
            True,
        ),
    ]
    for said, members, rehash in tamperings:
        checked = verify(members, rehash=rehash)
        assert (checked.exit_code, said in checked.output) == (1, True), checked.output


def test_a_changed_method_names_the_release_that_is_needed(full, verify):
    members = disclose(full)
    analysis = member(members, "analyses/")
    members[analysis] = json.dumps(
        json.loads(members[analysis]) | {"method_version": 6, "release": "0.0.9"}
    ).encode()
    checked = verify(members, rehash=True)
    assert (checked.exit_code, "needs Intaglio 0.0.9" in checked.output) == (3, True)


@pytest.mark.parametrize("members", [{}, {"manifest.json": b"[]"}, {"manifest.json": b"\xff"}])
def test_something_that_is_no_bundle_is_refused_by_name(verify, members):
    checked = verify(members)
    assert (checked.exit_code, "bundle.zip is not a whole disclosure bundle" in checked.output) == (2, True)
