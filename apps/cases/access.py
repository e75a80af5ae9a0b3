"""Who comes into a case: members, and grants that are asked for and given."""

import re

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.audit.trail import audited, record
from apps.cases.models import AccessRequest, Case, Membership, Standing
from apps.gate import CASEWORKERS, Right
from intaglio.errors import BadInput


def may_admit(user: User, case: Case) -> bool:
    return case.owner_id == user.pk or case.permits(user, Right.SUPERVISE)


@audited()
def admit(user: User, case: Case, colleague: User, standing: str) -> None:
    """Give `colleague` a standing, on the authority that the caller has checked."""
    if not colleague.is_active or not colleague.holds(CASEWORKERS):
        raise BadInput(_("Only an active officer, examiner or supervisor can be let into a case."))
    if standing == Standing.REVIEWER and not colleague.is_supervisor:
        raise BadInput(_("Only a supervisor can supervise a case."))
    if colleague.pk == case.owner_id and standing != Standing.MEMBER:
        raise BadInput(_("The owner always works on the case."))
    membership, _made = Membership.objects.update_or_create(
        case=case, user=colleague, defaults={"standing": standing}
    )
    record(user, "admitted", membership, colleague=colleague.pk, standing=standing)


@audited()
def add_member(user: User, case: Case, *, colleague: User, standing: str) -> None:
    if not may_admit(user, case):
        raise BadInput(_("Only the case's owner or a supervisor lets people in."))
    if standing == Standing.REVIEWER and not case.permits(user, Right.SUPERVISE):
        raise BadInput(_("Only a supervisor of the case brings in another."))
    admit(user, case, colleague, standing)
    notify([colleague], _("You were added to case %(number)s.") % {"number": case.number}, case, actor=user)


@audited()
def remove_member(user: User, membership: Membership) -> Case:
    if membership.user_id == membership.case.owner_id:
        raise BadInput(
            _("The owner cannot be removed. A supervisor can give the case to someone else first.")
        )
    record(user, "removed", membership, colleague=membership.user_id)
    membership.delete()
    return membership.case


@audited()
def hand_over(user: User, case: Case, *, owner: User) -> None:
    admit(user, case, owner, Standing.MEMBER)
    record(user, "changed", case, owner=[case.owner_id, owner.pk])
    Case.objects.filter(pk=case.pk).update(owner=owner)
    notify([owner], _("Case %(number)s is now yours.") % {"number": case.number}, case, actor=user)


@audited()
def ask_for_access(user: User, *, case_number: str, reason: str) -> AccessRequest:
    number = re.fullmatch(r"\s*C?[- ]?([0-9]{1,12})\s*", case_number, re.IGNORECASE)
    case = Case.objects.exclude(state=Case.State.ERASED).filter(pk=int(number[1])).first() if number else None
    if case is None:
        raise BadInput(_("There is no case with that number. It looks like C-000123."))
    if case.permits(user):
        raise BadInput(_("You can already see that case."))
    return ask_to_join(user, case, reason=reason)


@audited()
def ask_to_join(user: User, case: Case, *, reason: str) -> AccessRequest:
    request, is_new = AccessRequest.objects.get_or_create(
        case=case, asked_by=user, state=AccessRequest.State.WAITING, defaults={"reason": reason}
    )
    if is_new:
        text = _("%(name)s asks for access to case %(number)s.") % {"name": user, "number": case.number}
        notify([case.owner, *case.supervisors()], text, request)
        record(user, "asked for access", request, reason=reason)
    return request


@audited()
def grant(user: User, request: AccessRequest, *, standing: str) -> None:
    _decide(user, request, AccessRequest.State.GRANTED)
    add_member(user, request.case, colleague=request.asked_by, standing=standing)


@audited()
def refuse(user: User, request: AccessRequest) -> None:
    _decide(user, request, AccessRequest.State.REFUSED)
    text = _("Access to case %(number)s was refused.") % {"number": request.case.number}
    notify([request.asked_by], text, request)


def _decide(user: User, request: AccessRequest, state: str) -> None:
    waiting = AccessRequest.objects.filter(pk=request.pk, state=AccessRequest.State.WAITING)
    if not waiting.update(state=state, decided_by=user):
        raise BadInput(_("This request has been decided already."))
    request.refresh_from_db()
    record(user, state, request)
