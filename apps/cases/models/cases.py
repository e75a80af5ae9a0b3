"""A case, who is in it, and the access rule that all its rows take from it."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import reduce
from typing import Any, ClassVar

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Unit, User
from apps.gate import (
    ALL_ROWS,
    CASEWORKERS,
    EXAMINERS,
    LABORATORY,
    NO_ROWS,
    SUPERVISORS,
    Gated,
    Right,
    Scope,
    Viewer,
    case_number,
)
from apps.portal.search import SearchField

REVIEW_AFTER = timedelta(days=730)


class Standing(models.TextChoices):
    MEMBER = "member", _("Works on the case")
    READER = "reader", _("May read the case")
    REVIEWER = "reviewer", _("Supervises the case")
    CONTRIBUTOR = "contributor", _("Sees only what they added")


def case_rule(user: Viewer, right: Right, path: str = "", also: Sequence[Standing] = ()) -> Q:
    """The cases on which `user` has `right`, as a filter on rows that reach their case by `path`."""
    prefix = f"{path}__" if path else ""

    standings = list(also)
    supervises = user.holds(SUPERVISORS) and right is not Right.EXAMINE
    if supervises:
        standings.append(Standing.REVIEWER)
    if right is not Right.SUPERVISE and user.holds(EXAMINERS if right is Right.EXAMINE else CASEWORKERS):
        standings += [Standing.MEMBER, Standing.READER] if right is Right.VIEW else [Standing.MEMBER]
    if not standings:
        return NO_ROWS
    cases = Membership.objects.filter(user=user.pk, standing__in=standings).values("case")
    # One list of ids, and no OR, lets the database start from these cases and not from every row.
    if supervises:
        cases = cases.union(Case.objects.filter(unit=user.unit_id).values("pk"), all=True)
    rule = Q(**{f"{prefix}pk__in": cases})
    return rule if right in (Right.VIEW, Right.SUPERVISE) else rule & Q(**{f"{prefix}state": Case.State.OPEN})


def first_review() -> date:
    return timezone.localdate() + REVIEW_AFTER


class Case(Gated):
    class State(models.TextChoices):
        OPEN = "open", _("Open")
        CLOSED = "closed", _("Closed")
        ERASED = "erased", _("Erased")

    personal = True

    title = models.CharField(_("title"), max_length=200)
    reference = models.CharField(
        _("force's reference"),
        max_length=80,
        blank=True,
        help_text=_("The crime or incident number, if there is one."),
    )
    reference_key = models.CharField(max_length=200, blank=True, editable=False)
    summary = models.TextField(_("summary"), blank=True)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.OPEN)
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="cases", verbose_name=_("unit"))
    owner = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("owner"))
    opened_at = models.DateTimeField(_("opened"), default=timezone.now)
    review_on = models.DateField(_("retention review"), default=first_review, db_index=True)
    legal_hold = models.TextField(_("legal hold"), blank=True)
    searched = SearchField("number", "title", "reference", "summary")

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")
        constraints = [
            models.UniqueConstraint(
                fields=["reference_key"], condition=~Q(reference_key=""), name="one_case_a_reference"
            )
        ]

    def __str__(self) -> str:
        return f"{self.number} · {self.title}"

    @property
    def number(self) -> str:
        return case_number(self.pk) if self.pk else ""

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return case_rule(user, right)

    def scope(self) -> Scope:
        return Scope(self.unit_id, self.pk)

    def beside(self, other: type[Gated]) -> Q:
        return Q(**{other.case_path: self.pk}) if issubclass(other, CaseContent) else ALL_ROWS

    def supervisors(self) -> models.QuerySet[User]:
        reviewers = self.memberships.filter(standing=Standing.REVIEWER).values("user")
        return User.objects.filter(
            Q(unit=self.unit_id) | Q(pk__in=reviewers), is_supervisor=True, is_active=True
        )


class CaseContent(Gated):
    """A row that belongs to a case, is seen with it, and is erased with it."""

    personal = True
    case_path: ClassVar[str] = "case"
    exhibit_path: ClassVar[str] = ""
    author_path: ClassVar[str] = ""
    """Who added the row: they keep it in sight even in a case that they may not read."""

    class Meta:
        abstract = True

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        if not (cls.author_path and right in (Right.VIEW, Right.CHANGE) and user.holds(CASEWORKERS)):
            return case_rule(user, right, cls.case_path)
        # Joined cases too, less what others added to them. With an OR, PostgreSQL would read every row.
        joined = Membership.objects.filter(
            user=user.pk, standing=Standing.CONTRIBUTOR, case=OuterRef(cls.case_path)
        )
        if user.holds(SUPERVISORS):
            joined = joined.exclude(case__unit=user.unit_id)
        author = Coalesce(OuterRef(cls.author_path), 0, output_field=models.BigIntegerField())
        by_others = joined.alias(author=author).exclude(author=user.pk)
        return case_rule(user, right, cls.case_path, also=[Standing.CONTRIBUTOR]) & Q(~Exists(by_others))

    @property
    def parent(self) -> Gated | None:
        parent: Gated | None = self._follow(self.case_path.split("__")[0])
        return parent

    def scope(self) -> Scope:
        case = self._follow(self.case_path)
        exhibit = self._follow(self.exhibit_path) if self.exhibit_path else None
        return Scope(case.unit_id, case.pk, exhibit.pk if exhibit else None) if case else Scope()

    def beside(self, other: type[Gated]) -> Q:
        case: Case | None = self._follow(self.case_path)
        return case.beside(other) if case else ALL_ROWS

    def _follow(self, path: str) -> Any:
        return reduce(lambda row, name: row and getattr(row, name), path.split("__"), self)


class LaboratoryContent(CaseContent):
    """Work in progress, which officers do not see and only the case's examiners change."""

    class Meta:
        abstract = True

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        right = Right.EXAMINE if right is Right.CHANGE else right
        return case_rule(user, right, cls.case_path) if user.holds(LABORATORY) else NO_ROWS


class Membership(CaseContent):
    personal = False

    case = models.ForeignKey(Case, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships", verbose_name=_("colleague"))
    standing = models.CharField(_("access"), max_length=12, choices=Standing, default=Standing.MEMBER)

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [models.UniqueConstraint(fields=["user", "case"], name="one_standing_in_a_case")]

    def __str__(self) -> str:
        return self.user.name

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return case_rule(user, right, "case") if right is Right.VIEW else admits_rule(user, "case")


def admits_rule(user: Viewer, path: str) -> Q:
    """Who comes into a case is for its owner and its supervisors to say."""
    return case_rule(user, Right.SUPERVISE, path) | (
        case_rule(user, Right.VIEW, path) & Q(**{f"{path}__owner": user.pk})
    )
