"""The workbench and its samples."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cases.models import Case
from apps.gate import LABORATORY, Right
from apps.portal.parts import Action, Reading, Resource
from apps.writers import forms
from apps.writers.models import Page, Sample
from apps.writers.services import crops, intake, samples, scans
from apps.writers.showing import browsing, workbench

QUIET: dict[str, Any] = {"button": "none", "logged": ""}
"""For what a page fetches by itself: the opening of that page is on record already."""

PARTS = [
    Resource(
        model=Page,
        slug="handwritten-pages",
        fields=("writing", "number", "scan", "place_in_scan", "width", "height", "dpi", "dpi_origin"),
        columns=("number", "writing", "dpi"),
        facts=("dpi", "dpi_origin"),
        filters=("writing", "writing__writer"),
        related=("writing",),
        roles=LABORATORY,
        template="writers/page.html",
        context=workbench.page_context,
    ),
    Reading(
        on=Page, slug="tile/<int:level>/<int:column>/<int:row>", title=_("A tile"), read=scans.tile, **QUIET
    ),
    Reading(on=Page, slug="thumbnail", title=_("Thumbnail"), read=scans.thumbnail, **QUIET),
    Reading(on=Page, slug="shapes", title=_("The proposed ink shapes"), read=scans.shapes, **QUIET),
    Reading(on=Page, slug="preparation", title=_("How far it is prepared"), read=scans.preparation, **QUIET),
    Reading(
        on=Page,
        slug="samples",
        title=_("The samples on a page"),
        form=forms.RevisionForm,
        read=workbench.samples_on,
        **QUIET,
    ),
    Action(
        on=Page, slug="cut", title=_("Cut a sample"), form=forms.CutForm, service=samples.cut, button="none"
    ),
    Action(
        on=Page,
        slug="set-resolution",
        title=_("Set the resolution"),
        intro=_(
            "Sizes in millimetres rest on it. On a scan with a ruler, the workbench's ruler can measure it."
        ),
        form=forms.ResolutionForm,
        service=intake.set_resolution,
    ),
    Resource(
        model=Sample,
        slug="handwriting-samples",
        fields=(
            *("writer", "page", "kind", "character", "allograph", "distinctive", "removed"),
            *("file", "file_name", "outline", "rotation", "version", "cut_by", "cut_at"),
        ),
        filters=(
            "writer",
            "page",
            "page__writing",
            "kind",
            "character",
            "allograph",
            "distinctive",
            "removed",
        ),
        roles=LABORATORY,
        pages=False,
    ),
    Reading(on=Sample, slug="picture", title=_("The crop"), read=crops.picture, **QUIET),
    Reading(
        on=Sample,
        slug="original",
        title=_("The file that it came from"),
        read=crops.original,
        button="none",
        logged="downloaded",
    ),
    Action(
        on=Sample,
        slug="change",
        title=_("Change the sample"),
        form=forms.SampleForm,
        service=samples.change_sample,
    ),
    Reading(
        on=Case,
        slug="handwriting-samples",
        title=_("Handwriting samples"),
        form=forms.FindForm,
        read=browsing.find_samples,
        template="writers/samples.html",
        logged="searched",
        offered=lambda user, case: user.holds(LABORATORY) and case.writers.exists(),
        button="more",
    ),
    Reading(
        on=Case,
        slug="sample-sheet",
        title=_("Sheet of handwriting samples"),
        form=forms.SheetForm,
        read=browsing.sheet,
        template="writers/sheet.html",
        logged="exported",
        button="none",
    ),
    Action(
        on=Case,
        slug="relabel-samples",
        title=_("Relabel samples"),
        intro=_("What you leave empty stays as it is."),
        done=_("The samples are changed."),
        right=Right.EXAMINE,
        form=forms.RelabelForm,
        service=samples.relabel,
        button="none",
    ),
]
