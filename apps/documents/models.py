from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cases.models import CaseContent, Exhibit


class StoredFile(models.Model):
    """Bytes that never change, named by their hash. People reach them only through a row that uses them."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size = models.BigIntegerField()
    media_type = models.CharField(max_length=100)
    erased_at = models.DateTimeField(null=True)
    """Set on the tombstone that an erasure leaves."""
    unused_since = models.DateTimeField(null=True)
    """When the sweep first found that no row points at it."""

    def __str__(self) -> str:
        return self.sha256

    @property
    def path(self) -> str:
        return f"originals/{self.sha256[:2]}/{self.sha256}"


class Document(CaseContent):
    """A scan, photograph or table of an exhibit, as it was received."""

    case_path = "exhibit__case"
    exhibit_path = "exhibit"
    author_path = "added_by"

    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="documents", verbose_name=_("exhibit"))
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="documents", verbose_name=_("SHA-256"))
    name = models.CharField(_("name"), max_length=255)
    pages = models.PositiveIntegerField(_("pages"), default=0)
    """0 for a file that is no picture. The size and resolution are those of the first page."""
    width = models.PositiveIntegerField(_("width in pixels"), null=True)
    height = models.PositiveIntegerField(_("height in pixels"), null=True)
    dpi = models.FloatField(_("resolution in the file (dpi)"), null=True)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("added by"))
    added_at = models.DateTimeField(_("added"), default=timezone.now)

    class Meta:
        verbose_name = _("file")
        verbose_name_plural = _("files")
        constraints = [models.UniqueConstraint(fields=["exhibit", "file"], name="a_file_once_in_an_exhibit")]

    def __str__(self) -> str:
        return self.name

    @property
    def thumbnail_url(self) -> str:
        return reverse("api:document-thumbnail", args=[self.pk])
