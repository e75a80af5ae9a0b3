from django.utils.translation import gettext_lazy as _

from apps.banknotes.models import BanknoteSet, BanknoteVerdict
from apps.cases.first_steps import FirstResult, Step

FIRST_RESULT = FirstResult(
    question=_("Is this banknote forged?"),
    needs=_("You need a table of measurements of genuine and of forged notes, and those of your note."),
    steps=[
        Step(
            _("Import the known notes"),
            "banknoteset-import",
            BanknoteSet.objects.exclude(snapshot=None).exists,
        ),
        Step(
            _("Judge a banknote"),
            "case-judge-banknote",
            BanknoteVerdict.objects.filter(analysis__state="done").exists,
        ),
    ],
    passes=[BanknoteSet],
)
