"""The exchange file: a document model and its signatures for another force, with no personal data.

It holds no case, no place, no imported id and no day: a signature has a random id and the month of its seizure.
"""

import base64
import binascii
import json
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from django.core.files.base import ContentFile
from django.utils.text import slugify
from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.accounts.models import User
from apps.documents.services import preview_of
from apps.forgers.models import (
    Check,
    DocumentModel,
    Side,
    Signature,
    SignatureImport,
    Specimen,
    Verdict,
    is_forgery,
)
from apps.forgers.services import document_models, series
from apps.forgers.services.forgeries import add_signatures, cells_of, lock, marks_from, revise
from apps.portal.batches import in_batches
from apps.portal.parts import Download
from intaglio import lattice
from intaglio.errors import BadInput

FORMAT = "intaglio-exchange/1"


class ModelPart(serializers.ModelSerializer[DocumentModel]):
    uuid = serializers.UUIDField()

    class Meta:
        model = DocumentModel
        fields = ("uuid", "country", "kind", "series", "valid_from", "valid_until")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if (attrs.get("valid_until") or date.max) < (attrs.get("valid_from") or date.min):
            raise serializers.ValidationError("It ends before it begins.")
        return attrs


class CheckPart(serializers.ModelSerializer[Check]):
    uuid = serializers.UUIDField()
    validator = serializers.ChoiceField(list(lattice.VALIDATORS), allow_blank=True)

    class Meta:
        model = Check
        fields = (
            *("uuid", "name", "category", "instruction", "validator", "is_retired"),
            *("side", "x", "y", "width", "height"),
        )


@dataclass(frozen=True)
class Shared:
    """One signature in the file. Without marks it is withdrawn."""

    uuid: UUID
    marks: str
    state: str
    seen_on: date | None
    origin: str


@dataclass(frozen=True)
class Exchange:
    model: dict[str, Any]
    checks: list[dict[str, Any]]
    specimens: dict[str, bytes]
    signatures: list[Shared]
    edition: dict[str, Any]
    """Its `sender`, and the `revision` of the sender's table, which only grows."""


def export(user: User, model: DocumentModel) -> Download:
    checks = list(model.checks.order_by("position", "column"))
    rows = list(model.signatures.order_by("pk").values_list("uuid", "marks", "state", "seen_on", "origin"))
    marks = marks_from(
        cells_of([row[1] for row in rows], [check.column for check in checks]), range(len(checks))
    )
    sender = " · ".join(filter(None, [user.unit.name, user.unit.contact]))
    signatures = [
        {
            "id": str(key),
            "marks": in_order,
            "state": state,
            "month": day and day.isoformat()[:7],
            "from": origin or sender,
        }
        if is_forgery(state, stored)
        else {"id": str(key)}
        for (key, stored, state, day, origin), in_order in zip(rows, marks, strict=True)
    ]
    content = {
        "format": FORMAT,
        "edition": {"sender": sender, "revision": DocumentModel.objects.get(pk=model.pk).revision},
        "model": ModelPart(model).data,
        "checks": CheckPart(checks, many=True).data,
        # Previews, since an original may carry its photographer's name and position.
        "specimens": {one.side: _encoded(one) for one in model.specimens.select_related("file")},
        "signatures": signatures,
    }
    return Download(json.dumps(content).encode(), "application/json", f"{slugify(model.name)}.intaglio.json")


def read(content: bytes, name: str) -> Exchange:
    try:
        parsed = json.loads(content, parse_constant=int)  # NaN is no JSON.
        if parsed["format"] != FORMAT:
            raise ValueError
        model, checks = ModelPart(data=parsed["model"]), CheckPart(data=parsed["checks"], many=True)
        model.is_valid(raise_exception=True)
        checks.is_valid(raise_exception=True)
        signatures = [_shared(one, len(checks.validated_data)) for one in parsed["signatures"]]
        specimens = {Side(side).value: base64.b64decode(text) for side, text in parsed["specimens"].items()}
        edition = {
            "sender": parsed["edition"]["sender"][:330],
            "revision": int(parsed["edition"]["revision"]),
        }
        if not edition["sender"].isprintable():
            raise ValueError
        for ids in ([one.uuid for one in signatures], [one["uuid"] for one in checks.validated_data]):
            if len(set(ids)) < len(ids):
                raise ValueError
    except (
        ValueError,
        LookupError,
        OverflowError,
        TypeError,
        AttributeError,
        RecursionError,
        binascii.Error,
        serializers.ValidationError,
    ):
        message = _(
            "%(name)s is not an Intaglio exchange file, or it is damaged. Ask for it to be exported again."
        )
        raise BadInput(message % {"name": name}) from None
    return Exchange(dict(model.validated_data), list(checks.validated_data), specimens, signatures, edition)


def unknown(exchange: Exchange) -> list[Shared]:
    offered = [one for one in exchange.signatures if one.marks]
    known = {
        key
        for some in in_batches(one.uuid for one in offered)
        for key in Signature.objects.filter(uuid__in=some).values_list("uuid", flat=True)
    }
    return [one for one in offered if one.uuid not in known]


def load(user: User, exchange: Exchange) -> tuple[DocumentModel, int]:
    """Add what is new, and follow the sender's later verdicts. Our own signatures and wording never change."""
    model = DocumentModel.objects.filter(uuid=exchange.model["uuid"]).first()
    model = model or document_models.define(user, **exchange.model)
    lock(model)
    _refuse_older(model, exchange.edition)
    sides = set(model.specimens.values_list("side", flat=True))
    if pictures := {
        side: ContentFile(jpeg, f"{side}.jpg")
        for side, jpeg in exchange.specimens.items()
        if side not in sides
    }:
        document_models.set_specimens(user, model, **pictures)
    columns = _columns(user, model, exchange.checks)

    def ours(signatures: list[Shared]) -> list[str]:
        return marks_from(cells_of([one.marks for one in signatures], range(len(columns))), columns)

    changed = _follow(model, dict(zip(exchange.signatures, ours(exchange.signatures), strict=True)))
    new = unknown(exchange)
    marked = zip(new, ours(new), strict=True)
    add_signatures(
        model, [(one.uuid, "", marks, one.state, one.seen_on, one.origin) for one, marks in marked]
    )
    return model, len(new) + changed


def _refuse_older(model: DocumentModel, edition: dict[str, Any]) -> None:
    loaded = SignatureImport.objects.filter(document_model=model, state=SignatureImport.State.DONE)
    for known in filter(None, loaded.values_list("preview__edition", flat=True)):
        if known["sender"] == edition["sender"] and known["revision"] > edition["revision"]:
            raise BadInput(
                _("A newer file from the same sender has been loaded. This one would undo its verdicts.")
            )


def _encoded(specimen: Specimen) -> str:
    jpeg = preview_of(specimen.file, longest=document_models.SPECIMEN_SIDE).content
    assert isinstance(jpeg, bytes)
    return base64.b64encode(jpeg).decode()


def _columns(user: User, model: DocumentModel, checks: list[dict[str, Any]]) -> list[int]:
    known = dict(model.checks.values_list("uuid", "column"))
    if new := [check for check in checks if check["uuid"] not in known]:
        known |= {check.uuid: check.column for check in document_models.add_checks(user, model, new)}
    return [known[check["uuid"]] for check in checks]


def _follow(model: DocumentModel, offered: dict[Shared, str]) -> int:
    by_id = {one.uuid: (one, marks) for one, marks in offered.items()}
    changed = 0
    for signature in model.signatures.exclude(origin="").exclude(marks="").exclude(state=Verdict.GENUINE):
        one, marks = by_id.get(signature.uuid, (None, ""))
        if one is None or (one.marks and one.origin != signature.origin):
            continue
        is_remarked = not one.marks or marks.rstrip("?") != signature.marks.rstrip("?")
        if is_remarked or one.state != signature.state:
            if not one.marks or (is_remarked and not signature.is_confirmed):
                series.leave(model, [signature])
            revise(
                model,
                [signature.pk],
                1,
                marks=marks if one.marks else "",
                state=one.state,
                seen_on=one.seen_on,
            )
            changed += 1
    return changed


def _shared(given: dict[str, Any], checks: int) -> Shared:
    if "marks" not in given:
        return Shared(
            UUID(given["id"]), "", "", None, ""
        )  # Found genuine, or erased: the file does not say which.
    marks, state, origin = given["marks"], Verdict(given["state"]).value, given["from"].strip()
    if len(marks) != checks or marks.strip("01?") or not is_forgery(state, marks):
        raise ValueError
    if not 0 < len(origin) <= 330 or not origin.isprintable():
        raise ValueError
    month = date.fromisoformat(f"{given['month']}-01") if given["month"] else None
    return Shared(UUID(given["id"]), marks, state, month, origin)
