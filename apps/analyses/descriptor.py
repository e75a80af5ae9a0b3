from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.analyses import health, queue, services, showing
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.gate import EXAMINERS, LABORATORY
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource, Route

PARTS = [
    health.Chore(queue.sweep),
    health.Chore(health.forget_silent_workers),
    Route(path("healthz", health.healthz, name="healthz")),
    MenuItem(
        title=_("Analyses"), route="analysis-list", icon="activity", group="work", roles=LABORATORY, order=40
    ),
    Resource(
        model=Analysis,
        slug="analyses",
        fields=(
            *(
                "case",
                "title",
                "subject_type",
                "subject_id",
                "method",
                "method_version",
                "release",
                "reason",
                "repeats",
            ),
            *("requested_by", "requested_at", "state", "progress", "step", "finished_at", "failure"),
        ),
        detail_fields=("parameters", "input_hashes", "is_recomputable", "result"),
        columns=("title", ("case.number", _("case")), "state", "requested_by", "requested_at"),
        facts=(
            "state",
            "requested_by",
            "requested_at",
            "finished_at",
            "reason",
            "repeats",
            "method",
            "method_version",
            "release",
        ),
        filters=("state", "case", "requested_by"),
        related=("case", "requested_by"),
        roles=LABORATORY,
        empty=_("Analyses are started from a case, or from reference material."),
        template="analyses/detail.html",
        context=showing.page,
    ),
    Action(
        on=Analysis,
        slug="cancel",
        title=_("Cancel"),
        service=services.cancel,
        offered=lambda user, analysis: analysis.is_pending,
        at_once=True,
        button="none",
    ),
    Action(
        on=Analysis,
        slug="retry",
        title=_("Try again"),
        service=services.retry,
        offered=lambda user, analysis: analysis.state in ("failed", "cancelled"),
        at_once=True,
    ),
    Action(
        on=Analysis,
        slug="repeat",
        title=_("Compute again from the same inputs"),
        service=services.repeat,
        offered=lambda user, analysis: analysis.state == "done" and analysis.is_recomputable,
        at_once=True,
        button="more",
    ),
    Reading(
        on=Analysis, slug="progress", title=_("Progress"), read=showing.progress, button="none", logged=""
    ),
    Reading(on=Analysis, slug="finding", title=_("The result in words"), read=showing.finding, button="none"),
    Reading(
        on=Analysis,
        slug="picture/<slug:name>",
        title=_("A picture of the result"),
        read=showing.picture,
        logged="",
    ),
    Listing(
        on=Case,
        title=_("Analyses"),
        rows=lambda user, case: case.analyses.all(),
        columns=("title", "state", "requested_at"),
        more="case",
        roles=LABORATORY,
        order=70,
    ),
    Listing(
        on=None,
        title=_("Your latest analyses"),
        rows=lambda user, row: Analysis.objects.filter(requested_by=user),
        columns=("title", "state", "requested_at"),
        more="state=",
        roles=EXAMINERS,
        order=50,
    ),
]
