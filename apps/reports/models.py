from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Directory, Unit, User
from apps.analyses.models import Analysis
from apps.cases.models import (
    Case,
    CaseContent,
    ExaminationRequest,
    Exhibit,
    LaboratoryContent,
    Standing,
    case_rule,
)
from apps.documents.models import StoredFile
from apps.gate import LABORATORY, NO_ROWS, Right, Viewer
from apps.portal.search import SearchField


class Letterhead(Directory):
    unit = models.OneToOneField(Unit, models.PROTECT, related_name="letterhead", verbose_name=_("unit"))
    name = models.CharField(_("name of the laboratory"), max_length=160)
    address = models.TextField(_("address and contact"), max_length=300, blank=True)
    accreditation = models.CharField(
        _("accreditation"),
        max_length=240,
        blank=True,
        help_text=_("The body, number and scope, if the laboratory is accredited."),
    )
    logo = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+", verbose_name=_("logo"))

    class Meta:
        verbose_name = _("letterhead")
        verbose_name_plural = _("letterheads")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.unit.get_absolute_url()

    @classmethod
    def of(cls, unit: Unit) -> Letterhead:
        """The unit's own, or one made from its name and address."""
        address = "\n".join(filter(None, [unit.address, unit.contact]))
        return cls.objects.filter(unit=unit).first() or cls(unit=unit, name=unit.name, address=address)


def _report_rule(user: Viewer, right: Right, path: str = "") -> Q:
    """The laboratory sees a report from its first draft; the rest of the case, once it is released."""
    prefix = f"{path}__" if path else ""
    rule = case_rule(user, right, f"{prefix}case")
    if user.holds(LABORATORY):
        return rule
    return rule & Q(**{f"{prefix}state": Report.State.RELEASED}) if right is Right.VIEW else NO_ROWS


class Report(CaseContent):
    """One version of a report. Once it is released, the database refuses to change the row."""

    class State(models.TextChoices):
        DRAFT = "draft", _("Draft")
        SUBMITTED = "submitted", _("In review")
        RETURNED = "returned", _("Returned")
        APPROVED = "approved", _("Approved")
        RELEASED = "released", _("Released")
        DISCARDED = "discarded", _("Discarded")

    WITH_EXAMINER = (State.DRAFT, State.RETURNED)
    WITH_REVIEWER = (State.SUBMITTED, State.APPROVED)
    OPEN = WITH_EXAMINER + WITH_REVIEWER
    known_by = ("case_id", "position", "version")

    case = models.ForeignKey(Case, models.CASCADE, related_name="reports", verbose_name=_("case"))
    position = models.PositiveIntegerField(editable=False)
    version = models.PositiveIntegerField(_("version"), default=1, editable=False)
    replaces = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="amendments", verbose_name=_("replaces")
    )
    amendment_reason = models.TextField(
        _("what is amended, and why"), blank=True, help_text=_("It is printed on the first page.")
    )
    request = models.ForeignKey(
        ExaminationRequest,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="reports",
        verbose_name=_("answers the request"),
    )
    laboratory = models.ForeignKey(Unit, models.PROTECT, related_name="+", verbose_name=_("laboratory"))
    title = models.CharField(_("title"), max_length=200)
    question = models.TextField(_("question"), help_text=_("What the laboratory was asked."))
    exhibits = models.ManyToManyField(Exhibit, related_name="reports", verbose_name=_("items examined"))
    opinion = models.TextField(_("your opinion"), blank=True)
    inconclusive = models.BooleanField(_("the examination is inconclusive"), default=False)
    deviations = models.TextField(
        _("sampling and deviations"),
        blank=True,
        help_text=_(
            "Any sampling, departure from a method, or work that was done elsewhere or by another provider."
        ),
    )
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.DRAFT, db_index=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("author"))
    contributors = models.ManyToManyField(User, related_name="+", verbose_name=_("contributors"))
    """Everyone who ever wrote in it or made one of its findings. Nobody is taken off."""
    drafted_at = models.DateTimeField(_("drafted"), default=timezone.now)
    released_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("released by")
    )
    released_at = models.DateTimeField(_("released"), null=True)
    printed = models.JSONField(null=True)
    """All that the released PDF was set from."""
    pdf = models.ForeignKey(
        StoredFile, models.PROTECT, null=True, related_name="reports", verbose_name=_("SHA-256 of the PDF")
    )
    is_sealed = models.BooleanField(_("sealed"), default=False)
    searched = SearchField("number", "title")

    class Meta:
        verbose_name = _("report")
        verbose_name_plural = _("reports")
        constraints = [
            models.UniqueConstraint(fields=["case", "position", "version"], name="reports_are_numbered_once"),
            models.UniqueConstraint(
                fields=["replaces"], condition=~Q(state="discarded"), name="a_report_is_replaced_once"
            ),
            models.CheckConstraint(
                condition=Q(
                    state="released", pdf__isnull=False, released_by__isnull=False, released_at__isnull=False
                )
                | (~Q(state="released") & Q(pdf=None, released_by=None, released_at=None)),
                name="a_pdf_exactly_when_released",
            ),
            models.CheckConstraint(
                condition=~Q(released_by=models.F("author")), name="an_author_does_not_release"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.number} · {self.title}"

    @property
    def number(self) -> str:
        """Unique, and free of case content."""
        return f"R-{self.case_id:06d}-{self.position}" + (f"-v{self.version}" if self.version > 1 else "")

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @cached_property
    def replaced_by(self) -> Report | None:
        return self.amendments.filter(state=self.State.RELEASED).defer("printed").first()

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return _report_rule(user, right)

    def reviewers(self) -> models.QuerySet[User]:
        """The case's supervisors who belong to the issuing laboratory or were brought in, and had no part in it."""
        brought_in = self.case.memberships.filter(standing=Standing.REVIEWER).values("user")
        supervisors = self.case.supervisors().filter(Q(unit=self.laboratory_id) | Q(pk__in=brought_in))
        return supervisors.exclude(pk__in=self.contributors.all())


class ReportSection(CaseContent):
    """A finding as it stood when the report took it."""

    case_path = "report__case"

    report = models.ForeignKey(Report, models.CASCADE, related_name="sections", verbose_name=_("report"))
    key = models.CharField(max_length=120)
    """That of the offer."""
    title = models.CharField(_("finding"), max_length=300)
    finding = models.JSONField()
    """Each of its pictures is named by the hash of a `ReportPicture`."""
    analysis = models.ForeignKey(
        Analysis, models.SET_NULL, null=True, related_name="+", verbose_name=_("analysis")
    )
    remark = models.TextField(
        _("your remark"),
        blank=True,
        help_text=_("What this finding means in this case. It is printed with it."),
    )
    frozen_at = models.DateTimeField(_("taken"), default=timezone.now)

    class Meta:
        verbose_name = _("finding in a report")
        verbose_name_plural = _("findings in reports")
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["report", "key"], name="a_finding_once_in_a_report")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{self.report.get_absolute_url()}#{self.key}"

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return _report_rule(user, right, "report")


class ReportPicture(LaboratoryContent):
    """Every picture that a report ever held, so that erasing the case also finds those taken out again."""

    case_path = "report__case"

    report = models.ForeignKey(Report, models.CASCADE, related_name="pictures")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "file"], name="a_picture_once_in_a_report")]

    def __str__(self) -> str:
        return self.file_id


class ReviewRound(LaboratoryContent):
    """One submission, with the words that were submitted."""

    class State(models.TextChoices):
        SUBMITTED = "submitted", _("In review")
        RETURNED = "returned", _("Returned")
        APPROVED = "approved", _("Approved")
        RELEASED = "released", _("Released")
        VOIDED = "voided", _("Voided by an edit")

    case_path = "report__case"

    report = models.ForeignKey(Report, models.CASCADE, related_name="rounds", verbose_name=_("report"))
    number = models.PositiveIntegerField(_("round"))
    wording = models.JSONField()
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.SUBMITTED)
    submitted_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("submitted by"))
    submitted_at = models.DateTimeField(_("submitted"), default=timezone.now)
    reviewed_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by")
    )
    reviewed_at = models.DateTimeField(_("reviewed"), null=True)

    class Meta:
        verbose_name = _("round of review")
        verbose_name_plural = _("rounds of review")
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="rounds_are_numbered_once")]

    def __str__(self) -> str:
        return _("Round %(number)d") % {"number": self.number}

    def get_absolute_url(self) -> str:
        return self.report.get_absolute_url()


class ReviewComment(LaboratoryContent):
    """Said within the laboratory: it is never printed, and officers do not see it."""

    case_path = "report__case"

    report = models.ForeignKey(Report, models.CASCADE, related_name="comments", verbose_name=_("report"))
    about = models.CharField(_("section"), max_length=120, blank=True)
    """The key of a part of the wording, or empty for the whole report."""
    text = models.TextField(_("comment"))
    author = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("author"))
    written_at = models.DateTimeField(_("written"), default=timezone.now)

    class Meta:
        verbose_name = _("comment")
        verbose_name_plural = _("comments")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return f"{self.report.get_absolute_url()}#{self.about}"
