import math
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.db import transaction
from django.utils import timezone

from apps.analyses.findings import offers_in
from apps.analyses.models import Analysis
from apps.audit.models import Entry
from apps.forgers.models import Series, Signature
from apps.forgers.services import answers, forgeries
from apps.forgers.showing import interviews
from apps.oversight import disclosing, integrity, ledger
from config.cli import main
from tests.reporting import released_report
from tests.seizing import ONE, THREE, TWO, answer, get, load, post, refusal, results, seize, table
from tests.world import SECRET, api, body, pages, work


@pytest.fixture
def model(world):
    model, _ = load(world.examiner, "archive.csv", table([ONE] * 5 + [TWO] * 3 + [THREE]))
    work()
    return model


def groups(model):
    return sorted(
        sorted(one.code for one in series.signatures.all()) for series in model.all_series.filter(size__gt=0)
    )


def recompute(world, model):
    post(world.examiner, f"document-models/{model.pk}/analyse")
    work()
    assert not Analysis.objects.exclude(state__in=["done", "cancelled"]).exists()
    assert all(series.size == series.signatures.count() for series in model.all_series.all())


def signature(label):
    return Signature.objects.get(label=label)


def test_the_worker_proposes_series_that_keep_their_codes(world, model):
    assert groups(model) == [["g1", "g2", "g3", "g4", "g5"], ["g6", "g7", "g8"]]
    before = list(Signature.objects.order_by("pk").values_list("series"))
    recompute(world, model)
    assert list(Signature.objects.order_by("pk").values_list("series")) == before


def test_a_recomputation_keeps_a_merge_a_split_and_a_link(world, model):
    first, second = signature("g1").series, signature("g6").series
    post(
        world.examiner,
        f"series/{first.pk}/split",
        documents=[signature("g4").pk, signature("g5").pk],
        together=True,
    )
    post(world.examiner, f"series/{first.pk}/split", documents=[signature("g3").pk])
    post(world.examiner, f"series/{first.pk}/merge", other=second.pk)
    post(world.examiner, f"signatures/{signature('g9').pk}/link", series=first.pk)
    recompute(world, model)
    assert signature("g3").series != first
    assert signature("g4").series == signature("g5").series != first
    assert sorted(one.code for one in first.signatures.all()) == ["g1", "g2", "g6", "g7", "g8", "g9"]
    assert "dissolved" in pages(world.officer).get(second.get_absolute_url()).text


def test_a_later_decision_replaces_an_earlier_one(world, model):
    series = signature("g1").series
    post(world.examiner, f"series/{series.pk}/split", documents=[signature("g5").pk])
    assert get(world.examiner, f"signatures/{signature('g5').pk}/answer")["links"] == []
    post(world.examiner, f"signatures/{signature('g5').pk}/link", series=series.pk)
    recompute(world, model)
    assert signature("g5").series == series


def test_a_computation_that_began_before_a_decision_does_not_undo_it(world, model):
    post(world.examiner, f"document-models/{model.pk}/analyse")
    post(world.examiner, f"series/{signature('g1').series_id}/split", documents=[signature("g5").pk])
    work()
    assert groups(model) == [["g1", "g2", "g3", "g4"], ["g6", "g7", "g8"]]


def test_a_confirmation_covers_only_what_the_examiner_saw(world, model):
    series = signature("g1").series
    seen = series.document_model.revision
    late = seize(world.officer, model, ONE)
    assert "changed since" in refusal(world.examiner, f"series/{series.pk}/confirm", revision=seen)
    assert post(world.examiner, f"series/{series.pk}/confirm")["state"] == "confirmed"
    later = seize(world.officer, model, ONE)
    assert [answer(world.officer, one)["links"][0]["is_confirmed"] for one in (late, later)] == [True, False]


def test_a_genuine_document_leaves_statistics_and_series(world, model):
    seizure = seize(world.officer, model, THREE, case=world.case.pk)
    series = seizure.signature.series
    post(world.examiner, f"series/{series.pk}/confirm")
    assert get(world.examiner, f"document-models/{model.pk}/statistics")["documents"] == 10
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="genuine")
    recompute(world, model)
    assert get(world.examiner, f"document-models/{model.pk}/statistics")["documents"] == 9
    assert (answer(world.officer, seizure)["verdict"], signature("g9").series) == ("genuine", None)
    assert Series.objects.get(pk=series.pk).state == "dissolved"
    assert get(world.examiner, f"signatures/{signature('g9').pk}/answer")["same_signature"] == 0
    assert [offer.key for offer in offers_in(world.case)] == [f"seizure-{seizure.pk}"]


def test_corrected_marks_move_a_document_and_the_trail_keeps_the_old_ones(world, model):
    seizure = seize(world.officer, model, ONE, case=world.case.pk)
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="counterfeit", **results(model, TWO))
    assert Signature.objects.get(seizure=seizure).series == signature("g6").series
    changed = Entry.objects.get(act="changed", subject_type="forgers.seizure", details__text__contains=ONE)
    assert changed.case_id == world.case.pk


def test_a_dossier_pools_only_the_interviews_that_its_reader_may_see(world, model):
    for seller in (f"José {SECRET}", f"jose  {SECRET}"):
        seize(world.officer, model, ONE, case=world.case.pk, seller=seller)
    other = seize(world.outsider, model, ONE, city="Elsewhereton")
    url = f"series/{other.signature.series_id}/dossier"
    inside, outside = get(world.examiner, url), get(world.outsider, url)
    assert [len(said["sources"]) for fragment in inside["fragments"] for said in fragment["said"]] == [2]
    assert "Elsewhereton" not in str(inside)
    assert SECRET not in str(outside)
    assert [(one["case_number"], one["owner"]) for one in outside["ask"]] == [(world.case.number, "Officer")]
    assert Entry.objects.filter(act="viewed", actor_id=world.examiner.pk, case_id=world.case.pk).count() == 2


def test_a_dossier_pools_the_latest_interviews_and_leads_to_the_rest(world, model, monkeypatch):
    monkeypatch.setattr(interviews, "A_PAGE", 2)
    for seller in ("First", "Second", "Third"):
        series = seize(world.officer, model, ONE, case=world.case.pk, seller=seller).signature.series
    seize(world.officer, model, TWO, case=world.case.pk, seller="Another forger's")
    listed = [get(world.examiner, f"series/{series.pk}/interviews", page=page) for page in (1, 2)]
    assert [[said["text"] for said in one["fragments"][0]["said"]] for one in listed] == [
        ["Third", "Second"],
        ["First"],
    ]
    assert [one["next_page"] for one in listed] == [2, 0]
    assert Entry.objects.filter(act="viewed", actor_id=world.examiner.pk).count() == 3


def test_a_timeline_names_the_fault_that_was_mended(world, model):
    mended, today = ONE[:2] + "1" + ONE[3:], timezone.localdate()
    for marks, days in [(ONE, 900), (ONE, 900), (mended, 0), (mended, 0)]:
        last = seize(world.officer, model, marks, seized_on=str(today - timedelta(days=days)))
    changes = get(world.examiner, f"series/{last.signature.series_id}/dossier")["changes"]
    assert len(changes) == 1
    assert f"{today.year} it reproduces “m3”" in changes[0]


def test_a_dossier_offers_the_series_that_is_one_check_away(world):
    mended = ONE[:2] + "1" + ONE[3:]
    model, _ = load(world.examiner, "t.csv", table([ONE] * 25 + [mended] * 25 + [TWO] * 25))
    work()
    similar = get(world.examiner, f"series/{model.signatures.get(label='g1').series_id}/dossier")["similar"]
    assert [(one["series"]["size"], one["differing"]) for one in similar] == [(25, ["m3"])]


def test_a_link_goes_into_a_report_with_the_signatures_side_by_side(world, model):
    seize(world.outsider, model, ONE, seller="Elsewhereton")
    seizure = seize(world.officer, model, "0" + ONE[1:], case=world.case.pk)
    recompute(world, model)
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="counterfeit", grounds="Ink-jet dots.")
    work()
    verdict, link = (offer.build() for offer in offers_in(world.case))
    assert "is counterfeit" in verdict.conclusion
    assert str(seizure.signature.series) in link.conclusion
    assert link.blocks[1].rows[0] == ["m1", "Failed", *["Reproduced"] * 4]
    assert "Elsewhereton" not in str(link)
    product = math.prod(float(row[2]) / float(row[3]) for row in link.blocks[2].rows)
    assert math.log10(product) == pytest.approx(
        answer(world.examiner, seizure)["links"][0]["log10_weight"], abs=0.02
    )


def test_a_weighed_link_is_the_laboratorys_and_counts_whoever_confirmed_it_among_its_makers(world, model):
    seizure = seize(world.officer, model, ONE, case=world.case.pk)
    weighing = f"/analyses/{post(world.examiner, f'seizures/{seizure.pk}/weigh-link')['id']}/"
    work()
    Series.objects.update(confirmed_by=world.colleague)
    [offer] = offers_in(world.case)
    assert offer.contributors == {world.officer.pk, world.examiner.pk, world.colleague.pk}
    assert "rough one" in " ".join(offer.build().limits)
    shown = [pages(user).get(seizure.get_absolute_url()).text for user in (world.examiner, world.officer)]
    assert [weighing in page for page in shown] == [True, False]


def test_a_links_strength_changes_at_the_stated_ratios():
    ratios = (1.9, 2.1, 9.9, 10.1, 99, 101, 999, 1001, 1e9)
    assert [answers.strength(math.log10(ratio)) for ratio in ratios] == [
        "no support",
        *(words for words in ("weak", "moderate", "moderately strong", "strong") for _ in range(2)),
    ]


def test_a_link_is_not_weighed_for_a_report_before_the_rates_are_learned(world, model):
    seizure = seize(world.officer, model, ONE, case=world.case.pk)
    type(model).objects.update(rates={})
    assert "have been computed" in refusal(world.examiner, f"seizures/{seizure.pk}/weigh-link")


def test_a_weighed_link_goes_stale_with_its_strength_and_is_withdrawn_with_its_results(world, model):
    seizure = seize(world.officer, model, ONE, case=world.case.pk)
    work()
    finding = f"analyses/{post(world.examiner, f'seizures/{seizure.pk}/weigh-link')['id']}/finding"
    work()
    weighed = get(world.examiner, finding)
    seize(world.outsider, model, ONE)
    assert get(world.examiner, finding) == weighed | {"is_stale": False}
    rates = type(model).objects.get().rates
    type(model).objects.update(rates=rates | {"slip": [0.45] * 11})
    assert get(world.examiner, finding) == weighed | {"is_stale": True}
    type(model).objects.update(rates=rates)
    assert [offer.key for offer in offers_in(world.case)] == [f"link-{seizure.pk}"]
    corrected = results(model, "0" + ONE[1:])
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="counterfeit", **corrected)
    assert Signature.objects.get(seizure=seizure).series == seizure.signature.series
    assert [offer.key for offer in offers_in(world.case)] == [f"seizure-{seizure.pk}"]
    assert "Withdrawn or changed" in str(get(world.examiner, finding))


@pytest.mark.parametrize("withheld", [[], ["forgers.seizure#price"]])
def test_a_disclosure_can_withhold_the_interview_alone(world, model, withheld, tmp_path):
    said = {name: f"Heard-{name}" for name in ("price", "city", "seller", "contact", "statement")}
    seizure = seize(world.officer, model, ONE, case=world.case.pk, document_number="VS42", **said)
    work()
    post(world.officer, f"seizures/{seizure.pk}/edit", seller="Heard-later")
    post(world.examiner, f"seizures/{seizure.pk}/verdict", state="counterfeit")
    get(world.examiner, f"series/{seizure.signature.series_id}/dossier")
    get(world.examiner, "seizures", q="Heard-later", exhibit__case=world.case.pk)
    work()
    report = released_report(world, [f"seizure-{seizure.pk}", f"link-{seizure.pk}"])
    pk = post(world.examiner, f"reports/{report.pk}/disclose", recipient="Defence", purpose="Order")["id"]
    post(world.supervisor, f"disclosures/{pk}/approve", withheld=withheld, withheld_because="An informant")
    disclosing.build(pk)
    path = tmp_path / "bundle.zip"
    path.write_bytes(body(api(world.examiner).get(f"/api/disclosures/{pk}/bundle/")))
    with zipfile.ZipFile(path) as bundle:
        telling = [name for name in bundle.namelist() if b"heard-" in bundle.read(name).lower()]
        assert b"VS42" in bundle.read("records/seizures.json")
    assert len(telling) == (0 if withheld else 2)  # The record, and the trail with its old values.
    verified = CliRunner().invoke(main, ["verify", str(path)])
    assert verified.exit_code == 0
    assert "lattice.link" in verified.output
    assert "no analysis: Link" not in verified.output


def test_erasure_takes_the_signature_and_the_snapshots_that_hold_it(
    world, model, django_capture_on_commit_callbacks
):
    older = Analysis.objects.earliest("pk")
    seizure = seize(world.officer, model, ONE, case=world.case.pk, seller=SECRET)
    assert seizure.signature.series.size == 6
    recompute(world, model)
    asked = post(world.officer, f"cases/{world.case.pk}/request-erasure", ground="ordered")
    with django_capture_on_commit_callbacks(execute=True):
        post(world.supervisor, f"erasures/{asked['id']}/approve", case_number=world.case.number)
    erased = Signature.objects.get(pk=seizure.signature_id)
    assert (erased.marks, erased.state, erased.seen_on, erased.series) == ("", "", None, None)
    dossier = get(world.examiner, f"series/{seizure.signature.series_id}/dossier")
    assert (dossier["series"]["size"], dossier["fragments"], dossier["ask"], dossier["periods"]) == (
        5,
        [],
        [],
        [],
    )
    assert get(world.examiner, f"document-models/{model.pk}/statistics")["documents"] == 9
    assert older.is_recomputable
    for analysis in Analysis.objects.filter(state="done", parameters__documents=10):
        assert not analysis.is_recomputable
        assert api(world.examiner).get(f"/api/analyses/{analysis.pk}/finding/").json()["is_stale"]
    recompute(world, model)
    assert "erased" in pages(world.examiner).get(erased.get_absolute_url()).text
    ledger.keep_head()
    assert list(integrity.faults()) == []


def test_a_process_reads_only_what_is_new_and_nothing_that_was_rolled_back(
    world, model, django_capture_on_commit_callbacks
):
    def read():
        with django_capture_on_commit_callbacks(execute=True):
            return forgeries.forgeries_of(model)

    first = read()
    assert read().table is first.table
    with django_capture_on_commit_callbacks(execute=True), transaction.atomic():
        seize(world.officer, model, TWO)
        assert len(forgeries.forgeries_of(model)) == 10
        transaction.set_rollback(True)
    seize(world.officer, model, ONE)
    assert read().register.cells[-1].tolist() == [int(mark) for mark in ONE]
    assert len(read()) == 10
