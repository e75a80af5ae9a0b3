"""An analysis on its page and in the API."""

from collections.abc import Callable
from typing import Any

from django.http import Http404
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.findings import Finding, Picture, kind_of
from apps.analyses.health import served_queues
from apps.analyses.models import Analysis
from apps.documents import files
from apps.portal.language import language_of_record
from apps.portal.parts import Download
from intaglio.errors import BadInput


def page(user: User, analysis: Analysis) -> dict[str, Any]:
    if analysis.state != Analysis.State.DONE:
        return progress(user, analysis)
    kind = kind_of(analysis.method)
    extra = kind.context(user, analysis) if kind.context else {}
    return {**finding(user, analysis), "extra_template": kind.template, **extra}


def progress(user: User, analysis: Analysis) -> dict[str, Any]:
    queue = kind_of(analysis.method).queue
    return {
        "state": analysis.state,
        "progress": analysis.progress,
        "step": analysis.step,
        "no_worker": analysis.state == Analysis.State.QUEUED and queue not in served_queues(),
    }


@language_of_record()
def finding(user: User, analysis: Analysis) -> dict[str, Any]:
    shown = as_data(
        _present(analysis), lambda name: reverse("api:analysis-picture", args=[analysis.pk, name])
    )
    return {"finding": shown, "is_stale": kind_of(analysis.method).is_stale(analysis)}


def picture(user: User, analysis: Analysis, *, name: str) -> Download:
    found = _present(analysis).pictures().get(name)
    if found is None:
        raise Http404
    return Download(files.derived(pictures_source(analysis), name, found.draw), found.media_type)


def pictures_source(analysis: Analysis) -> str:
    """The name under which its drawn pictures are kept among the derived files. A restore can reuse an id."""
    return f"analysis-{analysis.pk}-{analysis.requested_at.timestamp():.6f}"


def as_data(finding: Finding, picture_url: Callable[[str], str]) -> dict[str, Any]:
    """A finding as JSON, which is also what `analyses/finding.html` takes."""
    blocks = [
        {"kind": block.kind, **{name: value for name, value in vars(block).items() if name != "draw"}}
        | ({"url": picture_url(block.name)} if isinstance(block, Picture) else {})
        for block in finding.blocks
    ]
    return {**vars(finding), "blocks": blocks}


def _present(analysis: Analysis) -> Finding:
    if analysis.state != Analysis.State.DONE:
        raise BadInput(_("This analysis has no result yet."))
    return kind_of(analysis.method).present(analysis)
