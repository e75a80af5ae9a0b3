from django.utils.translation import gettext_lazy as _

from apps.cases.first_steps import FirstResult, Step
from apps.forgers.models import Check, DocumentModel, Seizure

FIRST_RESULT = FirstResult(
    question=_("Is this identity document false?"),
    needs=_("You need the checks that a genuine one passes, or a table of earlier seizures."),
    steps=[
        Step(_("Describe the genuine document"), "documentmodel-list", Check.objects.exists),
        Step(_("Check a seized document"), "case-check-document", Seizure.objects.exists),
    ],
    passes=[DocumentModel, Check],
)
