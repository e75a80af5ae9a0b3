"""A comparison chart on its page."""

from typing import Any

from django.http import Http404

from apps.accounts.models import User
from apps.portal.parts import Download
from apps.writers.findings.chart import overlay_of, rows_of, samples_of
from apps.writers.models import ComparisonChart, Sample
from apps.writers.services import crops
from apps.writers.services.intake import comparable_with
from intaglio import images


def chart_rows(user: User, chart: ComparisonChart) -> dict[str, Any]:
    known = chart.known
    return {
        "rows": rows_of(chart),
        "known": known if known and known.permits(user) else None,
        "available": comparable_with(chart.questioned.case).filter(pk=chart.known_id or 0).exists(),
    }


def picture(user: User, chart: ComparisonChart, *, sample: int) -> Download:
    return crops.picture(user, _one(chart, sample))


def overlay(user: User, chart: ComparisonChart, *, questioned: int, known: int) -> Download:
    return Download(images.png(overlay_of(_one(chart, questioned), _one(chart, known))), "image/png")


def _one(chart: ComparisonChart, sample_id: int) -> Sample:
    sample = samples_of(chart).select_related("page__writing").filter(pk=sample_id).first()
    if sample is None:
        raise Http404
    return sample
