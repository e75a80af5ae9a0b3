"""The lattice as the page draws it, and what the signatures imply."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.forgers.findings import studies
from apps.forgers.models import Check, DocumentModel, Signature, code_of
from apps.forgers.services import analysing, answers
from apps.forgers.services.forgeries import Forgeries, forgeries_of, marks_of
from apps.forgers.showing import statistics
from apps.gate import LABORATORY
from intaglio.errors import BadInput
from intaglio.lattice.analyses import plain
from intaglio.lattice.views import MAX_DRAWN, Kind

SIGNATURES_IN_OVERVIEW = 14
DOCUMENTS_A_PAGE, SHOWN_RULES = 20, 15


def page(user: User, model: DocumentModel) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    built = analysing.latest(model, analysing.CONCEPTS)
    result = built.result if built and built.state == Analysis.State.DONE else None
    return {
        **statistics.summary(user, forgeries),
        "correctness": statistics.correctness(forgeries),
        "built": built if user.holds(LABORATORY) else None,
        "is_stale": bool(built and analysing.is_stale(built)),
        "concept_count": result and result["concept_count"],
        "edge_count": result and result["edge_count"],
    }


def view(
    user: User, model: DocumentModel, *, kind: Kind, scope: str, around: str, expanded: str
) -> dict[str, Any]:
    """Nodes and edges to draw. All but the worker's whole lattice is taken from the table as it is now."""
    forgeries = forgeries_of(model)
    _require_documents(forgeries)
    explorer, opened = forgeries.table.explorer(kind), expanded.split()
    if around:
        values = forgeries.values(_signature_named(model, around).marks)
        scope, drawn = "around", plain(explorer.around_signature(values, opened))
    elif opened:
        scope, drawn = "around", plain(explorer.neighbourhood(opened))
    elif scope != "overview" and (whole := _whole(forgeries, kind)):
        scope, drawn = "whole", whole
    elif scope == "whole":
        message = _(
            "This lattice has more than %(count)d concepts, too many to read. Start from the overview."
        )
        raise BadInput(message % {"count": MAX_DRAWN})
    else:
        scope, drawn = "overview", plain(explorer.overview(SIGNATURES_IN_OVERVIEW))
    keys = forgeries.register.keys
    for node in drawn["nodes"]:
        node["own_keys"] = node.get("own_keys") or keys[node["own_rows"]].tolist()
    named = Signature.objects.filter(pk__in=[key for node in drawn["nodes"] for key in node["own_keys"]])
    codes = {pk: code_of(pk, label) for pk, label in named.values_list("pk", "label")}
    for node in drawn["nodes"]:
        del node["own_rows"]
        node["own"] = [codes[key] for key in node.pop("own_keys")]
    return {**drawn, "scope": scope, "kind": kind, "checks": forgeries.check_names}


def concept(user: User, model: DocumentModel, *, kind: Kind, node: str, page: int) -> dict[str, Any]:
    """The documents in one node, the latest first."""
    forgeries = forgeries_of(model)
    _require_documents(forgeries)
    keys = forgeries.register.keys[forgeries.table.explorer(kind).rows_of(node)]
    keys.sort()
    start = (page - 1) * DOCUMENTS_A_PAGE
    shown = Signature.objects.filter(pk__in=keys[::-1][start : start + DOCUMENTS_A_PAGE].tolist())
    return {
        "count": len(keys),
        "documents": list(answers.whereabouts(user, shown.order_by("-pk")).values()),
        "next_page": page + 1 if len(keys) > start + DOCUMENTS_A_PAGE else 0,
    }


def closure(
    user: User, model: DocumentModel, *, reproduced: Collection[Check], failed: Collection[Check]
) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    found = forgeries.register.closure(forgeries.values(marks_of(reproduced, failed)))
    rules = analysing.latest(model, analysing.IMPLICATIONS)
    return {
        "documents": len(forgeries),
        "support": found.support,
        "reproduces": forgeries.names(found.implied.has),
        "fails": forgeries.names(found.implied.lacks),
        "implications": rules if user.holds(LABORATORY) else None,
        "rules": studies.rules(rules)[:SHOWN_RULES] if rules and rules.state == Analysis.State.DONE else [],
        "is_stale": bool(rules and analysing.is_stale(rules)),
    }


def _whole(forgeries: Forgeries, kind: Kind) -> Mapping[str, Any] | None:
    built = analysing.latest(forgeries.model, analysing.CONCEPTS) if kind == "mixed" else None
    if built is None or built.state != Analysis.State.DONE or analysing.is_stale(built):
        drawn: Mapping[str, Any] | None = plain(forgeries.table.explorer(kind).whole())
        return drawn
    result: Any = built.result
    if not result["whole"]:
        return None
    keys = sorted(forgeries.register.keys.tolist())  # As they were frozen.
    for node in result["view"]["nodes"]:
        node["own_keys"] = [keys[row] for row in node["own_rows"]]
    return dict(result["view"])


def _signature_named(model: DocumentModel, name: str) -> Signature:
    number = re.fullmatch(r"F-?([0-9]{1,12})", name, re.IGNORECASE)
    named = Q(label__iexact=name) | Q(pk=int(number[1])) if number else Q(label__iexact=name)
    signature = model.signatures.filter(named).exclude(marks="").first()
    if signature is None:
        raise BadInput(_("No check or document of this model is named “%(name)s”.") % {"name": name})
    return signature


def _require_documents(forgeries: Forgeries) -> None:
    if not len(forgeries) or not forgeries.checks:
        raise BadInput(_("There is no lattice yet. Record a seizure or import a table first."))
