from django.utils.translation import gettext_lazy as _

from apps.analyses.models import Analysis
from apps.cases.first_steps import FirstResult, Step
from apps.writers.models import Writer
from apps.writers.services.identification import IDENTIFICATION

FIRST_RESULT = FirstResult(
    question=_("Whose handwriting is most like this letter's?"),
    needs=_("You need scans of the letter and of known writers' hands."),
    steps=[
        Step(
            _("Add the questioned letter"),
            "case-add-handwriting",
            Writer.objects.filter(kind="unknown").exists,
        ),
        Step(
            _("Add a known writer"),
            "case-add-handwriting",
            Writer.objects.filter(kind="known").exists,
            {"kind": "known"},
        ),
        Step(
            _("Cut characters, and rank the writers"),
            "writer-list",
            Analysis.objects.filter(method=IDENTIFICATION, state="done").exists,
        ),
    ],
)
