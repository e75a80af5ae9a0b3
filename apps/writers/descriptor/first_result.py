from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from apps.analyses.models import Analysis
from apps.cases.first_steps import FirstResult, Step
from apps.writers.models import COUNTED, Page, Sample, Writer
from apps.writers.services.identification import IDENTIFICATION

QUESTIONED, KNOWN = (Writer.objects.filter(kind=kind) for kind in ("unknown", "known"))
HAS_A_PAGE = Exists(Page.objects.filter(writing__writer=OuterRef("pk")))
IS_CUT = Exists(Sample.objects.filter(COUNTED, writer=OuterRef("pk")))

FIRST_RESULT = FirstResult(
    question=_("Whose handwriting is most like this letter's?"),
    needs=_("You need scans of the letter, and of the hands of two known writers or more."),
    steps=[
        Step(_("Add the questioned letter"), "case-add-handwriting", QUESTIONED.filter(HAS_A_PAGE).exists),
        Step(
            _("Cut about 30 of its characters"),
            "page-detail",
            QUESTIONED.filter(IS_CUT).exists,
            rows=Page.objects.filter(writing__writer__in=QUESTIONED),
        ),
        Step(
            _("Add a known writer"),
            "case-add-handwriting",
            KNOWN.filter(HAS_A_PAGE).exists,
            lambda case: {"kind": "known"},
        ),
        Step(
            _("Add a second known writer"),
            "case-add-handwriting",
            KNOWN.filter(HAS_A_PAGE)[1:].exists,
            lambda case: {"kind": "known"},
        ),
        Step(
            _("Cut the known writers' characters"),
            "page-detail",
            KNOWN.filter(IS_CUT)[1:].exists,
            rows=Page.objects.filter(writing__writer__in=KNOWN.exclude(IS_CUT)),
        ),
        Step(
            _("Rank the known writers"),
            "writer-identify",
            Analysis.objects.filter(method=IDENTIFICATION, state="done").exists,
            rows=QUESTIONED,
        ),
    ],
    passes=[Writer, Page],
)
