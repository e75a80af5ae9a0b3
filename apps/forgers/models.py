import uuid

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.cases.models import CaseContent, Exhibit
from apps.documents.models import StoredFile
from apps.gate import ALL_ROWS, CASEWORKERS, ForceWide, Gated
from apps.portal.search import SearchField

MARKS = {"1": _("Reproduced"), "0": _("Failed"), "?": _("Not examined")}
BREADTH = 1000
SHOWN_WITH_SAME_NUMBER = 10


class Side(models.TextChoices):
    FRONT = "front", pgettext_lazy("side of a document", "Front")
    BACK = "back", pgettext_lazy("side of a document", "Back")


class Verdict(models.TextChoices):
    PROVISIONAL = "provisional", _("Provisional")
    COUNTERFEIT = "counterfeit", _("Counterfeit")
    PHOTOGRAPH_REPLACED = "photograph_replaced", _("Altered genuine: photograph replaced")
    DATA_ERASED = "data_erased", _("Altered genuine: data erased")
    STOLEN_BLANK = "stolen_blank", _("Stolen blank")
    GENUINE = "genuine", _("Genuine")


def is_forgery(state: str, marks: str) -> bool:
    """Whether a signature counts. One that failed nothing does so only on an examiner's word."""
    return bool(marks) and state != Verdict.GENUINE and (state != Verdict.PROVISIONAL or "0" in marks)


class DocumentModel(ForceWide):
    """One country's document of one series, such as its driving licence of 2019."""

    class Kind(models.TextChoices):
        DRIVING_LICENCE = "driving_licence", _("Driving licence")
        IDENTITY_CARD = "identity_card", _("Identity card")
        PASSPORT = "passport", _("Passport")
        RESIDENCE_PERMIT = "residence_permit", _("Residence permit")
        VISA = "visa", _("Visa")
        VEHICLE_REGISTRATION = "vehicle_registration", _("Vehicle registration")
        OTHER = "other", _("Other document")

    viewers = CASEWORKERS

    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    """The same in every force that loads the model from an exchange file."""
    country = models.CharField(_("country"), max_length=80)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.DRIVING_LICENCE)
    series = models.CharField(
        _("series"), max_length=80, blank=True, help_text=_("What tells it from other issues, such as 2019.")
    )
    valid_from = models.DateField(_("first issued"), null=True, blank=True)
    valid_until = models.DateField(_("last valid"), null=True, blank=True)

    revision = models.BigIntegerField(default=0, editable=False)
    """Raised, under this row's lock, by every write to a signature."""
    changes = models.BigIntegerField(default=0, editable=False)
    """Raised when the table of signatures itself changes, which puts analyses out of date."""
    decided = models.BigIntegerField(default=0, editable=False)
    """The revision of the last decision on series. A computation that began before it is not applied."""
    checklist = models.JSONField(default=dict, editable=False)
    rates = models.JSONField(default=dict, editable=False)
    """These two are kept from the last analyses, for the roadside."""
    searched = SearchField("country", "kind", "series")

    class Meta:
        verbose_name = _("document model")
        verbose_name_plural = _("document models")
        constraints = [
            models.CheckConstraint(condition=Q(valid_until__gte=F("valid_from")), name="valid_after_issue")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return " · ".join(filter(None, [self.country, self.get_kind_display(), self.series]))

    def beside(self, other: type[Gated]) -> Q:
        return Q(document_model=self.pk) if issubclass(other, OfModel) else ALL_ROWS

    def checks_in_use(self) -> list[Check]:
        return list(self.checks.filter(is_retired=False).order_by("position", "column"))


class OfModel(ForceWide):
    """Something that belongs to one document model."""

    viewers = CASEWORKERS
    document_model: models.ForeignKey[DocumentModel, DocumentModel]
    document_model_id: int

    class Meta:
        abstract = True

    @property
    def parent(self) -> Gated | None:
        return self.document_model

    def beside(self, other: type[Gated]) -> Q:
        return self.document_model.beside(other)


class Specimen(models.Model):
    document_model = models.ForeignKey(DocumentModel, models.CASCADE, related_name="specimens")
    side = models.CharField(_("side"), max_length=5, choices=Side, default=Side.FRONT)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document_model", "side"], name="one_picture_a_side")]

    def __str__(self) -> str:
        return self.get_side_display()

    @property
    def depth(self) -> int:
        """Its height in the units of a region, in which its width is `BREADTH`."""
        return max(1, round(BREADTH * self.height / self.width))

    @property
    def url(self) -> str:
        return reverse("api:documentmodel-specimen", args=[self.document_model_id, self.side])


class Check(OfModel):
    class Category(models.TextChoices):
        DATA = "A", _("Data")
        GRAPHICS = "B", _("Graphics")
        ALIGNMENT = "C", _("Alignment")

    document_model = models.ForeignKey(
        DocumentModel, models.CASCADE, related_name="checks", verbose_name=_("document model")
    )
    uuid = models.UUIDField(default=uuid.uuid4, editable=False)
    column = models.PositiveIntegerField(editable=False)
    """Its place in `Signature.marks`, which never changes."""
    position = models.PositiveIntegerField(_("position"), default=0)
    name = models.CharField(_("name"), max_length=120, help_text=_("A few words, such as “Coat of arms”."))
    category = models.CharField(_("category"), max_length=1, choices=Category, blank=True)
    instruction = models.CharField(
        _("instruction"),
        max_length=300,
        blank=True,
        help_text=_("What a genuine document shows, in words that an officer can act on at the roadside."),
    )
    validator = models.CharField(_("validator"), max_length=40, blank=True)
    side = models.CharField(_("side"), max_length=5, choices=Side, default=Side.FRONT)
    x = models.PositiveSmallIntegerField(_("left"), default=0)
    y = models.PositiveSmallIntegerField(_("top"), default=0)
    width = models.PositiveSmallIntegerField(_("width"), default=0)
    height = models.PositiveSmallIntegerField(_("height"), default=0)
    """The region, in thousandths of the specimen's width, so that it fits a better scan too. No size: none."""
    is_retired = models.BooleanField(_("retired"), default=False)

    class Meta:
        verbose_name = _("check")
        verbose_name_plural = _("checks")
        constraints = [
            models.UniqueConstraint(fields=["document_model", name], name=f"checks_differ_in_{name}")
            for name in ("column", "name", "uuid")
        ]

    def __str__(self) -> str:
        return self.name


class Series(OfModel):
    """Two or more documents put down to one forger."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("Proposed")
        CONFIRMED = "confirmed", _("Confirmed")
        DISSOLVED = "dissolved", _("Dissolved")

    document_model = models.ForeignKey(
        DocumentModel, models.CASCADE, related_name="all_series", verbose_name=_("document model")
    )
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PROPOSED)
    size = models.PositiveIntegerField(_("documents"), default=0)
    confirmed_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("confirmed by")
    )
    confirmed_at = models.DateTimeField(_("confirmed"), null=True)

    class Meta:
        verbose_name = _("forger series")
        verbose_name_plural = _("forger series")

    def __str__(self) -> str:
        return _("Series %(code)s") % {"code": self.code}

    @property
    def code(self) -> str:
        return f"S-{self.pk:04d}"


class Signature(OfModel):
    """The results of the checks on one document. It holds no personal data."""

    document_model = models.ForeignKey(
        DocumentModel, models.CASCADE, related_name="signatures", verbose_name=_("document model")
    )
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    label = models.CharField(max_length=200, blank=True)
    """Its id in an imported table."""
    marks = models.TextField(blank=True)
    """1, 0 or ? at each check's column. Later checks were not examined. Empty once erased."""
    state = models.CharField(_("verdict"), max_length=20, choices=Verdict, default=Verdict.PROVISIONAL)
    """Empty once erased, like the marks."""
    seen_on = models.DateField(_("seized"), null=True)
    origin = models.CharField(_("shared by"), max_length=330, blank=True)
    series = models.ForeignKey(
        Series, models.SET_NULL, null=True, related_name="signatures", verbose_name=_("series")
    )
    is_confirmed = models.BooleanField(_("link confirmed"), default=False)
    revision = models.BigIntegerField(editable=False)

    class Meta:
        verbose_name = _("signature")
        verbose_name_plural = _("signatures")
        indexes = [
            models.Index(fields=["document_model", "revision"]),
            models.Index(fields=["series", "id"]),
            models.Index(fields=["series", "is_confirmed"]),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(series=None) | ~Q(state="genuine"), name="a_genuine_document_is_in_no_series"
            )
        ]

    def __str__(self) -> str:
        return self.code

    @property
    def code(self) -> str:
        return code_of(self.pk, self.label)

    def mark(self, check: Check) -> str:
        return self.marks[check.column : check.column + 1] or "?"


def code_of(pk: int, label: str) -> str:
    return label or f"F-{pk:06d}"


class Separation(models.Model):
    """An examiner's split: no series may hold documents from both sides of one decision."""

    decision = models.UUIDField(db_index=True)
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="separations")
    has_left = models.BooleanField()

    def __str__(self) -> str:
        return str(self.decision)


class Seizure(CaseContent):
    case_path = "exhibit__case"
    exhibit_path = "exhibit"
    author_path = "recorded_by"

    key = models.UUIDField(unique=True, editable=False)
    """Chosen by the sender, so that sending twice records once."""
    exhibit = models.OneToOneField(Exhibit, models.CASCADE, related_name="seizure", verbose_name=_("exhibit"))
    signature = models.OneToOneField(
        Signature, models.PROTECT, null=True, related_name="seizure", verbose_name=_("signature")
    )
    """None for a document of no listed model."""
    document_number = models.CharField(_("document number"), max_length=60, blank=True)
    number_key = models.CharField(max_length=200, blank=True, editable=False, db_index=True)
    place = models.CharField(_("place"), max_length=200, blank=True)
    seized_on = models.DateField(_("date"), default=timezone.localdate)
    typed = models.TextField(_("typed from the document"), blank=True)
    price = models.CharField(_("price paid"), max_length=80, blank=True)
    city = models.CharField(_("city where it was bought"), max_length=120, blank=True)
    seller = models.CharField(_("seller's name"), max_length=200, blank=True)
    contact = models.CharField(_("how the seller was contacted"), max_length=200, blank=True)
    statement = models.TextField(_("anything else they said"), blank=True)
    recorded_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("recorded by"))
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now)

    state = models.CharField(
        _("verdict"), max_length=20, choices=Verdict, default=Verdict.PROVISIONAL, db_index=True
    )
    grounds = models.TextField(_("grounds"), blank=True, help_text=_("What the examination showed."))
    examined_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("examined by")
    )
    examined_at = models.DateTimeField(_("examined"), null=True)
    searched = SearchField("document_number", "number_key", "place", "seller", "contact")

    class Meta:
        verbose_name = _("seizure")
        verbose_name_plural = _("seizures")

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return _("Seizure %(number)s") % {"number": self.exhibit.number}

    @property
    def finding_key(self) -> str:
        """A report takes only an examiner's verdict."""
        return f"seizure-{self.pk}" if self.examined_by_id else ""

    @property
    def results(self) -> dict[str, str]:
        """1, 0 or ? for each check, by its name."""
        if self.signature is None:
            return {}
        return {
            check.name: self.signature.mark(check)
            for check in self.signature.document_model.checks.order_by("position")
        }

    def with_same_number(self) -> list[Seizure]:
        if not self.number_key:
            return []
        others = Seizure.objects.filter(number_key=self.number_key).exclude(pk=self.pk).order_by("-pk")
        return list(others.select_related("exhibit__case__owner__unit")[:SHOWN_WITH_SAME_NUMBER])

    @property
    def parent(self) -> Gated | None:
        return self.exhibit.case

    def beside(self, other: type[Gated]) -> Q:
        if self.signature and issubclass(other, OfModel):
            return self.signature.beside(other)
        return super().beside(other)


class SignatureImport(ForceWide):
    """A table or exchange file that waits, with its preview, for an examiner to import it."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Not imported yet")
        DONE = "done", _("Imported")

    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+", verbose_name=_("SHA-256"))
    name = models.CharField(_("file"), max_length=255)
    document_model = models.ForeignKey(
        DocumentModel,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("document model"),
    )
    options = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.WAITING)
    sent_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("sent by"))
    sent_at = models.DateTimeField(_("sent"), default=timezone.now)

    class Meta:
        verbose_name = _("import of signatures")
        verbose_name_plural = _("imports of signatures")

    def __str__(self) -> str:
        return self.name
