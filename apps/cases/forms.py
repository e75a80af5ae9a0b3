from functools import reduce
from operator import or_

import django_filters
from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.accounts.models import Unit, User
from apps.cases.models import AccessRequest, Case, CustodyEvent, ExaminationRequest, Exhibit, Person, Standing
from apps.gate import CASEWORKERS, Role
from apps.portal.forms import Form


class ColleagueField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, label: StrOrPromise, *roles: Role) -> None:
        holders = reduce(or_, (Q(**{f"is_{role}": True}) for role in roles))
        colleagues = User.objects.filter(holders, is_active=True).select_related("unit").order_by("name")
        super().__init__(colleagues, label=label)

    def label_from_instance(self, obj: User) -> str:
        return f"{obj.name} ({obj.unit})"


class CaseForm(Form):
    model = Case
    model_fields = ("title", "reference", "summary")


class CaseFilters(django_filters.FilterSet):  # type: ignore[misc]
    review_due = django_filters.BooleanFilter(label=_("Retention review due"), method="due")

    class Meta:
        model = Case
        fields = ("state", "unit", "owner")

    def due(self, cases: QuerySet[Case], name: str, is_due: bool) -> QuerySet[Case]:
        due = Q(review_on__lte=timezone.localdate()) & ~Q(state=Case.State.ERASED)
        return cases.filter(due if is_due else ~due)


class SearchForm(Form):
    q = forms.CharField(label=_("Cases, people, exhibits and document numbers"), max_length=200)


class PersonForm(Form):
    model = Person
    model_fields = ("name", "category", "born_on", "notes")


class ExhibitForm(Form):
    model = Exhibit
    model_fields = ("description", "kind", "seal", "person")


class CustodyForm(Form):
    model = CustodyEvent
    model_fields = ("act", "holder", "note")
    at = forms.DateTimeField(label=_("When"), help_text=_("Leave it empty for now."), required=False)


class MemberForm(Form):
    colleague = ColleagueField(_("Colleague"), *CASEWORKERS)
    standing = forms.ChoiceField(
        label=_("Access"), choices=Standing.choices[:3], initial=Standing.MEMBER, widget=forms.RadioSelect
    )


class OwnerForm(Form):
    owner = ColleagueField(_("New owner"), *CASEWORKERS)


class AskForAccessForm(Form):
    model = AccessRequest
    model_fields = ("reason",)
    case_number = forms.CharField(label=_("Case number"), help_text=_("Such as C-000123."), max_length=20)
    field_order = ["case_number"]


class GrantForm(Form):
    standing = forms.ChoiceField(
        label=_("Access"), choices=Standing.choices[:2], initial=Standing.READER, widget=forms.RadioSelect
    )


class RequestForm(Form):
    model = ExaminationRequest
    model_fields = ("question", "urgency", "due_on")
    exhibits = forms.ModelMultipleChoiceField(
        Exhibit.objects.order_by("position"),
        label=_("Exhibits"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    laboratory = forms.ModelChoiceField(
        Unit.objects.order_by("name"), label=_("Laboratory"), empty_label=None
    )

    def prepare(self) -> None:
        self.initial = {
            **self.initial,
            "laboratory": self.row.unit_id,
            "exhibits": list(self.row.exhibits.values_list("pk", flat=True)),
        }
        supervised = User.objects.filter(is_supervisor=True, is_active=True).values("unit")
        self.narrow(
            "laboratory", Unit.objects.filter(Q(pk__in=supervised) | Q(pk=self.row.unit_id)).order_by("name")
        )


class AssignForm(Form):
    examiner = ColleagueField(_("Examiner"), Role.EXAMINER)
