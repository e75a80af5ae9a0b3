from unittest.mock import patch

import pypdfium2
import pytest

from apps.analyses import services as analyses
from apps.analyses.findings import Offers
from apps.cases import examinations
from apps.portal import parts
from apps.reports.models import Report
from tests.trial import trial_kind
from tests.world import api, body, work


class Desk:
    """A case with an assigned request, worked on through the API."""

    def __init__(self, world):
        self.world = world
        self.stale, self.offers = set(), []
        self.request = examinations.request_examination(world.officer, world.case, question="Who wrote it?")
        examinations.assign(world.supervisor, self.request, examiner=world.examiner)

    def analyse(self, title="A mean", by=None):
        inputs = {"sample": {"values": [1, 2]}}
        analysis = analyses.start(
            by or self.world.examiner, "trial.mean", self.world.exhibit, title=title, inputs=inputs
        )
        work()
        return analysis

    def draft(self, **values):
        address = f"/api/cases/{self.world.case.pk}/draft-report/"
        answer = api(self.world.examiner).post(address, {"opinion": "It is so."} | values)
        assert answer.status_code == 200, answer.json()
        return Report.objects.get(pk=answer.json()["id"])

    def do(self, user, report, slug, **values):
        answer = api(user).post(f"/api/reports/{report.pk}/{slug}/", values)
        assert answer.status_code == 200, answer.json()
        report.refresh_from_db()
        return answer.json()

    def refusal(self, user, report, slug, **values):
        answer = api(user).post(f"/api/reports/{report.pk}/{slug}/", values)
        assert answer.status_code == 400
        return str(answer.json())

    def submitted(self, **values):
        report = self.draft(**values)
        self.do(self.world.examiner, report, "submit")
        return report

    def released(self, **values):
        report = self.submitted(**values)
        self.do(self.world.supervisor, report, "release")
        return report

    def review(self, report):
        return api(self.world.supervisor).get(f"/api/reports/{report.pk}/review/").json()

    def pdf(self, address):
        answer = api(self.world.examiner).get(f"/api/{address}/")
        assert answer["Content-Type"] == "application/pdf", answer.json()
        return body(answer)

    def pages(self, address):
        """The text of each page, as another library reads it."""
        document = pypdfium2.PdfDocument(self.pdf(address))
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]

    def text(self, report):
        return " ".join(self.pages(f"reports/{report.pk}/{'pdf' if report.pdf_id else 'draft'}"))


@pytest.fixture
def desk(world):
    desk = Desk(world)
    with trial_kind(is_stale=lambda analysis: analysis.pk in desk.stale):
        everything = (*parts._all_parts(), Offers(lambda case: desk.offers))
        with patch.object(parts, "_all_parts", lambda: everything):
            yield desk
