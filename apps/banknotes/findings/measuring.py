"""What came of measuring one region on many scans."""

from django.utils.translation import gettext as _

from apps.analyses.findings import Finding, Table
from apps.analyses.models import Analysis


def present(analysis: Analysis) -> Finding:
    assert analysis.result is not None
    scans = analysis.result["scans"]
    refused = [[scan["name"], scan["refusal"]] for scan in scans if "refusal" in scan]
    counts = {"count": len(scans) - len(refused), "of": len(scans)}
    method = _("On each scan, %(width)d × %(height)d pixels from (%(x)d, %(y)d) were measured.")
    return Finding(
        conclusion=_("Scans measured: %(count)d of %(of)d.") % counts,
        blocks=[Table([_("File"), _("Why")], refused, _("Not measured"))] if refused else [],
        method=method % analysis.parameters["region"],
        limits=[_("Nothing checks that this is the same part of each note. A scan's page shows its frame.")],
        inconclusive=bool(refused),
    )
