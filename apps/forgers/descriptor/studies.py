"""What the examiner learns from a model's signatures."""

from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind
from apps.forgers import forms
from apps.forgers.findings import studies
from apps.forgers.models import DocumentModel
from apps.forgers.services import analysing
from apps.forgers.showing import explorer, statistics
from apps.portal.parts import Action, Reading

PARTS = [
    Action(
        on=DocumentModel,
        slug="analyse",
        title=_("Analyse again"),
        form=forms.AnalyseForm,
        service=analysing.analyse,
        at_once=True,
        button="more",
    ),
    Reading(
        on=DocumentModel,
        slug="lattice",
        title=_("Concept lattice"),
        read=explorer.page,
        template="forgers/lattice.html",
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="view",
        title=_("Part of the lattice"),
        form=forms.ViewForm,
        read=explorer.view,
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="concept",
        title=_("The documents of a concept"),
        form=forms.ConceptForm,
        read=explorer.concept,
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="statistics",
        title=_("Accuracy and correctness"),
        read=statistics.over_time,
        template="forgers/statistics.html",
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="closure",
        title=_("Implications"),
        form=forms.MarksForm,
        read=explorer.closure,
        template="forgers/closure.html",
        button="none",
    ),
    Reading(
        on=DocumentModel,
        slug="advisory",
        title=_("Advisory"),
        read=statistics.advisory,
        template="forgers/advisory.html",
        button="none",
    ),
    Kind(
        method=analysing.CHECKLIST,
        present=studies.checklist,
        is_stale=analysing.is_stale,
        on_done=analysing.keep_checklist,
    ),
    Kind(
        method=analysing.SERIES,
        present=studies.series,
        is_stale=analysing.is_stale,
        on_done=analysing.keep_series,
        queue="long",
    ),
    Kind(
        method=analysing.CONCEPTS,
        present=studies.concepts,
        is_stale=analysing.is_stale,
        queue="long",
        template="forgers/to_lattice.html",
    ),
    Kind(
        method=analysing.IMPLICATIONS,
        present=studies.implications,
        is_stale=analysing.is_stale,
        queue="long",
    ),
]
