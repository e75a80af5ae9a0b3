from django.utils.translation import gettext_lazy as _

from apps.cases.first_steps import FirstResult, Step
from apps.fingerprints.models import PrintSet

FIRST_RESULT = FirstResult(
    question=_("Has this fingerprint been altered?"),
    needs=_("You need a scan of one print."),
    steps=[
        Step(
            _("Screen one fingerprint"),
            "case-add-print",
            PrintSet.objects.filter(screening__state="done").exists,
        )
    ],
)
