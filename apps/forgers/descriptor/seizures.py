"""The roadside, and what becomes of a seizure."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.analyses.findings import Kind, Offers, no_file
from apps.analyses.models import Analysis
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case, Exhibit
from apps.documents.models import Document
from apps.forgers import forms
from apps.forgers.findings import links, verdicts
from apps.forgers.models import Check, DocumentModel, Seizure, Verdict
from apps.forgers.services import answers, roadside, seizures, weighing
from apps.gate import CASEWORKERS, EXAMINERS, Right, Role
from apps.portal.language import language_of_record
from apps.portal.parts import Action, Listing, MenuItem, Panel, Reading, Resource

NAME = ("name", _("seizure"))
DOCUMENT = ("exhibit.description", _("document"))


def seizure_page(user: User, seizure: Seizure) -> dict[str, Any]:
    case = seizure.exhibit.case
    asked = seizure.exhibit.requests.exclude(state="withdrawn").order_by("pk").last()
    may_request = case.permits(user, Right.CHANGE)
    with language_of_record():  # It is offered as the request's question, which a report repeats.
        wording = _("Is the document %(number)s false, and is it linked to other seizures?")
        question = wording % {"number": seizure.exhibit.number}
    return {
        "answer": answers.of_seizure(user, seizure),
        "documents": list(Document.restrict(user).filter(exhibit=seizure.exhibit).order_by("pk")[:24]),
        "case": case,
        "weighing": Analysis.of(seizure)
        .filter(Analysis.allowed(user, Right.VIEW), repeats=None)
        .defer("result")
        .first(),
        "examination": asked if asked and asked.permits(user) else None,
        "may_request": may_request and not asked and seizure.state == Verdict.PROVISIONAL,
        "may_add": may_request or seizure.permits(user, Right.CHANGE),
        "is_guest": not may_request and not case.permits(user),
        "question": question,
    }


PARTS = [
    MenuItem(
        title=_("Check a document"),
        route="documentmodel-choose",
        icon="person-vcard",
        group="work",
        roles=CASEWORKERS,
        order=12,
    ),
    MenuItem(
        title=_("Seizures"), route="seizure-list", icon="bag-check", group="work", roles=CASEWORKERS, order=25
    ),
    Panel(
        on=None,
        template="forgers/entry.html",
        context=lambda user, row: roadside.choices(user, limit=roadside.MODELS_AT_HOME),
        roles=frozenset({Role.OFFICER}),
        order=0,
    ),
    Reading(
        on=DocumentModel,
        slug="choose",
        title=_("Check a document"),
        roles=CASEWORKERS,
        form=forms.ChooseForm,
        read=roadside.choices,
        template="forgers/choose.html",
        button="none",
    ),
    Reading(
        on=Case,
        slug="check-document",
        title=_("Check a seized document"),
        right=Right.EXAMINE,
        form=forms.ChooseForm,
        read=lambda user, case, q: {**roadside.choices(user, q=q), "case_id": case.pk},
        template="forgers/choose.html",
        button="examine",
        logged="",
    ),
    Reading(on=DocumentModel, slug="plan", title=_("What to ask first"), read=roadside.plan, button="none"),
    Reading(
        on=DocumentModel,
        slug="guide",
        title=_("What to ask next"),
        form=forms.MarksForm,
        read=roadside.guide,
        button="none",
    ),
    Action(
        on=Check,
        slug="judge",
        title=_("Try the validator"),
        right=Right.VIEW,
        form=forms.JudgeForm,
        service=roadside.judge,
        offered=lambda user, check: bool(check.validator),
    ),
    Action(
        on=DocumentModel,
        slug="record-seizure",
        title=_("Check a document"),
        intro=_("Records a seizure with its signature, and opens or joins its case."),
        right=Right.VIEW,
        form=forms.RecordForm,
        service=seizures.record_seizure,
        template="forgers/roadside.html",
        context=roadside.page,
        offered=lambda user, model: bool(model.checks_in_use()),
        button="main",
    ),
    Action(
        on=Seizure,
        slug="refer",
        title=_("Refer an unlisted document"),
        intro=_("Photograph both sides. The laboratory is asked to examine it."),
        roles=CASEWORKERS,
        form=forms.ReferForm,
        service=seizures.refer,
        template="forgers/roadside.html",
        context=lambda user, row: {"plan": {"first": [], "all": []}},
    ),
    Resource(
        model=Seizure,
        slug="seizures",
        fields=(
            *(
                "key",
                "exhibit",
                "signature",
                "document_number",
                "place",
                "seized_on",
                "typed",
                *forms.INTERVIEW,
            ),
            *("recorded_by", "recorded_at", "state", "grounds", "examined_by", "examined_at"),
        ),
        detail_fields=("results",),
        withholdable={_("interviews"): forms.INTERVIEW},
        columns=(NAME, DOCUMENT, "document_number", "place", "seized_on", "state"),
        facts=(
            *("state", "examined_by", "document_number", "place", "seized_on", "recorded_by"),
            *(*forms.INTERVIEW, "typed", "signature", "exhibit"),
        ),
        filters=("state", "exhibit", "exhibit__case", "signature__document_model", "signature__series"),
        related=("exhibit",),
        empty=_("No seizure is recorded in your cases yet. Start with “Check a document”."),
        template="forgers/seizure.html",
        context=seizure_page,
    ),
    Reading(on=Seizure, slug="answer", title=_("Whose is it?"), read=answers.of_seizure, button="none"),
    Action(
        on=Seizure,
        slug="verdict",
        title=_("Give a verdict"),
        right=Right.EXAMINE,
        form=forms.VerdictForm,
        service=seizures.give_verdict,
        template="forgers/verdict.html",
        submit=_("Save the verdict"),
        button="main",
    ),
    Action(
        on=Seizure,
        slug="weigh-link",
        title=_("Weigh the link for a report"),
        right=Right.EXAMINE,
        service=weighing.weigh_link,
        offered=lambda user, seizure: bool(seizure.signature and seizure.signature.series_id),
        at_once=True,
    ),
    Action(
        on=Seizure,
        slug="name-model",
        title=_("Name its document model"),
        right=Right.EXAMINE,
        form=forms.NameModelForm,
        service=seizures.name_model,
        offered=lambda user, seizure: not seizure.signature_id,
    ),
    Action(
        on=Seizure,
        slug="edit",
        title=_("Edit the details"),
        form=forms.SeizureForm,
        service=seizures.amend_seizure,
        edits=True,
        button="more",
    ),
    Listing(
        on=Case,
        title=_("Seized documents"),
        rows=lambda user, case: Seizure.objects.filter(exhibit__case=case),
        columns=(NAME, "document_number", "seized_on", "state"),
        more="exhibit__case",
        order=15,
    ),
    Listing(
        on=Exhibit,
        title=_("Seizure"),
        rows=lambda user, exhibit: Seizure.objects.filter(exhibit=exhibit),
        columns=(NAME, "document_number", "seized_on", "state"),
        order=10,
    ),
    Listing(
        on=None,
        title=_("Seizures that wait for a verdict"),
        rows=lambda user, row: Seizure.restrict(user, Right.EXAMINE).filter(state=Verdict.PROVISIONAL),
        columns=(NAME, DOCUMENT, "seized_on"),
        more="state=provisional",
        roles=EXAMINERS,
        order=25,
    ),
    Kind(
        method=weighing.LINK,
        present=links.link,
        is_stale=weighing.is_stale,
        reportable=False,
        pixels_from=no_file,
    ),
    Offers(verdicts.offers),
    Offers(links.offers),
    BeforeErasure(seizures.erase),
]
