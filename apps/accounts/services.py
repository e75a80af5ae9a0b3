"""Keeping units, accounts, invitations and tokens."""

from datetime import timedelta
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Invitation, Secret, Token, Unit, User
from apps.audit.trail import amend, audited, record
from apps.gate import Role
from apps.portal.parts import Outcome
from intaglio.errors import BadInput

INVITATION_LIFE = timedelta(days=3)
ROLE_FIELDS = tuple(f"is_{role}" for role in Role)


@audited()
def add_unit(user: User, *, name: str, **details: str) -> Unit:
    _refuse_twin_unit(name, None)
    unit = Unit.objects.create(name=name, **details)
    record(user, "added", unit)
    return unit


@audited()
def change_unit(user: User, unit: Unit, *, name: str, **details: str) -> None:
    _refuse_twin_unit(name, unit.pk)
    amend(user, unit, name=name, **details)


@audited()
def change_account(user: User, account: User, **values: Any) -> None:
    if (
        values.get("sign_on_id")
        and User.objects.filter(sign_on_id=values["sign_on_id"]).exclude(pk=account.pk).exists()
    ):
        raise BadInput(_("Another account has that single sign-on id."))
    administrators = User.objects.select_for_update().filter(is_administrator=True, is_active=True)
    was_last = list(administrators) == [account]
    amend(user, account, **values)
    if was_last and not (account.is_administrator and account.is_active):
        raise BadInput(_("This is the only administrator. Give that role to someone else first."))
    if not account.is_active:
        Token.live().filter(user=account).update(ended_at=timezone.now())
        Invitation.live().filter(user=account).update(ended_at=timezone.now())


@audited()
def invite(user: User, *, name: str, unit: Unit, **roles: bool) -> Outcome:
    if not any(roles.values()):
        raise BadInput(_("Choose at least one role."))
    return _link_outcome(user, Invitation(name=name, unit=unit, **roles))


@audited()
def reset_sign_in(user: User, account: User, *, second_factor: bool) -> Outcome:
    if second_factor:
        Authenticator.objects.filter(user=account).delete()
        record(user, "removed second factor", account)
    Invitation.live().filter(user=account).update(ended_at=timezone.now())
    return _link_outcome(user, Invitation(name=account.name, unit=account.unit, user=account))


@audited()
def first_administrator_link() -> str | None:
    """A fresh link that replaces any earlier one, for as long as the installation has no account."""
    if User.objects.exists():
        return None
    Invitation.live().update(ended_at=timezone.now())
    return _link(None, Invitation(name=_("First administrator"), is_administrator=True))


@audited()
def accept(invitation: Invitation, *, password: str, unit_name: str = "", **details: Any) -> User:
    if not Invitation.live().filter(pk=invitation.pk).update(ended_at=timezone.now()):
        raise BadInput(_("This link has been used or has expired. Ask an administrator for a new one."))
    account = invitation.user
    if account is None:
        if User.objects.filter(username__iexact=details["username"]).exists():
            raise BadInput(_("That user name is taken. Choose another."))
        roles = {role: getattr(invitation, role) for role in ROLE_FIELDS}
        unit = invitation.unit or Unit.objects.get_or_create(name=unit_name)[0]
        account = User(unit=unit, **{"name": invitation.name} | roles | details)
    account.set_password(password)
    account.save()
    record(
        account, "set password" if invitation.user else "accepted invitation", account, roles=account.roles
    )
    return account


@audited()
def issue_token(user: User, *, purpose: str, days: int) -> Outcome:
    token = Token(user=user, purpose=purpose, expires_at=timezone.now() + timedelta(days=days))
    secret = token.issue()
    record(user, "issued", token)
    return Outcome(token, data={"token": secret}, template="accounts/token_issued.html")


@audited()
def revoke(user: User, secret: Secret) -> None:
    if secret.ended_at is None:
        secret.ended_at = timezone.now()
        secret.save()
        record(user, "revoked", secret)


def _refuse_twin_unit(name: str, own_id: int | None) -> None:
    if Unit.objects.filter(name__iexact=name).exclude(pk=own_id or 0).exists():
        raise BadInput(_("There is already a unit of that name."))


def _link(user: User | None, invitation: Invitation) -> str:
    invitation.expires_at = timezone.now() + INVITATION_LIFE
    secret = invitation.issue()
    record(user, "issued", invitation, roles=invitation.roles, account=invitation.user_id)
    return f"{settings.PUBLIC_URL}{reverse('welcome', args=[secret])}"


def _link_outcome(user: User, invitation: Invitation) -> Outcome:
    data = {"link": _link(user, invitation), "name": invitation.name}
    return Outcome(invitation, data=data, template="accounts/link_issued.html")
