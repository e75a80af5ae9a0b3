"""The laboratory's models: adding, accepting, choosing and validating them."""

from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind
from apps.cases.models import Case
from apps.fingerprints import forms
from apps.fingerprints.findings import cards
from apps.fingerprints.models import PrintModel, PrintValidation
from apps.fingerprints.services import networks
from apps.fingerprints.showing import pages
from apps.gate import LABORATORY, Right
from apps.portal.parts import Action, MenuItem, Reading, Resource

STATE = ("state", _("state"))

PARTS = [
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
        present=cards.present_check,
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
        present=cards.present_validation,
        is_stale=lambda analysis: False,
        on_done=networks.keep_figures,
        terms=networks.terms_of,
        queue="long",
        reportable=False,
    ),
]
