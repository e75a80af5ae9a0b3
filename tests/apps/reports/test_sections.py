from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from apps.analyses import services as analyses
from apps.analyses.findings import Finding, Offer, Picture
from apps.analyses.showing import pictures_source
from apps.cases.services import add_exhibit
from apps.documents import files
from apps.documents.models import StoredFile
from apps.reports.models import Report
from apps.reports.wording import changes
from tests.world import api, body, pages, picture


def chart(conclusion="They look alike.", grey=0):
    content = picture(np.full((8, 8), grey, np.uint8)).read()
    blocks = [Picture("pair", "Side by side", lambda: content, "image/png")]
    finding = Finding(conclusion=conclusion, blocks=blocks, method="By eye.")
    return Offer(key="chart-1", title="A chart", url="/", build=lambda: finding, contributors=frozenset())


def test_a_section_keeps_its_words_and_pictures_until_it_is_updated(desk, world):
    desk.offers[:] = [chart()]
    report = desk.draft()
    address = f"/api/report-sections/{report.sections.get().pk}/picture/pair/"
    frozen = body(api(world.examiner).get(address))
    assert desk.review(report)["out_of_date"] == {}
    desk.offers[:] = [chart("They differ.", grey=200)]
    assert body(api(world.examiner).get(address)) == frozen
    assert "They look alike." in desk.text(report)
    assert "Out of date" in desk.text(report)
    assert "has changed" in desk.refusal(world.examiner, report, "submit")
    desk.do(world.examiner, report, "update-findings")
    assert body(api(world.examiner).get(address)) != frozen
    assert "They differ." in desk.text(report)
    assert report.pictures.count() == 2, "an erasure has to find the earlier picture too"


def test_a_report_lists_every_exhibit_that_a_finding_rests_on(desk, world):
    report = desk.draft()
    charted, analysed = (add_exhibit(world.officer, world.case, kind="other", description=n) for n in "AB")
    desk.offers[:] = [replace(chart(), exhibits=lambda: [charted.pk])]
    world.exhibit, first = analysed, world.exhibit
    key = f"analysis-{(analysis := desk.analyse()).pk}"
    api(world.examiner).post(f"/api/analyses/{analysis.pk}/add-to-report/")
    assert set(report.exhibits.all()) == {first, analysed}
    desk.do(world.examiner, report, "choose-contents", findings=[key, "chart-1"], exhibits=[])
    assert set(report.exhibits.all()) == {charted, analysed}
    desk.do(world.examiner, report, "choose-contents", findings=["chart-1"], exhibits=[first.pk])
    assert set(report.exhibits.all()) == {first, charted}


def test_a_finding_that_changed_or_went_during_review_cannot_be_released(desk, world):
    desk.offers[:] = [chart()]
    report = desk.submitted()
    for offers, lapse in [
        ([chart("They differ.")], "changed"),
        ([replace(chart(), contributors=frozenset({world.supervisor.pk}))], "changed"),
        ([], "gone"),
    ]:
        desk.offers[:] = offers
        assert desk.review(report)["out_of_date"] == {"chart-1": lapse}
        for slug in ("approve", "release"):
            assert "update the report" in desk.refusal(world.supervisor, report, slug)
    assert "taken out" in desk.do(world.examiner, report, "update-findings")["warnings"][0]
    assert (report.state, report.sections.count()) == ("draft", 0)


def test_a_finding_whose_picture_alone_changed_is_out_of_date_too(desk, world):
    desk.offers[:] = [chart()]
    report = desk.submitted()
    desk.offers[:] = [chart(grey=200)]
    assert desk.review(report)["out_of_date"] == {"chart-1": "drifted"}
    assert "is out of date" in desk.refusal(world.supervisor, report, "release")
    desk.do(world.examiner, report, "update-findings")
    assert (report.state, desk.review(report)["out_of_date"]) == ("draft", {})


def test_a_stale_finding_is_released_only_knowingly_and_the_report_says_so(desk, world):
    analysis = desk.analyse()
    report = desk.submitted()
    desk.stale.add(analysis.pk)
    assert "Some findings are out of date" in pages(world.supervisor).get(report.get_absolute_url()).text
    assert "is out of date" in desk.refusal(world.supervisor, report, "release")
    desk.do(world.supervisor, report, "release", out_of_date=[report.sections.get().pk])
    assert "Out of date" in desk.text(report)
    assert "Out of date" in pages(world.officer).get(report.get_absolute_url()).text


def test_every_analysis_of_the_case_is_listed_in_review_and_in_print(desk, world):
    chosen = desk.analyse("Welcome result")
    desk.analyse("Unwelcome result")
    inputs = {"sample": {"values": [3]}}
    stopped = analyses.start(world.examiner, "trial.mean", world.exhibit, title="Stopped", inputs=inputs)
    analyses.cancel(world.examiner, stopped)
    report = desk.submitted(findings=[f"analysis-{chosen.pk}"])
    listed = [(one["title"], one["state"], one["section"]) for one in desk.review(report)["analyses"]]
    assert listed == [
        ("Welcome result", "done", "4.1"),
        ("Unwelcome result", "done", ""),
        ("Stopped", "cancelled", ""),
    ]
    desk.do(world.supervisor, report, "release")
    text = desk.text(report)
    assert "4.1 Welcome result" in text
    assert all(words in text for words in ("Unwelcome result", "Stopped", "Cancelled"))


def test_a_report_takes_only_its_own_cases_findings(desk, world):
    other = api(world.examiner).post("/api/cases/open/", {"title": "Another"}).json()["id"]
    key = f"analysis-{desk.analyse().pk}"
    offered = api(world.examiner).get(f"/api/cases/{world.case.pk}/findings/").json()["findings"]
    assert [one["key"] for one in offered] == [key]
    answer = api(world.examiner).post(
        f"/api/cases/{other}/draft-report/", {"question": "?", "findings": [key]}
    )
    assert list(answer.json()) == ["findings"]


WORDS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=30)


@given(WORDS, WORDS)
def test_a_change_spells_out_both_the_old_words_and_the_new(old, new):
    found = changes({"opinion": " ".join(old)}, {"opinion": " ".join(new)})
    assert bool(found) == (old != new)
    for change in found:
        for without, whole in (("added", old), ("removed", new)):
            assert "".join(words for verb, words in change.pieces if verb != without).split() == whole


def test_erasure_takes_every_version_and_every_picture_that_a_report_ever_held(desk, world):
    desk.offers[:] = [chart()]
    first = desk.released()
    second = Report.objects.get(pk=desk.do(world.examiner, first, "amend", amendment_reason="A slip.")["id"])
    for grey in (100, 200):
        desk.offers[:] = [chart(grey=grey)]
        desk.do(world.examiner, second, "update-findings")
    assert StoredFile.objects.filter(erased_at=None).count() == 4
    asked = api(world.officer).post(f"/api/cases/{world.case.pk}/request-erasure/", {"ground": "ordered"})
    approval = f"/api/erasures/{asked.json()['id']}/approve/"
    assert api(world.supervisor).post(approval, {"case_number": world.case.number}).status_code == 200
    assert not Report.objects.exists()
    assert not StoredFile.objects.filter(erased_at=None).exists()


def test_a_report_lists_the_exhibits_asked_about_and_those_added_since(desk, world):
    desk.request.exhibits.set([world.exhibit])
    later = add_exhibit(world.examiner, world.case, kind="handwriting", description="Dictated sample")
    assert set(desk.draft().exhibits.all()) == {world.exhibit, later}


def test_a_report_takes_the_picture_that_the_analysis_page_drew(desk, world):
    analysis = desk.analyse()
    files.keep_derived(pictures_source(analysis), "bars", b"<svg/>")
    assert files.read(desk.draft().pictures.get().file) == b"<svg/>"
