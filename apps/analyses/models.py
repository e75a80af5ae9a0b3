from functools import cached_property
from typing import Any

from django.apps import apps
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cases.models import Case, LaboratoryContent
from apps.documents import files
from apps.documents.models import StoredFile
from apps.gate import ADMINISTRATORS, ALL_ROWS, NO_ROWS, ForceWide, Gated, Right, Viewer
from intaglio.snapshots import Snapshot


class Analysis(LaboratoryContent):
    """One run of a method on frozen inputs. This row is the truth; a Celery message is only a nudge."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="analyses", verbose_name=_("case"))
    """None for an analysis of force-wide reference material."""
    title = models.CharField(_("analysis"), max_length=300)
    subject_type = models.CharField(max_length=60)
    subject_id = models.BigIntegerField()
    method = models.CharField(_("method"), max_length=80)
    method_version = models.PositiveIntegerField(_("method version"), null=True)
    release = models.CharField(_("Intaglio release"), max_length=40, blank=True)
    parameters = models.JSONField(default=dict)
    reason = models.TextField(_("reason"), blank=True)
    repeats = models.ForeignKey(
        "self", models.SET_NULL, null=True, db_index=False, related_name="+", verbose_name=_("repeats")
    )
    requested_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("started by")
    )
    requested_at = models.DateTimeField(_("started"), default=timezone.now)

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    """When the sweeper steps in: to nudge again if it still waits, or to take it from a silent worker."""
    finished_at = models.DateTimeField(_("finished"), null=True)
    result = models.JSONField(null=True)
    failure = models.TextField(_("why it failed"), blank=True)

    class Meta:
        verbose_name = _("analysis")
        verbose_name_plural = _("analyses")
        indexes = [
            models.Index(fields=["subject_type", "subject_id"]),
            models.Index(fields=["state", "lease_until"]),
            # With the nulls in it, SQLite would walk this index through nearly every analysis.
            models.Index(fields=["repeats"], condition=Q(repeats__isnull=False), name="repeated_analyses"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(state="done", result__isnull=False) | (~Q(state="done") & Q(result__isnull=True)),
                name="a_result_exactly_when_done",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return super().allowed(user, right) | (Q(case=None) & ForceWide.allowed(user, right))

    @classmethod
    def of(cls, subject: Gated) -> models.QuerySet[Analysis]:
        return cls.objects.filter(subject_type=subject._meta.label_lower, subject_id=subject.pk).order_by(
            "-pk"
        )

    @cached_property
    def subject(self) -> Any:
        return apps.get_model(self.subject_type).objects.filter(pk=self.subject_id).first()

    @property
    def parent(self) -> Gated | None:
        parent: Gated | None = self.subject or self.case
        return parent

    @property
    def is_pending(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def input_hashes(self) -> dict[str, str]:
        return dict(self.inputs.order_by("name").values_list("name", "file"))

    @property
    def is_recomputable(self) -> bool:
        return not self.inputs.filter(file__erased_at__isnull=False).exists()

    def snapshots(self) -> dict[str, Snapshot]:
        return {
            frozen.name: snapshot_of(frozen.file)
            for frozen in self.inputs.select_related("file").order_by("name")
        }


class FrozenInput(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="inputs")
    name = models.CharField(max_length=80)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="frozen_inputs")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "name"], name="inputs_are_named_once")]

    def __str__(self) -> str:
        return self.name


class Worker(Gated):
    """A worker's heartbeat on one queue."""

    name = models.CharField(_("worker"), max_length=200)
    queue = models.CharField(_("queue"), max_length=10)
    seen_at = models.DateTimeField(_("last heard"))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_heartbeat_a_queue")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("worker-status")

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return ALL_ROWS if user.holds(ADMINISTRATORS) else NO_ROWS


def snapshot_of(file: StoredFile) -> Snapshot:
    return Snapshot(file.sha256, lambda: files.read(file))
