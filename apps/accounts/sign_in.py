"""Who a request comes from: tokens, the second factor and the idle time-out."""

import re
import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from apps.accounts.models import Token, User
from apps.portal.middleware import Handler

SIGN_IN_PAGES = "/sign-in/"
JUST_SIGNED_IN = 300
"""Seconds."""


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        tokens = Token.live().filter(secret_hash=Token.hash_of(key), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            raise AuthenticationFailed(_("This token is unknown, expired or revoked."))
        return token.user, token


class HashedTokenScheme(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "apps.accounts.sign_in.HashedTokenAuthentication"


class ClosedSignUp(DefaultAccountAdapter):  # type: ignore[misc]
    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        """Whoever has just signed in sets up their second factor without typing the password again."""
        proofs = get_authentication_records(self.request, self.request.user)
        return not (app == "allauth.mfa" and proofs and time.time() - proofs[-1]["at"] < JUST_SIGNED_IN)

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if not re.search("logged_in|codes_generated", message_template):  # The next page says as much.
            super().add_message(request, level, message_template, *args, **kwargs)


def second_factor_required(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        guarded = settings.SECOND_FACTOR_REQUIRED and not request.path.startswith(SIGN_IN_PAGES)
        if guarded and request.user.is_authenticated and not is_mfa_enabled(request.user):
            return redirect("mfa_activate_totp")
        return get_response(request)

    return respond


def idle_time_out(get_response: Handler) -> Handler:
    """Renew the session at most once a minute, and never for a page that only polls."""

    def respond(request: HttpRequest) -> HttpResponse:
        minute = int(time.time() // 60)
        polling = "X-Polling" in request.headers
        if not polling and request.user.is_authenticated and request.session.get("minute") != minute:
            request.session["minute"] = minute
        return get_response(request)

    return respond
