"""Setting a PDF/A with Typst. Words reach a template only as JSON, so none of them is ever markup."""

import json
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Unit
from apps.documents import files
from apps.documents.models import StoredFile
from apps.portal.layout import plain
from apps.reports.models import Letterhead

if TYPE_CHECKING:
    import typst

TEMPLATES = settings.ASSETS / "templates" / "reports" / "pdf"
FONT_FOLDERS = sorted((settings.ASSETS / "static" / "vendor").glob("noto-*"))


def stationery(unit: Unit, *, title: str, number: str, at: datetime) -> dict[str, Any]:
    """What every printed document has, as `house.typ` takes it."""
    head = Letterhead.of(unit)
    made_up = _("Demonstration: every person, document and case here is made up.")
    return {
        "title": title,
        "number": number,
        "at": int(at.timestamp()),
        "language": settings.LANGUAGE_CODE.partition("-")[0],
        "laboratory": {"name": head.name, "address": head.address, "accreditation": head.accreditation},
        "logo": {"sha256": head.logo_id} if head.logo_id else None,
        "made_up": made_up if settings.DEMONSTRATION else "",
        "watermark": "",
        "page_of": _("Page {page} of {pages}"),
    }


def moment(at: datetime) -> str:
    """With its time zone, since paper travels."""
    return f"{plain(at)} {timezone.localtime(at):%Z}"


def day(at: datetime) -> str:
    return str(plain(timezone.localdate(at)))


def typeset(template: str, contents: Mapping[str, Any]) -> bytes:
    """The same contents give the same bytes. A picture is any `{"sha256": ...}` in them, of a stored file."""
    import typst

    with TemporaryDirectory(prefix="intaglio-") as name:  # Typst can read this folder and nothing else.
        folder = Path(name)
        for source in (f"{template}.typ", "house.typ"):
            shutil.copy(TEMPLATES / source, folder)
        (folder / "contents.json").write_text(json.dumps(_printable(contents)))
        for picture in StoredFile.objects.filter(pk__in=set(_hashes(contents))):
            content = files.read(picture)
            if picture.media_type == "image/svg+xml":  # Its labels are set in the same fonts.
                content = _printable(content.decode()).encode()
            (folder / picture.sha256).write_bytes(content)
        return typst.compile(
            folder / f"{template}.typ", font_paths=_fonts(), pdf_standards="a-2u", timestamp=contents["at"]
        )


def _hashes(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        if "sha256" in value:
            yield value["sha256"]
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _hashes(item)


def _printable(value: Any) -> Any:
    """PDF/A refuses a character that no font has, so such a one is printed as its code, and nothing is lost."""
    if isinstance(value, Mapping):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    if isinstance(value, str):
        text = unicodedata.normalize("NFC", "\n".join(value.replace("\t", " ").splitlines()))
        return text.translate({ord(one): f"[U+{ord(one):04X}]" for one in set(text) if not _can_print(one)})
    return value


@cache
def _fonts() -> typst.Fonts:
    import typst

    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=FONT_FOLDERS)


def _can_print(letter: str) -> bool:
    if " " <= letter <= "~" or letter in "\n\u200c\u200d":  # The two joiners are part of Persian spelling.
        return True
    is_hidden = unicodedata.category(letter) in ("Cc", "Cf", "Co", "Cn")  # It could hide or reorder words.
    return not is_hidden and any(ord(letter) in _letters_of(folder) for folder in FONT_FOLDERS)


@cache
def _letters_of(family: Path) -> frozenset[int]:
    """Read one family at a time: most reports need only the first, and the Chinese one is large."""
    from fontTools.ttLib import TTFont

    with TTFont(next(family.glob("400Regular/*.ttf")), lazy=True) as font:
        return frozenset(font.getBestCmap())
