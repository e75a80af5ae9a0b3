"""What a case is about: its people, its exhibits and their custody."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cases.models.cases import Case, CaseContent
from apps.gate import (
    Scope,
    case_number,
)
from apps.portal.search import SearchField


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
    known_by = ("case_id", "position")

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
