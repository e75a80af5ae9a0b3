"""What several findings rest on, in the same words for each."""

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis


def sample(analysis: Analysis) -> str:
    values = {
        "count": f"{analysis.parameters['documents']:,}",
        "day": date_format(analysis.requested_at, "j F Y"),
    }
    return _("It rests on the %(count)s forgeries on record on %(day)s, provisional ones included.") % values


def mixture() -> str:
    return _(
        "Each forger is taken to have one signature, from which a recorded check differs now and then. How often "
        "that happens, and how common each failure is, are learned from the force's forgeries of this model. So "
        "agreement on a rare failure counts for more than on a common one. A check that was not examined drops out."
    )


def mixture_limits() -> list[str]:
    return [
        _("The model has been tested on made-up seizures only: no field data with known forgers is public."),
        _(
            "Forgers who share a template or copy each other cannot be told apart, and a series names no person."
        ),
    ]
