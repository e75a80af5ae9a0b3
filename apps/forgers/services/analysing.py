"""Having the worker analyse a document model, and keeping what the roadside needs of the results."""

from contextlib import suppress
from typing import Any

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.documents.models import StoredFile
from apps.forgers.models import DocumentModel
from apps.forgers.services import series
from apps.forgers.services.forgeries import Forgeries, forgeries_of, lock
from apps.portal.parts import Outcome
from intaglio import lattice
from intaglio.errors import BadInput

CHECKLIST, SERIES = "lattice.checklist", "lattice.series"
CONCEPTS, IMPLICATIONS = "lattice.concepts", "lattice.implications"
TITLES = {
    CHECKLIST: gettext_lazy("Checklist"),
    SERIES: gettext_lazy("Series"),
    CONCEPTS: gettext_lazy("Concept lattice"),
    IMPLICATIONS: gettext_lazy("Implications"),
}
"""In the order in which they are queued: what the roadside needs comes first."""
PENDING = (Analysis.State.QUEUED, Analysis.State.RUNNING)
STALE_SHARE = 0.05
"""Checklist and series are computed again by themselves when this share of the table has changed."""
UNASKED_WORK = 100_000_000
"""Concepts × checks², as which edges and implications grow. This much takes a few seconds at most."""


def latest(model: DocumentModel, method: str) -> Analysis | None:
    return Analysis.of(model).filter(method=method, repeats=None).defer("result").first()


def is_stale(analysis: Analysis) -> bool:
    return bool(analysis.parameters["changes"] != analysis.subject.changes)


def analyse(user: User, model: DocumentModel, *, then: str = "", unasked: bool = False) -> Outcome:
    """Start every analysis that is not current or on its way; if `unasked`, none that may hold up the series."""
    model.refresh_from_db()
    forgeries = forgeries_of(model)
    if not len(forgeries) or not forgeries.checks:
        raise BadInput(_("There is nothing to analyse yet. Record a seizure or import a table first."))
    frozen = _freeze(forgeries)
    spared = (CONCEPTS, IMPLICATIONS) if unasked and not _is_lattice_small(forgeries) else ()
    for method in TITLES:
        last = latest(model, method)
        if last and not is_stale(last):
            # Series also follow the examiners' decisions, which change no cell of the table.
            if last.is_pending or (last.state == Analysis.State.DONE and method != SERIES):
                continue
        elif last and last.is_pending:
            with suppress(BadInput):  # It may have ended just now.
                analyses.cancel(user, last)
        if method not in spared:
            _start(user, forgeries, method, frozen)
    return Outcome(model, url=reverse(f"documentmodel-{then or 'lattice'}", args=[model.pk]))


def keep_current(model: DocumentModel, *, at_once: bool = False) -> None:
    """Recompute checklist and series if enough has changed. Between two runs, seizures are placed one by one."""
    forgeries = forgeries_of(model)
    if len(forgeries) < 2 or not forgeries.checks:
        return
    runs = Analysis.of(model).filter(method=SERIES, repeats=None)
    state, changes = runs.values_list("state", "parameters__changes").first() or ("", 0)
    if at_once or (state not in PENDING and model.changes - changes >= max(1, STALE_SHARE * len(forgeries))):
        frozen = _freeze(forgeries)
        for method in (CHECKLIST, SERIES):
            _start(None, forgeries, method, frozen)


def keep_checklist(analysis: Analysis) -> None:
    model: DocumentModel = analysis.subject
    lock(model)
    if model.checklist.get("analysis", 0) > analysis.pk:
        return
    result: Any = analysis.result
    checks = analysis.parameters["checks"]
    kept = {
        "analysis": analysis.pk,
        "documents": result["documents"],
        "checks": [checks[column] for column in result["checklist"]["checks"]],
        "alternatives": [[checks[column] for column in one] for one in result["checklist"]["alternatives"]],
        "proven": result["checklist"]["proven"],
        "uncovered": len(result["checklist"]["uncovered"]),
        "detection": result["detection"],
    }
    DocumentModel.objects.filter(pk=model.pk).update(checklist=kept)


def keep_series(analysis: Analysis) -> None:
    model: DocumentModel = analysis.subject
    lock(model)
    if model.decided > analysis.parameters["revision"] or not analysis.is_recomputable:
        if not Analysis.of(model).filter(method=SERIES, state__in=PENDING, repeats=None).exists():
            keep_current(model, at_once=True)
        return
    result: Any = analysis.result
    rates = {name: result["model"][name] for name in ("base", "slip", "concentration")}
    DocumentModel.objects.filter(pk=model.pk).update(rates={**rates, "checks": analysis.parameters["checks"]})
    keys = analysis.snapshots()["signatures"]["keys"]
    groups = [keys[one["documents"]].tolist() for one in result["series"]]
    series.regroup(model, groups, analysis.parameters["revision"])


def _is_lattice_small(forgeries: Forgeries) -> bool:
    try:
        lattice.count_concepts(forgeries.register.cells, limit=UNASKED_WORK // len(forgeries.checks) ** 2)
    except lattice.TooManyConcepts:
        return False
    return True


def _freeze(forgeries: Forgeries) -> StoredFile:
    order = np.argsort(forgeries.register.keys, kind="stable")
    return analyses.freeze({"cells": forgeries.register.cells[order], "keys": forgeries.register.keys[order]})


def _start(user: User | None, forgeries: Forgeries, method: str, frozen: StoredFile) -> None:
    """`forgeries.model` was read before its table, so the counters never claim more than the snapshot holds."""
    model, checks = forgeries.model, forgeries.checks
    parameters: dict[str, Any] = {
        "documents": len(forgeries),
        "last_key": int(forgeries.register.keys.max()),
        "revision": model.revision,
        "changes": model.changes,
        "checks": [check.pk for check in checks],
        "names": forgeries.check_names,
    }
    if method == CHECKLIST:
        parameters["categories"] = [check.category for check in checks]
    if method == SERIES:
        parameters |= series.decisions(model, np.sort(forgeries.register.keys).tolist())
    title = f"{TITLES[method]}: {model}"
    analyses.start(user, method, model, title=title, inputs={"signatures": frozen}, parameters=parameters)
