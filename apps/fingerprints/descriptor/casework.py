from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind, Offers
from apps.cases.models import Case, Exhibit
from apps.documents.models import Document
from apps.fingerprints import forms
from apps.fingerprints.findings import screenings
from apps.fingerprints.models import Fingerprint, PrintModel, PrintResult, PrintSet, PrintValidation
from apps.fingerprints.services import decisions, intake, networks
from apps.fingerprints.showing import pages
from apps.gate import LABORATORY, Right
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource

STATE = ("state", _("state"))
SET_COLUMNS = (
    ("exhibit.description", _("fingerprints")),
    ("exhibit.person", _("taken from")),
    ("exhibit.number", _("exhibit")),
    STATE,
    "added_at",
)
SCREENS: dict[str, Any] = {
    "right": Right.EXAMINE,
    "submit": _("Screen for alteration"),
    "template": "fingerprints/add.html",
    "context": pages.active_model,
}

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
        empty=_("To screen fingerprints, open their case and choose them under “Examine”."),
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
    Action(
        on=Case,
        slug="add-print",
        title=_("Screen one fingerprint"),
        intro=_("The print becomes an exhibit of this case, and is screened for alteration."),
        form=forms.PrintForm,
        service=intake.add_print,
        button="examine",
        **SCREENS,
    ),
    Action(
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
        **SCREENS | {"template": "fingerprints/add_sheet.html"},
    ),
    Action(
        on=Exhibit,
        slug="screen-prints",
        title=_("Screen its files as a ten-print sheet"),
        intro=_("Say which file is declared to be which finger."),
        form=forms.ExhibitSheetForm,
        service=intake.screen_exhibit,
        offered=lambda user, exhibit: (
            exhibit.kind == Exhibit.Kind.FINGERPRINTS and exhibit.documents.exists()
        ),
        **SCREENS,
    ),
    Action(
        on=Document,
        slug="screen-print",
        title=_("Screen as a fingerprint"),
        form=forms.DeclarationForm,
        service=intake.screen_document,
        offered=lambda user, document: (
            document.pages == 1 and document.exhibit.kind == Exhibit.Kind.FINGERPRINTS
        ),
        **SCREENS,
    ),
    Action(
        on=PrintSet,
        slug="add-print",
        title=_("Add a print"),
        intro=_(
            "Add a missing finger of the same person, or one that was taken again. An earlier print of that finger "
            "stays in the set, without a declared finger."
        ),
        form=forms.PrintFileForm,
        service=intake.extend,
        **SCREENS,
    ),
    Action(
        on=Fingerprint,
        slug="declare",
        title=_("Correct the declaration"),
        intro=_("If another print has that finger, the two change places. The set is then screened again."),
        form=forms.DeclarationForm,
        service=intake.declare,
        edits=True,
        **SCREENS | {"submit": ""},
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
        title=_("Confirm or reject the result"),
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
    Offers(screenings.offers),
]

MODELS = [
    MenuItem(
        title=_("Fingerprint models"),
        route="printmodel-list",
        icon="fingerprint",
        group="reference",
        roles=LABORATORY,
        order=60,
    ),
    Resource(
        model=PrintModel,
        slug="print-models",
        fields=(
            *("name", "sha256", "state", "terms", "is_shipped", "inspection"),
            *("added_by", "added_at", "accepted_by", "accepted_at", "card"),
        ),
        columns=("name", STATE, ("terms", _("terms")), "added_at"),
        facts=(
            STATE,
            "is_shipped",
            "accepted_by",
            "accepted_at",
            "added_by",
            "added_at",
            "inspection",
            "sha256",
        ),
        related=("inspection",),
        roles=LABORATORY,
        intro=_(
            "A model is a trained network that screens fingerprints for alteration. New screenings use the active "
            "one. To screen prints, or to validate a model on your own, open a case and choose “Examine”."
        ),
        empty=_("Add the shipped model, or one that your laboratory has trained."),
        template="fingerprints/model.html",
        context=pages.model_card,
    ),
    Action(
        on=PrintModel,
        slug="add-shipped",
        title=_("Add the shipped model"),
        roles=LABORATORY,
        service=networks.add_shipped,
        offered=lambda user, row: networks.lacks_shipped(),
        at_once=True,
        button="main",
    ),
    Action(
        on=PrintModel,
        slug="upload",
        title=_("Add your own model"),
        intro=_(
            "The file is checked and its card is read. A supervisor then accepts it and makes it active."
        ),
        roles=LABORATORY,
        form=forms.ModelFileForm,
        service=networks.upload,
    ),
    Action(
        on=PrintModel,
        slug="accept",
        title=_("Accept the terms and limits"),
        right=Right.SUPERVISE,
        form=forms.AcceptanceForm,
        service=networks.accept,
        offered=lambda user, model: model.card is not None and model.accepted_at is None,
        template="fingerprints/accept.html",
        context=pages.model_card,
        button="main",
    ),
    Action(
        on=PrintModel,
        slug="activate",
        title=_("Make it the active model"),
        intro=_("New screenings in the whole force will use it. Earlier ones keep the model that made them."),
        right=Right.SUPERVISE,
        service=networks.activate,
        offered=lambda user, model: model.state == PrintModel.State.READY,
        button="main",
    ),
    Action(
        on=PrintModel,
        slug="withdraw",
        title=_("Withdraw the acceptance"),
        intro=_("No new screening will use this model. Those that were made stay on record."),
        right=Right.SUPERVISE,
        service=networks.withdraw,
        offered=lambda user, model: model.accepted_at is not None,
        button="more",
    ),
    Reading(
        on=PrintModel,
        slug="weights",
        title=_("Download the model"),
        read=networks.weights,
        logged="downloaded",
        button="more",
    ),
    Kind(
        method=networks.CHECK,
        present=screenings.present_check,
        is_stale=lambda analysis: False,
        on_done=networks.keep_card,
        reportable=False,
    ),
    Resource(
        model=PrintValidation,
        slug="print-validations",
        fields=("model", "description", "subjects", "figures", "made_by", "made_at"),
        filters=("model",),
        roles=LABORATORY,
        pages=False,
    ),
    Action(
        on=Case,
        slug="validate-print-model",
        title=_("Validate a fingerprint model"),
        intro=_(
            "Measure a model on prints whose truth you know. The prints stay in this case, and are erased with it. "
            "Only the figures are added to the model's card."
        ),
        submit=_("Validate"),
        right=Right.EXAMINE,
        form=forms.ValidationForm,
        service=networks.validate,
        offered=lambda user, case: PrintModel.objects.filter(card__isnull=False).exists(),
        button="examine",
    ),
    Kind(
        method=networks.VALIDATE,
        present=screenings.present_validation,
        is_stale=lambda analysis: False,
        on_done=networks.keep_figures,
        terms=networks.terms_of,
        queue="long",
        reportable=False,
    ),
]

PARTS = [*PRINTS, *DECISIONS, *MODELS]
