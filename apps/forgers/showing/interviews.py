"""What the holders of a series' documents said, from the cases that the reader may see."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q
from django.utils.text import capfirst

from apps.accounts.models import User
from apps.audit.trail import audited, record
from apps.cases.models import Case
from apps.forgers.models import Seizure, Series
from apps.forgers.services import answers
from apps.gate import Right
from apps.portal.search import fold

FRAGMENTS = ("seller", "contact", "city", "price", "statement")
IN_THE_DOSSIER, A_PAGE = 20, 200
MOST_CASES, ASKED_AMONG = 12, 200


def page(user: User, series: Series, *, page: int) -> dict[str, Any]:
    found = pooled(user, series, (page - 1) * A_PAGE, A_PAGE)
    return {**found, "previous_page": page - 1, "next_page": page + 1 if found["has_older_interviews"] else 0}


def pooled(user: User, series: Series, start: int = 0, count: int = IN_THE_DOSSIER) -> dict[str, Any]:
    """Some interviews, counted from the latest. The audit trail logs each as read."""
    said = ~Q(**dict.fromkeys(FRAGMENTS, ""))
    # A reader's cases are few and a series may be huge. The `+ 0` keeps the database from starting at the series.
    readable = Seizure.objects.filter(said, exhibit__case__in=Case.restrict(user))
    visible = readable.alias(series=F("signature__series") + 0).filter(series=series.pk)
    keys = list(visible.order_by("-pk").values_list("pk", flat=True)[start : start + count + 1])
    seizures = list(
        Seizure.objects.filter(pk__in=keys[:count]).select_related("exhibit__case").order_by("-pk")
    )
    with audited():
        for seizure in seizures:
            record(user, "viewed", seizure, part="dossier")
    return {
        "fragments": [pool for name in FRAGMENTS if (pool := _pool(name, seizures))],
        "interviews": len(seizures),
        "has_older_interviews": len(keys) > count,
    }


def whom_to_ask(user: User, series: Series) -> dict[str, Any]:
    """The cases behind the latest documents that are closed to the reader."""
    latest = series.signatures.order_by("-pk").values("pk")[:ASKED_AMONG]
    holding = Seizure.objects.filter(signature__in=latest).values("exhibit__case")
    closed = Case.objects.filter(pk__in=holding).exclude(Case.allowed(user, Right.VIEW))
    cases = list(closed.select_related("owner__unit").order_by("-pk")[: MOST_CASES + 1])
    return {
        "ask": [{"case_number": case.number, **answers.owner_of(case)} for case in cases[:MOST_CASES]],
        "has_older_cases": len(cases) > MOST_CASES or series.size > ASKED_AMONG,
    }


def _pool(name: str, seizures: Sequence[Seizure]) -> dict[str, Any] | None:
    """What several holders said alike stands once, with all its sources."""
    sources: dict[str, list[Seizure]] = defaultdict(list)
    for seizure in seizures:
        if text := getattr(seizure, name):
            sources["".join(fold(text).split())].append(seizure)
    values = [
        {
            "text": getattr(same[0], name),
            "sources": [{"exhibit": one.exhibit.number, "url": one.get_absolute_url()} for one in same],
        }
        for same in sorted(sources.values(), key=len, reverse=True)
    ]
    return {"title": capfirst(Seizure._meta.get_field(name).verbose_name), "said": values} if values else None  # type: ignore[union-attr]
