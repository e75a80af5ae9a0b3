"""Identification, validation and the comparison chart."""

from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind, Offers, no_file
from apps.analyses.models import Analysis
from apps.cases.models import Case
from apps.gate import EXAMINERS, LABORATORY
from apps.portal.parts import Action, Listing, Reading, Resource
from apps.writers import forms
from apps.writers.descriptor.cutting import QUIET
from apps.writers.findings import candidates, searches
from apps.writers.findings.chart import offers
from apps.writers.models import ComparisonChart, Writer
from apps.writers.services import collection, comparison, identification
from apps.writers.showing import browsing, chart

IDENTIFICATION = [
    Action(
        on=Writer,
        slug="identify",
        title=_("Rank the known writers"),
        intro=_("The result is a list of candidates to examine. It identifies nobody."),
        form=forms.IdentifyForm,
        service=identification.identify,
        template="writers/needs_known.html",
        context=browsing.known_writing,
        offered=lambda user, writer: not writer.is_known and writer.characters().exists(),
        button="main",
    ),
    Kind(
        method=identification.IDENTIFICATION,
        present=searches.identification,
        is_stale=identification.is_stale,
        on_done=identification.note_shortlist,
        exhibits=identification.exhibits_searched,
        pixels_from=no_file,
        template="writers/candidates.html",
        context=candidates.ranked_list,
    ),
    Reading(
        on=Analysis,
        slug="ranked-writers",
        title=_("The candidates of a search for a writer"),
        read=candidates.ranked_list,
        button="none",
    ),
    Reading(
        on=Analysis,
        slug="nearest-samples/<int:place>",
        title=_("A candidate's nearest samples"),
        read=candidates.nearest_samples,
        **QUIET,
    ),
    Listing(
        on=Writer,
        title=_("Analyses"),
        rows=lambda user, writer: Analysis.of(writer),
        columns=("title", "state", "requested_at"),
        order=40,
    ),
    Action(
        on=Writer,
        slug="validate",
        title=_("Validate the reference collection"),
        intro=_(
            "Both methods search for writers whose identity is known, each time with one document set aside. "
            "The result shows how often they find them in your own collection."
        ),
        roles=EXAMINERS,
        form=forms.ValidateForm,
        service=identification.validate,
        button="none",
    ),
    Kind(
        method=identification.VALIDATION,
        present=searches.validation,
        is_stale=collection.has_changed_since,
        queue="long",
        reportable=False,
    ),
]

CHARTS = [
    Resource(
        model=ComparisonChart,
        slug="comparison-charts",
        fields=(
            *("questioned", "known_code", "reason", "characters"),
            *("distinctive_only", "remarks", "made_by", "made_at"),
        ),
        columns=("known_code", "questioned", "characters", "made_at"),
        facts=("questioned", "known_code", "reason", "characters", "made_by", "made_at"),
        filters=("questioned", "questioned__case"),
        related=("questioned",),
        roles=LABORATORY,
        template="writers/chart.html",
        context=chart.chart_rows,
    ),
    Action(
        on=Writer,
        slug="compare",
        title=_("Make a comparison chart"),
        form=forms.CompareForm,
        service=comparison.make_chart,
        template="writers/needs_known.html",
        context=browsing.known_writing,
        offered=lambda user, writer: not writer.is_known and writer.samples.exists(),
    ),
    Action(
        on=ComparisonChart,
        slug="edit",
        title=_("Edit remarks and characters"),
        form=forms.ChartForm,
        service=comparison.change_chart,
        edits=True,
    ),
    Reading(
        on=ComparisonChart,
        slug="rows",
        title=_("The chart's rows"),
        read=chart.chart_rows,
        button="none",
    ),
    Reading(
        on=ComparisonChart,
        slug="picture",
        title=_("A sample on the chart"),
        form=forms.ChartSampleForm,
        read=chart.picture,
        **QUIET,
    ),
    Reading(
        on=ComparisonChart,
        slug="overlay",
        title=_("One sample over another"),
        form=forms.OverlayForm,
        read=chart.overlay,
        **QUIET,
    ),
    Offers(offers),
    Listing(
        on=Writer,
        title=_("Comparison charts"),
        rows=lambda user, writer: writer.charts.all(),
        columns=("known_code", "characters", "made_at"),
        more="questioned",
        order=50,
    ),
    Listing(
        on=Case,
        title=_("Comparison charts"),
        rows=lambda user, case: ComparisonChart.objects.filter(questioned__case=case),
        more="questioned__case",
        roles=LABORATORY,
        order=31,
    ),
]

PARTS = [*IDENTIFICATION, *CHARTS]
