from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.health import Chore
from apps.audit.models import Entry
from apps.cases.models import Case, Exhibit, Person
from apps.gate import ADMINISTRATORS, SUPERVISORS, Gated
from apps.oversight import ledger, trail
from apps.portal.parts import MenuItem, Panel, Reading, Resource

AUDITORS = SUPERVISORS | ADMINISTRATORS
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


PARTS = [
    Chore(ledger.keep_head),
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
        columns=(WHAT, "at", WHO, ("details_in_brief", _("details"))),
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
