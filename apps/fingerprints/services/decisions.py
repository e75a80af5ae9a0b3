"""The model proposes, and an examiner confirms or rejects."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited
from apps.fingerprints.models import PrintResult, PrintSet
from apps.fingerprints.services.intake import lock
from intaglio.errors import BadInput

Matter, State = PrintResult.Matter, PrintResult.State
DECISION = ("state", "alteration", "note", "decided_by_id", "decided_at")


def propose(screening: Analysis) -> None:
    """Put each result before the examiner. One that is just what they decided on before keeps that decision."""
    print_set = screening.subject
    lock(print_set)
    decided = print_set.results.exclude(state=State.PROPOSED).order_by("decided_at")
    earlier = {result.basis: result for result in decided}
    results = list(_results_of(screening))
    for result in results:
        result.print_set, result.screening = print_set, screening
        if same := earlier.get(result.basis):
            for name in DECISION:
                setattr(result, name, getattr(same, name))
    PrintResult.objects.bulk_create(results)
    _update_review(print_set)


def _update_review(print_set: PrintSet) -> None:
    if states := set(
        print_set.results.filter(screening=print_set.screening_id).values_list("state", flat=True)
    ):
        print_set.review = PrintSet.State.PROPOSED if State.PROPOSED in states else PrintSet.State.DONE
        print_set.save()


def _results_of(screening: Analysis) -> Iterator[PrintResult]:
    found, declared = screening.result, screening.parameters["prints"]
    assert found is not None
    prints = {one.key: one for one in screening.subject.prints.all()}

    def result(matter: str, grounds: list[Any], **values: Any) -> PrintResult:
        basis = json.dumps([found["model"]["sha256"], matter, *grounds], sort_keys=True)
        return PrintResult(matter=matter, basis=hashlib.sha256(basis.encode()).hexdigest(), **values)

    for declaration, entry in zip(declared, found["prints"], strict=True):
        fingerprint = prints[entry["key"]]
        if entry["refusal"]:
            yield result(Matter.ALTERATION, [entry["key"]], fingerprint=fingerprint)
            continue
        grounds = [entry["key"], entry["alteration"], entry["resolution"]["dpi"]]
        yield result(Matter.ALTERATION, grounds, fingerprint=fingerprint, proposed=entry["alteration"])
        if entry["contradicts_place"]:
            yield result(Matter.PLACE, [declaration], fingerprint=fingerprint)
    if found["sheet"]["hands_swapped"]:
        yield result(Matter.HANDS, declared)


@audited()
def decide(user: User, result: PrintResult, *, state: str, alteration: str = "", note: str = "") -> PrintSet:
    """A later decision replaces an earlier one, which the audit trail keeps."""
    lock(result.print_set)
    if result.screening_id != result.print_set.screening_id:
        raise BadInput(_("A newer screening has replaced this result. Decide on that one."))
    if state not in result.decisions:
        raise BadInput(_("The model did not screen %s. Say what you see in it.") % result.fingerprint)
    if state != State.CONFIRMED and not note.strip():
        raise BadInput(_("Say what you saw. It goes into the report with your decision."))
    if result.matter != Matter.ALTERATION or state == State.INCONCLUSIVE:
        alteration = ""
    elif state == State.CONFIRMED:
        if alteration not in ("", result.proposed, result.alteration):
            raise BadInput(_("What you find is not what the model found. Reject its result instead."))
        alteration = result.proposed
    elif alteration in ("", result.proposed):
        in_its_place = _("To reject the result, choose what you find in its place.")
        raise BadInput(_("Choose what you find.") if result.is_refusal else in_its_place)
    amend(
        user,
        result,
        state=state,
        alteration=alteration,
        note=note,
        decided_by=user,
        decided_at=timezone.now(),
    )
    _update_review(result.print_set)
    return result.print_set


@audited()
def confirm(user: User, print_set: PrintSet, *, results: Iterable[PrintResult]) -> None:
    lock(print_set)
    for result in results:
        result.refresh_from_db()
        if not result.is_open:
            message = _("%(name)s has already decided on “%(result)s”. Nothing was changed.")
            raise BadInput(message % {"name": result.decided_by, "result": result})
        decide(user, result, state=State.CONFIRMED)
