"""The way from the road to the laboratory: an examination is requested, assigned and answered."""

from collections.abc import Iterable
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Unit, User
from apps.accounts.notifications import notify
from apps.audit.trail import amend, audited, record
from apps.cases.access import admit
from apps.cases.models import Case, ExaminationRequest, Exhibit, Standing
from apps.gate import Right
from intaglio.errors import BadInput


@audited()
def request_examination(
    user: User,
    case: Case,
    *,
    question: str,
    urgency: str = ExaminationRequest.Urgency.ROUTINE,
    due_on: date | None = None,
    laboratory: Unit | None = None,
    exhibits: Iterable[Exhibit] = (),
) -> ExaminationRequest:
    if due_on and due_on < timezone.localdate():
        raise BadInput(_("The due date has passed. Choose today or a later day."))
    request = ExaminationRequest.objects.create(
        case=case,
        question=question,
        urgency=urgency,
        due_on=due_on,
        laboratory=laboratory or case.unit,
        requested_by=user,
    )
    request.exhibits.set(exhibits)
    supervisors = request.laboratory.users.filter(is_supervisor=True, is_active=True)
    text = _("An examination is requested in case %(number)s.") % {"number": case.number}
    notify(supervisors, text, request, actor=user)
    record(user, "requested", request)
    return request


@audited()
def assign(user: User, request: ExaminationRequest, *, examiner: User) -> None:
    _lock_pending(request)
    case = request.case
    admit(user, case, examiner, Standing.MEMBER)
    if user != examiner and not case.permits(user, Right.SUPERVISE) and user.pk != case.owner_id:
        admit(user, case, user, Standing.REVIEWER)  # Another unit's laboratory has taken the work on.
    amend(user, request, examiner=examiner, state=ExaminationRequest.State.ASSIGNED)
    text = _("The examination in case %(number)s is assigned to %(name)s.") % {
        "number": case.number,
        "name": examiner,
    }
    notify([examiner, request.requested_by], text, request, actor=user)


@audited()
def withdraw(user: User, request: ExaminationRequest) -> None:
    _lock_pending(request)
    amend(user, request, state=ExaminationRequest.State.WITHDRAWN)
    text = _("The request in case %(number)s was withdrawn.") % {"number": request.case.number}
    notify(filter(None, [request.examiner, request.requested_by]), text, request, actor=user)


def _lock_pending(request: ExaminationRequest) -> None:
    request.refresh_from_db(from_queryset=ExaminationRequest.objects.select_for_update())
    if not request.is_pending:
        raise BadInput(_("This request has been answered or withdrawn."))
