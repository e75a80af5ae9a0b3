"""Opening cases, and adding their people and exhibits."""

import re
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.cases import access
from apps.cases.models import Case, CustodyEvent, Exhibit, Membership, Person, Standing
from apps.gate import Right
from apps.portal.search import fold
from intaglio.errors import BadInput

CLOCK_SLACK = timedelta(minutes=5)


class ReferenceTaken(BadInput):
    pass


def reference_key(reference: str) -> str:
    """`AB 12/26` and `ab-12-26` are one reference; `1/226` and `12/26` are not."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", fold(reference)))[:200]


@audited()
def open_case(user: User, *, title: str, reference: str = "", summary: str = "") -> Case:
    case = Case.objects.create(title=title, summary=summary, unit=user.unit, owner=user)
    _set_reference(case, reference)
    Membership.objects.create(case=case, user=user)
    record(user, "opened", case)
    return case


@audited()
def open_or_join(user: User, *, title: str, reference: str) -> Case:
    """The case for something seized. Knowing a reference lets an officer add to its case, not read it."""
    try:
        return open_case(user, title=title, reference=reference)
    except ReferenceTaken:
        case = Case.objects.select_for_update().get(reference_key=reference_key(reference))
    if case.state != Case.State.OPEN:
        message = _(
            "The case with that reference is closed. Ask %(owner)s to have it reopened, or leave the reference out."
        )
        raise BadInput(message % {"owner": case.owner})
    if not case.permits(user, Right.CHANGE):
        Membership.objects.get_or_create(case=case, user=user, defaults={"standing": Standing.CONTRIBUTOR})
        record(user, "joined", case)
        access.ask_to_join(user, case, reason=_("Added an exhibit under this case's reference."))
    return case


@audited()
def change_case(user: User, case: Case, *, reference: str, **details: str) -> None:
    amend(user, case, reference=reference, **details)
    _set_reference(case, reference)


@audited()
def close_case(user: User, case: Case) -> None:
    if any(request.is_pending for request in case.requests.all()):
        raise BadInput(_("An examination is still pending. Have it answered or withdraw it first."))
    _move(user, case, Case.State.OPEN, Case.State.CLOSED)


@audited()
def reopen_case(user: User, case: Case) -> None:
    _move(user, case, Case.State.CLOSED, Case.State.OPEN)


@audited()
def add_person(user: User, case: Case, **details: Any) -> Person:
    person = Person.objects.create(case=case, **details)
    record(user, "added", person)
    return person


@audited()
def add_exhibit(user: User, case: Case, **details: Any) -> Exhibit:
    Case.objects.select_for_update().get(pk=case.pk)  # Two exhibits added at once get two numbers.
    last = case.exhibits.aggregate(last=Max("position"))["last"] or 0
    exhibit = Exhibit.objects.create(case=case, position=last + 1, added_by=user, **details)
    record(user, "added", exhibit)
    record_custody(user, exhibit, act=CustodyEvent.Act.RECEIVED, holder=user.name)
    return exhibit


@audited()
def record_custody(
    user: User, exhibit: Exhibit, *, act: str, at: datetime | None = None, holder: str = "", note: str = ""
) -> Exhibit:
    Exhibit.objects.select_for_update().get(pk=exhibit.pk)
    last = exhibit.custody.order_by("pk").last()
    at = at or timezone.now()
    if at > timezone.now() + CLOCK_SLACK:
        raise BadInput(_("That time is in the future."))
    if last and last.act == CustodyEvent.Act.DESTROYED:
        raise BadInput(_("This exhibit was destroyed, which ends its chain of custody."))
    if last and last.act == CustodyEvent.Act.RETURNED and act != CustodyEvent.Act.RECEIVED:
        raise BadInput(_("This exhibit was returned. Record that it was received again first."))
    if last and at < last.at.replace(second=0, microsecond=0):
        raise BadInput(
            _("That time is before the last entry. Leave it empty, and give the earlier time in the note.")
        )
    if act == CustodyEvent.Act.DESTROYED and exhibit.case.legal_hold:
        raise BadInput(_("The case is under a legal hold, so nothing in it may be destroyed."))
    if act in (CustodyEvent.Act.HANDED_OVER, CustodyEvent.Act.RETURNED) and not holder:
        raise BadInput(_("Say who has the exhibit now."))
    holder = "" if act == CustodyEvent.Act.DESTROYED else holder or user.name
    event = CustodyEvent.objects.create(
        exhibit=exhibit, act=act, at=at, holder=holder, note=note, recorded_by=user
    )
    record(user, act.replace("_", " "), event, holder=holder, at=at)
    return exhibit


def _move(user: User, case: Case, before: str, after: str) -> None:
    if Case.objects.select_for_update().get(pk=case.pk).state != before:
        raise BadInput(_("This case is not %(state)s.") % {"state": Case.State(before).label.lower()})
    amend(user, case, state=after)


def _set_reference(case: Case, reference: str) -> None:
    case.reference, case.reference_key = reference, reference_key(reference)
    try:
        with transaction.atomic():
            case.save()
    except IntegrityError as error:
        other = Case.objects.get(reference_key=case.reference_key)
        message = _("Case %(number)s already has that reference. Ask %(owner)s for access to it.")
        raise ReferenceTaken(message % {"number": other.number, "owner": other.owner}) from error
