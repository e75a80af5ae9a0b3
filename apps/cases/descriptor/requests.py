from django.db.models import F
from django.utils.translation import gettext_lazy as _

from apps.cases import examinations, forms
from apps.cases.descriptor.casework import CASE_NUMBER
from apps.cases.models import Case, ExaminationRequest
from apps.cases.wording import begun_in_a_case
from apps.gate import CASEWORKERS, EXAMINERS, SUPERVISORS, Right
from apps.portal.parts import Action, Listing, MenuItem, Resource

QUESTION = ("summary", _("question"))
PENDING = (ExaminationRequest.State.WAITING, ExaminationRequest.State.ASSIGNED)
REQUESTS_BY_DUE_DATE = ExaminationRequest.objects.order_by(F("due_on").asc(nulls_last=True), "pk")

PARTS = [
    MenuItem(
        title=_("Requests"),
        route="examinationrequest-list",
        icon="inbox",
        group="work",
        roles=CASEWORKERS,
        order=30,
    ),
    Resource(
        model=ExaminationRequest,
        slug="requests",
        fields=(
            "case",
            "question",
            "urgency",
            "due_on",
            "laboratory",
            "state",
            "requested_by",
            "requested_at",
            "examiner",
        ),
        detail_fields=("exhibits",),
        columns=(QUESTION, CASE_NUMBER, "urgency", "due_on", "state", "examiner"),
        facts=(
            "state",
            "question",
            "urgency",
            "due_on",
            "laboratory",
            "requested_by",
            "requested_at",
            "examiner",
        ),
        filters=("state", "urgency", "case", "examiner", "requested_by"),
        related=("case", "examiner"),
        empty=begun_in_a_case(
            _("To ask the laboratory a question, open a case and choose “Request an examination”.")
        ),
    ),
    Action(
        on=Case,
        slug="request-examination",
        title=_("Request an examination"),
        submit=_("Send the request"),
        done=_(
            "The laboratory has your request. You are told when it is assigned and when the report is released."
        ),
        form=forms.RequestForm,
        service=examinations.request_examination,
    ),
    Action(
        on=ExaminationRequest,
        slug="assign",
        title=_("Assign"),
        right=Right.SUPERVISE,
        form=forms.AssignForm,
        service=examinations.assign,
        offered=lambda user, request: request.is_pending,
        button="main",
    ),
    Action(
        on=ExaminationRequest,
        slug="withdraw",
        title=_("Withdraw the request"),
        service=examinations.withdraw,
        offered=lambda user, request: request.is_pending,
        button="more",
    ),
    Listing(
        on=ExaminationRequest,
        title=_("Exhibits"),
        rows=lambda user, request: request.exhibits.order_by("position"),
    ),
    Listing(
        on=Case,
        title=_("Requests for examination"),
        rows=lambda user, case: case.requests.all(),
        columns=(QUESTION, "urgency", "due_on", "state", "examiner"),
        more="case",
        order=10,
    ),
    Listing(
        on=None,
        title=_("Waiting to be assigned"),
        rows=lambda user, row: REQUESTS_BY_DUE_DATE.filter(state="waiting", laboratory=user.unit_id),
        columns=(QUESTION, CASE_NUMBER, "urgency", "due_on"),
        empty=_("No request is waiting."),
        more="state=waiting",
        roles=SUPERVISORS,
        order=20,
    ),
    Listing(
        on=None,
        title=_("Assigned to you"),
        rows=lambda user, row: REQUESTS_BY_DUE_DATE.filter(state="assigned", examiner=user),
        columns=(QUESTION, CASE_NUMBER, "urgency", "due_on"),
        empty=_("Nothing is assigned to you. A supervisor assigns requests as they come in."),
        more="state=assigned",
        roles=EXAMINERS,
        order=20,
    ),
    Listing(
        on=None,
        title=_("Your requests to the laboratory"),
        rows=lambda user, row: REQUESTS_BY_DUE_DATE.filter(state__in=PENDING, requested_by=user),
        columns=(QUESTION, CASE_NUMBER, "due_on", "state"),
        more="state=",
        order=30,
    ),
]
