"""Recording a seized document, the examiner's verdict on it, and its erasure."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import IntegrityError
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.cases import examinations
from apps.cases import services as cases
from apps.cases.models import Case, Exhibit
from apps.documents import files
from apps.documents.models import StoredFile
from apps.documents.services import add_picture
from apps.forgers.models import Check, DocumentModel, Seizure, Signature, Verdict, is_forgery
from apps.forgers.services import analysing, series, weighing
from apps.forgers.services.forgeries import forgeries_of, lock, marks_of, next_revision, revise
from apps.gate import Gated, Right
from apps.portal.parts import Outcome
from apps.portal.search import fold
from intaglio.errors import BadInput


def record_seizure(
    user: User,
    model: DocumentModel,
    *,
    reproduced: Collection[Check],
    failed: Collection[Check],
    photos: Iterable[File[Any]] = (),
    **details: Any,
) -> Outcome:
    forgeries_of(model)  # A first reading is long, and should not hold the lock.
    seizure = _once(user, model=model, marks=marks_of(reproduced, failed), description=model.name, **details)
    warnings = _add_photos(user, seizure, photos)
    analysing.keep_current(model)
    return Outcome(seizure, warnings)


def refer(user: User, *, photos: Iterable[File[Any]] = (), **details: Any) -> Outcome:
    """A document of no listed model goes straight to the laboratory."""
    seizure = _once(user, model=None, marks="", **details)
    return Outcome(seizure, _add_photos(user, seizure, photos))


@audited()
def enter(
    user: User,
    *,
    key: UUID,
    model: DocumentModel | None,
    marks: str,
    description: str,
    seized_on: date,
    case: Case | None = None,
    reference: str = "",
    **details: str,
) -> Seizure:
    """The seizure with its case, exhibit and signature, or the one that `key` has recorded already."""
    if earlier := Seizure.objects.filter(key=key).first():
        if earlier.recorded_by_id != user.pk:
            raise BadInput(_("That key belongs to another seizure. Send a new one."))
        return earlier
    _require_past(seized_on)
    if case is None:
        title = _("Seized document: %(document)s") % {"document": description}
        case = cases.open_or_join(user, title=title[:200], reference=reference)
    elif not case.permits(user, Right.CHANGE):
        raise BadInput(_("You cannot add to that case. It may have been closed."))
    exhibit = cases.add_exhibit(user, case, kind=Exhibit.Kind.IDENTITY_DOCUMENT, description=description)
    seizure = Seizure.objects.create(
        key=key,
        exhibit=exhibit,
        signature=_sign(user, model, marks, seized_on, Verdict.PROVISIONAL) if model else None,
        number_key=number_key(details.get("document_number", "")),
        seized_on=seized_on,
        recorded_by=user,
        **details,
    )
    record(user, "recorded", seizure, marks=marks)
    _tell_of_same_number(user, seizure)
    if model is None and case.permits(user, Right.CHANGE):
        question = _("Is this document false? It is of no listed model: %(document)s")
        examinations.request_examination(
            user, case, question=question % {"document": description}, exhibits=[exhibit]
        )
    return seizure


@audited()
def amend_seizure(
    user: User, seizure: Seizure, *, document_number: str, seized_on: date, **details: str
) -> None:
    _require_past(seized_on)
    if seizure.signature and seized_on != seizure.seized_on:
        model = seizure.signature.document_model
        lock(model)
        revise(model, [seizure.signature.pk], seen_on=seized_on)
    key, before = number_key(document_number), seizure.number_key
    amend(user, seizure, document_number=document_number, number_key=key, seized_on=seized_on, **details)
    if key != before:
        _tell_of_same_number(user, seizure)


def give_verdict(
    user: User,
    seizure: Seizure,
    *,
    state: str,
    grounds: str,
    reproduced: Collection[Check] = (),
    failed: Collection[Check] = (),
) -> None:
    """The examiner may correct the officer's marks. The audit trail keeps the old ones."""
    enter_verdict(user, seizure, state, grounds, marks_of(reproduced, failed))
    if seizure.signature:
        analysing.keep_current(seizure.signature.document_model)
        with suppress(
            BadInput
        ):  # Most verdicts go into a report, and with them any link that can be weighed.
            weighing.weigh_link(user, seizure)


@audited()
def enter_verdict(user: User, seizure: Seizure, state: str, grounds: str, marks: str) -> None:
    if seizure.signature:
        _restate(user, seizure.signature, state, marks, logged_on=seizure)
    amend(user, seizure, state=state, grounds=grounds, examined_by=user, examined_at=timezone.now())
    text = _("%(seizure)s has an examiner's verdict.") % {"seizure": seizure}
    notify([seizure.recorded_by, seizure.exhibit.case.owner], text, seizure, actor=user)


def restate_imported(user: User, signature: Signature, *, state: str) -> None:
    if Seizure.objects.filter(signature=signature).exists() or not signature.marks:
        raise BadInput(_("This signature comes from a seizure. Give the verdict in its case."))
    with audited():
        _restate(user, signature, state, signature.marks, logged_on=signature)
    analysing.keep_current(signature.document_model)


@audited()
def name_model(user: User, seizure: Seizure, *, document_model: DocumentModel) -> None:
    """Give a referred document its model, so that it can be checked."""
    seizure.refresh_from_db(from_queryset=Seizure.objects.select_for_update())
    if seizure.signature_id:
        raise BadInput(_("This seizure has its document model already."))
    amend(user, seizure, signature=_sign(user, document_model, "?", seizure.seized_on, seizure.state))


def number_key(number: str) -> str:
    """`ab 123-4` and `AB1234` are one number."""
    return "".join(filter(str.isalnum, fold(number)))[:200]


def erase(case: Case) -> None:
    """Blank the case's signatures, and destroy the shared snapshots that hold them."""
    own = Signature.objects.filter(seizure__exhibit__case=case)
    for model in DocumentModel.objects.filter(pk__in=own.values("document_model")).order_by("pk"):
        lock(model)
        signatures = list(own.filter(document_model=model))
        keys = [signature.pk for signature in signatures]
        series.leave(model, signatures)
        revise(model, keys, len(keys), marks="", state="", seen_on=None)
        holding = Analysis.of(model).filter(parameters__last_key__gte=min(keys)).values("pk")
        for file in StoredFile.objects.filter(frozen_inputs__analysis__in=holding, erased_at=None).distinct():
            files.erase(file)


def _once(user: User, **values: Any) -> Seizure:
    try:
        return enter(user, **values)
    except IntegrityError:  # The same key arrived twice at the same moment, and the other was first.
        return enter(user, **values)


def _sign(user: User, model: DocumentModel, marks: str, seen_on: date, state: str) -> Signature:
    lock(model)
    forgeries = forgeries_of(model)
    signature = Signature.objects.create(
        document_model=model, marks=marks, state=state, seen_on=seen_on, revision=next_revision(model, 1)
    )
    series.place(user, forgeries, signature)
    return signature


def _restate(user: User, signature: Signature, state: str, marks: str, *, logged_on: Gated) -> None:
    model = signature.document_model
    lock(model)
    signature.refresh_from_db()
    signature.document_model = model
    counted, counts = is_forgery(signature.state, signature.marks), is_forgery(state, marks)
    differs = counted != counts or marks.rstrip("?") != signature.marks.rstrip("?")
    if (
        differs or logged_on is signature
    ):  # A seizure logs its own verdict, and what it logs is erased with its case.
        record(user, "changed", logged_on, state=[signature.state, state], marks=[signature.marks, marks])
    if not counts or (differs and not signature.is_confirmed):
        series.leave(model, [signature])
    revise(model, [signature.pk], int(differs), state=state, marks=marks)
    signature.state, signature.marks = state, marks
    if differs and not signature.series_id:
        series.place(user, forgeries_of(model), signature, series.barred_groups(signature))


def _add_photos(user: User, seizure: Seizure, photos: Iterable[File[Any]]) -> list[str]:
    """A photograph that cannot be read does not cost the officer the seizure."""
    refused = []
    for photo in photos:
        try:
            add_picture(user, seizure.exhibit, photo)
        except BadInput as error:
            refused.append(str(error))
    return refused


def _tell_of_same_number(user: User, seizure: Seizure) -> None:
    text = _("The document number of %(seizure)s has been seen again, in case %(number)s.")
    for other in seizure.with_same_number():
        values = {"seizure": other, "number": seizure.exhibit.case.number}
        notify([other.exhibit.case.owner], text % values, other, actor=user)


def _require_past(day: date) -> None:
    if day > timezone.localdate() + timedelta(days=1):  # A phone may be in the next time zone.
        raise BadInput(_("That date is in the future. Give the day on which the document was seized."))
    if day.year < 1900:
        raise BadInput(_("That date is too long ago. Give the year with four digits."))
