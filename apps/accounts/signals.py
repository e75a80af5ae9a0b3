"""Acts that happen inside Django and allauth, whose signals are the only place to see and log them."""

from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa.signals import authenticator_added, authenticator_removed
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import Signal, receiver

from apps.accounts.models import User
from apps.audit.trail import record

ACTS = {
    user_logged_in: "signed in",
    user_logged_out: "signed out",
    password_changed: "set password",
    authenticator_added: "added second factor",
    authenticator_removed: "removed second factor",
}


@receiver(list(ACTS))
def log_act(signal: Signal, user: User | None, **ignored: Any) -> None:
    if user:
        record(user, ACTS[signal], user)


@receiver(user_login_failed)
def log_failure(credentials: dict[str, str], **ignored: Any) -> None:
    # What was typed as a user name may be a password, so only a known account is noted.
    account = User.objects.filter(username__iexact=credentials.get("username", "")).first()
    record(None, "failed to sign in", account or User)
