from django.utils.translation import gettext_lazy as _

from apps.cases.models import Exhibit
from apps.documents import forms, services
from apps.documents.models import Document
from apps.portal.parts import Action, Panel, Reading, Resource

PARTS = [
    Resource(
        model=Document,
        slug="files",
        fields=("exhibit", "name", "file", "pages", "width", "height", "dpi", "added_by", "added_at"),
        columns=("name", "exhibit", "added_at"),
        facts=("width", "height", "dpi", "added_by", "added_at", "file"),
        filters=("exhibit", "exhibit__case"),
        related=("exhibit",),
    ),
    Action(
        on=Exhibit,
        slug="add-files",
        title=_("Add files"),
        intro=_("Each file is kept exactly as you send it, under its SHA-256 fingerprint."),
        form=forms.FilesForm,
        service=services.add_files,
        button="main",
    ),
    Reading(
        on=Document,
        slug="original",
        title=_("Download the original"),
        read=services.original,
        logged="downloaded",
    ),
    Reading(
        on=Document,
        slug="preview",
        title=_("Preview"),
        form=forms.PageForm,
        read=services.preview,
        button="none",
        logged="",
    ),
    Reading(
        on=Document, slug="thumbnail", title=_("Thumbnail"), read=services.thumbnail, button="none", logged=""
    ),
    Panel(
        on=Exhibit,
        template="documents/gallery.html",
        context=lambda user, exhibit: {
            "documents": list(Document.restrict(user).filter(exhibit=exhibit).order_by("pk")[:25])
        },
        order=60,
    ),
    Panel(
        on=Document,
        template="documents/pages.html",
        context=lambda user, document: {"pages": range(1, document.pages + 1)},
    ),
]
