from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.cases.models import Case, Exhibit, LaboratoryContent
from apps.documents.models import Document, StoredFile
from apps.gate import ForceWide


class Hand(models.TextChoices):
    RIGHT = "right", _("Right")
    LEFT = "left", _("Left")


class Finger(models.TextChoices):
    THUMB = "thumb", _("Thumb")
    INDEX = "index", _("Index finger")
    MIDDLE = "middle", _("Middle finger")
    RING = "ring", _("Ring finger")
    LITTLE = "little", _("Little finger")


class Alteration(models.TextChoices):
    NONE = "none", _("No alteration")
    OBLITERATION = "obliteration", _("Obliteration")
    CENTRAL_ROTATION = "central_rotation", _("Central rotation")
    Z_CUT = "z_cut", _("Z-cut")
    OTHER = "other", _("Alteration of another or an unknown kind")


PLACES = [(hand, finger) for hand in Hand.values for finger in Finger.values]
"""In the order of a ten-print card."""


def place_name(hand: str, finger: str) -> str:
    words = {"hand": Hand(hand).label, "finger": Finger(finger).label.lower()}
    return _("%(hand)s %(finger)s") % words


class PrintModel(ForceWide):
    """A trained network, known by the hash of its ONNX file. No request ever loads it."""

    class State(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        REFUSED = "refused", _("Not usable")
        WAITING = "waiting", _("Waiting for a supervisor")
        READY = "ready", _("Ready")
        ACTIVE = "active", _("Active")

    name = models.CharField(_("name"), max_length=200)
    sha256 = models.CharField(_("SHA-256"), max_length=64, unique=True)
    snapshot = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    is_shipped = models.BooleanField(_("comes with Intaglio"), default=False)
    card = models.JSONField(null=True)
    """What the file says of itself, once `inspection` has read it."""
    inspection = models.ForeignKey(
        Analysis, models.SET_NULL, null=True, related_name="+", verbose_name=_("check of the file")
    )
    is_active = models.BooleanField(default=False)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("added by"))
    added_at = models.DateTimeField(_("added"), default=timezone.now)
    accepted_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("terms and limits accepted by")
    )
    accepted_at = models.DateTimeField(_("accepted"), null=True)

    class Meta:
        verbose_name = _("fingerprint model")
        verbose_name_plural = _("fingerprint models")
        constraints = [
            models.UniqueConstraint(
                fields=["is_active"], condition=Q(is_active=True), name="one_active_print_model"
            ),
            models.CheckConstraint(
                condition=Q(accepted_by=None, accepted_at=None)
                | Q(accepted_by__isnull=False, accepted_at__isnull=False, card__isnull=False),
                name="only_a_read_card_is_accepted",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.sha256[:12]})"

    @property
    def is_cleared(self) -> bool:
        """Whether casework may use it."""
        return self.accepted_at is not None or bool(settings.DEMONSTRATION)

    @property
    def terms(self) -> str:
        return str(self.card["terms"]) if self.card else ""

    @property
    def state(self) -> str:
        if self.card is None:
            pending = self.inspection is not None and self.inspection.is_pending
            return self.State.CHECKING.value if pending else self.State.REFUSED.value
        if not self.is_cleared:
            return self.State.WAITING.value
        return self.State.ACTIVE.value if self.is_active else self.State.READY.value

    def get_state_display(self) -> str:
        return str(self.State(self.state).label)


class PrintValidation(ForceWide):
    """A model's figures on a laboratory's own prints. The prints stay in their case, and are erased with it."""

    model = models.ForeignKey(PrintModel, models.PROTECT, related_name="validations")
    description = models.CharField(
        _("what the prints are"),
        max_length=200,
        help_text=_("Such as “Livescan of station 4, volunteers”. Every examiner sees this, so name nobody."),
    )
    subjects = models.PositiveIntegerField(_("people"))
    figures = models.JSONField()
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("made by"))
    made_at = models.DateTimeField(_("made"), default=timezone.now)

    class Meta:
        verbose_name = _("validation of a fingerprint model")
        verbose_name_plural = _("validations of fingerprint models")

    def __str__(self) -> str:
        return self.description

    def get_absolute_url(self) -> str:
        return self.model.get_absolute_url()


class PrintSet(LaboratoryContent):
    """Prints of one person that are screened together: a single one, or a ten-print sheet."""

    class State(models.TextChoices):
        UNSCREENED = "unscreened", _("Not screened")
        RUNNING = "running", _("Being screened")
        PROPOSED = "proposed", _("To be examined")
        DONE = "done", _("Examined")

    case_path = "exhibit__case"
    exhibit_path = "exhibit"

    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="print_sets", verbose_name=_("exhibit"))
    screening = models.ForeignKey(
        Analysis, models.SET_NULL, null=True, related_name="+", verbose_name=_("screening")
    )
    """Of the prints as they are declared now. None while no model may be used."""
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("added by"))
    review = models.CharField(max_length=10, choices=State, default=State.UNSCREENED)
    """Where the examiner stands with a finished screening, kept here so that lists need not count results."""
    added_at = models.DateTimeField(_("added"), default=timezone.now)

    class Meta:
        verbose_name = _("set of fingerprints")
        verbose_name_plural = _("sets of fingerprints")

    def __str__(self) -> str:
        exhibit = self.exhibit
        return f"{exhibit.description} · {exhibit.person}" if exhibit.person else exhibit.description

    @property
    def parent(self) -> Case:
        """Not the exhibit, which has the same name."""
        return self.exhibit.case

    @property
    def state(self) -> str:
        return self.State.RUNNING.value if self.screening and self.screening.is_pending else self.review

    def get_state_display(self) -> str:
        return str(self.State(self.state).label)

    def parameters(self) -> dict[str, Any]:
        """What a screening of it is given, besides the model and the pixels."""
        prints = sorted(self.prints.select_related("document"), key=Fingerprint.order)
        return {"prints": [one.declaration() for one in prints]}


class Fingerprint(LaboratoryContent):
    case_path = "print_set__exhibit__case"
    exhibit_path = "print_set__exhibit"

    print_set = models.ForeignKey(PrintSet, models.CASCADE, related_name="prints")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+", verbose_name=_("original"))
    pixels = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    """The original in grey, as a snapshot."""
    hand = models.CharField(_("declared hand"), max_length=5, choices=Hand, blank=True)
    finger = models.CharField(_("declared finger"), max_length=6, choices=Finger, blank=True)
    dpi = models.FloatField(_("stated resolution (dpi)"), null=True, blank=True)

    class Meta:
        verbose_name = _("fingerprint")
        verbose_name_plural = _("fingerprints")
        constraints = [
            models.UniqueConstraint(
                fields=["print_set", "hand", "finger"], condition=~Q(hand=""), name="one_print_a_finger"
            ),
            models.UniqueConstraint(fields=["print_set", "document"], name="a_picture_once_in_a_set"),
            models.CheckConstraint(
                condition=Q(hand="", finger="") | Q(hand__in=Hand.values, finger__in=Finger.values),
                name="hand_and_finger_go_together",
            ),
        ]

    def __str__(self) -> str:
        return place_name(self.hand, self.finger) if self.hand else self.document.name

    @property
    def key(self) -> str:
        """Its name among a screening's inputs and results."""
        return f"print-{self.pk}"

    def order(self) -> tuple[int, int]:
        return PLACES.index((self.hand, self.finger)) if self.hand else len(PLACES), self.pk

    def declaration(self) -> dict[str, Any]:
        stated = {"hand": self.hand, "finger": self.finger, "dpi": self.dpi, "file_dpi": self.document.dpi}
        return {"key": self.key, **stated}


class PrintResult(LaboratoryContent):
    """One thing that a screening says, and what the examiner makes of it."""

    class Matter(models.TextChoices):
        ALTERATION = "alteration", _("Altered or not")
        PLACE = "place", _("Does not fit its declared finger")
        HANDS = "hands", _("Left and right appear swapped")

    class State(models.TextChoices):
        PROPOSED = "proposed", _("To be examined")
        CONFIRMED = "confirmed", _("Confirmed")
        REJECTED = "rejected", _("Rejected")
        UNAIDED = "unaided", _("Judged by eye")
        INCONCLUSIVE = "inconclusive", _("Cannot be decided")

    case_path = "print_set__exhibit__case"
    exhibit_path = "print_set__exhibit"

    print_set = models.ForeignKey(PrintSet, models.CASCADE, related_name="results")
    screening = models.ForeignKey(Analysis, models.CASCADE, related_name="+")
    fingerprint = models.ForeignKey(Fingerprint, models.CASCADE, null=True, related_name="results")
    """None for a result about the whole sheet."""
    matter = models.CharField(_("matter"), max_length=10, choices=Matter)
    proposed = models.CharField(_("the model's result"), max_length=20, choices=Alteration, blank=True)
    """Empty for a flag, and for a print that the model refused."""
    basis = models.CharField(max_length=64)
    """A digest of all that it rests on, so that a decision outlives a new screening that changes none of it."""
    state = models.CharField(_("your decision"), max_length=12, choices=State, default=State.PROPOSED)
    alteration = models.CharField(_("what you find"), max_length=20, choices=Alteration, blank=True)
    note = models.TextField(_("what you saw"), blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("result of a fingerprint screening")
        verbose_name_plural = _("results of fingerprint screenings")
        constraints = [
            models.UniqueConstraint(fields=["screening", "basis"], name="a_print_result_once"),
            models.CheckConstraint(
                condition=Q(state="proposed", decided_by=None)
                | (~Q(state="proposed") & Q(decided_by__isnull=False, decided_at__isnull=False)),
                name="a_person_decides_a_print_result",
            ),
        ]

    def __str__(self) -> str:
        said = self.get_proposed_display() if self.proposed else self.get_matter_display()
        return f"{self.fingerprint}: {said}" if self.fingerprint else str(said)

    def get_absolute_url(self) -> str:
        return self.print_set.get_absolute_url()

    @property
    def is_open(self) -> bool:
        return self.state == self.State.PROPOSED

    @property
    def is_refusal(self) -> bool:
        """The model gave no answer, so there is none to confirm: the examiner looks unaided."""
        return self.matter == self.Matter.ALTERATION and not self.proposed

    @property
    def is_adverse(self) -> bool:
        """Whether the examiner finds an alteration, or upholds a flag."""
        if self.matter == self.Matter.ALTERATION:
            return self.alteration not in ("", Alteration.NONE)
        return self.state == self.State.CONFIRMED

    @property
    def decisions(self) -> list[State]:
        taken = [self.State.UNAIDED] if self.is_refusal else [self.State.CONFIRMED, self.State.REJECTED]
        return [*taken, self.State.INCONCLUSIVE]
