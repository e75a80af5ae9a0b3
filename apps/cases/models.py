from datetime import date, timedelta
from functools import reduce
from typing import Any, ClassVar

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.text import Truncator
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


def case_rule(user: Viewer, right: Right, path: str = "") -> Q:
    """The cases on which `user` has `right`, as a filter on rows that reach their case by `path`."""
    prefix = f"{path}__" if path else ""

    standings: list[Standing] = []
    supervises = user.holds(SUPERVISORS) and right is not Right.EXAMINE
    if supervises:
        standings.append(Standing.REVIEWER)
    if right is not Right.SUPERVISE and user.holds(EXAMINERS if right is Right.EXAMINE else CASEWORKERS):
        standings += [Standing.MEMBER, Standing.READER] if right is Right.VIEW else [Standing.MEMBER]
    if not standings:
        return NO_ROWS
    cases = Membership.objects.filter(user=user.pk, standing__in=standings).values("case")
    if (
        supervises
    ):  # One list of ids, and no OR, lets the database start from these cases and not from every row.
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
        rule = case_rule(user, right, cls.case_path)
        if cls.author_path and right in (Right.VIEW, Right.CHANGE) and user.holds(CASEWORKERS):
            joined = Membership.objects.filter(user=user.pk, standing=Standing.CONTRIBUTOR)
            if right is Right.CHANGE:
                joined = joined.filter(case__state=Case.State.OPEN)
            rule |= Q(**{cls.author_path: user.pk, f"{cls.case_path}__in": joined.values("case")})
        return rule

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


class Person(CaseContent):
    class Category(models.TextChoices):
        SUSPECT = "suspect", _("Suspect")
        CONVICTED = "convicted", _("Convicted")
        VICTIM = "victim", _("Victim")
        WITNESS = "witness", _("Witness")
        UNKNOWN = "unknown", _("Unknown")

    case = models.ForeignKey(Case, models.CASCADE, related_name="people")
    name = models.CharField(
        _("name"), max_length=200, help_text=_("Or a description, if the name is not known.")
    )
    category = models.CharField(_("category"), max_length=10, choices=Category)
    born_on = models.DateField(_("date of birth"), null=True, blank=True)
    notes = models.TextField(_("notes"), blank=True)
    searched = SearchField("name")

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")

    def __str__(self) -> str:
        return self.name


class Exhibit(CaseContent):
    class Kind(models.TextChoices):
        IDENTITY_DOCUMENT = "identity_document", _("Identity document")
        HANDWRITING = "handwriting", _("Handwriting")
        FINGERPRINTS = "fingerprints", _("Fingerprints")
        BANKNOTES = "banknotes", _("Banknotes")
        OTHER = "other", _("Other")

    author_path = "added_by"

    case = models.ForeignKey(Case, models.CASCADE, related_name="exhibits", verbose_name=_("case"))
    position = models.PositiveIntegerField(editable=False)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    description = models.CharField(_("description"), max_length=300)
    seal = models.CharField(_("seal or bag number"), max_length=80, blank=True)
    person = models.ForeignKey(
        Person, models.SET_NULL, null=True, blank=True, related_name="exhibits", verbose_name=_("taken from")
    )
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("added by"))
    added_at = models.DateTimeField(_("added"), default=timezone.now)
    searched = SearchField("number", "description", "seal")

    class Meta:
        verbose_name = _("exhibit")
        verbose_name_plural = _("exhibits")
        constraints = [
            models.UniqueConstraint(fields=["case", "position"], name="exhibits_are_numbered_once")
        ]

    def __str__(self) -> str:
        return f"{self.number} · {self.description}"

    @property
    def number(self) -> str:
        return f"{case_number(self.case_id)}/{self.position}"

    def scope(self) -> Scope:
        return Scope(self.case.unit_id, self.case_id, self.pk)


class CustodyEvent(CaseContent):
    """One link in an exhibit's chain of custody. Links are added, never edited."""

    class Act(models.TextChoices):
        RECEIVED = "received", _("Received")
        HANDED_OVER = "handed_over", _("Handed over")
        EXAMINED = "examined", _("Examined")
        RETURNED = "returned", _("Returned")
        DESTROYED = "destroyed", _("Destroyed")

    case_path = "exhibit__case"
    exhibit_path = "exhibit"
    author_path = "exhibit__added_by"

    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="custody", verbose_name=_("exhibit"))
    act = models.CharField(_("what happened"), max_length=12, choices=Act)
    at = models.DateTimeField(_("when"))
    holder = models.CharField(
        _("held afterwards by"),
        max_length=200,
        blank=True,
        help_text=_("The person or store that has it now."),
    )
    note = models.TextField(_("note"), blank=True, help_text=_("Its condition, the seal, a receipt number."))
    recorded_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("recorded by"))
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now)

    class Meta:
        verbose_name = _("custody entry")
        verbose_name_plural = _("chain of custody")

    def __str__(self) -> str:
        return self.get_act_display()

    def get_absolute_url(self) -> str:
        return self.exhibit.get_absolute_url()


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
