"""The prints of a case, their screening, and the examiner's decisions."""

from functools import partial

from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind, Offers
from apps.cases.models import Case, Exhibit
from apps.cases.wording import begun_in_a_case
from apps.documents.models import Document
from apps.fingerprints import forms
from apps.fingerprints.findings import examined, screenings
from apps.fingerprints.models import Fingerprint, PrintResult, PrintSet
from apps.fingerprints.services import decisions, intake, networks
from apps.fingerprints.showing import pages
from apps.gate import LABORATORY, Right
from apps.portal.parts import Action, Listing, Reading, Resource

STATE = ("state", _("state"))
SET_COLUMNS = (
    ("exhibit.description", _("fingerprints")),
    ("exhibit.person", _("taken from")),
    ("exhibit.number", _("exhibit")),
    STATE,
)
screening_action = partial(
    Action,
    right=Right.EXAMINE,
    submit=_("Screen for alteration"),
    template="fingerprints/add.html",
    context=pages.active_model,
)

PRINTS = [
    Resource(
        model=PrintSet,
        slug="print-sets",
        fields=("exhibit", "screening", "state", "added_by", "added_at"),
        columns=SET_COLUMNS,
        facts=(STATE, "exhibit", ("exhibit.person", _("taken from")), "screening", "added_by", "added_at"),
        filters=("exhibit", "exhibit__case"),
        related=("exhibit__person", "screening"),
        roles=LABORATORY,
        empty=begun_in_a_case(_("To screen fingerprints, open their case and choose them under “Examine”.")),
        template="fingerprints/set.html",
        context=pages.set_page,
    ),
    Resource(
        model=Fingerprint,
        slug="fingerprints",
        fields=("print_set", "document", "hand", "finger", "dpi"),
        columns=(("document.name", _("file")), "hand", "finger"),
        facts=("hand", "finger", "dpi", "document"),
        filters=("print_set",),
        related=("document",),
        roles=LABORATORY,
        template="fingerprints/print.html",
        context=pages.print_page,
    ),
    screening_action(
        on=Case,
        slug="add-print",
        title=_("Screen one fingerprint"),
        intro=_("The print becomes an exhibit of this case, and is screened for alteration."),
        form=forms.PrintForm,
        service=intake.add_print,
        button="examine",
    ),
    screening_action(
        on=Case,
        slug="add-ten-prints",
        title=_("Screen a person's ten fingerprints"),
        intro=_(
            "The prints become an exhibit of this case. Each is screened for alteration, and checked against the "
            "finger that it is declared to be. Fewer than ten is fine."
        ),
        form=forms.SheetForm,
        service=intake.add_sheet,
        button="examine",
        template="fingerprints/add_sheet.html",
    ),
    screening_action(
        on=Exhibit,
        slug="screen-prints",
        title=_("Screen its files as a ten-print sheet"),
        intro=_("Say which file is declared to be which finger."),
        form=forms.ExhibitSheetForm,
        service=intake.screen_exhibit,
        stoppable=True,
        offered=lambda user, exhibit: (
            exhibit.kind == Exhibit.Kind.FINGERPRINTS and exhibit.documents.exists()
        ),
    ),
    screening_action(
        on=Document,
        slug="screen-print",
        title=_("Screen as a fingerprint"),
        form=forms.DeclarationForm,
        service=intake.screen_document,
        offered=lambda user, document: (
            document.pages == 1 and document.exhibit.kind == Exhibit.Kind.FINGERPRINTS
        ),
    ),
    screening_action(
        on=PrintSet,
        slug="add-print",
        title=_("Add a print"),
        intro=_(
            "Add a missing finger of the same person, or one that was taken again. An earlier print of that finger "
            "stays in the set, without a declared finger."
        ),
        form=forms.PrintFileForm,
        service=intake.extend,
    ),
    screening_action(
        on=Fingerprint,
        slug="declare",
        title=_("Correct the declaration"),
        intro=_("If another print has that finger, the two change places. The set is then screened again."),
        form=forms.DeclarationForm,
        service=intake.declare,
        edits=True,
        submit="",
    ),
    Action(
        on=PrintSet,
        slug="screen",
        title=_("Screen with the active model"),
        service=intake.screen,
        offered=pages.is_worth_screening,
        at_once=True,
        button="main",
    ),
    Reading(on=PrintSet, slug="results", title=_("The results in words"), read=pages.results, button="none"),
    Kind(
        method=intake.SCREEN,
        present=screenings.present_screening,
        is_stale=screenings.is_stale,
        on_done=decisions.propose,
        pixels_from=lambda screening: screening.subject.prints.values_list("document__file", flat=True),
        terms=networks.terms_of,
        reportable=False,
        template="fingerprints/screening.html",
    ),
    Listing(
        on=Case,
        title=_("Fingerprints"),
        rows=lambda user, case: PrintSet.objects.filter(exhibit__case=case).order_by("pk"),
        more="exhibit__case",
        roles=LABORATORY,
        order=45,
    ),
    Listing(
        on=Exhibit,
        title=_("Screened for alteration"),
        rows=lambda user, exhibit: exhibit.print_sets.all(),
        more="exhibit",
        roles=LABORATORY,
        order=30,
    ),
]

DECISIONS = [
    Resource(
        model=PrintResult,
        slug="print-results",
        fields=(
            *("print_set", "screening", "fingerprint", "matter", "proposed"),
            *("state", "alteration", "note", "decided_by", "decided_at"),
        ),
        filters=("print_set", "screening", "fingerprint", "matter", "state"),
        roles=LABORATORY,
        pages=False,
    ),
    Action(
        on=PrintResult,
        slug="decide",
        title=_("Record your decision"),
        form=forms.DecisionForm,
        service=decisions.decide,
        edits=True,
        template="fingerprints/decide.html",
        context=pages.decision_page,
    ),
    Action(
        on=PrintSet,
        slug="confirm",
        title=_("Confirm results"),
        form=forms.ConfirmationForm,
        service=decisions.confirm,
        button="none",
    ),
    Offers(examined.offers),
]

PARTS = [*PRINTS, *DECISIONS]
