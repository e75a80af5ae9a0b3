from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.cases.models import Case, Exhibit, LaboratoryContent, Person
from apps.documents.models import Document, StoredFile
from apps.gate import ForceWide, Gated
from apps.portal.search import SearchField


def code_of(writer_id: int) -> str:
    """A writer's force-wide name. It is free of case content, so other cases may see it."""
    return f"W-{writer_id:06d}"


class Allograph(ForceWide):
    """One of the ways to build a letter, such as a cursive or a print a."""

    name = models.CharField(_("name"), max_length=60)
    characters = models.CharField(
        _("characters"),
        max_length=200,
        blank=True,
        help_text=_("Those that it is a way of writing, such as “aàá”. Leave it empty for any character."),
    )
    description = models.TextField(_("how to recognise it"), blank=True)
    in_use = models.BooleanField(
        _("in use"), default=True, help_text=_("A type out of use stays on the samples that have it.")
    )

    class Meta:
        verbose_name = _("allograph type")
        verbose_name_plural = _("allograph types")
        constraints = [models.UniqueConstraint(fields=["name"], name="allographs_are_named_once")]

    def __str__(self) -> str:
        return self.name

    def fits(self, character: str) -> bool:
        return not self.characters or character in self.characters


class Writer(LaboratoryContent):
    class Kind(models.TextChoices):
        UNKNOWN = "unknown", _("Unknown writer (questioned writing)")
        KNOWN = "known", _("Known writer (reference writing)")

    case = models.ForeignKey(Case, models.CASCADE, related_name="writers", verbose_name=_("case"))
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    name = models.CharField(
        _("name"),
        max_length=200,
        help_text=_("Or a description, such as “Writer of the threatening letter”."),
    )
    person = models.ForeignKey(
        Person, models.SET_NULL, null=True, blank=True, related_name="writers", verbose_name=_("person")
    )
    enrolled = models.BooleanField(
        _("in the reference collection"),
        default=False,
        db_index=True,
        help_text=_("Examiners of other cases may then search this writer's characters, under a code."),
    )
    notes = models.TextField(_("notes"), blank=True)
    revision = models.PositiveIntegerField(default=0, editable=False)
    """Rises whenever a sample, a resolution or a writing condition of this writer changes."""
    searched = SearchField("code", "name")

    class Meta:
        verbose_name = _("writer")
        verbose_name_plural = _("writers")
        constraints = [
            models.CheckConstraint(
                condition=Q(enrolled=False) | Q(kind="known"), name="only_known_writers_are_enrolled"
            )
        ]

    def __str__(self) -> str:
        return f"{self.code} · {self.name}"

    @property
    def code(self) -> str:
        return code_of(self.pk) if self.pk else ""

    @property
    def is_known(self) -> bool:
        return self.kind == self.Kind.KNOWN

    def characters(self) -> models.QuerySet[Sample]:
        """The samples that methods use."""
        return self.samples.filter(COUNTED)


class Writing(LaboratoryContent):
    """A handwritten document: what one writer wrote on one occasion."""

    class Origin(models.TextChoices):
        FOUND = "found", _("Found (written in the course of life)")
        DICTATED = "dictated", _("Dictated (written on request)")

    class Generation(models.TextChoices):
        ORIGINAL = "original", _("Original")
        COPY = "copy", _("Copy")

    case_path = "writer__case"
    exhibit_path = "exhibit"

    writer = models.ForeignKey(Writer, models.CASCADE, related_name="writings", verbose_name=_("writer"))
    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="writings", verbose_name=_("exhibit"))
    title = models.CharField(_("title"), max_length=200)
    written_on = models.DateField(_("date written"), null=True, blank=True, db_index=True)
    origin = models.CharField(_("dictated or found"), max_length=10, choices=Origin, blank=True)
    generation = models.CharField(_("original or copy"), max_length=10, choices=Generation, blank=True)
    pen = models.CharField(_("pen"), max_length=100, blank=True)
    surface = models.CharField(_("surface"), max_length=100, blank=True)
    disguise_suspected = models.BooleanField(_("disguise suspected"), default=False)
    light_ink = models.BooleanField(_("light ink on a dark ground"), default=False)
    searched = SearchField("title")

    class Meta:
        verbose_name = _("handwritten document")
        verbose_name_plural = _("handwritten documents")

    def __str__(self) -> str:
        return self.title


class Page(LaboratoryContent):
    """A scanned page. Ready-cut crops have one too, without a scan, which holds their resolution."""

    class DpiOrigin(models.TextChoices):
        FILE = "file", _("From the file")
        STATED = "stated", _("Stated by an examiner")
        RULER = "ruler", _("Measured with the ruler")

    case_path = "writing__writer__case"
    exhibit_path = "writing__exhibit"

    writing = models.ForeignKey(Writing, models.CASCADE, related_name="pages", verbose_name=_("document"))
    number = models.PositiveIntegerField(_("number"))
    scan = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+", verbose_name=_("file"))
    place_in_scan = models.PositiveIntegerField(default=0)
    """Counted from 0."""
    width = models.PositiveIntegerField(_("width in pixels"), null=True)
    height = models.PositiveIntegerField(_("height in pixels"), null=True)
    dpi = models.FloatField(_("resolution (dpi)"), null=True)
    dpi_origin = models.CharField(_("origin of the resolution"), max_length=10, choices=DpiOrigin, blank=True)

    class Meta:
        verbose_name = _("page")
        verbose_name_plural = _("pages")
        constraints = [
            models.UniqueConstraint(fields=["writing", "number"], name="pages_are_numbered_once"),
            models.CheckConstraint(
                condition=Q(dpi__isnull=True, dpi_origin="") | (Q(dpi__gt=0) & ~Q(dpi_origin="")),
                name="a_resolution_has_an_origin",
            ),
        ]

    def __str__(self) -> str:
        return _("Page %(number)d") % {"number": self.number}


class Sample(LaboratoryContent):
    """A crop with its label. `apps.writers.services.crops.pixels_of` gives its pixels."""

    class Kind(models.TextChoices):
        CHARACTER = "character", _("Character")
        PAIR = "pair", _("Letter pair")
        WORD = "word", _("Word")
        SIGNATURE = "signature", _("Signature")

    case_path = "writer__case"
    exhibit_path = "page__writing__exhibit"

    writer = models.ForeignKey(
        Writer, models.CASCADE, related_name="samples", verbose_name=_("writer"), db_index=False
    )
    page = models.ForeignKey(Page, models.CASCADE, related_name="samples", verbose_name=_("page"))
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.CHARACTER)
    character = models.CharField(_("character"), max_length=60)
    """One letter or digit; for the other kinds, what the crop reads."""
    allograph = models.ForeignKey(
        Allograph, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("allograph type")
    )
    distinctive = models.BooleanField(_("distinctive"), default=False)
    removed = models.BooleanField(_("removed"), default=False)
    """A removed sample counts nowhere. It is kept for the results that rest on it."""

    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+", verbose_name=_("SHA-256"))
    """The scan that it was cut from, or the ready-cut crop itself."""
    file_name = models.CharField(_("file"), max_length=255, blank=True)
    outline = models.JSONField(null=True)
    """Corners as [x, y] in the page's pixels. None for a ready-cut crop."""
    rotation = models.FloatField(_("rotation"), default=0)
    """Degrees clockwise by which the page was turned when the crop was drawn."""
    features = models.BinaryField(default=b"")
    version = models.PositiveIntegerField(default=1)
    cut_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("cut by"))
    cut_at = models.DateTimeField(_("cut"), default=timezone.now)

    class Meta:
        verbose_name = _("sample")
        verbose_name_plural = _("samples")
        indexes = [models.Index(fields=["writer", "character"])]

    def __str__(self) -> str:
        return _("Sample %(id)d: %(character)s") % {"id": self.pk, "character": self.character}

    def get_absolute_url(self) -> str:
        return f"{reverse('page-detail', args=[self.page_id])}#sample-{self.pk}"

    @property
    def parent(self) -> Gated:
        return self.page

    @property
    def dpi(self) -> float | None:
        return self.page.dpi

    @property
    def picture_url(self) -> str:
        return reverse("api:sample-picture", args=[self.pk])


COUNTED = Q(kind=Sample.Kind.CHARACTER, removed=False)
"""The samples that methods use."""


class ComparisonChart(LaboratoryContent):
    """Questioned beside known, character by character."""

    case_path = "questioned__case"

    questioned = models.ForeignKey(
        Writer, models.CASCADE, related_name="charts", verbose_name=_("questioned writer")
    )
    known = models.ForeignKey(Writer, models.SET_NULL, null=True, related_name="+")
    """None once that writer's case is erased."""
    known_code = models.CharField(_("known writer"), max_length=20)
    reason = models.TextField(_("reason"), blank=True)
    characters = models.CharField(
        _("characters"),
        max_length=200,
        blank=True,
        help_text=_("Such as “a d g 7”. Leave it empty for all that both writers have."),
    )
    distinctive_only = models.BooleanField(_("only what is flagged as distinctive"), default=False)
    remarks = models.TextField(
        _("remarks"), blank=True, help_text=_("What agrees and what differs. This goes into the report.")
    )
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("made by"))
    made_at = models.DateTimeField(_("made"), default=timezone.now)
    edited_by = models.ManyToManyField(User, related_name="+")

    class Meta:
        verbose_name = _("comparison chart")
        verbose_name_plural = _("comparison charts")

    def __str__(self) -> str:
        codes = {"questioned": code_of(self.questioned_id), "known": self.known_code}
        return _("Chart of %(questioned)s beside %(known)s") % codes

    @property
    def finding_key(self) -> str:
        """A report is disclosed and outlives other cases, so it takes no picture of their writers' hands."""
        is_the_cases_own = self.known is not None and self.known.case_id == self.questioned.case_id
        return f"handwriting-chart-{self.pk}" if is_the_cases_own else ""


class Shortlisting(models.Model):
    """A search of the reference collection listed this known writer for this questioned one."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="+")
    questioned = models.ForeignKey(Writer, models.CASCADE, related_name="+")
    known = models.ForeignKey(Writer, models.CASCADE, related_name="+")
    rank = models.PositiveIntegerField()

    def __str__(self) -> str:
        return code_of(self.known_id)


class Shard(models.Model):
    """The reference collection's samples within one range of ids, as a snapshot that searches share."""

    number = models.PositiveIntegerField(primary_key=True)
    changes = models.PositiveIntegerField(default=0)
    frozen_changes = models.PositiveIntegerField(default=0)
    """`changes` as it stood when `file` was frozen."""
    features_version = models.PositiveSmallIntegerField(default=0)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    """None while the range holds no enrolled sample."""

    def __str__(self) -> str:
        return str(self.number)


class ShardEdition(models.Model):
    """A snapshot that a shard has had, with whose features are in it, so that erasure finds them all."""

    file = models.OneToOneField(StoredFile, models.PROTECT, primary_key=True, related_name="+")
    writers = models.ManyToManyField(Writer, related_name="+")

    def __str__(self) -> str:
        return self.file_id
