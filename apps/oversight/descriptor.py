from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.health import Chore
from apps.analyses.models import Worker
from apps.audit.models import Entry
from apps.cases.models import Case, Exhibit, Person
from apps.gate import ADMINISTRATORS, LABORATORY, SUPERVISORS, Gated, Right
from apps.oversight import bundling, disclosing, erasing, forms, ledger, retention, system, trail
from apps.oversight.models import Disclosure, Erasure
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource
from apps.reports.models import Report

AUDITORS = SUPERVISORS | ADMINISTRATORS
CASE_NUMBER = ("case.number", _("case"))
WHAT, WHO, DETAILS = ("what", _("what")), ("who", _("who")), ("details_in_words", _("details"))


def _trail_link(model: type[Gated]) -> Panel:
    def context(user: User, row: Any) -> dict[str, str] | None:
        own_unit = row.scope().unit_id == user.unit_id
        return {"query": f"{model._meta.model_name}={getattr(row, 'number', row.pk)}"} if own_unit else None

    return Panel(
        on=model,
        template="oversight/trail_link.html",
        context=context,
        roles=SUPERVISORS,
        side=True,
        order=90,
    )


def _contents(user: User, disclosure: Disclosure) -> dict[str, Any]:
    return {"items": [(item, item.key in disclosure.withheld) for item in bundling.items(disclosure)]}


def _is_undecided(user: User, row: Disclosure | Erasure) -> bool:
    return row.state in ("waiting", "failed")


TRAIL = [
    Chore(ledger.keep_head),
    Chore(erasing.finish_erasures),
    MenuItem(
        title=_("Audit trail"),
        route="entry-list",
        icon="journal-check",
        group="oversight",
        roles=AUDITORS,
        order=60,
    ),
    Resource(
        model=Entry,
        slug="audit",
        fields=(
            "at",
            "actor",
            "who",
            "act",
            "subject_type",
            "subject_id",
            "case_id",
            "exhibit_id",
            "details_text",
            "details_digest",
            "hash",
        ),
        columns=(WHAT, "at", WHO, ("case_number", _("case")), ("details_in_brief", _("details"))),
        facts=("at", WHO, WHAT, ("subject", _("record")), ("case_number", _("case")), DETAILS, "id", "hash"),
        filters=trail.TrailFilters,
        related=("actor", "details"),
        roles=AUDITORS,
        intro=_(
            "Who did what, and when. Each entry is chained to the one before by its hash, and none can be changed."
        ),
    ),
    Reading(
        on=Entry,
        slug="export",
        title=_("Export what is listed"),
        roles=AUDITORS,
        form=trail.ExportForm,
        read=trail.export,
        logged="exported",
    ),
    *map(_trail_link, (Case, Exhibit, Person)),
]

RETENTION = [
    MenuItem(
        title=_("Erasures"),
        route="erasure-list",
        icon="eraser",
        group="oversight",
        roles=SUPERVISORS,
        order=80,
    ),
    Action(
        on=Case,
        slug="retention",
        title=_("Review date and legal hold"),
        right=Right.SUPERVISE,
        form=forms.RetentionForm,
        service=retention.set_retention,
        offered=lambda user, case: case.state != Case.State.ERASED,
        edits=True,
        button="more",
    ),
    Action(
        on=Case,
        slug="request-erasure",
        title=_("Ask for the case to be erased"),
        intro=_("Nothing is erased until a supervisor other than you approves."),
        right=Right.VIEW,
        form=forms.ErasureForm,
        service=retention.request_erasure,
        offered=retention.may_request,
        button="more",
    ),
    Resource(
        model=Erasure,
        slug="erasures",
        fields=("case", "ground", "state", "requested_by", "requested_at", "decided_by", "decided_at"),
        detail_fields=("erased_files",),
        columns=(CASE_NUMBER, "ground", "state", "requested_by", "requested_at"),
        facts=(
            "state",
            "ground",
            "requested_by",
            "requested_at",
            "decided_by",
            "decided_at",
            ("file_count", _("files destroyed")),
        ),
        filters=("state", "case"),
        related=("case", "requested_by"),
        empty=_("An erasure is asked for on the page of a case, under “More”."),
    ),
    Panel(on=Case, template="oversight/retention.html", context=retention.standing, order=1),
    Panel(on=Erasure, template="oversight/erasure.html", context=retention.at_stake),
    Action(
        on=Erasure,
        slug="approve",
        title=_("Approve and erase"),
        intro=_(
            "This destroys the case's people, exhibits, files, analyses and reports, and all that was derived from "
            "them. A file that another case also holds is kept for that case. It cannot be undone."
        ),
        done=_("The case has been erased."),
        form=forms.ConfirmErasureForm,
        service=retention.approve_erasure,
        offered=lambda user, erasure: _is_undecided(user, erasure) and user != erasure.requested_by,
        button="main",
    ),
    Action(
        on=Erasure,
        slug="refuse",
        title=_("Refuse"),
        service=retention.refuse_erasure,
        offered=_is_undecided,
        at_once=True,
    ),
    Listing(
        on=Case,
        title=_("Erasure"),
        rows=lambda user, case: case.erasures.all(),
        columns=("ground", "state", "requested_by", "decided_by"),
        order=5,
    ),
    Listing(
        on=None,
        title=_("Erasures to decide"),
        rows=lambda user, row: Erasure.objects.filter(state="waiting"),
        more="state=waiting",
        roles=SUPERVISORS,
        order=44,
    ),
    Listing(
        on=None,
        title=_("Due for retention review"),
        rows=lambda user, row: (
            Case.objects.filter(review_on__lte=timezone.localdate(), unit=user.unit_id)
            .exclude(state=Case.State.ERASED)
            .order_by("review_on")
        ),
        columns=("title", ("number", _("number")), "review_on", "legal_hold"),
        more="review_due=true",
        roles=SUPERVISORS,
        order=45,
    ),
]

DISCLOSURE = [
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
        context=_contents,
    ),
    Action(
        on=Disclosure,
        slug="approve",
        title=_("Approve"),
        intro=_(
            "Everything is disclosed unless you tick it. "
            "An analysis's frozen input may hold pictures cut from a file: withhold both."
        ),
        right=Right.SUPERVISE,
        form=forms.WithholdForm,
        service=disclosing.approve,
        offered=_is_undecided,
        button="main",
    ),
    Action(
        on=Disclosure,
        slug="refuse",
        title=_("Refuse"),
        right=Right.SUPERVISE,
        service=disclosing.refuse,
        offered=_is_undecided,
        at_once=True,
    ),
    Reading(on=Disclosure, slug="contents", title=_("What can be withheld"), read=_contents, button="none"),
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
        roles=LABORATORY,
        order=85,
    ),
    Listing(
        on=None,
        title=_("Disclosures to approve"),
        rows=lambda user, row: Disclosure.objects.filter(state="waiting"),
        more="state=waiting",
        roles=SUPERVISORS,
        order=43,
    ),
]

SYSTEM = [
    MenuItem(
        title=_("System"),
        route="worker-status",
        icon="hdd-stack",
        group="oversight",
        roles=ADMINISTRATORS,
        order=90,
    ),
    Resource(
        model=Worker,
        slug="workers",
        fields=("name", "queue", "seen_at"),
        columns=("name", "queue", "seen_at"),
        roles=ADMINISTRATORS,
        pages=False,
    ),
    Reading(
        on=Worker,
        slug="status",
        title=_("Workers, queues and storage"),
        roles=ADMINISTRATORS,
        read=system.status,
        template="oversight/system.html",
    ),
]

PARTS = [*SYSTEM, *TRAIL, *RETENTION, *DISCLOSURE]
