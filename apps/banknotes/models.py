from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.models import Analysis, snapshot_of
from apps.cases.models import Case, CaseContent, Exhibit, LaboratoryContent
from apps.documents.models import Document, StoredFile
from apps.gate import ForceWide
from apps.portal.search import SearchField
from intaglio import banknotes

if TYPE_CHECKING:
    from intaglio.banknotes import Recipe, ReferenceSet

NOTE_TYPE = ("currency", "denomination", "series")


class BanknoteSet(ForceWide):
    """One version of the reference notes of a currency, denomination and series."""

    class State(models.TextChoices):
        OPEN = "open", _("Open to changes")
        FROZEN = "frozen", _("Frozen")

    currency = models.CharField(_("currency"), max_length=3)
    denomination = models.CharField(_("denomination"), max_length=20)
    series = models.CharField(_("series"), max_length=80, blank=True)
    version = models.PositiveIntegerField(_("version"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.OPEN)
    is_ready = models.BooleanField(_("has enough notes"), default=False)
    is_current = models.BooleanField(_("used for new verdicts"), default=False)
    source = models.CharField(
        _("source"),
        max_length=300,
        blank=True,
        help_text=_("Who measured the notes, and on what equipment. It is printed in reports."),
    )
    table = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    """As it was imported. A set without one is made from scans."""
    genuine_label = models.CharField(_("taken as genuine"), max_length=500, blank=True)
    snapshot = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    features = models.JSONField(default=list)
    measured_by = models.CharField(_("measured by"), max_length=200, blank=True)
    genuine = models.PositiveIntegerField(_("genuine notes"), default=0)
    forged = models.PositiveIntegerField(_("forged notes"), default=0)
    cap = models.FloatField(_("capped at percentile"), default=0)
    exploration = models.ForeignKey(Analysis, models.SET_NULL, null=True, related_name="+")
    comparison = models.ForeignKey(Analysis, models.SET_NULL, null=True, related_name="+")
    clustering = models.ForeignKey(Analysis, models.SET_NULL, null=True, related_name="+")
    """The search for like forgeries that the stored clusters come from."""
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("created by"))
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("banknote reference set")
        verbose_name_plural = _("banknote reference sets")
        constraints = [
            models.UniqueConstraint(
                fields=[*NOTE_TYPE, "version"], name="banknote_versions_are_numbered_once"
            ),
            models.UniqueConstraint(
                fields=NOTE_TYPE, condition=Q(is_current=True), name="one_current_banknote_set"
            ),
            models.CheckConstraint(
                condition=Q(is_ready=False) | Q(snapshot__isnull=False), name="a_ready_set_has_notes"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        note_type = ", ".join(filter(None, [f"{self.currency} {self.denomination}", self.series]))
        return _("%(type)s, version %(version)d") % {"type": note_type, "version": self.version}

    @property
    def capping(self) -> str:
        return f"{self.cap:g}" if self.cap else ""

    @property
    def recipe(self) -> Recipe | None:
        """How a scan is measured for this set, if one can be."""
        from_scans = self.measured_by not in ("", banknotes.FROM_TABLE)
        return banknotes.Recipe.from_key(self.measured_by) if from_scans else None

    def versions(self) -> models.QuerySet[BanknoteSet]:
        return BanknoteSet.objects.filter(**{name: getattr(self, name) for name in NOTE_TYPE})

    def comparable_versions(self) -> models.QuerySet[BanknoteSet]:
        return self.versions().filter(measured_by=self.measured_by, features=self.features)

    def successor(self) -> BanknoteSet | None:
        """The version now in use, if it could give other verdicts than this one."""
        later = self.versions().filter(is_current=True, version__gt=self.version)
        return later.exclude(snapshot=self.snapshot_id, cap=self.cap).first()

    def notes(self) -> ReferenceSet:
        assert self.snapshot is not None
        return banknotes.ReferenceSet.from_snapshot(snapshot_of(self.snapshot))


class BanknoteScan(ForceWide):
    """The laboratory's scan of a note that is known to be genuine or forged."""

    reference = models.ForeignKey(
        BanknoteSet, models.CASCADE, related_name="scans", verbose_name=_("reference set")
    )
    number = models.PositiveIntegerField(_("number"))
    """The same in every version of the set."""
    name = models.CharField(_("file"), max_length=255)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+", verbose_name=_("SHA-256"))
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    dpi = models.FloatField(_("resolution (dpi)"), null=True)
    forged = models.BooleanField(_("forged"))
    kind = models.CharField(
        _("kind of forgery"), max_length=80, blank=True, help_text=_("Such as inkjet or offset.")
    )
    group = models.CharField(
        _("note's own label"),
        max_length=80,
        blank=True,
        help_text=_("Needed only for several scans of one note: give them all the same label."),
    )
    region = models.JSONField(null=True)
    values = models.JSONField(null=True)

    class Meta:
        verbose_name = _("reference scan")
        verbose_name_plural = _("reference scans")
        constraints = [
            models.UniqueConstraint(fields=["reference", "number"], name="banknote_scans_are_numbered_once"),
            models.UniqueConstraint(fields=["reference", "file"], name="a_scan_once_in_a_banknote_set"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return _("Scan %(number)d") % {"number": self.number}

    @property
    def parent(self) -> BanknoteSet:
        return self.reference

    @property
    def key(self) -> str:
        """Its name among an analysis's inputs and results."""
        return f"scan-{self.number}"

    @property
    def is_measured(self) -> bool:
        return self.values is not None


class Banknote(CaseContent):
    """One seized note."""

    class Check(models.TextChoices):
        VALID = "valid", _("Check digit right")
        INVALID = "invalid", _("Not a valid number")
        UNCHECKED = "unchecked", _("Not checked")

    case_path = "exhibit__case"
    exhibit_path = "exhibit"
    author_path = "added_by"

    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="banknotes", verbose_name=_("exhibit"))
    position = models.PositiveIntegerField(editable=False)
    label = models.CharField(_("id in its table"), max_length=200, blank=True)
    currency = models.CharField(_("currency"), max_length=3)
    denomination = models.CharField(_("denomination"), max_length=20)
    serial = models.CharField(_("serial number"), max_length=40, blank=True)
    serial_check = models.CharField(_("check"), max_length=10, choices=Check, default=Check.UNCHECKED)
    match = models.CharField(max_length=44, blank=True, db_index=True)
    """Currency and serial number, or empty if the number was not read well enough to link cases."""
    scan = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+", verbose_name=_("scan"))
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("added by"))
    added_at = models.DateTimeField(_("added"), default=timezone.now)
    searched = SearchField("serial", "label")

    class Meta:
        verbose_name = _("banknote")
        verbose_name_plural = _("banknotes")
        constraints = [
            models.UniqueConstraint(fields=["exhibit", "position"], name="banknotes_are_numbered_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return _("%(note)s of %(exhibit)s") % {"note": self.short_name, "exhibit": self.exhibit.number}

    @property
    def short_name(self) -> str:
        name = _("Note %(position)d") % {"position": self.position}
        return f"{name} ({self.label[:100]})" if self.label else name

    @property
    def value(self) -> str:
        return f"{self.currency} {self.denomination}"


class BanknoteVerdict(LaboratoryContent):
    """A note's measurements, and what one version of a reference set made of them."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Not judged yet")
        GENUINE = "genuine", _("Genuine")
        FORGED = "forged", _("Forged")
        INCONCLUSIVE = "inconclusive", _("Inconclusive")

    case_path = "note__exhibit__case"
    exhibit_path = "note__exhibit"

    note = models.ForeignKey(Banknote, models.CASCADE, related_name="verdicts", verbose_name=_("note"))
    reference = models.ForeignKey(
        BanknoteSet, models.PROTECT, related_name="+", verbose_name=_("reference set")
    )
    analysis = models.ForeignKey(
        Analysis, models.CASCADE, related_name="banknote_verdicts", verbose_name=_("analysis")
    )
    values = models.JSONField()
    """In the order of the reference set's features."""
    origin = models.ForeignKey(
        Document, models.CASCADE, null=True, related_name="+", verbose_name=_("measurements from")
    )
    region = models.JSONField(null=True)
    is_current = models.BooleanField(_("the note's latest"), default=True)
    state = models.CharField(_("verdict"), max_length=12, choices=State, default=State.WAITING)
    p_forged = models.FloatField(null=True)
    novel = models.BooleanField(_("possible new kind"), default=False)
    explanation = models.JSONField(null=True)

    class Meta:
        verbose_name = _("banknote verdict")
        verbose_name_plural = _("banknote verdicts")
        constraints = [
            models.UniqueConstraint(
                fields=["note"], condition=Q(is_current=True), name="one_current_verdict_a_note"
            )
        ]

    def __str__(self) -> str:
        return _("Verdict on %(note)s") % {"note": self.note}


class BanknoteCluster(CaseContent):
    """A case's share in a cluster of like forgeries. Rows with the same set and number are one cluster."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    reference = models.ForeignKey(BanknoteSet, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    notes = models.PositiveIntegerField()

    class Meta:
        verbose_name = _("cluster of like forgeries")
        verbose_name_plural = _("clusters of like forgeries")
        constraints = [
            models.UniqueConstraint(fields=["reference", "number", "case"], name="a_case_once_in_a_cluster")
        ]

    def __str__(self) -> str:
        return str(self.number)

    def get_absolute_url(self) -> str:
        return self.case.get_absolute_url()
