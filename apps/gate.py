"""The one access gate. Every page, list, search, picture and download gets its rows from `restrict`."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, Protocol, Self

from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Q
from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    OFFICER = "officer", _("Officer")
    EXAMINER = "examiner", _("Examiner")
    SUPERVISOR = "supervisor", _("Supervisor")
    ADMINISTRATOR = "administrator", _("Administrator")


EVERYONE = frozenset(Role)
CASEWORKERS = frozenset({Role.OFFICER, Role.EXAMINER, Role.SUPERVISOR})
LABORATORY = frozenset({Role.EXAMINER, Role.SUPERVISOR})
EXAMINERS = frozenset({Role.EXAMINER})
SUPERVISORS = frozenset({Role.SUPERVISOR})
ADMINISTRATORS = frozenset({Role.ADMINISTRATOR})


class Right(Enum):
    VIEW = auto()
    CHANGE = auto()
    EXAMINE = auto()
    SUPERVISE = auto()


class Viewer(Protocol):
    """What the gate needs to know of a signed-in person."""

    @property
    def pk(self) -> int: ...

    @property
    def unit_id(self) -> int: ...

    def holds(self, roles: Collection[Role]) -> bool: ...


ALL_ROWS = Q(pk__isnull=False)
NO_ROWS = Q(pk__in=())


@dataclass(frozen=True)
class Scope:
    """Where the audit trail files what is done to a row."""

    unit_id: int | None = None
    case_id: int | None = None
    exhibit_id: int | None = None


def case_number(case_id: int) -> str:
    """Ours, and free of case content, so it may be shown to someone outside the case."""
    return f"C-{case_id:06d}"


class Gated(models.Model):
    """A row that people reach. Until a subclass says otherwise, nobody does."""

    personal: ClassVar[bool] = False
    """Whether the rows hold personal data, so that the audit trail logs who reads them."""

    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse(f"{self._meta.model_name}-detail", args=[self.pk])

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return NO_ROWS

    @classmethod
    def restrict(cls, user: Viewer, right: Right = Right.VIEW) -> models.QuerySet[Self]:
        return cls.objects.filter(cls.allowed(user, right))

    @property
    def parent(self) -> Gated | None:
        """The row above this one in a page's breadcrumbs."""
        return None

    def scope(self) -> Scope:
        return Scope()

    def beside(self, other: type[Gated]) -> Q:
        """Narrow the rows of `other` that a form on this row may name."""
        return ALL_ROWS

    def permits(self, user: Viewer, right: Right = Right.VIEW) -> bool:
        return self.restrict(user, right).filter(pk=self.pk).exists()


class ForceWide(Gated):
    """Reference material that holds no personal data: the role alone decides."""

    viewers: ClassVar[frozenset[Role]] = LABORATORY

    class Meta:
        abstract = True

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        roles = {Right.VIEW: cls.viewers, Right.SUPERVISE: SUPERVISORS}.get(right, EXAMINERS)
        return ALL_ROWS if user.holds(roles) else NO_ROWS


def fetch[Row: Gated](user: Viewer, model: type[Row], pk: int, right: Right = Right.VIEW) -> Row:
    """Return one row. To someone who may not see it, it does not exist."""
    row = model.restrict(user, right).filter(pk=pk).first()
    if row is not None:
        return row
    if right is not Right.VIEW and model.restrict(user).filter(pk=pk).exists():
        raise PermissionDenied
    raise Http404


def require(user: Viewer, roles: Collection[Role]) -> None:
    if not user.holds(roles):
        raise PermissionDenied
