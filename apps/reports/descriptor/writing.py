from typing import Any

from django.apps import apps
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.cases.models import Case, CaseContent, ExaminationRequest, LaboratoryContent
from apps.gate import EXAMINERS, Right
from apps.portal.parts import Action, Listing, Outcome, Reading
from apps.reports import drafting, forms, sections, showing
from apps.reports.descriptor.reading import DUE, NUMBER
from apps.reports.models import Report, ReportSection
from intaglio.errors import BadInput

State = Report.State
STAND_INS = [
    model
    for model in apps.get_models()
    if issubclass(model, LaboratoryContent)
    and any(field.one_to_one and field.name == "analysis" for field in model._meta.fields)
]
"""Rows whose page stands in for that of their one analysis."""
FINDINGS = [
    model for model in apps.get_models() if issubclass(model, CaseContent) and hasattr(model, "finding_key")
]
"""Rows that are findings themselves. `finding_key` names their `Offer`, and is empty while there is none."""


def _add_finding(user: User, row: Any) -> Outcome:
    if not row.finding_key:
        raise BadInput(gettext("There is no finding here that a report can carry."))
    return drafting.add_findings(user, Case.objects.get(pk=row.scope().case_id), [row.finding_key])


PARTS = [
    Action(
        on=Case,
        slug="draft-report",
        title=_("Draft a report"),
        submit=_("Save the draft"),
        right=Right.EXAMINE,
        form=forms.DraftForm,
        service=drafting.draft,
        stoppable=True,
    ),
    Reading(
        on=Case,
        slug="findings",
        title=_("The findings that a report can take"),
        right=Right.EXAMINE,
        read=showing.findings_on_offer,
        button="none",
    ),
    Action(
        on=ExaminationRequest,
        slug="draft-report",
        title=_("Draft the report"),
        submit=_("Save the draft"),
        right=Right.EXAMINE,
        form=forms.AnswerForm,
        service=drafting.draft_answer,
        stoppable=True,
        offered=lambda user, asked: (
            asked.is_pending and not asked.reports.filter(state__in=Report.OPEN).exists()
        ),
        button="main",
    ),
    Action(
        on=Analysis,
        slug="add-to-report",
        title=_("Put in the report"),
        right=Right.EXAMINE,
        service=drafting.add_analysis,
        offered=lambda user, analysis: sections.is_offered(analysis),
        at_once=True,
    ),
    *(
        Action(
            on=model,
            slug="add-to-report",
            title=_("Put in the report"),
            right=Right.EXAMINE,
            service=lambda user, row: drafting.add_analysis(user, row.analysis),
            offered=lambda user, row: sections.is_offered(row.analysis),
            at_once=True,
        )
        for model in STAND_INS
    ),
    *(
        Action(
            on=model,
            slug="add-to-report",
            title=_("Put in the report"),
            right=Right.EXAMINE,
            service=_add_finding,
            offered=lambda user, row: bool(row.finding_key),
            at_once=True,
        )
        for model in FINDINGS
    ),
    Action(
        on=Report,
        slug="submit",
        title=_("Submit for review"),
        done=_("The report is with the supervisors. You are told when it is returned or released."),
        right=Right.EXAMINE,
        service=drafting.submit,
        offered=lambda user, report: report.state in Report.WITH_EXAMINER,
        at_once=True,
        button="main",
    ),
    Action(
        on=Report,
        slug="edit",
        title=_("Edit the report"),
        right=Right.EXAMINE,
        form=forms.EditForm,
        service=drafting.edit,
        offered=lambda user, report: report.is_open,
        edits=True,
        template="reports/edit.html",
        context=lambda user, report: {"report": report, "findings": report.sections.all()},
    ),
    Action(
        on=Report,
        slug="choose-contents",
        title=_("Findings and items"),
        submit=_("Save"),
        right=Right.EXAMINE,
        form=forms.ContentsForm,
        service=drafting.choose,
        stoppable=True,
        offered=lambda user, report: report.is_open,
        template="reports/edit.html",
        context=lambda user, report: {"report": report},
    ),
    Action(
        on=Report,
        slug="update-findings",
        title=_("Update the findings"),
        right=Right.EXAMINE,
        service=drafting.update_findings,
        stoppable=True,
        at_once=True,
        button="none",
    ),
    Action(
        on=ReportSection,
        slug="remark",
        title=_("Remark on a finding"),
        right=Right.EXAMINE,
        form=forms.RemarkForm,
        service=drafting.remark_on,
        edits=True,
        template="reports/edit.html",
        context=lambda user, section: {"report": section.report, "findings": [section]},
    ),
    Reading(
        on=Report,
        slug="draft",
        title=_("Preview the PDF"),
        right=Right.CHANGE,
        read=showing.draft_pdf,
        offered=lambda user, report: report.is_open,
        logged="downloaded",
    ),
    Action(
        on=Report,
        slug="discard",
        title=_("Discard the draft"),
        intro=_("It stays on record in the laboratory, but can no longer be edited or released."),
        right=Right.EXAMINE,
        service=drafting.discard,
        offered=lambda user, report: report.state in Report.WITH_EXAMINER,
        button="more",
    ),
    Action(
        on=Report,
        slug="amend",
        title=_("Amend"),
        intro=_("This report stays as it is. A new version names it, and replaces it once it is released."),
        submit=_("Draft the new version"),
        right=Right.EXAMINE,
        form=forms.AmendmentForm,
        service=drafting.begin_amendment,
        offered=lambda user, report: (
            report.state == State.RELEASED and not report.amendments.exclude(state=State.DISCARDED).exists()
        ),
    ),
    Listing(
        on=None,
        title=_("Your reports in progress"),
        rows=lambda user, row: Report.objects.filter(state__in=Report.OPEN, contributors=user),
        columns=("title", NUMBER, "state", DUE),
        more="state=",
        roles=EXAMINERS,
        order=25,
    ),
]
