from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case, ExaminationRequest
from apps.cases.wording import begun_in_a_case
from apps.gate import CASEWORKERS, Role
from apps.portal.parts import Listing, MenuItem, Reading, Resource
from apps.reports import showing
from apps.reports.models import Report, ReportSection

State = Report.State
NUMBER = ("number", _("number"))
DUE = ("request.due_on", _("due"))
IN_A_CASE = ("title", NUMBER, "state", "released_at")

PARTS = [
    MenuItem(
        title=_("Reports"),
        route="report-list",
        icon="file-earmark-text",
        group="work",
        roles=CASEWORKERS,
        order=45,
    ),
    Resource(
        model=Report,
        slug="reports",
        fields=(
            *("number", "case", "request", "laboratory", "version", "replaces", "amendment_reason", "state"),
            *("title", "question", "opinion", "inconclusive", "deviations", "author", "drafted_at"),
            *("released_by", "released_at", "pdf", "is_sealed"),
        ),
        detail_fields=("exhibits", "contributors", "printed"),
        columns=("title", NUMBER, "state", "author", "released_at"),
        facts=(
            "state",
            "request",
            "laboratory",
            "author",
            "drafted_at",
            "released_by",
            "released_at",
            "replaces",
        ),
        filters=("state", "case", "request", "author"),
        related=("author", "request"),
        empty=begun_in_a_case(
            _("An examiner drafts a report from a case. Officers see it here once it is released.")
        ),
        template="reports/report.html",
        context=showing.page,
    ),
    Resource(
        model=ReportSection,
        slug="report-sections",
        fields=("report", "key", "title", "analysis", "remark", "frozen_at"),
        detail_fields=("finding",),
        filters=("report",),
        ordering="pk",
        pages=False,
    ),
    Reading(
        on=ReportSection,
        slug="picture/<slug:name>",
        title=_("A picture in a report"),
        read=showing.picture,
        logged="",
    ),
    Reading(
        on=Report,
        slug="pdf",
        title=_("Download the PDF"),
        read=showing.released_pdf,
        offered=lambda user, report: report.state == State.RELEASED,
        logged="downloaded",
        button="main",
    ),
    Listing(
        on=Case,
        title=_("Reports"),
        rows=lambda user, case: case.reports.all(),
        columns=IN_A_CASE,
        more="case",
        order=5,
    ),
    Listing(
        on=ExaminationRequest,
        title=_("Reports"),
        rows=lambda user, request: request.reports.all(),
        columns=IN_A_CASE,
        order=5,
    ),
    Listing(
        on=None,
        title=_("Released reports"),
        rows=lambda user, row: (
            Report.objects.filter(state=State.RELEASED)
            .exclude(amendments__state=State.RELEASED)
            .order_by("-released_at")
        ),
        columns=("title", NUMBER, "released_at"),
        more="state=released",
        roles=frozenset({Role.OFFICER}),
        order=25,
    ),
]
