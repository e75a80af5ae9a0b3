"""What the officer is asked, and in which order."""

from collections.abc import Collection
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.forgers.models import Check, DocumentModel, Seizure, Specimen
from apps.forgers.services.forgeries import Forgeries, forgeries_of, marks_of
from apps.portal.language import retold_lazy
from apps.portal.parts import Outcome
from apps.portal.search import search
from intaglio import lattice
from intaglio.errors import BadInput

ENOUGH_FORGERIES = 20
"""Below this many, a short list would say more about chance than about forgers."""
ENOUGH_FOR_A_HINT = 3
MODELS_AT_HOME = 4
CHECKS_ON_A_CARD = 12


def first_checks(forgeries: Forgeries) -> list[Check]:
    """The checks that answer “Is it false?”: every forgery on record that failed a check fails one of them."""
    kept, checks = forgeries.model.checklist, forgeries.checks
    if min(kept.get("documents", 0), len(forgeries)) < ENOUGH_FORGERIES:
        return checks
    columns = {check.pk: column for column, check in enumerate(checks)}
    chosen = [columns[check] for check in kept["checks"] if check in columns]
    # The list was computed a while ago. Cover what has been seized since, and ask what is new and untried.
    cells = forgeries.register.cells
    missed = cells[~(cells[:, chosen] == lattice.FAILED).any(axis=1)] == lattice.FAILED
    while missed.any():
        chosen.append(int(missed.sum(axis=0).argmax()))
        missed = missed[~missed[:, chosen[-1]]]
    examined = forgeries.table.tally[1]
    chosen += [one for one, count in enumerate(examined) if count < ENOUGH_FORGERIES and one not in chosen]
    return [checks[column] for column in chosen] or checks


def guide(
    user: User, model: DocumentModel, *, reproduced: Collection[Check], failed: Collection[Check]
) -> dict[str, Any]:
    """The unexamined checks, the most telling first, and what the known forgeries imply for them."""
    forgeries = forgeries_of(model)
    values = forgeries.values(marks_of(reproduced, failed))
    closure = forgeries.register.closure(values)
    return {
        "order": [forgeries.checks[column].pk for column in forgeries.register.telling_order(values)],
        "support": closure.support,
        "implied_reproduced": [forgeries.checks[column].pk for column in closure.implied.has],
        "implied_failed": [forgeries.checks[column].pk for column in closure.implied.lacks],
    }


def plan(user: User, model: DocumentModel) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    return {"checks": forgeries.checks, "first": [check.pk for check in first_checks(forgeries)]}


def page(user: User, model: DocumentModel) -> dict[str, Any]:
    asked = plan(user, model)
    settings = {
        "first": asked["first"],
        "all": [check.pk for check in asked["checks"]],
        "hintSupport": ENOUGH_FOR_A_HINT,
    }
    return {"plan": settings, "checks": asked["checks"]}


def judge(user: User, check: Check, *, text: str) -> Outcome:
    """Nothing is stored: the officer confirms the result, or overrules it."""
    if not check.validator:
        raise BadInput(_("This check has no validator. Judge it by eye."))
    judgement = lattice.validate(check.validator, text)
    found: dict[str, Any] = {
        "passed": judgement.passed,
        "faults": [retold_lazy(fault) for fault in judgement.faults],
        "text": judgement.text,
    }
    found["document_number"] = judgement.document_number
    return Outcome(check, data=found, template="forgers/judgement.html")


def choices(user: User, *, q: str = "", limit: int | None = None) -> dict[str, Any]:
    """The models that can be checked, with their pictures. Those that `user` seized last come first."""
    own = Seizure.objects.filter(recorded_by=user, signature__isnull=False).order_by("-pk")
    recent = list(own.values_list("signature__document_model", flat=True)[:20])
    in_use = Check.objects.filter(is_retired=False).values("document_model")
    models = list(search(DocumentModel.restrict(user), q).filter(pk__in=in_use).order_by("country", "pk"))
    models.sort(key=lambda model: recent.index(model.pk) if model.pk in recent else len(recent))
    fronts = {one.document_model_id: one.url for one in Specimen.objects.filter(side="front")}
    shown = [{"model": model, "picture": fronts.get(model.pk, "")} for model in models[:limit]]
    return {"models": shown, "has_more": len(shown) < len(models)}
