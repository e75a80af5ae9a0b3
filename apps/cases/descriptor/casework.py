from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.audit.trail import amend
from apps.cases import first_steps, forms, services
from apps.cases.models import Case, CustodyEvent, Exhibit, Person
from apps.cases.search import search_everything
from apps.gate import ADMINISTRATORS, CASEWORKERS, Right
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource

NUMBER = ("number", _("number"))
CASE_NUMBER = ("case.number", _("case"))

CASES = [
    MenuItem(
        title=_("Cases"), route="case-list", icon="folder2-open", group="work", roles=CASEWORKERS, order=20
    ),
    Resource(
        model=Case,
        slug="cases",
        fields=(
            "number",
            "title",
            "reference",
            "summary",
            "state",
            "unit",
            "owner",
            "opened_at",
            "review_on",
            "legal_hold",
        ),
        columns=("title", NUMBER, "reference", "owner", "state", "opened_at"),
        facts=("state", "reference", "owner", "unit", "opened_at", "review_on", "summary"),
        filters=forms.CaseFilters,
        related=("owner",),
        empty=_("You are in no case yet. Open one, or record a seizure."),
    ),
    Action(
        on=Case,
        slug="open",
        title=_("Open a case"),
        roles=CASEWORKERS,
        form=forms.CaseForm,
        service=services.open_case,
        button="main",
    ),
    Reading(
        on=Case,
        slug="search",
        title=_("Search"),
        roles=CASEWORKERS,
        form=forms.SearchForm,
        read=search_everything,
        template="cases/search.html",
        logged="searched",
        button="none",
    ),
    Action(
        on=Case,
        slug="edit",
        title=_("Edit the case"),
        form=forms.CaseForm,
        service=services.change_case,
        edits=True,
        button="more",
    ),
    Action(
        on=Case,
        slug="close",
        title=_("Close the case"),
        intro=_("A closed case can be read but not changed, until a supervisor reopens it."),
        right=Right.SUPERVISE,
        service=services.close_case,
        offered=lambda user, case: case.state == Case.State.OPEN,
        button="more",
    ),
    Action(
        on=Case,
        slug="reopen",
        title=_("Reopen the case"),
        right=Right.SUPERVISE,
        service=services.reopen_case,
        offered=lambda user, case: case.state == Case.State.CLOSED,
        at_once=True,
    ),
    Listing(
        on=None,
        title=_("Your open cases"),
        rows=lambda user, row: Case.objects.filter(memberships__user=user, state=Case.State.OPEN),
        columns=("title", NUMBER, "opened_at"),
        more="state=open",
        order=60,
    ),
]

PEOPLE = [
    Resource(
        model=Person,
        slug="people",
        fields=("case", "name", "category", "born_on", "notes"),
        withholdable={_("notes"): ("notes",)},
        columns=("name", "category", "born_on", CASE_NUMBER),
        facts=("category", "born_on", "notes"),
        filters=("case", "category"),
        related=("case",),
    ),
    Action(
        on=Case,
        slug="add-person",
        title=_("Add a person"),
        form=forms.PersonForm,
        service=services.add_person,
        button="none",
    ),
    Action(on=Person, slug="edit", title=_("Edit"), form=forms.PersonForm, service=amend, edits=True),
    Listing(
        on=Case,
        title=_("People"),
        rows=lambda user, case: case.people.order_by("pk"),
        columns=("name", "category"),
        empty=_("Nobody is named yet."),
        actions=("add-person",),
        more="case",
        side=True,
        order=10,
    ),
    Listing(
        on=Person,
        title=_("Exhibits"),
        rows=lambda user, person: person.exhibits.all(),
        empty=_("No exhibit was taken from this person."),
    ),
]

EXHIBITS = [
    Resource(
        model=Exhibit,
        slug="exhibits",
        fields=("number", "case", "kind", "description", "seal", "person", "added_by", "added_at"),
        columns=("description", NUMBER, "kind", "added_at"),
        facts=("kind", "seal", "person", "added_by", "added_at"),
        filters=("case", "kind", "person"),
    ),
    Action(
        on=Case,
        slug="add-exhibit",
        title=_("Add an exhibit"),
        form=forms.ExhibitForm,
        service=services.add_exhibit,
        button="none",
    ),
    Action(
        on=Exhibit,
        slug="edit",
        title=_("Edit"),
        form=forms.ExhibitForm,
        service=amend,
        edits=True,
        button="more",
    ),
    Listing(
        on=Case,
        title=_("Exhibits"),
        rows=lambda user, case: case.exhibits.order_by("position"),
        empty=_("Add each thing that was seized or submitted, then its scans and photographs."),
        actions=("add-exhibit",),
        more="case",
        order=20,
    ),
    Resource(
        model=CustodyEvent,
        slug="custody",
        fields=("exhibit", "act", "at", "holder", "note", "recorded_by", "recorded_at"),
        columns=("act", "at", "holder", "note", "recorded_by"),
        filters=("exhibit", "act"),
        related=("exhibit", "recorded_by"),
        pages=False,
    ),
    Action(
        on=Exhibit,
        slug="record-custody",
        title=_("Record custody"),
        form=forms.CustodyForm,
        service=services.record_custody,
        button="none",
    ),
    Listing(
        on=Exhibit,
        title=_("Chain of custody"),
        rows=lambda user, exhibit: exhibit.custody.order_by("pk"),
        actions=("record-custody",),
        order=80,
    ),
]

FIRST_STEPS = [
    Panel(on=on, template="cases/first_steps.html", context=first_steps.panel, roles=ADMINISTRATORS, order=-1)
    for on in (None, User, Case)
]

PARTS = [*FIRST_STEPS, *CASES, *PEOPLE, *EXHIBITS]
