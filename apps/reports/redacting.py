"""A copy of a released report without the pictures of files that a disclosure withholds."""

from collections.abc import Set
from typing import Any

from django.utils.translation import gettext as _

from apps.documents import files
from apps.documents.models import StoredFile
from apps.reports import contents, printing
from apps.reports.models import Report
from apps.reports.sections import pictures_in


def pictures_showing(report: Report, withheld: Set[str]) -> set[str]:
    """The hashes of its pictures that hold pixels of these files, or pixels of unstated origin."""
    findings = report.printed["findings"] if report.printed and withheld else []
    return {block["sha256"] for one in findings for block in pictures_in(one) if _shows(block, withheld)}


def copy_without(report: Report, pictures: Set[str]) -> bytes:
    """Set anew from what the released PDF was set from, so nothing lies hidden under a black box."""
    printed: Any = report.printed

    def redacted(block: dict[str, Any]) -> dict[str, Any]:
        if block.get("sha256") not in pictures:
            return block
        text = _("[A picture is withheld here. Its caption: %(caption)s]") % block
        return {"kind": "text", "heading": block["heading"], "text": text}

    notice = _("This is a copy with pictures withheld, and carries no seal. The report's own SHA-256 is %s.")
    changes = {
        "watermark": _("COPY"),
        "notice": notice % report.pdf_id,
        "findings": [one | {"blocks": list(map(redacted, one["blocks"]))} for one in printed["findings"]],
        "statements": contents.statements(None),
    }
    return printing.typeset("report", printed | changes)


def _shows(picture: dict[str, Any], withheld: Set[str]) -> bool:
    if picture["pixels_from"]:
        return not withheld.isdisjoint(picture["pixels_from"])
    is_drawing = picture["media_type"] == "image/svg+xml"
    return not is_drawing or b"<image" in files.read(StoredFile.objects.get(pk=picture["sha256"]))
