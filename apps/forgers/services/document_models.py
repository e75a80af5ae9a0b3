"""Defining a document model: its specimen pictures and its checks."""

from collections.abc import Sequence
from typing import Any

from django.core.files import File
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.documents.services import THUMBNAIL_SIDE, preview_of, store_picture
from apps.forgers.models import Check, DocumentModel, Specimen
from apps.forgers.services import analysing
from apps.forgers.services.forgeries import lock, next_revision
from apps.portal.parts import Download
from intaglio.errors import BadInput
from intaglio.lattice.signatures import MAX_CHECKS

SPECIMEN_SIDE = 2400
"""Pixels: enough to enlarge microprint, and still quick on a phone."""


def define(
    user: User,
    *,
    checks: Sequence[dict[str, Any]] = (),
    front: File[Any] | None = None,
    back: File[Any] | None = None,
    **details: Any,
) -> DocumentModel:
    specimens = _stored(front=front, back=back)
    with audited():
        model = DocumentModel.objects.create(**details)
        record(user, "added", model)
        _keep_specimens(user, model, specimens)
        add_checks(user, model, checks)
    return model


def set_specimens(user: User, model: DocumentModel, **pictures: File[Any] | None) -> None:
    if not any(pictures.values()):
        raise BadInput(_("Choose a picture of the front, of the back, or of both."))
    _keep_specimens(user, model, _stored(**pictures))


def specimen(user: User, model: DocumentModel, *, side: str, small: bool) -> Download:
    found = model.specimens.filter(side=side).select_related("file").first()
    if found is None:
        raise Http404
    return preview_of(found.file, longest=THUMBNAIL_SIDE if small else SPECIMEN_SIDE)


@audited()
def add_check(user: User, model: DocumentModel, **details: Any) -> DocumentModel:
    """Signatures on record stay as they are, with the new check not examined."""
    add_checks(user, model, [details])
    return model


@audited()
def add_checks(user: User, model: DocumentModel, details: Sequence[dict[str, Any]]) -> list[Check]:
    lock(model)
    names = list(model.checks.values_list("name", flat=True))
    if len(names) + len(details) > MAX_CHECKS:
        raise BadInput(_("A document model can have at most %(count)d checks.") % {"count": MAX_CHECKS})
    added = []
    for one in details:
        _require_new_name(one["name"], names)
        added.append(Check(document_model=model, column=len(names), position=len(names) + 1, **one))
        names.append(one["name"])
    for check in Check.objects.bulk_create(added):
        record(user, "added", check)
    next_revision(model, changes=len(added))
    return added


@audited()
def change_check(user: User, check: Check, *, position: int, **details: Any) -> DocumentModel:
    model = check.document_model
    lock(model)
    others = list(model.checks.exclude(pk=check.pk).order_by("position", "column"))
    _require_new_name(details["name"], [other.name for other in others])
    position = min(max(position, 1), len(others) + 1)
    if position != check.position or details["category"] != check.category:
        next_revision(model, changes=1)
    for place, other in enumerate(others, 1):
        other.position = place + (place >= position)
    Check.objects.bulk_update(others, ["position"])
    amend(user, check, position=position, **details)
    return model


def set_retired(user: User, check: Check, *, is_retired: bool) -> DocumentModel:
    """A retired check is no longer asked or counted. Its recorded results are kept."""
    model = check.document_model
    with audited():
        lock(model)
        amend(user, check, is_retired=is_retired)
        next_revision(model, changes=1)
    analysing.keep_current(model, at_once=True)
    return model


def _stored(**pictures: File[Any] | None) -> dict[str, dict[str, Any]]:
    """Reading a picture takes time, so it comes before the transaction."""
    stored = {side: store_picture(upload) for side, upload in pictures.items() if upload}
    return {
        side: {"file": file, "width": seen.width, "height": seen.height}
        for side, (file, seen) in stored.items()
    }


@audited()
def _keep_specimens(user: User, model: DocumentModel, specimens: dict[str, dict[str, Any]]) -> None:
    for side, values in specimens.items():
        Specimen.objects.update_or_create(document_model=model, side=side, defaults=values)
        record(user, "changed", model, **{side: values["file"].sha256})


def _require_new_name(name: str, taken: Sequence[str]) -> None:
    if name in taken:
        raise BadInput(
            _("This model already has a check named “%(name)s”. Choose another name.") % {"name": name}
        )
