import hashlib
import re
import secrets
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Unit, User
from apps.analyses.models import Analysis
from apps.cases.models import Case, LaboratoryContent
from apps.documents.models import Document, StoredFile
from apps.gate import ForceWide, Gated
from apps.writers.models import Sample, Writer
from intaglio.loops.resolution import area_mm2
from intaglio.loops.sets import plain_name


class LoopSet(LaboratoryContent):
    """One writer's loops by one procedure: measured on their samples, or imported from a table."""

    exhibit_path = "table__exhibit"

    case = models.ForeignKey(Case, models.CASCADE, related_name="loop_sets", verbose_name=_("case"))
    writer = models.ForeignKey(
        Writer, models.CASCADE, null=True, related_name="loop_sets", verbose_name=_("writer")
    )
    table = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+", verbose_name=_("table"))
    name = models.CharField(_("name"), max_length=200, blank=True)
    table_writer = models.CharField(_("writer in the table"), max_length=200, blank=True)
    procedure = models.CharField(_("procedure"), max_length=200)
    unit = models.CharField(_("unit of length"), max_length=40)
    harmonics = models.PositiveIntegerField(_("harmonics"))
    letters = models.JSONField(default=list)
    """Of a writer's samples, those that are searched for loops."""
    added_at = models.DateTimeField(_("added"), default=timezone.now)

    class Meta:
        verbose_name = _("set of loops")
        verbose_name_plural = _("sets of loops")
        constraints = [
            models.CheckConstraint(
                condition=Q(writer__isnull=True) ^ Q(table__isnull=True), name="loops_have_one_source"
            ),
            models.UniqueConstraint(fields=["writer", "procedure"], name="one_set_a_writer_and_procedure"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return _("Loops of %(writer)s") % {"writer": self.writer} if self.writer else self.name

    def samples(self) -> models.QuerySet[Sample]:
        return (
            self.writer.characters().filter(character__in=self.letters)
            if self.writer
            else Sample.objects.none()
        )

    def current(self) -> models.QuerySet[Loop]:
        """In the order of writing, without the loops of samples since removed, relabelled or moved."""
        rows = self.loops.select_related("sample__page__writing", "decided_by").defer(
            "curves", "sample__features"
        )
        rows = rows.filter(sample__in=self.samples()) if self.writer_id else rows
        return rows.order_by("sample__page_id", "sample_id", "number")


class Loop(LaboratoryContent):
    """A measured loop, or the reason why a crop, or a hole in it, could not be measured."""

    class State(models.TextChoices):
        USED = "used", _("Used")
        LEFT_OUT = "left_out", _("Left out")
        REFUSED = "refused", _("Refused")

    case_path = "loop_set__case"
    exhibit_path = "sample__page__writing__exhibit"

    loop_set = models.ForeignKey(
        LoopSet, models.CASCADE, related_name="loops", verbose_name=_("set of loops")
    )
    sample = models.ForeignKey(
        Sample, models.CASCADE, null=True, related_name="loops", verbose_name=_("sample")
    )
    number = models.PositiveIntegerField()
    """Its place in the crop, the largest first; or in an imported set."""
    label = models.CharField(_("loop"), max_length=200)
    table_page = models.CharField(_("page in the table"), max_length=200, blank=True)
    table_character = models.CharField(max_length=200, blank=True)
    area = models.FloatField(null=True)
    """In the crop's square pixels, or in the table's unit."""
    a = models.JSONField(default=list)
    b = models.JSONField(default=list)
    curves = models.JSONField(default=dict)
    remarks = models.JSONField(default=list)
    """The refusal or the warnings, as the method gives them."""
    harmonics = models.PositiveIntegerField()
    light_ink = models.BooleanField(default=False)
    close_gap = models.PositiveIntegerField(default=0)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.USED)
    reason = models.TextField(_("reason"), blank=True, help_text=_("It goes on record, and into the report."))
    decided_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )

    class Meta:
        verbose_name = _("loop")
        verbose_name_plural = _("loops")
        constraints = [
            models.UniqueConstraint(fields=["loop_set", "sample", "number"], name="a_loop_is_measured_once"),
            models.CheckConstraint(
                condition=Q(state="refused") ^ Q(area__isnull=False), name="an_area_unless_refused"
            ),
            models.CheckConstraint(
                condition=~Q(state="left_out", reason=""), name="a_loop_is_left_out_for_a_reason"
            ),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def character(self) -> str:
        return self.sample.character if self.sample else self.table_character

    @property
    def size(self) -> float | None:
        """The area in the set's unit. It follows the page's resolution, and is None without one."""
        if self.sample is None or self.area is None:
            return self.area
        return area_mm2(self.area, self.sample.dpi) if self.sample.dpi else None

    @property
    def is_open(self) -> bool:
        return any(remark["code"] == "open" for remark in self.remarks)

    @property
    def picture_url(self) -> str:
        return reverse("api:loop-picture", args=[self.pk])


def new_salt() -> str:
    return secrets.token_hex(16)


class Background(ForceWide):
    """A population of writers, under codes. Its snapshot never changes: a change is a new version."""

    class State(models.TextChoices):
        MEASURING = "measuring", _("Being measured")
        READY = "ready", _("Ready")
        RETIRED = "retired", _("Retired")

    name = models.CharField(
        _("name"),
        max_length=120,
        help_text=_("A name that is in use makes a new version of that background."),
    )
    version = models.PositiveIntegerField(_("version"))
    population = models.TextField(
        _("population"),
        blank=True,
        help_text=_("Whom it stands for, and how they wrote. This goes into reports, so name nobody."),
    )
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.MEASURING)
    problem = models.TextField(_("why it cannot be used"), blank=True)
    procedure = models.CharField(_("procedure"), max_length=200)
    unit = models.CharField(_("unit of length"), max_length=40)
    harmonics = models.PositiveIntegerField(_("harmonics"))
    letters = models.JSONField(default=list)
    sets = models.ManyToManyField(LoopSet, related_name="backgrounds")
    measured = models.PositiveIntegerField(default=0)
    """How many of `sets`, in the order of their ids, have been measured."""
    table_hash = models.CharField(_("SHA-256 of the imported table"), max_length=64, blank=True)
    """The table itself is not kept, since it may hold names."""
    salt = models.CharField(max_length=32, default=new_salt)
    file = models.ForeignKey(
        StoredFile, models.PROTECT, null=True, related_name="+", verbose_name=_("SHA-256")
    )
    codes = models.JSONField(default=list)
    contents = models.JSONField(default=list)
    """For each letter, its `character` and its numbers of `writers` and `loops`."""
    writer_count = models.PositiveIntegerField(_("writers"), null=True)
    loop_count = models.PositiveIntegerField(_("loops"), null=True)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("made by"))
    made_at = models.DateTimeField(_("made"), default=timezone.now)

    class Meta:
        verbose_name = _("background population")
        verbose_name_plural = _("background populations")
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="backgrounds_are_versioned_once"),
            models.CheckConstraint(
                condition=~Q(state="ready", file=None), name="a_ready_background_is_frozen"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return _("%(name)s, version %(version)d") % {"name": self.name, "version": self.version}

    @property
    def is_ready(self) -> bool:
        return self.state == self.State.READY

    def code_for(self, name: str) -> str:
        """A short number or a writer's code stays. Any other name becomes a digest, and still finds its writer."""
        plain = plain_name(" ".join(name.split()))
        if re.fullmatch(r"\d{0,6}|w-\d{6,}", plain):
            return plain.upper() or "0"
        return f"T-{hashlib.sha256((self.salt + plain).encode()).hexdigest()[:12]}"


class LikelihoodRatio(LaboratoryContent):
    """An examiner's question. Its analysis starts as soon as the loops of both sides are measured."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="ratios", verbose_name=_("case"))
    title = models.CharField(_("comparison"), max_length=300)
    questioned = models.ForeignKey(
        LoopSet, models.CASCADE, related_name="+", verbose_name=_("questioned loops")
    )
    reference = models.ForeignKey(
        LoopSet, models.SET_NULL, null=True, related_name="+", verbose_name=_("reference loops")
    )
    """It may be an enrolled writer's of another case, and is None once that case is erased."""
    background = models.ForeignKey(
        Background, models.PROTECT, related_name="ratios", verbose_name=_("background")
    )
    choices = models.JSONField(default=dict)
    reason = models.TextField(_("reason"), blank=True)
    problem = models.TextField(blank=True)
    """Why the analysis could not start."""
    analysis = models.OneToOneField(
        Analysis, models.CASCADE, null=True, related_name="+", verbose_name=_("analysis record")
    )
    log10_lr = models.FloatField(null=True)
    answer = models.CharField(_("result"), max_length=300, blank=True)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("asked by"))
    made_at = models.DateTimeField(_("asked"), default=timezone.now)

    class Meta:
        verbose_name = _("likelihood ratio")
        verbose_name_plural = _("likelihood ratios")

    def __str__(self) -> str:
        return self.title

    def sides(self) -> dict[str, Any]:
        return {"questioned": self.questioned, "reference": self.reference}


class VerbalScale(Gated):
    """A laboratory's words for ratios. Rows are only added, and a unit's latest is in force."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="+")
    steps = models.JSONField()
    set_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    set_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("verbal scale")
        verbose_name_plural = _("verbal scales")

    def __str__(self) -> str:
        return str(self.unit)
