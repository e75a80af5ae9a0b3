"""Accuracy and correctness, now and over time, with the checklist and the advisory that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.forgers.models import DocumentModel
from apps.forgers.services import analysing, roadside
from apps.forgers.services.forgeries import Forgeries, forgeries_of
from apps.gate import LABORATORY
from intaglio import lattice
from intaglio.lattice.signatures import Indices

MOST_PERIODS = 12
MASTERED_BELOW = 0.05
"""Officers misjudge a few documents in a hundred, so a check that all forgers have mastered rarely reads 0."""
FEWEST_EXAMINED, FEWEST_IN_A_PERIOD = 10, 5
RECENT_DAYS = 365


@dataclass(frozen=True)
class Period:
    name: str
    rows: Indices


def periods(days: Indices) -> list[Period]:
    """Months, quarters or years, whichever show the span in a dozen steps. Undated rows (0) are in none."""
    dated = np.flatnonzero(days)
    if not len(dated):
        return []
    since_1970 = (days[dated] - date(1970, 1, 1).toordinal()).astype("datetime64[D]")
    months = since_1970.astype("datetime64[M]").astype(np.int64) + 12 * 1970
    length = next((one for one in (1, 3) if np.ptp(months // one) < MOST_PERIODS), 12)
    steps = months // length
    first = max(steps.min(), steps.max() - 2 * MOST_PERIODS + 1)
    return [
        Period(_name(step * length, length), dated[steps == step]) for step in range(first, steps.max() + 1)
    ]


def columns(
    names: list[str], values: Sequence[float | None], most: float | None = None
) -> list[dict[str, Any]]:
    """Figures as `forgers/columns.html` draws them."""
    most = most or max((value or 0 for value in values), default=0) or 1
    return [
        {"name": name, "value": value, "height": round(100 * (value or 0) / most)}
        for name, value in zip(names, values, strict=True)
    ]


def accuracy(forgeries: Forgeries) -> list[dict[str, Any]]:
    """For each check, the most accurate first, the share of examined forgeries that fail it."""
    failed, examined = forgeries.table.tally
    rows = [
        {
            "check": check,
            "column": column,
            "failed": some,
            "examined": total,
            "percent": _percent(some, total),
        }
        for column, (check, some, total) in enumerate(zip(forgeries.checks, failed, examined, strict=True))
    ]
    return sorted(rows, key=lambda row: -(row["failed"] / row["examined"] if row["examined"] else -1))


def correctness(forgeries: Forgeries) -> dict[str, Any]:
    values = forgeries.table.correctness
    defined = values[~np.isnan(values)]
    counts = np.histogram(defined, bins=5, range=(0, 1))[0].tolist()
    return {
        "mean": round(100 * defined.mean()) if len(defined) else None,
        "spread": columns([f"{low}–{low + 20}%" for low in range(0, 100, 20)], counts),
    }


def checklist(forgeries: Forgeries) -> dict[str, Any] | None:
    kept = forgeries.model.checklist
    if not kept:
        return None
    by_id = {row["check"].pk: row for row in accuracy(forgeries)}
    in_use = [one for one in kept["alternatives"] if set(one) <= set(by_id)]
    detection = kept["detection"] and {
        **kept["detection"],
        **{name: _percent(kept["detection"][name]) for name in ("rate", "low", "high")},
    }
    return {
        **kept,
        "checks": [by_id[check] for check in kept["checks"] if check in by_id],
        "alternatives": [[by_id[check]["check"].name for check in one] for one in in_use],
        "detection": detection,
        "is_asked": kept["documents"] >= roadside.ENOUGH_FORGERIES,
    }


def summary(user: User, forgeries: Forgeries) -> dict[str, Any]:
    latest = (
        analysing.latest(forgeries.model, method) for method in analysing.TITLES if user.holds(LABORATORY)
    )
    return {
        "documents": len(forgeries),
        "accuracy": accuracy(forgeries),
        "checklist": checklist(forgeries),
        "analyses": [analysis for analysis in latest if analysis],
    }


def over_time(user: User, model: DocumentModel) -> dict[str, Any]:
    forgeries = forgeries_of(model)
    cells, spans = forgeries.register.cells, periods(forgeries.register.days)
    names = [span.name for span in spans]
    tallies = [lattice.tally(cells[span.rows]) for span in spans]
    rows = accuracy(forgeries)
    for row in rows:
        counts = [(failed[row["column"]], examined[row["column"]]) for failed, examined in tallies]
        shares = [_percent(some, total) if total >= FEWEST_IN_A_PERIOD else None for some, total in counts]
        row["periods"] = [{"percent": share, "shade": (share or 0) // 20} for share in shares]
    means = [forgeries.table.correctness[span.rows] for span in spans]
    return {
        "documents": len(forgeries),
        "undated": int((forgeries.register.days == 0).sum()),
        "periods": names,
        "accuracy": rows,
        "correctness": correctness(forgeries),
        "correctness_over_time": columns(
            names,
            [
                round(100 * np.nanmean(one)) if np.isfinite(one).sum() >= FEWEST_IN_A_PERIOD else None
                for one in means
            ],
            100,
        ),
        "seizures_over_time": columns(names, [len(span.rows) for span in spans]),
    }


def advisory(user: User, model: DocumentModel) -> dict[str, Any]:
    """The checks that forgers have mastered: over all seizures, or only over the last year's."""
    forgeries = forgeries_of(model)
    register, today = forgeries.register, timezone.localdate()
    failed, examined = lattice.tally(register.cells[register.days > today.toordinal() - RECENT_DAYS])
    groups: dict[str, list[dict[str, Any]]] = {"mastered": [], "lately": [], "holding": [], "unknown": []}
    for row in accuracy(forgeries):
        some, total = int(failed[row["column"]]), int(examined[row["column"]])
        row |= {"recent_failed": some, "recent_examined": total}
        recently = total >= FEWEST_EXAMINED and some < MASTERED_BELOW * total
        if row["examined"] < FEWEST_EXAMINED:
            groups["unknown"].append(row)
        elif row["failed"] < MASTERED_BELOW * row["examined"] and (recently or total < FEWEST_EXAMINED):
            groups["mastered"].append(row)
        else:
            groups["lately" if recently else "holding"].append(row)
    limits = {"below": round(100 * MASTERED_BELOW), "fewest": FEWEST_EXAMINED}
    return {**groups, **limits, "documents": len(forgeries), "on": today, "unit": user.unit}


def _percent(some: float, total: int = 1) -> int | None:
    """Only none reads 0, and only all reads 100."""
    if not total:
        return None
    rounded = round(100 * float(some) / total)
    return rounded if some in (0, total) else min(max(rounded, 1), 99)


def _name(month: int, length: int) -> str:
    year, month = divmod(int(month), 12)
    if length == 3:
        return _("Q%(quarter)d %(year)d") % {"quarter": month // 3 + 1, "year": year}
    return str(year) if length == 12 else date_format(date(year, month + 1, 1), "M Y")
