from django.utils.translation import gettext_lazy as _

from apps.cases import access, forms
from apps.cases.descriptor.casework import CASE_NUMBER
from apps.cases.models import AccessRequest, Case, Membership
from apps.gate import CASEWORKERS, Right
from apps.portal.parts import Action, Listing, Resource

PARTS = [
    Resource(
        model=Membership,
        slug="members",
        fields=("case", "user", "standing"),
        columns=(("user.name", _("colleague")), "standing"),
        facts=("user", "standing"),
        filters=("case", "user"),
        related=("user",),
    ),
    Action(
        on=Case,
        slug="add-member",
        title=_("Add a colleague"),
        form=forms.MemberForm,
        service=access.add_member,
        offered=access.may_admit,
        button="none",
    ),
    Action(
        on=Case,
        slug="hand-over",
        title=_("Change the owner"),
        right=Right.SUPERVISE,
        form=forms.OwnerForm,
        service=access.hand_over,
        button="more",
    ),
    Action(
        on=Membership,
        slug="remove",
        title=_("Remove from the case"),
        service=access.remove_member,
        offered=lambda user, member: member.user_id != member.case.owner_id,
    ),
    Listing(
        on=Case,
        title=_("Members"),
        rows=lambda user, case: case.memberships.order_by("pk"),
        actions=("add-member",),
        side=True,
        order=20,
    ),
    Resource(
        model=AccessRequest,
        slug="access-requests",
        fields=("case", "asked_by", "asked_at", "reason", "state", "decided_by"),
        columns=(CASE_NUMBER, "asked_by", "asked_at", "state"),
        facts=("state", "asked_by", "asked_at", "reason", "decided_by"),
        filters=("state", "case"),
        related=("case", "asked_by"),
    ),
    Action(
        on=Case,
        slug="ask-for-access",
        title=_("Ask for access to a case"),
        intro=_("The case's owner or a supervisor of its unit decides."),
        done=_("Your request is on its way."),
        roles=CASEWORKERS,
        form=forms.AskForAccessForm,
        service=access.ask_for_access,
    ),
    Action(
        on=AccessRequest,
        slug="grant",
        title=_("Grant access"),
        form=forms.GrantForm,
        service=access.grant,
        offered=lambda user, asked: asked.state == "waiting",
        button="main",
    ),
    Action(
        on=AccessRequest,
        slug="refuse",
        title=_("Refuse"),
        service=access.refuse,
        offered=lambda user, asked: asked.state == "waiting",
        at_once=True,
    ),
    Listing(
        on=None,
        title=_("Requests for access"),
        rows=lambda user, row: AccessRequest.objects.filter(state="waiting"),
        more="state=waiting",
        order=40,
    ),
]
