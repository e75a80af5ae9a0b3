"""A unit's letterhead."""

from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from apps.accounts.models import Unit, User
from apps.audit.trail import audited, record
from apps.documents import files
from apps.documents.services import source_of
from apps.portal.parts import Download
from apps.reports.models import Letterhead
from intaglio import images
from intaglio.errors import BadInput

LOGO_SIDE = 600
ADDRESS_LINES = 6


def set_letterhead(
    user: User, unit: Unit, *, logo: File[Any] | None = None, remove_logo: bool = False, **text: str
) -> None:
    """Reports that are already released keep the letterhead that they have."""
    if len(text.get("address", "").splitlines()) > ADDRESS_LINES:
        raise BadInput(_("The address has room for %(lines)d lines.") % {"lines": ADDRESS_LINES})
    picture = images.preview(source_of(logo), logo.name, longest=LOGO_SIDE) if logo else None
    with audited():
        values: dict[str, Any] = dict(text)
        if picture or remove_logo:
            values["logo"] = files.store(picture, "image/jpeg") if picture else None
        Letterhead.objects.update_or_create(unit=unit, defaults=values)
        record(user, "set the letterhead", unit, **values)


def logo(user: User, letterhead: Letterhead) -> Download:
    if letterhead.logo is None:
        raise BadInput(_("This letterhead has no logo."))
    return Download(files.read(letterhead.logo), letterhead.logo.media_type)
