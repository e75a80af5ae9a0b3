"""Signatures, and the series behind them."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.forgers import forms
from apps.forgers.models import DocumentModel, Series, Signature, is_forgery
from apps.forgers.services import answers, seizures, series
from apps.forgers.showing import dossiers, interviews
from apps.gate import LABORATORY
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource

CODE = ("code", _("code"))


def signature_page(user: User, signature: Signature) -> dict[str, Any]:
    document = answers.whereabouts(user, Signature.objects.filter(pk=signature.pk))[signature.pk]
    return {"answer": answers.with_correctness(user, signature), "document": document}


PARTS = [
    Resource(
        model=Signature,
        slug="signatures",
        fields=("code", "document_model", "marks", "state", "seen_on", "origin", "series", "is_confirmed"),
        columns=(CODE, "document_model", "seen_on", "series", "state"),
        facts=("state", "seen_on", "origin", "series"),
        filters=("document_model", "series", "state"),
        related=("document_model", "series"),
        intro=_(
            "A signature is what one false document reproduces and what it fails. It holds no personal data."
        ),
        template="forgers/signature.html",
        context=signature_page,
    ),
    Reading(
        on=Signature, slug="answer", title=_("Whose is it?"), read=answers.with_correctness, button="none"
    ),
    Action(
        on=Signature,
        slug="link",
        title=_("Put into a series"),
        intro=_("The link counts as confirmed by you, and so does a series that was only proposed."),
        form=forms.LinkForm,
        service=series.link,
        offered=lambda user, signature: is_forgery(signature.state, signature.marks),
    ),
    Action(
        on=Signature,
        slug="verdict",
        title=_("Change the verdict"),
        form=forms.RestateForm,
        service=seizures.restate_imported,
        offered=lambda user, signature: bool(signature.marks and (signature.label or signature.origin)),
        button="more",
    ),
    MenuItem(
        title=_("Forger series"),
        route="series-list",
        icon="diagram-3",
        group="reference",
        roles=LABORATORY,
        order=11,
    ),
    Resource(
        model=Series,
        slug="series",
        fields=("code", "document_model", "state", "size", "confirmed_by", "confirmed_at"),
        columns=(CODE, "document_model", "size", "state"),
        facts=("state", "size", "confirmed_by", "confirmed_at"),
        filters=("document_model", "state"),
        related=("document_model",),
        ordering="-size",
        intro=_("A series is a group of false documents whose signatures point to one forger."),
        empty=_("Series appear when two seizures have signatures that agree."),
        template="forgers/dossier.html",
        context=dossiers.dossier,
    ),
    Reading(
        on=Series,
        slug="dossier",
        title=_("Documents of the series"),
        form=forms.PageForm,
        read=dossiers.dossier,
        template="forgers/members_page.html",
        button="none",
    ),
    Reading(
        on=Series,
        slug="interviews",
        title=_("What the holders said"),
        form=forms.PageForm,
        read=interviews.page,
        template="forgers/interviews.html",
        button="none",
    ),
    Action(
        on=Series,
        slug="confirm",
        title=_("Confirm"),
        intro=_(
            "You confirm that the documents now in this series belong together. No recomputation parts them."
        ),
        form=forms.ConfirmSeriesForm,
        service=series.confirm,
        offered=lambda user, one: one.signatures.filter(is_confirmed=False).exists(),
        button="main",
    ),
    Action(
        on=Series,
        slug="split",
        title=_("Split"),
        intro=_("No recomputation puts the chosen documents back. Those that differ most are listed first."),
        submit=_("Take them out"),
        form=forms.SplitForm,
        service=series.split,
        template="forgers/split.html",
        context=dossiers.doubtful_members,
        offered=lambda user, one: one.size > 0,
    ),
    Action(
        on=Series,
        slug="merge",
        title=_("Merge"),
        intro=_("The other series' documents join this one, and all count as confirmed by you."),
        form=forms.MergeForm,
        service=series.merge,
        offered=lambda user, one: one.size > 0,
    ),
    Listing(
        on=DocumentModel,
        title=_("Forger series"),
        rows=lambda user, model: model.all_series.filter(size__gt=0),
        columns=(CODE, "size", "state"),
        more="document_model",
        side=True,
    ),
]
