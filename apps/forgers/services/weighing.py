"""Weighing a document's link for a report: as an analysis, so that anyone can compute it again.

What is frozen holds counts over each series and no other document's row, so it outlives other cases' erasure.
"""

from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.forgers.models import Seizure, Signature
from apps.forgers.services import answers
from apps.forgers.services.forgeries import Forgeries, forgeries_of
from intaglio.errors import BadInput

LINK = "lattice.link"


def weigh_link(user: User, seizure: Seizure) -> Analysis:
    signature = seizure.signature
    if signature is None or not signature.series_id:
        raise BadInput(_("This document is in no series, so there is no link to weigh."))
    forgeries = forgeries_of(signature.document_model)
    if not forgeries.model.rates:  # The starting rates serve a roadside hint, not a report.
        raise BadInput(_("A link cannot be weighed until the model's series have been computed."))
    if not (links := _links(forgeries, signature)):
        raise BadInput(_("Too few checks were made on the other documents of this series to weigh a link."))
    frozen: analyses.Arrays = {
        "signature": forgeries.values(signature.marks),
        "sizes": [link.documents for link in links],
        "votes": [link.votes for link in links],
        "base": forgeries.rates.base,
        "slip": forgeries.rates.slip,
    }
    parameters = {
        "documents": len(forgeries),
        "series": signature.series_id,
        "rivals": [link.name for link in links[1:]],
        "marks": signature.marks.rstrip("?"),
        "columns": list(forgeries.table.columns),
        "names": forgeries.check_names,
    }
    values = {"number": seizure.exhibit.number, "series": signature.series}
    title = _("Link of the document %(number)s to %(series)s") % values
    return analyses.start(user, LINK, seizure, title=title, inputs={"link": frozen}, parameters=parameters)


def still_applies(analysis: Analysis, seizure: Seizure) -> bool:
    weighed, signature = analysis.parameters, seizure.signature
    assert signature is not None
    return bool((weighed["series"], weighed["marks"]) == (signature.series_id, signature.marks.rstrip("?")))


def is_stale(analysis: Analysis) -> bool:
    """A busy series grows by the hour. That matters once it changes a strength, or the series that compete."""
    if not still_applies(analysis, analysis.subject):
        return True
    result: Any = analysis.result
    signature = analysis.subject.signature
    now = _links(forgeries_of(signature.document_model), signature)
    strengths = [answers.strength(link["log10_weight"]) for link in result["links"]]
    rivals = analysis.parameters["rivals"]
    return [link.strength for link in now] != strengths or [link.name for link in now[1:]] != rivals


def _links(forgeries: Forgeries, signature: Signature) -> list[answers.Link]:
    """To its own series, and then to any other that its checks support."""
    links = answers.weigh(forgeries, signature)[1] if forgeries.checks else []
    return links if links and links[0].is_member else []
