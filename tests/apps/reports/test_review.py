from unittest.mock import patch

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from apps.audit.models import Entry
from apps.cases import access
from apps.cases.models import Case, Standing
from apps.reports import drafting, printing, review
from apps.reports.models import Report
from intaglio.errors import BadInput
from tests.world import api, pages


def news(user):
    return " ".join(user.notifications.values_list("text", flat=True))


def test_a_new_report_starts_from_the_request_and_the_current_findings(desk, world):
    current, stale = desk.analyse(), desk.analyse()
    desk.stale.add(stale.pk)
    report = desk.draft()
    assert (report.request, report.question) == (desk.request, "Who wrote it?")
    assert list(report.exhibits.all()) == [world.exhibit]
    assert [section.analysis for section in report.sections.all()] == [current]
    assert [report.number, desk.draft().number] == [f"R-{world.case.pk:06d}-{place}" for place in (1, 2)]


def test_an_analysis_goes_into_the_open_draft_or_begins_one(desk, world):
    first, second = desk.analyse(), desk.analyse()
    client = pages(world.examiner)
    begun = client.post(f"/analyses/{first.pk}/add-to-report/")
    report = Report.objects.get()
    assert begun.url == f"/reports/{report.pk}/edit/"
    assert "The mean is 1.5." in client.get(begun.url).text
    for _ in range(2):
        assert client.post(f"/analyses/{second.pk}/add-to-report/").url == report.get_absolute_url()
    assert [section.analysis for section in report.sections.all()] == [first, second]


@pytest.mark.parametrize(("lacking", "cure"), [({"opinion": ""}, "opinion"), ({"exhibits": []}, "items")])
def test_an_incomplete_report_is_not_submitted(desk, world, lacking, cure):
    assert cure in desk.refusal(world.examiner, desk.draft(**lacking), "submit")


def test_release_answers_the_request_and_tells_the_officer(desk, world):
    report = desk.submitted()
    assert f"{report.number} is waiting" in news(world.supervisor)
    assert report.number in pages(world.supervisor).get("/").text
    desk.do(world.supervisor, report, "release")
    desk.request.refresh_from_db()
    assert desk.request.state == "answered"
    assert f"{report.number} is released" in news(world.officer)
    assert report.number in pages(world.officer).get("/").text
    assert list(review.queue_of(world.supervisor)) == []
    acts = Entry.objects.filter(subject_type="reports.report", subject_id=report.pk).order_by("pk")
    assert [entry.act for entry in acts] == ["drafted", "submitted", "released"]


def test_an_officer_sees_a_report_only_once_it_is_released_and_never_its_review(desk, world):
    desk.analyse()
    report = desk.submitted(title="Unseen title")
    desk.do(world.supervisor, report, "comment", text="Private doubt", about="opinion")
    officer = pages(world.officer)
    for address in ("/", "/reports/", "/cases/search/?q=unseen", world.case.get_absolute_url()):
        assert "Unseen title" not in officer.get(address).text
    assert officer.get(f"/api/reports/{report.pk}/pdf/").status_code == 404
    desk.do(world.supervisor, report, "release")
    page = officer.get(report.get_absolute_url()).text
    assert "The mean is 1.5." in page
    assert "Private doubt" not in page
    assert officer.get(f"/api/reports/{report.pk}/review/").status_code == 403


@pytest.mark.parametrize("part", ["author", "editor", "analyst", "analyst of a dropped finding", "submitter"])
def test_nobody_releases_a_report_to_which_they_contributed(desk, world, part):
    both = world.account("both", "examiner", "supervisor")
    access.admit(world.supervisor, world.case, both, Standing.MEMBER)
    desk.analyse(by=both if part.startswith("analyst") else None)
    words = {"title": "T", "question": "Q", "opinion": "O", "exhibits": [world.exhibit]}
    report = drafting.draft(both, world.case, **words) if part == "author" else desk.draft()
    if part == "editor":
        desk.do(both, report, "edit", opinion="Mine.")
    if part.endswith("finding"):
        desk.do(world.examiner, report, "choose-contents", findings=[])
    desk.do(both if part == "submitter" else world.examiner, report, "submit")
    for slug in ("approve", "release"):
        assert "You contributed" in desk.refusal(both, report, slug)
    assert list(review.queue_of(both)) == []
    assert list(review.queue_of(world.supervisor)) == [report]


def test_a_reviewer_may_come_from_another_unit(desk, world):
    desk.analyse(by=world.supervisor)
    report = desk.draft()
    assert "from another unit" in desk.do(world.examiner, report, "submit")["warnings"][0]
    access.add_member(world.supervisor, world.case, colleague=world.outsider, standing=Standing.REVIEWER)
    assert list(review.queue_of(world.outsider)) == [report]
    desk.do(world.outsider, report, "release")
    assert report.released_by == world.outsider


def test_a_supervisor_of_the_asking_unit_does_not_authorise_for_the_laboratory(desk, world):
    desk.request.laboratory = world.elsewhere
    desk.request.save()
    assert "Only a supervisor of Elsewhere" in desk.refusal(world.supervisor, desk.submitted(), "release")
    assert list(review.queue_of(world.supervisor)) == []


def test_a_returned_report_shows_its_comments_and_then_what_changed(desk, world):
    report = desk.submitted(opinion="The suspect certainly wrote it.")
    assert "Say what should change" in desk.refusal(world.supervisor, report, "return")
    desk.do(world.supervisor, report, "comment", text="Too <b>strong</b>.", about="opinion")
    desk.do(world.supervisor, report, "return")
    assert "was returned" in news(world.examiner)
    page = pages(world.examiner).get(report.get_absolute_url()).text
    assert page.index('id="opinion"') < page.index("Too &lt;b&gt;strong") < page.index('id="exhibits"')
    analysis = desk.analyse("A new mean")
    desk.do(world.examiner, report, "edit", opinion="The suspect possibly wrote it.")
    desk.do(world.examiner, report, "choose-contents", findings=[f"analysis-{analysis.pk}"])
    desk.do(world.examiner, report, "submit")
    seen = desk.review(report)
    opinion, finding = seen["changes"]
    assert seen["changed_since"] == "round 1"
    assert opinion["pieces"][1:3] == [["removed", "certainly "], ["added", "possibly "]]
    assert (finding["heading"], finding["pieces"][0][0]) == ("A new mean", "added")


@pytest.mark.parametrize(
    ("slug", "values"),
    [
        ("edit", {"opinion": "Otherwise."}),
        ("edit", {"inconclusive": True}),
        ("choose-contents", {"findings": []}),
        ("remark", {"remark": "Note this."}),
    ],
)
def test_an_edit_voids_an_approval(desk, world, slug, values):
    desk.analyse()
    report = desk.submitted()
    desk.do(world.supervisor, report, "approve")
    desk.do(world.examiner, report, "edit")
    assert report.state == "approved", "saving the same words is no edit"
    row = f"report-sections/{report.sections.get().pk}" if slug == "remark" else f"reports/{report.pk}"
    api(world.examiner).post(f"/api/{row}/{slug}/", values)
    assert "Draft" in desk.refusal(world.supervisor, report, "release")
    assert report.rounds.get().state == "voided"
    assert "voids the approval" in news(world.supervisor)


def test_a_release_falls_only_on_the_round_that_was_read(desk, world):
    report = desk.submitted()
    assert (
        f"/reports/{report.pk}/release/?round=1"
        in pages(world.supervisor).get(report.get_absolute_url()).text
    )
    desk.do(world.examiner, report, "edit", opinion="Something else.")
    desk.do(world.examiner, report, "submit")
    assert "Read it again" in desk.refusal(world.supervisor, report, "release", round=1)


def test_an_edit_while_the_pdf_is_being_set_stops_the_release(desk, world):
    report = desk.submitted()

    def edit_meanwhile(template, contents):
        drafting.edit(world.examiner, Report.objects.get(), opinion="Something else.")
        return b"%PDF"

    with patch.object(printing, "typeset", edit_meanwhile), pytest.raises(BadInput):
        review.release(world.supervisor, report, round=1)
    assert Report.objects.get().pdf is None


def test_an_item_described_anew_after_submission_stops_the_release(desk, world):
    report = desk.submitted()
    api(world.officer).post(f"/api/exhibits/{world.exhibit.pk}/edit/", {"description": "Another letter"})
    assert "details changed" in desk.refusal(world.supervisor, report, "release")
    assert [change["key"] for change in desk.review(report)["changes"]] == ["exhibits"]


def test_a_report_in_a_closed_case_is_not_released(desk, world):
    report = desk.submitted()
    Case.objects.update(state="closed")
    assert "Reopen" in desk.refusal(world.supervisor, report, "release")


def test_a_released_report_never_changes(desk, world):
    desk.analyse()
    report = desk.released()
    for slug in ("edit", "choose-contents", "update-findings", "submit", "discard"):
        assert "never changes" in desk.refusal(world.examiner, report, slug)
    for slug in ("return", "approve", "release"):
        assert "never changes" in desk.refusal(world.supervisor, report, slug)
    remark = f"/api/report-sections/{report.sections.get().pk}/remark/"
    assert api(world.examiner).post(remark, {"remark": "Later"}).status_code == 400
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        Report.objects.update(opinion="Otherwise.")
    api(world.officer).post(f"/api/exhibits/{world.exhibit.pk}/edit/", {"description": "Another letter"})
    assert "Another letter" not in pages(world.officer).get(report.get_absolute_url()).text


def test_an_amendment_is_a_new_version_that_names_the_one_it_replaces(desk, world):
    desk.analyse()
    first = desk.released()
    original = desk.pdf(f"reports/{first.pk}/pdf")
    second = Report.objects.get(pk=desk.do(world.examiner, first, "amend", amendment_reason="A slip.")["id"])
    assert "already amends" in desk.refusal(world.examiner, first, "amend", amendment_reason="Again")
    desk.do(world.examiner, second, "edit", opinion="It is not so.")
    desk.do(world.examiner, second, "submit")
    assert desk.review(second)["changed_since"] == first.number
    assert second.number not in pages(world.officer).get(first.get_absolute_url()).text
    desk.do(world.supervisor, second, "release")
    text = desk.text(second)
    assert second.number == f"{first.number}-v2"
    assert f"replaces {first.number} of" in text
    assert "A slip." in text
    assert "The mean is 1.5." in text
    assert desk.pdf(f"reports/{first.pk}/pdf") == original
    assert "no longer to be relied on" in pages(world.officer).get(first.get_absolute_url()).text
    assert f"It replaces {first.number}." in news(world.officer)


def test_a_discarded_amendment_makes_room_for_another(desk, world):
    first = desk.released()
    second = Report.objects.get(pk=desk.do(world.examiner, first, "amend", amendment_reason="A slip.")["id"])
    desk.do(world.examiner, second, "discard")
    assert desk.do(world.examiner, first, "amend", amendment_reason="A slip.")["version"] == 3


def test_queries_do_not_grow_with_reports_comments_or_analyses(desk, world):
    report = desk.submitted(findings=[])
    clients = [pages(user) for user in (world.examiner, world.supervisor)]

    def queries():
        desk.submitted(findings=[])
        desk.analyse()
        desk.do(world.supervisor, report, "comment", text="Hm.")
        with CaptureQueriesContext(connection) as made:
            for address in ("/", "/reports/", "/api/reports/", report.get_absolute_url()):
                assert {client.get(address).status_code for client in clients} == {200}
        return len(made)

    queries()
    assert queries() == queries()
