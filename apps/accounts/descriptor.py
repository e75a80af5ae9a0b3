from allauth.mfa.utils import is_mfa_enabled
from django.utils.translation import gettext_lazy as _

from apps.accounts import forms, notifications, services
from apps.accounts.models import Invitation, Notification, Token, Unit, User
from apps.gate import ADMINISTRATORS, EVERYONE
from apps.portal import waits
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource

ROLES = ("role_names", _("roles"))
LIVE = ("is_live", _("valid"))

PARTS = [
    MenuItem(title=_("Accounts"), route="user-list", icon="people", group="oversight", roles=ADMINISTRATORS),
    MenuItem(title=_("Units"), route="unit-list", icon="building", group="oversight", roles=ADMINISTRATORS),
    Resource(
        model=Unit,
        slug="units",
        fields=("name", "address", "contact"),
        columns=("name", "contact"),
        facts=("address", "contact"),
        ordering="name",
        roles=EVERYONE,
    ),
    Action(
        on=Unit,
        slug="add",
        title=_("Add a unit"),
        roles=ADMINISTRATORS,
        form=forms.UnitForm,
        service=services.add_unit,
        button="main",
    ),
    Action(
        on=Unit, slug="edit", title=_("Edit"), form=forms.UnitForm, service=services.change_unit, edits=True
    ),
    Listing(
        on=Unit,
        title=_("Accounts"),
        rows=lambda user, unit: unit.users.all(),
        more="unit",
        roles=EVERYONE,
        empty=_("Nobody belongs to this unit yet."),
    ),
    Resource(
        model=User,
        slug="accounts",
        fields=("name", "email", "telephone", "unit", "roles", "is_active"),
        columns=("name", "unit", ROLES, "is_active"),
        facts=("unit", ROLES, "email", "telephone", "is_active"),
        filters=forms.AccountFilters,
        related=("unit",),
        ordering="name",
        roles=EVERYONE,
    ),
    Panel(
        on=User,
        template="accounts/sign_in.html",
        context=lambda user, account: {"has_second_factor": is_mfa_enabled(account)},
        roles=ADMINISTRATORS,
    ),
    Action(
        on=User,
        slug="invite",
        title=_("Invite someone"),
        intro=_("You get a one-time link to pass on. They choose their own user name and password."),
        submit=_("Make the link"),
        roles=ADMINISTRATORS,
        form=forms.InvitationForm,
        service=services.invite,
        button="main",
    ),
    Action(
        on=User,
        slug="edit",
        title=_("Edit or deactivate"),
        intro=_(
            "An account that is not active is signed out at once, and its tokens end. Its past work stays."
        ),
        form=forms.AccountForm,
        service=services.change_account,
        edits=True,
    ),
    Action(
        on=User,
        slug="reset",
        title=_("Reset the sign-in"),
        intro=_("You get a one-time link with which they choose a new password."),
        submit=_("Make the link"),
        form=forms.ResetForm,
        service=services.reset_sign_in,
        offered=lambda user, account: account.is_active,
    ),
    Resource(
        model=Invitation,
        slug="invitations",
        fields=("name", "unit", "user", "roles", "created_at", "expires_at", "ended_at"),
        columns=("name", "unit", ROLES, "expires_at", LIVE),
        facts=("unit", ROLES, "created_at", "expires_at", "ended_at"),
        related=("unit",),
        roles=ADMINISTRATORS,
    ),
    Action(
        on=Invitation,
        slug="revoke",
        title=_("Withdraw"),
        service=services.revoke,
        at_once=True,
        offered=lambda user, invitation: invitation.is_live,
    ),
    Resource(
        model=Token,
        slug="tokens",
        fields=("user", "purpose", "created_at", "expires_at", "ended_at"),
        columns=("purpose", "user", "expires_at", LIVE),
        facts=("user", "created_at", "expires_at", "ended_at"),
        related=("user",),
        roles=EVERYONE,
        intro=_("A token lets a program use the API with your rights."),
        empty=_("You have no tokens."),
    ),
    Action(
        on=Token,
        slug="issue",
        title=_("Make a token"),
        roles=EVERYONE,
        form=forms.TokenForm,
        service=services.issue_token,
        button="main",
    ),
    Action(
        on=Token,
        slug="revoke",
        title=_("Revoke"),
        service=services.revoke,
        at_once=True,
        offered=lambda user, token: token.is_live,
    ),
    Reading(
        on=User,
        slug="progress",
        title=_("How far a request of yours has got"),
        roles=EVERYONE,
        form=forms.WaitForm,
        read=waits.progress,
        button="none",
        logged="",
    ),
    Action(
        on=User,
        slug="stop",
        title=_("Stop"),
        roles=EVERYONE,
        form=forms.WaitForm,
        service=waits.stop,
        button="none",
    ),
    Resource(
        model=Notification,
        slug="notifications",
        fields=("text", "url", "created_at", "is_read"),
        columns=(("wording", _("notification")), "created_at", "is_read"),
        facts=("created_at",),
        filters=("is_read",),
        roles=EVERYONE,
        empty=_("Assignments, returned and released reports, and matches will appear here."),
    ),
    Action(
        on=Notification,
        slug="mark-read",
        title=_("Mark all as read"),
        roles=EVERYONE,
        service=notifications.mark_all_read,
        at_once=True,
    ),
    Panel(
        on=None,
        template="accounts/news.html",
        context=lambda user, row: (
            {"news": news}
            if (news := list(Notification.restrict(user).filter(is_read=False).order_by("-pk")[:5]))
            else None
        ),
        roles=EVERYONE,
        side=True,
        order=10,
    ),
    Panel(on=None, template="accounts/administration.html", roles=ADMINISTRATORS, order=80),
    Listing(
        on=None,
        title=_("Open invitations"),
        rows=lambda user, row: Invitation.live(),
        roles=ADMINISTRATORS,
        order=81,
    ),
    Listing(
        on=None,
        title=_("Newest accounts"),
        rows=lambda user, row: User.objects.order_by("-pk"),
        more="is_active=true",
        roles=ADMINISTRATORS,
        order=82,
    ),
]
