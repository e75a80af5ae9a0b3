import json
import re
from datetime import UTC
from typing import Any, Self

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from apps.audit import naming
from apps.gate import ADMINISTRATORS, NO_ROWS, SUPERVISORS, Gated, Right, Viewer, case_number
from intaglio import chain


class Entry(Gated):
    """One act. It holds only ids and digests, so it can outlive an erasure; triggers forbid any change."""

    personal = True
    CHAINED = (
        *("id", "at", "actor_id", "act", "subject_type", "subject_id"),
        *("unit_id", "case_id", "exhibit_id", "administrative", "details_digest"),
    )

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
            *(
                models.Index(fields=[one, "id"])
                for one in ("unit_id", "case_id", "exhibit_id", "actor", "act")
            ),
            models.Index(fields=["id"], condition=Q(administrative=True), name="administrative_entries"),
        ]

    def __str__(self) -> str:
        return self.what

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        rule = NO_ROWS
        if right is Right.VIEW and user.holds(SUPERVISORS):
            rule |= Q(unit_id=user.unit_id)
        if right is Right.VIEW and user.holds(ADMINISTRATORS):
            rule |= Q(administrative=True)
        return rule

    @classmethod
    def restrict(cls, user: Viewer, right: Right = Right.VIEW) -> models.QuerySet[Self]:
        named: models.QuerySet[Self] = super().restrict(user, right).annotate(**naming.annotations())
        return named

    @property
    def who(self) -> str:
        return str(self.actor or _("Intaglio"))

    @property
    def what(self) -> str:
        if not self.subject_type:
            return capfirst(self.act)
        return f"{capfirst(self.act)}: {naming.subject_of(self)}"

    @property
    def case_number(self) -> str:
        return case_number(self.case_id) if self.case_id else ""

    @property
    def details_text(self) -> str:
        if details := getattr(self, "details", None):
            return json.dumps(json.loads(details.text), ensure_ascii=False)
        return str(_("(erased)")) if self.details_digest else ""

    @property
    def details_in_words(self) -> str:
        details = getattr(self, "details", None)
        if details is None:
            return self.details_text
        said = []
        for name, value in json.loads(details.text).items():
            values = value if isinstance(value, list) else [value]
            between = " → " if self.act == "changed" and len(values) == 2 else ", "
            if any(one not in (None, "") for one in values):
                shown = between.join("–" if one in (None, "") else str(one) for one in values)
                said.append(f"{capfirst(name.replace('_', ' '))}: {shown}")
        return re.sub(r"(\d\d:\d\d):\d\d(?:\.\d+)?\+00:00", r"\1 UTC", " · ".join(said))

    @property
    def details_in_brief(self) -> str:
        return Truncator(re.sub(r"\b([0-9a-f]{8})[0-9a-f]{56}\b", r"\1…", self.details_in_words)).chars(60)

    @property
    def subject(self) -> Gated | None:
        """None once it has been removed or erased."""
        rows = apps.get_model(self.subject_type).objects if self.subject_id else None
        return rows.filter(pk=self.subject_id).first() if rows else None

    def chained_fields(self) -> list[Any]:
        """What the hash covers, in an encoding that is the same on every database."""
        at = self.at.astimezone(UTC).isoformat(timespec="microseconds")
        return [at if name == "at" else getattr(self, name) for name in self.CHAINED]


class Details(models.Model):
    """Reasons, search terms and old values. An erasure deletes these; the salt goes with them."""

    entry = models.OneToOneField(Entry, models.PROTECT, primary_key=True, related_name="details")
    salt = models.CharField(max_length=32)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text

    def digest(self) -> str:
        return chain.details_digest(self.salt, self.text)
