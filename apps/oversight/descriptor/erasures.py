from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.analyses.health import Chore
from apps.cases.descriptor.casework import CASE_NUMBER
from apps.cases.models import Case
from apps.cases.wording import begun_in_a_case
from apps.gate import SUPERVISORS, Right
from apps.oversight import erasing, forms, retention, sweeping
from apps.oversight.models import Erasure
from apps.portal.parts import Action, Listing, MenuItem, Panel, Resource

PARTS = [
    Chore(erasing.finish_erasures),
    Chore(sweeping.sweep_hourly),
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
        empty=begun_in_a_case(_("An erasure is asked for on the page of a case, under “More”.")),
    ),
    Panel(on=Case, template="oversight/retention.html", context=retention.standing, order=1),
    Panel(on=Erasure, template="oversight/erasure.html", context=retention.at_stake),
    Action(
        on=Erasure,
        slug="approve",
        title=_("Approve and erase"),
        intro=_(
            "This destroys the case's people, exhibits, files, analyses and reports, and all that was derived from "
            "them. A file that another case also holds is kept for that case. Any copy of the database "
            "from before an upgrade is deleted too. It cannot be undone."
        ),
        done=_("The case has been erased."),
        form=forms.ConfirmErasureForm,
        service=retention.approve_erasure,
        offered=lambda user, erasure: erasure.is_undecided and user != erasure.requested_by,
        button="main",
    ),
    Action(
        on=Erasure,
        slug="refuse",
        title=_("Refuse"),
        service=retention.refuse_erasure,
        offered=lambda user, row: row.is_undecided,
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
        columns=(CASE_NUMBER, "ground", "requested_by", "requested_at"),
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
