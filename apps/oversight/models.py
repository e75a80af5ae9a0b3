from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cases.models import Case, LaboratoryContent, case_rule
from apps.documents.models import StoredFile
from apps.gate import CASEWORKERS, NO_ROWS, Gated, Right, Scope, Viewer
from apps.reports.models import Report


class Disclosure(LaboratoryContent):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for approval")
        QUEUED = "queued", _("Being put together")
        DONE = "done", _("Ready")
        FAILED = "failed", _("Failed")
        REFUSED = "refused", _("Refused")

    case = models.ForeignKey(Case, models.CASCADE, related_name="disclosures", verbose_name=_("case"))
    report = models.ForeignKey(Report, models.CASCADE, related_name="disclosures", verbose_name=_("report"))
    recipient = models.CharField(_("for whom"), max_length=200, help_text=_("The court, counsel or expert."))
    purpose = models.TextField(_("why"), help_text=_("The order or request that it answers."))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, db_index=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    requested_at = models.DateTimeField(_("requested"), default=timezone.now)
    decided_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )
    decided_at = models.DateTimeField(_("decided"), null=True)
    withheld = models.JSONField(default=list)
    """The keys of the items left out."""
    withheld_because = models.TextField(
        _("why items are withheld"), blank=True, help_text=_("The recipient is told this reason.")
    )
    nudged_at = models.DateTimeField(null=True)
    failure = models.TextField(_("why it failed"), blank=True)
    bundle = models.ForeignKey(
        StoredFile, models.PROTECT, null=True, related_name="+", verbose_name=_("SHA-256 of the bundle")
    )

    class Meta:
        verbose_name = _("disclosure")
        verbose_name_plural = _("disclosures")

    def __str__(self) -> str:
        return _("Disclosure of %(report)s") % {"report": self.report.number}

    @property
    def is_undecided(self) -> bool:
        return self.state in (self.State.WAITING, self.State.FAILED)


class Erasure(Gated):
    """Holds no case content, so that it can stay as the record of what was destroyed."""

    class Ground(models.TextChoices):
        NO_LONGER_NEEDED = "no_longer_needed", _("No longer needed for its purpose")
        ORDERED = "ordered", _("Ordered by a court or supervisory authority")
        SUBJECT = "subject", _("Asked for by a person in the case")
        UNLAWFUL = "unlawful", _("Recorded in error or unlawfully")

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for approval")
        DONE = "done", _("Erased")
        REFUSED = "refused", _("Refused")

    case = models.ForeignKey(Case, models.PROTECT, related_name="erasures", verbose_name=_("case"))
    ground = models.CharField(_("ground"), max_length=20, choices=Ground)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING, db_index=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    requested_at = models.DateTimeField(_("requested"), default=timezone.now)
    decided_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )
    decided_at = models.DateTimeField(_("decided"), null=True)
    erased_files = models.JSONField(default=list)
    """Their hashes."""
    erased_searches = models.JSONField(default=list)
    """The numbers of audit entries outside the case whose search terms were erased with it."""

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erasures")
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="done", decided_by=models.F("requested_by")),
                name="erasure_takes_two_people",
            ),
            models.UniqueConstraint(
                fields=["case"], condition=~Q(state="refused"), name="one_erasure_a_case"
            ),
        ]

    def __str__(self) -> str:
        return _("Erasure of %(case)s") % {"case": self.case.number}

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        if right is Right.VIEW:  # Whoever asked for it still sees it when the case's members are gone.
            return case_rule(user, right, "case") | (
                Q(requested_by=user.pk) if user.holds(CASEWORKERS) else NO_ROWS
            )
        return case_rule(user, Right.SUPERVISE, "case")

    @property
    def parent(self) -> Gated:
        return self.case

    @property
    def is_undecided(self) -> bool:
        return self.state == self.State.WAITING

    @property
    def file_count(self) -> int | None:
        return len(self.erased_files) if self.state == self.State.DONE else None

    def scope(self) -> Scope:
        return self.case.scope()
