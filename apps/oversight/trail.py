"""The audit trail as a supervisor searches and exports it."""

import copy
import re
from datetime import date, datetime, time, timedelta
from typing import Any

import django_filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.audit.models import Entry
from apps.cases.models import Exhibit, Person
from apps.documents.services import TABLE_TYPES
from apps.portal.dispatch import IdFilter
from apps.portal.forms import Form
from apps.portal.parts import Download
from apps.portal.search import fold
from intaglio import tables
from intaglio.errors import BadInput

MOST_ROWS = 100_000
CASE_NUMBER = re.compile(r"^(?:C-?)?([0-9]{1,12})$", re.IGNORECASE)
EXHIBIT_NUMBER = re.compile(r"^(?:C-?)?([0-9]{1,12})(?:/([0-9]{1,6}))?$", re.IGNORECASE)
Entries = QuerySet[Entry]


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _day_filter(label: Any, method: str) -> Any:
    return django_filters.DateFilter(
        label=label,
        method=method,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))],
    )


class TrailFilters(django_filters.FilterSet):  # type: ignore[misc]
    actor = django_filters.CharFilter(
        label=_("Who"), method="by", max_length=200, help_text=_("A name or an id.")
    )
    case = django_filters.CharFilter(
        label=_("Case number"),
        method="of_case",
        validators=[RegexValidator(CASE_NUMBER, _("A case number looks like C-000123."))],
    )
    exhibit = django_filters.CharFilter(
        label=_("Exhibit number"),
        method="of_exhibit",
        validators=[RegexValidator(EXHIBIT_NUMBER, _("An exhibit number looks like C-000123/2."))],
    )
    person = IdFilter(
        label=_("A person in a case"), method="of_person", widget=forms.HiddenInput, min_value=0
    )
    since = _day_filter(_("From"), "from_day")
    until = _day_filter(_("To"), "to_day")

    def by(self, entries: Entries, name: str, who: str) -> Entries:
        if re.fullmatch(r"[0-9]{1,12}", who):
            return entries.filter(actor=int(who))
        staff = User.objects.values_list("pk", "name", "username")
        return entries.filter(actor__in=[pk for pk, *names in staff if fold(who) in fold(" ".join(names))])

    def of_case(self, entries: Entries, name: str, number: str) -> Entries:
        return entries.filter(case_id=int(CASE_NUMBER.sub(r"\1", number)))

    def of_exhibit(self, entries: Entries, name: str, number: str) -> Entries:
        """Its number, or its id alone."""
        [(first, position)] = EXHIBIT_NUMBER.findall(number)
        if not position:
            return entries.filter(exhibit_id=int(first))
        return entries.filter(
            exhibit_id__in=Exhibit.objects.filter(case=first, position=position).values("pk")
        )

    def of_person(self, entries: Entries, name: str, pk: int) -> Entries:
        """What was done to their record, and to the exhibits taken from them."""
        about = Q(subject_type=Person._meta.label_lower, subject_id=pk)
        theirs = Q(exhibit_id__in=Exhibit.objects.filter(person=pk).values("pk"))
        return entries.filter(about | theirs, case_id__in=Person.objects.filter(pk=pk).values("case"))

    def from_day(self, entries: Entries, name: str, day: date) -> Entries:
        return entries.filter(at__gte=_midnight(day))

    def to_day(self, entries: Entries, name: str, day: date) -> Entries:
        return entries.filter(at__lt=_midnight(day + timedelta(days=1)))


class ExportForm(Form):
    format = forms.ChoiceField(label=_("Format"), choices=[("csv", "CSV"), ("xlsx", "Excel")], initial="csv")

    @classmethod
    def borrowed_fields(cls) -> dict[str, forms.Field]:
        return {name: copy.deepcopy(one).field for name, one in TrailFilters.base_filters.items()}


def export(user: User, *, format: str, **asked: Any) -> Download:
    entries = TrailFilters({name: value for name, value in asked.items() if value}, Entry.restrict(user)).qs
    if entries[MOST_ROWS:].exists():
        raise BadInput(_("More than %(most)d entries match. Narrow the dates.") % {"most": MOST_ROWS})
    columns = [*Entry.CHAINED, "actor_name", "details", "hash"]
    found = entries.select_related("actor", "details").order_by("pk").iterator()
    rows = ([*entry.chained_fields(), entry.who, entry.details_text, entry.hash] for entry in found)
    if format == "xlsx":
        return Download(tables.write_xlsx(columns, rows), TABLE_TYPES[".xlsx"], "audit-trail.xlsx")
    return Download(tables.write_csv(columns, rows), TABLE_TYPES[".csv"], "audit-trail.csv")
