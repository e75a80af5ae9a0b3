from django.utils.translation import gettext_lazy as _

from apps.cases.first_steps import FirstResult, Step
from apps.loops.models import Background, LikelihoodRatio, LoopSet

FIRST_RESULT = FirstResult(
    question=_("How strongly do two samples point to one writer?"),
    needs=_(
        "You need tables of measured loops, such as those of an o: of many writers, and of your two samples."
    ),
    steps=[
        Step(_("Import the many writers"), "background-import", Background.objects.exists),
        Step(_("Import the questioned loops"), "case-import-loops", LoopSet.objects.exists),
        Step(_("Import the suspect's loops"), "case-import-loops", LoopSet.objects.all()[1:].exists),
        Step(
            _("Compute the likelihood ratio"),
            "case-compare-loops",
            LikelihoodRatio.objects.filter(analysis__state="done").exists,
            lambda case: dict(
                zip(
                    ("questioned", "reference"),
                    case.loop_sets.order_by("pk").values_list("pk", flat=True),
                    strict=False,
                )
            ),
        ),
    ],
    passes=[Background, LoopSet],
)
