from allauth.account.forms import LoginForm
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts import forms, services
from apps.accounts.models import Invitation
from intaglio.errors import BadInput


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Where a one-time link leads."""
    invitation = Invitation.live().filter(secret_hash=Invitation.hash_of(secret)).first()
    if invitation is None:
        return render(request, "accounts/link_spent.html", status=404)
    form_class: type[forms.PasswordForm] = forms.PasswordForm
    if invitation.user is None:
        form_class = forms.NewAccountForm if invitation.unit else forms.FirstAccountForm
    form = form_class(request.POST or None, user=None)
    if form.is_valid():
        try:
            account = services.accept(invitation, **form.cleaned_data)
        except BadInput as error:
            form.add_error(None, str(error))
        else:
            # The usual sign-in, so that a new password gets nobody past the second factor.
            sign_in = LoginForm(
                {"login": account.username, "password": form.cleaned_data["password"]}, request=request
            )
            response: HttpResponse = (
                sign_in.login(request) if sign_in.is_valid() else redirect("account_login")
            )
            return response
    return render(request, "accounts/welcome.html", {"form": form, "invitation": invitation})
