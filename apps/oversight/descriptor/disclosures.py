from django.utils.translation import gettext_lazy as _

from apps.analyses.health import Chore
from apps.cases.descriptor.casework import CASE_NUMBER
from apps.cases.models import Case
from apps.gate import LABORATORY, SUPERVISORS, Right
from apps.oversight import disclosing, forms, withholding
from apps.oversight.models import Disclosure
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource
from apps.reports.models import Report

PARTS = [
    Chore(disclosing.nudge_overdue),
    MenuItem(
        title=_("Disclosures"),
        route="disclosure-list",
        icon="box-seam",
        group="oversight",
        roles=LABORATORY,
        order=70,
    ),
    Action(
        on=Report,
        slug="disclose",
        title=_("Ask for a disclosure bundle"),
        intro=_(
            "A bundle lets an outside expert check the exhibits and compute every result again. "
            "A supervisor approves it first."
        ),
        right=Right.VIEW,
        form=forms.DisclosureForm,
        service=disclosing.request_disclosure,
        offered=lambda user, report: (
            report.state == Report.State.RELEASED and disclosing.may_request(user, report)
        ),
        button="more",
    ),
    Resource(
        model=Disclosure,
        slug="disclosures",
        fields=(
            "case",
            "report",
            "recipient",
            "purpose",
            "state",
            "requested_by",
            "requested_at",
            "decided_by",
            "decided_at",
            "withheld",
            "withheld_because",
            "failure",
            "bundle",
        ),
        columns=("recipient", CASE_NUMBER, "state", "requested_at"),
        facts=(
            "state",
            "report",
            "recipient",
            "purpose",
            "requested_by",
            "requested_at",
            "decided_by",
            "decided_at",
            "withheld_because",
            "bundle",
        ),
        filters=("state", "case"),
        related=("case",),
        roles=LABORATORY,
        empty=_("A disclosure bundle is asked for on the page of a released report, under “More”."),
        template="oversight/disclosure.html",
        context=withholding.contents,
    ),
    Action(
        on=Disclosure,
        slug="approve",
        title=_("Approve"),
        intro=_(
            "Everything is disclosed unless you tick it. With a file go all pictures of it, in the report and in "
            "the inputs of analyses. The report's words and what was measured on the file are still disclosed."
        ),
        right=Right.SUPERVISE,
        form=forms.WithholdForm,
        service=disclosing.approve,
        offered=lambda user, row: row.is_undecided,
        button="main",
    ),
    Action(
        on=Disclosure,
        slug="refuse",
        title=_("Refuse"),
        right=Right.SUPERVISE,
        service=disclosing.refuse,
        offered=lambda user, row: row.is_undecided,
        at_once=True,
    ),
    Action(
        on=Disclosure,
        slug="cancel",
        title=_("Cancel"),
        done=_("The bundle is no longer being put together. Approve it again, or refuse it."),
        right=Right.SUPERVISE,
        service=disclosing.cancel,
        offered=lambda user, row: row.state == Disclosure.State.QUEUED,
        at_once=True,
    ),
    Reading(
        on=Disclosure,
        slug="contents",
        title=_("What can be withheld"),
        read=withholding.contents,
        button="none",
    ),
    Reading(
        on=Disclosure,
        slug="progress",
        title=_("Progress"),
        read=lambda user, disclosure: {"state": disclosure.state},
        button="none",
        logged="",
    ),
    Reading(
        on=Disclosure,
        slug="bundle",
        title=_("Download the bundle"),
        read=disclosing.download,
        offered=lambda user, disclosure: disclosure.bundle_id is not None,
        button="main",
        logged="",
    ),
    Listing(
        on=Case,
        title=_("Disclosures"),
        rows=lambda user, case: case.disclosures.all(),
        columns=("recipient", "state", "requested_at"),
        roles=LABORATORY,
        order=85,
    ),
    Listing(
        on=None,
        title=_("Disclosures to approve"),
        rows=lambda user, row: Disclosure.objects.filter(state="waiting"),
        columns=("recipient", CASE_NUMBER, "requested_at"),
        more="state=waiting",
        roles=SUPERVISORS,
        order=43,
    ),
]
