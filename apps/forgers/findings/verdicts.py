"""An examiner's verdict on a seized document, in words fit for a report."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Offer, Table, Text
from apps.cases.models import Case
from apps.forgers.models import MARKS, Seizure, Verdict


def offers(case: Case) -> Iterator[Offer]:
    for seizure in Seizure.objects.filter(exhibit__case=case).select_related("exhibit").order_by("pk"):
        if seizure.examined_by_id:
            yield Offer(
                key=seizure.finding_key,
                title=_("Verdict on the document %(number)s") % {"number": seizure.exhibit.number},
                url=seizure.get_absolute_url(),
                build=partial(verdict, seizure),
                contributors=frozenset({seizure.examined_by_id, seizure.recorded_by_id}),
                exhibits=partial(list, [seizure.exhibit_id]),
            )


def verdict(seizure: Seizure) -> Finding:
    blocks: list[Block] = [Text(seizure.grounds, _("Grounds"))] if seizure.grounds else []
    if signature := seizure.signature:
        checks = signature.document_model.checks.order_by("position")
        rows = [
            [check.name, check.instruction, str(MARKS[signature.mark(check)])]
            for check in checks
            if signature.mark(check) != "?" or not check.is_retired
        ]
        blocks.append(Table([_("Check"), _("A genuine document"), _("Result")], rows, _("Checks")))
    told: dict[str, str] = {
        Verdict.PROVISIONAL: _("No verdict has been reached on the document %(number)s (%(what)s)."),
        Verdict.COUNTERFEIT: _("The document %(number)s (%(what)s) is counterfeit."),
        Verdict.PHOTOGRAPH_REPLACED: _(
            "The document %(number)s (%(what)s) is a genuine one whose photograph was replaced."
        ),
        Verdict.DATA_ERASED: _(
            "The document %(number)s (%(what)s) is a genuine one from which data were erased."
        ),
        Verdict.STOLEN_BLANK: _("The document %(number)s (%(what)s) was made from a stolen blank."),
        Verdict.GENUINE: _("The document %(number)s (%(what)s) is genuine."),
    }
    return Finding(
        conclusion=told[seizure.state]
        % {"number": seizure.exhibit.number, "what": seizure.exhibit.description},
        blocks=blocks,
        method=_(
            "The document was examined by eye. The verdict is the examiner's opinion, and is not computed."
        ),
        limits=[_("The verdict concerns the document. It says nothing of what its holder knew.")],
        inconclusive=seizure.state == Verdict.PROVISIONAL,
    )
