"""Writers, their documents, the reference collection and the allograph catalogue."""

from django.utils.translation import gettext_lazy as _

from apps.analyses.health import Chore
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case, Exhibit, Person
from apps.cases.wording import begun_in_a_case
from apps.gate import EXAMINERS, LABORATORY, Right
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource
from apps.writers import forms
from apps.writers.models import Allograph, Writer, Writing
from apps.writers.services import allographs, collection, intake, ready_cut
from apps.writers.showing import browsing

CODE = ("code", _("code"))

WRITERS = [
    MenuItem(title=_("Writers"), route="writer-list", icon="pen", group="work", roles=LABORATORY, order=34),
    Resource(
        model=Writer,
        slug="writers",
        fields=("code", "case", "kind", "name", "person", "enrolled", "notes"),
        columns=("name", CODE, "kind", "enrolled", ("case.number", _("case"))),
        facts=("kind", "person", "enrolled", "notes"),
        filters=("case", "kind", "enrolled", "person"),
        related=("case",),
        roles=LABORATORY,
        empty=begun_in_a_case(
            _("There is no writer yet. In a case, choose “Examine”, then “Add handwriting”.")
        ),
    ),
    Action(
        on=Case,
        slug="add-handwriting",
        title=_("Add handwriting"),
        intro=_(
            "This adds a writer to the case. More scans or ready-cut crops can follow on the writer's page."
        ),
        right=Right.EXAMINE,
        form=forms.HandwritingForm,
        service=intake.add_handwriting,
        button="examine",
    ),
    Action(
        on=Case,
        slug="import-crops",
        title=_("Import ready-cut characters"),
        intro=_(
            "For crops of several writers. A writer whom the case lacks is added under the name in the table."
        ),
        done=_("The crops are imported."),
        right=Right.EXAMINE,
        form=forms.ImportForm,
        service=ready_cut.import_crops,
        button="examine",
    ),
    Action(on=Writer, slug="add-scans", title=_("Add scans"), form=forms.ScansForm, service=intake.add_scans),
    Action(
        on=Writer,
        slug="add-crops",
        title=_("Add ready-cut crops"),
        done=_("The crops are added."),
        form=forms.CropsForm,
        service=ready_cut.add_crops,
        button="more",
    ),
    Action(
        on=Writer,
        slug="edit",
        title=_("Edit"),
        form=forms.WriterForm,
        service=intake.change_writer,
        edits=True,
        button="more",
    ),
    Action(
        on=Writer,
        slug="enrol",
        title=_("Enrol in the reference collection"),
        intro=_(
            "Examiners of other cases can then search and see this writer's single characters, under the code "
            "and with a recorded reason. They see no name, page, word or signature."
        ),
        service=intake.enrol,
        offered=lambda user, writer: writer.is_known and not writer.enrolled,
    ),
    Action(
        on=Writer,
        slug="withdraw",
        title=_("Withdraw from the reference collection"),
        intro=_("Other cases then no longer search or see this writer's characters."),
        service=intake.withdraw,
        offered=lambda user, writer: writer.enrolled,
        button="more",
    ),
    Listing(
        on=Case,
        title=_("Writers"),
        rows=lambda user, case: case.writers.order_by("-kind", "pk"),
        columns=("name", CODE, "kind", "enrolled"),
        more="case",
        roles=LABORATORY,
        order=30,
    ),
    Listing(
        on=Person,
        title=_("Handwriting"),
        rows=lambda user, person: person.writers.all(),
        columns=("name", CODE, "enrolled"),
        roles=LABORATORY,
    ),
    Panel(on=Writer, template="writers/pages.html", context=browsing.pages_of, order=10),
    Panel(on=Writer, template="writers/alphabet.html", context=browsing.alphabet, order=20),
]

DOCUMENTS = [
    Resource(
        model=Writing,
        slug="handwritten-documents",
        fields=("writer", "exhibit", "title", *forms.CONDITIONS),
        columns=("title", "written_on", "origin", "generation", "disguise_suspected"),
        facts=("exhibit", *forms.CONDITIONS),
        filters=("writer", "exhibit", "origin", "generation", "disguise_suspected"),
        roles=LABORATORY,
    ),
    Action(
        on=Writing,
        slug="edit",
        title=_("Edit"),
        intro=_("Naming another writer moves the document there, with its samples."),
        form=forms.WritingForm,
        service=intake.change_writing,
        stoppable=True,
        edits=True,
    ),
    Panel(on=Writing, template="writers/pages.html", context=browsing.pages_of),
    Listing(
        on=Writer,
        title=_("Documents"),
        rows=lambda user, writer: writer.writings.order_by("pk"),
        more="writer",
        order=30,
    ),
    Listing(
        on=Exhibit,
        title=_("Handwriting on it"),
        rows=lambda user, exhibit: exhibit.writings.order_by("pk"),
        more="exhibit",
        roles=LABORATORY,
    ),
]

REFERENCE = [
    MenuItem(
        title=_("Known writers"),
        route="writer-reference-collection",
        icon="journal-text",
        group="reference",
        roles=LABORATORY,
        order=30,
    ),
    Reading(
        on=Writer,
        slug="reference-collection",
        title=_("Reference collection"),
        roles=LABORATORY,
        form=forms.CollectionForm,
        read=browsing.reference_collection,
        template="writers/collection.html",
        logged="",
    ),
    BeforeErasure(collection.retire),
    Chore(collection.freeze_ahead),
    MenuItem(
        title=_("Allograph types"),
        route="allograph-list",
        icon="fonts",
        group="reference",
        roles=LABORATORY,
        order=31,
    ),
    Resource(
        model=Allograph,
        slug="allographs",
        fields=("name", "characters", "description", "in_use"),
        columns=("name", "characters", "description", "in_use"),
        facts=("characters", "description", "in_use"),
        filters=("in_use",),
        ordering="name",
        roles=LABORATORY,
        intro=_("An allograph is one of the ways to build a letter, such as a cursive or a print a."),
        empty=_("The catalogue is empty. Start with the common types, or add your own."),
    ),
    Action(
        on=Allograph,
        slug="add",
        title=_("Add a type"),
        roles=EXAMINERS,
        form=forms.AllographForm,
        service=allographs.add_allograph,
        button="main",
    ),
    Action(
        on=Allograph,
        slug="add-common",
        title=_("Add the common types"),
        roles=EXAMINERS,
        service=allographs.add_common,
        offered=lambda user, row: not Allograph.objects.exists(),
        at_once=True,
    ),
    Action(
        on=Allograph,
        slug="edit",
        title=_("Edit"),
        form=forms.AllographForm,
        service=allographs.change_allograph,
        edits=True,
    ),
]

PARTS = [*WRITERS, *DOCUMENTS, *REFERENCE]
