"""Document models, their checks, and signatures in and out."""

from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.audit.trail import amend
from apps.forgers import forms
from apps.forgers.models import Check, DocumentModel, SignatureImport
from apps.forgers.services import document_models, importing, roadside
from apps.forgers.services.forgeries import forgeries_of
from apps.forgers.showing import statistics
from apps.gate import CASEWORKERS, EXAMINERS, LABORATORY, Right
from apps.portal.parts import Action, MenuItem, Reading, Resource


def model_page(user: User, model: DocumentModel) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    return {
        "checks": forgeries.checks,
        **statistics.summary(user, forgeries),
        "retired": list(model.checks.filter(is_retired=True).order_by("position")),
    }


def check_card(user: User, model: DocumentModel) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    first = roadside.first_checks(forgeries)
    return {
        "checks": first[: roadside.CHECKS_ON_A_CARD],
        "left_out": len(first[roadside.CHECKS_ON_A_CARD :]),
        "documents": len(forgeries),
    }


def import_page(user: User, waiting: SignatureImport) -> dict[str, Any]:
    form = forms.ExplainForm if "question" in waiting.preview else forms.ConfirmImportForm
    is_open = waiting.state == SignatureImport.State.WAITING and waiting.permits(user, Right.CHANGE)
    return {"form": form(user=user, row=waiting) if is_open else None}


PARTS = [
    MenuItem(
        title=_("Document models"),
        route="documentmodel-list",
        icon="passport",
        group="reference",
        roles=CASEWORKERS,
        order=10,
    ),
    Resource(
        model=DocumentModel,
        slug="document-models",
        fields=("name", "country", "kind", "series", "valid_from", "valid_until", "uuid"),
        columns=(("name", _("document model")), "valid_from", "valid_until"),
        facts=("country", "kind", "series", "valid_from", "valid_until"),
        filters=("kind",),
        ordering="pk",
        intro=_(
            "A document model is one country's document of one series, with the checks that expose its forgeries."
        ),
        empty=_(
            "No document model yet. An examiner defines one, or imports a table of earlier seizures' results "
            "(their “signatures”) or another force's exchange file."
        ),
        template="forgers/document_model.html",
        context=model_page,
    ),
    Action(
        on=DocumentModel,
        slug="define",
        title=_("Define a document model"),
        roles=EXAMINERS,
        submit=_("Save"),
        form=forms.DefineForm,
        service=document_models.define,
        button="main",
    ),
    Action(
        on=DocumentModel,
        slug="edit",
        title=_("Edit"),
        form=forms.DocumentModelForm,
        service=amend,
        edits=True,
        button="more",
    ),
    Action(
        on=DocumentModel,
        slug="set-specimens",
        title=_("Set the specimen pictures"),
        submit=_("Save"),
        form=forms.SpecimensForm,
        service=document_models.set_specimens,
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="specimen/<slug:side>",
        title=_("A specimen"),
        form=forms.SizeForm,
        read=document_models.specimen,
    ),
    Reading(
        on=DocumentModel, slug="card", title=_("Check card"), read=check_card, template="forgers/card.html"
    ),
    Resource(
        model=Check,
        slug="checks",
        fields=(
            *("document_model", "position", "name", "category", "instruction", "validator"),
            *("side", "x", "y", "width", "height", "is_retired"),
        ),
        columns=("name", "document_model", "category", "is_retired"),
        facts=("instruction", "category", "validator", "position", "is_retired"),
        filters=("document_model", "category", "is_retired"),
        related=("document_model",),
        ordering="pk",
        template="forgers/check.html",
        context=lambda user, check: {"checks": [check]},
    ),
    Action(
        on=DocumentModel,
        slug="add-check",
        title=_("Add a check"),
        intro=_("Documents already on record count as “not examined” for this check."),
        form=forms.CheckForm,
        service=document_models.add_check,
        template="forgers/check_form.html",
        context=lambda user, model: {"model": model},
        button="none",
    ),
    Action(
        on=Check,
        slug="edit",
        title=_("Edit"),
        intro=_(
            "Recorded results keep counting. If the check comes to mean something else, retire it and add another."
        ),
        form=forms.ChangeCheckForm,
        service=document_models.change_check,
        edits=True,
        template="forgers/check_form.html",
        context=lambda user, check: {"model": check.document_model},
        button="main",
    ),
    Action(
        on=Check,
        slug="retire",
        title=_("Retire"),
        intro=_(
            "It is no longer asked or counted. Its recorded results are kept, and you can bring it back."
        ),
        service=partial(document_models.set_retired, is_retired=True),
        offered=lambda user, check: not check.is_retired,
    ),
    Action(
        on=Check,
        slug="restore",
        title=_("Bring back"),
        service=partial(document_models.set_retired, is_retired=False),
        offered=lambda user, check: check.is_retired,
        at_once=True,
    ),
    Action(
        on=DocumentModel,
        slug="import",
        title=_("Import signatures"),
        submit=_("Show the preview"),
        roles=EXAMINERS,
        form=forms.UploadForm,
        service=importing.upload,
    ),
    Resource(
        model=SignatureImport,
        slug="signature-imports",
        fields=("name", "file", "document_model", "state", "sent_by", "sent_at"),
        detail_fields=("options", "preview"),
        columns=("name", "document_model", "state", "sent_at"),
        facts=("state", "document_model", "sent_by", "sent_at", "file"),
        related=("document_model",),
        roles=LABORATORY,
        template="forgers/import.html",
        context=import_page,
    ),
    Action(
        on=SignatureImport,
        slug="explain",
        title=_("Say how to read it"),
        submit=_("Show the preview"),
        form=forms.ExplainForm,
        service=importing.explain,
        stoppable=True,
        offered=lambda user, waiting: waiting.state == "waiting" and bool(waiting.options),
    ),
    Action(
        on=SignatureImport,
        slug="confirm",
        title=_("Import"),
        form=forms.ConfirmImportForm,
        service=importing.confirm,
        stoppable=True,
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="export",
        title=_("Export"),
        right=Right.EXAMINE,
        form=forms.ExportForm,
        read=importing.export,
        template="forgers/export.html",
        button="more",
        logged="exported",
    ),
]
