"""A model's check and its validations, in words."""

from django.utils.translation import gettext as _

from apps.analyses.findings import Facts, Finding
from apps.analyses.models import Analysis
from apps.fingerprints.findings import wording


def present_check(analysis: Analysis) -> Finding:
    assert analysis.result is not None
    card = analysis.result["model"]
    return Finding(
        conclusion=_("The file is a working fingerprint model, named %(name)s.") % card,
        blocks=[wording.figures_table(card["figures"], _("The figures that its card states"))],
        method=_("The network was loaded and run once, and its card was read. SHA-256 %(sha256)s.") % card,
        limits=wording.limits(card),
    )


def present_validation(analysis: Analysis) -> Finding:
    result = analysis.result
    assert result is not None
    card = result["model"]
    people = [
        (_("People"), str(result["subjects"])),
        (
            _("People left out, because the model was made from their prints"),
            str(result["subjects_left_out"]),
        ),
    ]
    method = _(
        "The model %(name)s, SHA-256 %(sha256)s, screened each labelled print as it would in a case. A refusal "
        "counts as a wrong answer, but not as an alarm. The intervals are Wilson's."
    )
    alike = _(
        "The intervals treat prints as independent. One person's are alike, so the true ones are wider."
    )
    return Finding(
        conclusion=wording.reliability(result["figures"]),
        blocks=[Facts(people), wording.figures_table(result["figures"])],
        method=method % card,
        limits=[alike, *wording.limits(card)],
    )
