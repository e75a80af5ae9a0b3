"""Sign-in through the force's OpenID Connect provider. It proves who someone is; accounts and roles stay ours."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import record


class KnownAccountsOnly(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """Match on the id that an administrator entered, and never on an e-mail address, which users can edit."""
        identity = sociallogin.account.uid
        account = User.objects.exclude(sign_on_id="").filter(sign_on_id=identity, is_active=True).first()
        if account is None:
            _refuse(
                request,
                _("No account here has the sign-on id %(id)s. Give it to an administrator.")
                % {"id": identity},
            )
        sociallogin.user = account
        sociallogin.state["process"] = "login"  # Never "connect": no link is stored but ours.

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse(request, _("Single sign-on did not succeed. Try again, or use your password."))


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    record(None, "failed to sign in", User)
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account_login"))
