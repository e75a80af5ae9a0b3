"""What the model says of a set of prints, before anyone has examined them."""

from django.utils.translation import gettext as _

from apps.analyses.findings import Finding, Table
from apps.analyses.models import Analysis
from apps.fingerprints.findings import wording
from apps.fingerprints.findings.screened import Screened, ScreenedPrint
from intaglio.percentages import probability


def present_screening(analysis: Analysis) -> Finding:
    screened = Screened(analysis)
    rows = [
        [one.name, wording.verdict(one.entry), *_figures(one), " ".join(wording.remarks(one.entry))]
        for one in screened.prints
    ]
    columns = [_("Print"), _("Result"), _("Probability of alteration"), _("Looks most like"), _("Remarks")]
    return Finding(
        conclusion=screened.answer(),
        blocks=[Table(columns, rows), *screened.flag_rates(), *(one.picture() for one in screened.answered)],
        method=wording.method(screened.card),
        limits=wording.limits(screened.card),
        inconclusive=not screened.answered,
        adverse=bool(screened.altered),
    )


def _figures(one: ScreenedPrint) -> list[str]:
    return (
        ["–", "–"] if one.is_refused else [probability(one.entry["p_altered"]), wording.estimate(one.entry)]
    )


def is_stale(analysis: Analysis) -> bool:
    return bool(analysis.subject.parameters() != analysis.parameters)
