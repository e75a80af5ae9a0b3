"""Leading the first user of an empty installation to a first result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django_stubs_ext import StrOrPromise

from apps.accounts.models import User
from apps.cases.models import Case
from apps.gate import Gated, Right
from apps.portal.parts import parts


@dataclass(frozen=True)
class Step:
    title: StrOrPromise
    route: str
    """The name of the page on which it is done. A page of a case opens on the user's case."""
    is_done: Callable[[], bool]
    query: Callable[[Case], Mapping[str, Any]] = lambda case: {}
    """What the link fills in."""
    rows: QuerySet[Any] | None = None
    """For the page of another row than a case: it opens on the user's latest of these."""


@dataclass(frozen=True, kw_only=True)
class FirstResult:
    """The part with which an evidence app names its shortest way from nothing to an answer."""

    question: StrOrPromise
    needs: StrOrPromise
    """What to have at hand."""
    steps: Sequence[Step]
    passes: Sequence[type[Gated]] = ()
    """The rows on whose pages the user stands between two steps."""


def panel(user: User, row: Case | User | None) -> dict[str, Any] | None:
    """Left out once the installation has any result, whoever got it."""
    if (isinstance(row, User) and row != user) or _has_a_result():
        return None
    ways = sorted(parts(FirstResult), key=lambda way: len(way.steps))
    has_roles = user.is_examiner and user.is_supervisor
    cases = Case.restrict(user, Right.EXAMINE)
    case = (cases.filter(pk=row.pk) if isinstance(row, Case) else cases).last() if has_roles else None
    return {
        "has_roles": has_roles,
        "case": case,
        "ways": [{"way": way, "steps": _steps(user, way, case)} for way in ways] if case else [],
    }


def next_step(user: User, row: Gated, here: str) -> dict[str, Any] | None:
    """For the page at which a step ends, so that nobody has to go home to learn what follows."""
    way = next((way for way in parts(FirstResult) if type(row) in way.passes), None)
    if way is None or not user.is_administrator or _has_a_result():
        return None
    case = Case.restrict(user, Right.EXAMINE).last()
    steps = _steps(user, way, case) if case else []
    return next((step for step in steps if not step["is_done"] and step["url"] != here), None)


def _has_a_result() -> bool:
    return any(way.steps[-1].is_done() for way in parts(FirstResult))


def _steps(user: User, way: FirstResult, case: Case) -> list[dict[str, Any]]:
    done = [step.is_done() for step in way.steps]
    return [
        {
            "title": step.title,
            "url": _address(user, step, case),
            "is_done": done[place],
            "is_next": place == done.index(False),
        }
        for place, step in enumerate(way.steps)
    ]


def _address(user: User, step: Step, case: Case) -> str:
    if step.rows is None:
        return reverse(
            step.route, args=[case.pk] if step.route.startswith("case-") else [], query=step.query(case)
        )
    row = step.rows.filter(step.rows.model.allowed(user, Right.EXAMINE)).last()
    return reverse(step.route, args=[row.pk]) if row else case.get_absolute_url()
