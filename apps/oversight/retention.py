"""Review dates, legal holds, and the two people that an erasure takes."""

from datetime import date
from typing import Any

from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.audit.trail import amend, audited, record
from apps.cases.access import may_admit
from apps.cases.models import Case, CaseContent
from apps.gate import Right
from apps.oversight.erasing import erase
from apps.oversight.models import Erasure
from apps.portal.parts import Resource, parts
from intaglio.errors import BadInput


@audited()
def set_retention(user: User, case: Case, *, review_on: date, legal_hold: str) -> None:
    _lock(case)
    if review_on != case.review_on and review_on < timezone.localdate():
        raise BadInput(_("Choose today or a later day for the next review."))
    amend(user, case, review_on=review_on, legal_hold=legal_hold)


def standing(user: User, case: Case) -> dict[str, Any] | None:
    """A hold is told to everyone in the case, and a due review to those who decide it."""
    asked = case.erasures.exclude(state=Erasure.State.REFUSED)
    is_due = (
        case.review_on <= timezone.localdate() and not asked.exists() and case.permits(user, Right.SUPERVISE)
    )
    return {"is_due": is_due} if is_due or case.legal_hold else None


def at_stake(user: User, erasure: Erasure) -> dict[str, Any] | None:
    """What the second person is asked to destroy."""
    if erasure.state != Erasure.State.WAITING or not erasure.case.permits(user, Right.SUPERVISE):
        return None
    models = [resource.model for resource in parts(Resource)]
    counts = [
        (capfirst(model._meta.verbose_name_plural), model.objects.filter(erasure.case.beside(model)).count())
        for model in models
        if issubclass(model, CaseContent) and model.personal
    ]
    return {"counts": [(name, count) for name, count in counts if count]}


def may_request(user: User, case: Case) -> bool:
    return may_admit(user, case) and not case.erasures.exclude(state=Erasure.State.REFUSED).exists()


@audited()
def request_erasure(user: User, case: Case, *, ground: str) -> Erasure:
    _lock(case)
    _refuse_under_hold(case)
    if not may_request(user, case):
        raise BadInput(_("The case's owner or a supervisor asks for its erasure, once."))
    erasure = Erasure.objects.create(case=case, ground=ground, requested_by=user)
    text = _("The erasure of case %(number)s needs a second person.") % {"number": case.number}
    notify([case.owner, *case.supervisors()], text, erasure, actor=user)
    record(user, "requested", erasure)
    return erasure


@audited()
def approve_erasure(user: User, erasure: Erasure, *, case_number: str) -> None:
    _lock(erasure.case)
    _refuse_under_hold(erasure.case)
    if user == erasure.requested_by:
        raise BadInput(_("You asked for this erasure, so another supervisor has to approve it."))
    if case_number.upper() != erasure.case.number:
        raise BadInput(
            _("Type the number of this case, %(number)s, to confirm.") % {"number": erasure.case.number}
        )
    _decide(user, erasure, Erasure.State.DONE)
    erase(erasure)


@audited()
def refuse_erasure(user: User, erasure: Erasure) -> None:
    _decide(user, erasure, Erasure.State.REFUSED)
    record(user, "refused", erasure)


def _decide(user: User, erasure: Erasure, state: str) -> None:
    waiting = Erasure.objects.filter(pk=erasure.pk, state=Erasure.State.WAITING)
    if not waiting.update(state=state, decided_by=user, decided_at=timezone.now()):
        raise BadInput(_("This erasure has been decided already."))
    erasure.refresh_from_db()
    notify([erasure.requested_by], f"{erasure}: {erasure.get_state_display().lower()}.", erasure, actor=user)


def _lock(case: Case) -> None:
    case.refresh_from_db(from_queryset=Case.objects.select_for_update())
    if case.state == Case.State.ERASED:
        raise BadInput(_("This case has been erased."))


def _refuse_under_hold(case: Case) -> None:
    if case.legal_hold:
        raise BadInput(_("The case is under a legal hold. A supervisor has to lift it first."))
