import hashlib
import json
from datetime import UTC
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.gate import ADMINISTRATORS, NO_ROWS, SUPERVISORS, Gated, Right, Viewer

GENESIS = "0" * 64


class Entry(Gated):
    """One act. It holds only ids and digests, so it can outlive an erasure; triggers forbid any change."""

    id = models.BigIntegerField(_("number"), primary_key=True)
    at = models.DateTimeField(_("when"), db_index=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("who")
    )
    act = models.CharField(_("act"), max_length=60)
    subject_type = models.CharField(_("kind of record"), max_length=60, blank=True)
    subject_id = models.BigIntegerField(_("record"), null=True)
    unit_id = models.BigIntegerField(null=True)
    case_id = models.BigIntegerField(_("case"), null=True)
    exhibit_id = models.BigIntegerField(_("exhibit"), null=True)
    administrative = models.BooleanField(default=False)
    details_digest = models.CharField(max_length=64, blank=True)
    hash = models.CharField(max_length=64)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")
        indexes = [
            models.Index(fields=[field, "id"]) for field in ("unit_id", "case_id", "exhibit_id", "actor")
        ]

    def __str__(self) -> str:
        return f"{self.pk}: {self.act}"

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        rule = NO_ROWS
        if right is Right.VIEW and user.holds(SUPERVISORS):
            rule |= Q(unit_id=user.unit_id)
        if right is Right.VIEW and user.holds(ADMINISTRATORS):
            rule |= Q(administrative=True)
        return rule

    def chained_fields(self) -> list[Any]:
        """What the hash covers, in an encoding that is the same on every database."""
        at = self.at.astimezone(UTC).isoformat(timespec="microseconds")
        subject = [self.subject_type, self.subject_id, self.unit_id, self.case_id, self.exhibit_id]
        return [self.pk, at, self.actor_id, self.act, *subject, self.administrative, self.details_digest]

    def chain_to(self, previous_hash: str) -> str:
        return hashlib.sha256(json.dumps([previous_hash, *self.chained_fields()]).encode()).hexdigest()


class Details(models.Model):
    """Reasons, search terms and old values. An erasure deletes these; the salt goes with them."""

    entry = models.OneToOneField(Entry, models.PROTECT, primary_key=True, related_name="details")
    salt = models.CharField(max_length=32)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text

    def digest(self) -> str:
        return hashlib.sha256(f"{self.salt}{self.text}".encode()).hexdigest()
