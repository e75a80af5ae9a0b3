import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.analyses import queue
from apps.analyses import services as analyses
from apps.analyses.findings import kind_of, offers_in
from apps.analyses.models import Analysis, snapshot_of
from apps.audit.models import Entry
from apps.cases.models import Membership
from apps.cases.services import add_person
from apps.documents.models import StoredFile
from apps.loops.models import Background, LikelihoodRatio, Loop
from apps.loops.services import backgrounds, measuring, ratios, sets
from apps.oversight import retention
from apps.reports import drafting, sections
from apps.writers.models import Shortlisting
from apps.writers.services import intake as writers
from apps.writers.services import samples
from intaglio import loops
from intaglio.errors import BadInput
from tests.apps.loops.invented import (
    crops,
    imported_background,
    imported_set,
    table,
    table_rows,
    weigh,
    writer,
)
from tests.world import SECRET, api, body, pages, picture


def finished(ratio):
    weigh()
    ratio.refresh_from_db()
    assert ratio.analysis.state == "done", ratio.analysis.failure
    return ratio.analysis


def erase(case, asker, supervisor):
    asked = retention.request_erasure(asker, case, ground="ordered")
    retention.approve_erasure(supervisor, asked, case_number=case.number)


def is_stale(analysis):
    return kind_of(analysis.method).is_stale(Analysis.objects.get(pk=analysis.pk))


@pytest.fixture
def halves(world):
    imported_background(world.examiner)
    first, second = (imported_set(world, writer="1", part=part) for part in ("first", "second"))
    return lambda **options: ratios.of_sets(
        world.examiner, world.case, questioned=second, reference=first, **options
    )


def test_uploaded_crops_go_straight_to_a_ratio(world, background):
    answers = []
    for suspect in (30, 32):
        sent = {
            "questioned_crops": crops(30, seed=1, dpi=(400, 400)),
            "known_crops": [*crops(suspect), SimpleUploadedFile("broken.png", b"no picture")],
            "known_dpi": 400,
        }
        made = (
            api(world.examiner)
            .post(f"/api/cases/{world.case.pk}/ratio-from-crops/", sent, format="multipart")
            .json()
        )
        assert "broken.png" in made["warnings"][0]
        assert "Starting" in pages(world.examiner).get(f"/likelihood-ratios/{made['id']}/").text
        weigh()
        answers.append(LikelihoodRatio.objects.get(pk=made["id"]))
    assert answers[0].log10_lr > 0.3 > -0.3 > answers[1].log10_lr
    for ratio, misled in zip(answers, ("different writers gave this", "one writer gave this"), strict=True):
        assert misled in pages(world.examiner).get(ratio.get_absolute_url()).text
    assert "support for the same writer" in pages(world.examiner).get(world.case.get_absolute_url()).text


def test_crops_that_cannot_be_used_are_refused_and_nothing_is_kept(world, background):
    scan = io.BytesIO()
    Image.new("L", (50, 50)).save(scan, "TIFF", save_all=True, append_images=[Image.new("L", (50, 50))])
    for known, said in (
        (crops(2, dpi=(72, 72)), "2-0-0.png records no plausible resolution"),
        ([SimpleUploadedFile("pages.tif", scan.getvalue())], "pages.tif: It is a whole scan"),
        ([picture(np.full((40, 40), 255, np.uint8), "blank.png")], "blank.png"),
    ):
        sent = {"questioned_crops": crops(1, dpi=(400, 400)), "known_crops": known}
        answer = api(world.examiner).post(
            f"/api/cases/{world.case.pk}/ratio-from-crops/", sent, format="multipart"
        )
        assert said in answer.json()["non_field_errors"][0]
    assert not world.case.writers.exists()


def test_the_ratio_is_the_librarys_own_and_all_its_pictures_draw(world, halves):
    analysis = finished(halves(same_writer="<b>She</b> wrote it."))
    population = loops.read_loops(table().read(), "loops.csv")
    expected = loops.weigh(population[:6], population[6:12], loops.Background(population)).log10_lr
    assert analysis.result["log10_lr"] == pytest.approx(expected)
    assert analysis.result["background_writers"] == 11
    [offer] = offers_in(world.case)
    assert {name: b"<svg" in one.draw() for name, one in offer.build().pictures().items()} == dict.fromkeys(
        ["shapes", "map", "tippett", "sensitivity"], True
    )
    assert (
        "&lt;b&gt;She&lt;/b&gt; wrote it."
        in pages(world.supervisor).get(analysis.subject.get_absolute_url()).text
    )
    repeat = analyses.repeat(world.examiner, analysis)
    weigh()
    assert Analysis.objects.get(pk=repeat.pk).result == analysis.result


def test_a_loop_left_out_dates_the_ratio_and_is_reported_in_the_next(world, halves):
    first = finished(ratio := halves())
    assert not is_stale(first)
    sets.leave_out(world.examiner, ratio.questioned.loops.first(), reason="Not an o")
    assert is_stale(first)
    assert "Weigh again" in pages(world.examiner).get(ratio.get_absolute_url()).text
    second = finished(ratios.again(world.examiner, ratio))
    assert (first.result["loops"]["questioned"], second.result["loops"]["questioned"]) == (6, 5)
    blocks = {block.heading: block for block in kind_of(second.method).present(second).blocks}
    assert blocks["Loops left out"].rows == [["line 8", "Questioned", "Not an o", "Examiner"]]


def test_people_in_the_case_are_left_out_by_name_and_by_their_very_loops(world):
    rows = table_rows([f"Name {letter}" for letter in "ABCDEFGHIJKL"])
    imported_background(world.examiner, rows)
    renamed = [["unknown", *row[1:]] for row in rows[:12]]
    pair = {
        "questioned": imported_set(world, renamed, part="first"),
        "reference": imported_set(world, renamed, part="second"),
    }
    first = finished(ratios.of_sets(world.examiner, world.case, **pair))
    add_person(world.officer, world.case, name="name b", category="victim")
    imported_set(world, table_rows(["Name C"], seed=1))
    second = finished(ratios.of_sets(world.examiner, world.case, **pair, also_leave_out=["Name D"]))
    assert [one.result["background_writers"] for one in (first, second)] == [11, 8]
    assert is_stale(first)
    third = finished(ratios.of_sets(world.examiner, world.case, **pair, also_leave_out=["Name D", "Name E"]))
    assert "Too few background writers: 7" in third.result["reason"]
    with pytest.raises(BadInput, match="no writer “Nobody”"):
        ratios.of_sets(world.examiner, world.case, **pair, also_leave_out=["Nobody"])


def test_someone_enrolled_under_another_code_is_left_out_but_no_closed_name_can_be_tried(world, collection):
    questioned, known = (writer(world.examiner, world.case, crops(30, seed=seed)) for seed in (1, 2))

    def ask():
        pair = {"questioned_writer": questioned, "known_writer": known.pk}
        return finished(ratios.of_writers(world.examiner, world.case, **pair))

    namesake, same_scan = collection.writers[:2]
    writers.change_writer(world.outsider, namesake, name="Ada  Example")
    add_person(world.officer, world.case, name="ada example", category="suspect")
    assert (first := ask()).parameters["leave_out_writers"] == []
    writer(world.examiner, world.case, crops(1)[:1])
    assert is_stale(first)
    Membership.objects.create(case=collection.case, user=world.examiner, standing="reader")
    assert (second := ask()).parameters["leave_out_writers"] == [namesake.code, same_scan.code]
    assert second.result["background_writers"] == 8


def test_the_finding_tells_what_the_examiner_chose_and_what_the_size_rests_on(world, background):
    questioned = writer(world.examiner, world.case, crops(30, seed=1), kind="unknown", generation="copy")
    known = writer(world.examiner, world.case, crops(30))

    def page(**settings):
        pair = {"questioned_writer": questioned, "known_writer": known.pk}
        finished(ratio := ratios.of_writers(world.examiner, world.case, **pair, **settings))
        return pages(world.examiner).get(ratio.get_absolute_url()).text

    plain = page()
    for said in ("all settings are the defaults", "400 dpi, stated by an examiner", "measured on a copy"):
        assert said in plain
    samples.change_sample(world.examiner, known.samples.first(), removed=True)
    chosen = page(nw=50, harmonics=3, also_leave_out=["7"])
    for said in (
        "fixed at nw = 50",
        "Harmonics compared: 3",
        "background: 7.",
        "measuring</td><td>–</td><td>1<",
    ):
        assert said in chosen


def test_chosen_settings_reach_the_model(world, halves):
    assert finished(halves(nw=50)).result["model"]["nw"] == 50
    simple = finished(halves(constant_w=True, harmonics=2)).result
    assert (simple["model"]["name"], len(simple["shapes"][0]["reference"]["harmonics"])) == ("constant W", 2)
    with pytest.raises(BadInput, match="only 4 harmonics"):
        halves(harmonics=5)
    with pytest.raises(BadInput, match="no loops of g"):
        halves(letters=["g"])


def test_the_supervisor_sets_the_words_of_later_ratios_in_their_unit(world, halves):
    before = finished(halves())
    url = "/api/backgrounds/set-verbal-scale/"
    for unclear in ("1,000 strong", "1 000 strong", "10 more\n2 less", "strong"):
        assert api(world.supervisor).post(url, {"steps": unclear}).status_code == 400
    api(world.supervisor).post(url, {"steps": "2 some\r\n\r\n100000 much"})
    api(world.outsider).post(url, {"steps": "2 foreign"})
    assert finished(halves()).result["verbal"] == "some support for the same writer"
    assert "some support" not in kind_of(before.method).present(before).conclusion
    assert "from 100,000" in pages(world.examiner).get("/backgrounds/verbal-scale/").text


def test_suspected_disguise_gives_the_reason_and_no_number(world, background):
    natural, disguised = (
        writer(world.examiner, world.case, crops(30, seed=1), kind="unknown", disguise_suspected=suspected)
        for suspected in (False, True)
    )
    known = writer(world.examiner, world.case, crops(30))
    for questioned, ticked in ((natural, True), (disguised, False)):
        ratio = ratios.of_writers(
            world.examiner, world.case, questioned_writer=questioned, known_writer=known.pk, disguise=ticked
        )
        finding = kind_of("loops.evaluate").present(finished(ratio))
        assert (ratio.log10_lr, finding.inconclusive, finding.pictures()) == (None, True, {})
        assert "Disguise is suspected" in finding.conclusion


def test_a_missing_resolution_stops_the_ratio_until_it_is_stated(world, background):
    questioned = writer(world.examiner, world.case, crops(30, seed=1), kind="unknown", dpi=None)
    known = writer(world.examiner, world.case, crops(30))
    ratio = ratios.of_writers(world.examiner, world.case, questioned_writer=questioned, known_writer=known.pk)
    weigh()
    page = questioned.samples.first().page
    assert f"/{page.pk}/set-resolution/" in pages(world.examiner).get(ratio.get_absolute_url()).text
    writers.set_resolution(world.examiner, page, dpi=400)
    api(world.examiner).post(f"/api/likelihood-ratios/{ratio.pk}/again/")
    assert finished(ratio).result["log10_lr"] > 0


def test_an_enrolled_writer_of_another_case_needs_a_reason_and_stays_a_code(world, collection):
    questioned, known = (
        writer(world.examiner, world.case, crops(3, seed=1), kind="unknown"),
        collection.writers[3],
    )
    sets.leave_out(world.outsider, known.loop_sets.get().loops.first(), reason=f"Other{SECRET}")
    client, url = pages(world.examiner), f"/cases/{world.case.pk}/likelihood-ratio/"
    pair = {"questioned_writer": questioned.pk, "known_writer": known.pk}
    assert f'<option value="{known.pk}" selected>{known.code}</option>' in client.get(url, pair).text
    assert "Give your reason" in client.post(url, pair).text
    private = writer(world.outsider, collection.case, crops(40))
    assert (
        "no known writer" in client.post(url, pair | {"known_writer": private.pk, "reason": "Why not"}).text
    )

    client.post(url, pair | {"reason": "Named by a witness"})
    analysis = finished(ratio := LikelihoodRatio.objects.get())
    assert (analysis.result["background_writers"], analysis.result["loops"]["reference"]) == (9, 4)
    assert "database search" not in analysis.result["sentence"]
    for address in (
        ratio.get_absolute_url(),
        f"/api/analyses/{analysis.pk}/",
        f"/api/likelihood-ratios/{ratio.pk}/",
    ):
        assert f"Other{SECRET}".encode() not in body(client.get(address))
    assert Entry.objects.filter(act="compared", case_id=collection.case.pk, actor=world.examiner).exists()

    search = Analysis.objects.create(case=world.case, subject_id=0, reason="A threat", state="cancelled")
    Shortlisting.objects.create(analysis=search, questioned=questioned, known=known, rank=1)
    client.post(url, pair)
    analysis = finished(LikelihoodRatio.objects.latest("pk"))
    assert (analysis.reason, "database search" in analysis.result["sentence"]) == ("A threat", True)
    api(world.examiner).post(f"/api{url}", pair | {"database_search": False})
    finding = kind_of(analysis.method).present(finished(LikelihoodRatio.objects.latest("pk")))
    assert "database search" not in finding.conclusion
    assert any("a suspect before it" in limit for limit in finding.limits)
    writers.withdraw(world.outsider, known)
    with pytest.raises(BadInput, match="left the reference collection"):
        ratios.again(world.examiner, ratio)


def test_erasing_a_writer_retires_what_holds_them_and_old_findings_still_show(
    world, collection, django_capture_on_commit_callbacks
):
    questioned = writer(world.examiner, world.case, crops(3, seed=1), kind="unknown")
    ratio = ratios.of_writers(
        world.examiner,
        world.case,
        questioned_writer=questioned,
        known_writer=collection.writers[3].pk,
        reason="Named",
    )
    analysis = finished(ratio)
    with django_capture_on_commit_callbacks(execute=True):
        erase(collection.case, world.outsider, world.account("second", "supervisor", unit=world.elsewhere))
    erased = analysis.inputs.filter(file__erased_at__isnull=False)
    assert set(erased.values_list("name", flat=True)) == {"reference", "background"}
    client = pages(world.examiner)
    page = client.get(ratio.get_absolute_url()).text
    assert analysis.result["verbal"] in page
    assert "out of date" in page
    assert "One of its writers was erased" in client.get(collection.background.get_absolute_url()).text
    assert api(world.examiner).post(f"/api/likelihood-ratios/{ratio.pk}/again/").status_code == 400


def test_erasing_the_asking_case_leaves_the_background_whole(
    world, collection, django_capture_on_commit_callbacks
):
    questioned, known = (writer(world.examiner, world.case, crops(30, seed=seed)) for seed in (1, 2))
    finished(
        ratios.of_writers(world.examiner, world.case, questioned_writer=questioned, known_writer=known.pk)
    )
    with django_capture_on_commit_callbacks(execute=True):
        erase(world.case, world.officer, world.supervisor)
    assert (LikelihoodRatio.objects.count(), Loop.objects.count()) == (0, 50)
    kept = StoredFile.objects.filter(erased_at=None, media_type="application/x-npz")
    assert kept.count() == len(collection.writers) + 1
    assert len(snapshot_of(Background.objects.get(state="ready").file)["areas"]) == 50


def test_a_retired_background_is_not_used_again(world, halves):
    analysis = finished(ratio := halves())
    backgrounds.retire(world.supervisor, ratio.background, reason="Measured wrongly")
    assert is_stale(analysis)
    with pytest.raises(BadInput, match="No background is ready"):
        halves()


def test_a_ratio_brings_its_exhibits_into_a_draft_but_none_of_another_case(world, collection, halves):
    report = drafting.draft(world.examiner, world.case, title="Report", exhibits=[world.exhibit])
    questioned = writer(world.examiner, world.case, crops(3, seed=1), kind="unknown")
    writer(world.examiner, world.case, crops(4))
    ratio = ratios.of_writers(
        world.examiner,
        world.case,
        questioned_writer=questioned,
        known_writer=collection.writers[3].pk,
        reason="Why",
    )
    drafting.add_analysis(world.examiner, finished(ratio))
    assert set(report.exhibits.all()) == {world.exhibit, questioned.writings.get().exhibit}
    drafting.add_analysis(world.examiner, finished(tabled := halves()))
    assert set(report.exhibits.all()) == {
        world.exhibit,
        questioned.writings.get().exhibit,
        tabled.questioned.table.exhibit,
    }


@pytest.mark.parametrize(("cllr", "lapses"), [(0.25, []), (1.25, ["drifted"])])
def test_a_validation_that_ends_later_dates_a_report_only_if_it_warns(world, halves, cllr, lapses):
    drafting.add_analysis(world.examiner, finished(halves()))
    report = world.case.reports.get()
    drafting.edit(world.examiner, report, question="Who?", opinion="She.")
    assert "No validation report" in report.sections.get().finding["limits"][-5]
    counts = {"reference_loops": 8, "questioned_loops": 4, "different": 100}
    result = {"reason": "", "cllr": cllr, "misleading": [{"different": 0.01}] * 2, **counts}
    Analysis.objects.filter(method="loops.validate").update(state="done", result=result)
    assert list(sections.lapses(report).values()) == lapses
    drafting.submit(world.examiner, report)
    assert list(sections.lapses(report).values()) == lapses
    assert ("Cllr was" in report.sections.get().finding["method"]) == (not lapses)


def test_cancelling_a_ratio_stops_only_the_work_that_no_other_waits_for(world, background):
    questioned = writer(world.examiner, world.case, crops(30, seed=1), kind="unknown")
    cancelled, other = (
        ratios.of_writers(world.examiner, world.case, questioned_writer=questioned, known_writer=known.pk)
        for known in [writer(world.examiner, world.case, crops(hand)) for hand in (30, 32)]
    )
    client, address = pages(world.examiner), cancelled.get_absolute_url()
    assert f"{address}cancel/" in client.get(address).text
    client.post(f"{address}cancel/")
    finished(other)
    shown = client.get(address).text
    assert ("was cancelled" in shown, f"{address}cancel/" in shown) == (True, False)
    assert not cancelled.reference.loops.exists()
    client.post(f"{address}again/")
    queue.run(measuring.under_way([cancelled.reference_id]).pk)
    client.post(f"{address}cancel/")
    assert "The analysis was cancelled" in client.get(address).text
