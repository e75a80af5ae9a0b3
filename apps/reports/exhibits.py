"""An exhibit on paper: the label for its bag, and the history of its custody."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cases.models import Exhibit
from apps.documents.models import Document
from apps.portal.parts import Download
from apps.reports.printing import moment, stationery, typeset


def label(user: User, exhibit: Exhibit) -> Download:
    """It names nobody from the case, since anyone who handles the bag reads it. Its code leads to the exhibit."""
    import qrcode

    code = qrcode.QRCode(border=0)
    code.add_data(f"{settings.PUBLIC_URL}{exhibit.get_absolute_url()}")
    contents = _stationery(exhibit, _("Exhibit label")) | {
        "description": exhibit.description,
        "particulars": _particulars(user, exhibit),
        "code": code.get_matrix(),
    }
    return _download("label", exhibit, contents)


def custody_history(user: User, exhibit: Exhibit) -> Download:
    events = exhibit.custody.select_related("recorded_by").order_by("pk")
    rows = [
        [
            str(place),
            moment(event.at),
            str(event),
            event.holder,
            event.note,
            f"{event.recorded_by}\n{moment(event.recorded_at)}",
        ]
        for place, event in enumerate(events, 1)
    ]
    documents = Document.restrict(user).filter(exhibit=exhibit).order_by("pk")
    printed = _("%(when)s by %(name)s") % {"when": moment(timezone.now()), "name": user}
    contents = _stationery(exhibit, exhibit.description) | {
        "kind": _("Chain of custody"),
        "particulars": [
            (_("Exhibit"), exhibit.number),
            *_particulars(user, exhibit),
            (_("Printed"), printed),
        ],
        "columns": [
            _("No."),
            _("When"),
            _("What happened"),
            _("Held afterwards by"),
            _("Note"),
            _("Recorded"),
        ],
        "rows": rows,
        "file_columns": [_("File"), _("Added"), "SHA-256"],
        "files": [[one.name, moment(one.added_at), one.file_id] for one in documents],
        "words": {
            "entries": _("Entries, in the order in which they were recorded"),
            "files": _("Files, as received"),
            "end": _("End of the history of %(number)s") % {"number": exhibit.number},
        },
    }
    return _download("custody", exhibit, contents)


def _stationery(exhibit: Exhibit, title: str) -> dict[str, Any]:
    return stationery(exhibit.case.unit, title=title, number=exhibit.number, at=timezone.now())


def _particulars(user: User, exhibit: Exhibit) -> list[tuple[str, str]]:
    pairs = [
        (_("Kind"), str(exhibit.get_kind_display())),
        (_("Seal or bag"), exhibit.seal),
        (_("Reference"), exhibit.case.reference if exhibit.case.permits(user) else ""),
        (_("Added"), moment(exhibit.added_at)),
        (_("Added by"), exhibit.added_by.name),
    ]
    return [(name, value) for name, value in pairs if value]


def _download(template: str, exhibit: Exhibit, contents: dict[str, Any]) -> Download:
    name = f"{exhibit.number.replace('/', '-')}-{template}.pdf"
    return Download(typeset(template, contents), "application/pdf", name)
