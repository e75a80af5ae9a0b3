"""What people ask for in a case: to be let in, and to have exhibits examined."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Unit, User
from apps.cases.models.cases import Case, CaseContent, admits_rule
from apps.cases.models.exhibits import Exhibit
from apps.gate import (
    CASEWORKERS,
    NO_ROWS,
    SUPERVISORS,
    Right,
    Viewer,
)


class AccessRequest(CaseContent):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        GRANTED = "granted", _("Granted")
        REFUSED = "refused", _("Refused")

    case = models.ForeignKey(Case, models.CASCADE, related_name="access_requests")
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("asked by"))
    asked_at = models.DateTimeField(_("asked"), default=timezone.now)
    reason = models.TextField(_("reason"), help_text=_("Why you need to see this case. It goes on record."))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, db_index=True)
    decided_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )

    class Meta:
        verbose_name = _("request for access")
        verbose_name_plural = _("requests for access")
        constraints = [
            models.UniqueConstraint(
                fields=["case", "asked_by"], condition=Q(state="waiting"), name="one_waiting_request"
            )
        ]

    def __str__(self) -> str:
        return _("Access to %(case)s") % {"case": self.case.number}

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        own = Q(asked_by=user.pk) if right is Right.VIEW and user.holds(CASEWORKERS) else NO_ROWS
        return admits_rule(user, "case") | own


class ExaminationRequest(CaseContent):
    class Urgency(models.TextChoices):
        ROUTINE = "routine", _("Routine")
        URGENT = "urgent", _("Urgent")
        IN_CUSTODY = "in_custody", _("Person in custody")

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        ASSIGNED = "assigned", _("Assigned")
        ANSWERED = "answered", _("Answered")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    case = models.ForeignKey(Case, models.CASCADE, related_name="requests", verbose_name=_("case"))
    question = models.TextField(_("question"), help_text=_("What you need the laboratory to answer."))
    exhibits = models.ManyToManyField(
        Exhibit, blank=True, related_name="requests", verbose_name=_("exhibits")
    )
    urgency = models.CharField(_("urgency"), max_length=12, choices=Urgency, default=Urgency.ROUTINE)
    due_on = models.DateField(_("due"), null=True, blank=True)
    laboratory = models.ForeignKey(Unit, models.PROTECT, related_name="+", verbose_name=_("laboratory"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, db_index=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    requested_at = models.DateTimeField(_("requested"), default=timezone.now)
    examiner = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("examiner")
    )

    class Meta:
        verbose_name = _("request for examination")
        verbose_name_plural = _("requests for examination")

    def __str__(self) -> str:
        return self.summary

    @property
    def summary(self) -> str:
        return Truncator(self.question).chars(90)

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.WAITING, self.State.ASSIGNED)

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        """The supervisors of the laboratory that is asked see the request, wherever the case belongs."""
        asked = right in (Right.VIEW, Right.SUPERVISE) and user.holds(SUPERVISORS)
        return super().allowed(user, right) | (Q(laboratory=user.unit_id) if asked else NO_ROWS)
