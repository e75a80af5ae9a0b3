"""All that is known of one forger, as far as the reader may see it."""

from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.forgers.models import MARKS, Series, Signature
from apps.forgers.services import answers
from apps.forgers.services.forgeries import Forgeries, forgeries_of
from apps.forgers.showing import interviews, statistics
from intaglio import lattice
from intaglio.lattice.mixture import MOST_SIMILAR, SIMILAR_WITHIN, signature_of, votes_of
from intaglio.lattice.signatures import Cells, Indices

MEMBERS_A_PAGE = 15
CLEAR_LEAD = 2
"""By how many documents a result must lead in a period, so that one slip is not called a change."""


def dossier(user: User, series: Series, *, page: int = 1) -> dict[str, Any]:
    forgeries = forgeries_of(series.document_model)
    register = forgeries.register
    rows = np.flatnonzero(register.series == series.pk)
    usual = signature_of(_votes(register.cells[rows]))
    latest_first = rows[np.lexsort((-register.keys[rows], -register.days[rows]))]
    start = (page - 1) * MEMBERS_A_PAGE
    return {
        "series": series,
        "fails": forgeries.names(np.flatnonzero(usual == 0).tolist()),
        "unconfirmed": series.signatures.filter(is_confirmed=False).count(),
        "members": members(user, forgeries, series, latest_first[start : start + MEMBERS_A_PAGE]),
        "similar": _similar(forgeries, series, usual),
        "previous_page": page - 1,
        "next_page": page + 1 if len(rows) > start + MEMBERS_A_PAGE else 0,
        **_timeline(forgeries, rows),
        **interviews.pooled(user, series),
        **interviews.whom_to_ask(user, series),
    }


def doubtful_members(user: User, series: Series) -> dict[str, Any]:
    """For a split: those that differ most from the rest come first."""
    forgeries = forgeries_of(series.document_model)
    rows = np.flatnonzero(forgeries.register.series == series.pk)
    votes = votes_of(forgeries.register.cells[rows])
    differing = (votes * votes.sum(axis=0) < 0).sum(axis=1)
    shown = rows[np.argsort(-differing, kind="stable")[: 8 * MEMBERS_A_PAGE]]
    return {"members": members(user, forgeries, series, shown), "is_cut": len(shown) < len(rows)}


def members(user: User, forgeries: Forgeries, series: Series, rows: Indices) -> list[dict[str, Any]]:
    """Each of these documents, weighed against the rest of its series."""
    register = forgeries.register
    cells, keys = register.cells[rows], register.keys[rows].tolist()
    votes = _votes(register.cells[register.groups == series.pk])
    rest = votes - votes_of(cells) * (register.groups[rows] == series.pk)[:, None]
    links = forgeries.rates.links(cells, np.zeros(len(rows), np.int64), rest, np.ones(len(rows)))
    shown = Signature.objects.filter(pk__in=keys)
    documents = answers.whereabouts(user, shown)
    confirmed = set(shown.filter(is_confirmed=True).values_list("pk", flat=True))
    return [
        {
            "id": key,
            "document": documents[key],
            "is_confirmed": key in confirmed,
            "log10_weight": round(link.log10_weight, 2),
            "strength": answers.strength(link.log10_weight),
            "carrying": answers.results(forgeries.check_names, values, link.carrying),
            "differing": forgeries.names(link.differing),
        }
        for key, values, link in zip(keys, cells, links, strict=True)
    ]


def _votes(cells: Cells) -> Indices:
    """For each check, how many reproduce it less how many fail it."""
    failed, examined = lattice.tally(cells)
    return examined - 2 * failed


def _similar(forgeries: Forgeries, series: Series, usual: Cells) -> list[dict[str, Any]]:
    """Series a check or two away. The model takes a forger who has mended a fault for two."""
    mixture, groups = forgeries.register.mixture(forgeries.rates)
    others = np.flatnonzero((groups > 0) & (groups != series.pk))
    nearest = lattice.KnownSignatures(signature_of(mixture.votes[others])).nearest(usual, MOST_SIMILAR)
    close = {int(groups[others[match.row]]): match.differing for match in nearest}
    found = Series.objects.in_bulk(close)
    return [
        {"series": found[key], "differing": forgeries.names(differing)}
        for key, differing in close.items()
        if len(differing) <= SIMILAR_WITHIN
    ]


def _timeline(forgeries: Forgeries, rows: Indices) -> dict[str, Any]:
    spans = statistics.periods(forgeries.register.days[rows])
    votes = [_votes(forgeries.register.cells[rows[span.rows]]) for span in spans]
    history, changes = [], []
    for column, check in enumerate(forgeries.checks):
        leads = [int(one[column]) for one in votes]
        cells, last = [], 0
        for span, lead in zip(spans, leads, strict=True):
            is_clear = abs(lead) >= CLEAR_LEAD
            is_change = is_clear and lead * last < 0
            mark = "1" if lead > 0 else "0" if lead < 0 else "?"
            cells.append({"mark": mark, "result": MARKS[mark], "is_change": is_change})
            if is_change:
                told = (
                    _("From %(period)s it reproduces “%(check)s”.")
                    if lead > 0
                    else _("From %(period)s it fails “%(check)s”.")
                )
                changes.append(told % {"period": span.name, "check": check.name})
            last = lead if is_clear else last
        history.append({"name": check.name, "periods": cells})
    names = [span.name for span in spans]
    seizures = statistics.columns(names, [len(span.rows) for span in spans])
    return {"periods": names, "seizures_over_time": seizures, "history": history, "changes": changes}
