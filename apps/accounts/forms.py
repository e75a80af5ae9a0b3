from collections.abc import Sequence
from typing import Any, ClassVar

import django_filters
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Invitation, Token, Unit, User
from apps.accounts.services import ROLE_FIELDS
from apps.portal.forms import Form


class UnitForm(Form):
    model = Unit
    model_fields = ("name", "address", "contact")


class AccountForm(Form):
    model = User
    model_fields = ("name", "email", "telephone", "unit", *ROLE_FIELDS, "is_active", "sign_on_id")


class AccountFilters(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(label=_("Name"), lookup_expr="icontains")

    class Meta:
        model = User
        fields = ("name", "unit", "is_active", *ROLE_FIELDS)


class InvitationForm(Form):
    model = Invitation
    model_fields = ("name", "unit", *ROLE_FIELDS)

    def prepare(self) -> None:
        self.initial["unit"] = self.user.unit_id


class ResetForm(Form):
    second_factor = forms.BooleanField(
        label=_("Also remove the second factor"),
        help_text=_("For a lost phone. They set up a new one when they next sign in."),
        required=False,
    )


class TokenForm(Form):
    model = Token
    model_fields = ("purpose",)
    days = forms.IntegerField(label=_("Days until it expires"), min_value=1, max_value=366, initial=90)


class PasswordForm(Form):
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 12 characters. A few unrelated words do well."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
        strip=False,
        max_length=1000,
    )
    again = forms.CharField(
        label=_("Password again"), widget=forms.PasswordInput({"autocomplete": "new-password"}), strip=False
    )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if "password" in values and values.pop("again", None) != values["password"]:
            self.add_error("again", _("The two passwords differ. Type them again."))
        return values


class NewAccountForm(PasswordForm):
    model = User
    model_fields: ClassVar[Sequence[str]] = ("username",)

    def clean_username(self) -> str:
        return str(self.cleaned_data["username"]).lower()


class FirstAccountForm(NewAccountForm):
    model_fields = ("name", "username", "is_officer", "is_examiner", "is_supervisor")
    unit_name = forms.CharField(label=_("Name of your unit or laboratory"), max_length=120)
    field_order = ["unit_name", "name", "username", "password", "again"]

    def prepare(self) -> None:
        self.initial = {"is_examiner": True, "is_supervisor": True}


class WaitForm(Form):
    wait = forms.CharField(label=_("The request's X-Wait header"), max_length=100)
