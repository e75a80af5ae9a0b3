"""Leading the first user of an empty installation to a first result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django_stubs_ext import StrOrPromise

from apps.accounts.models import User
from apps.cases.models import Case
from apps.gate import Right
from apps.portal.parts import parts


@dataclass(frozen=True)
class Step:
    title: StrOrPromise
    route: str
    """The name of the page on which it is done. A page of a case opens on the user's case."""
    is_done: Callable[[], bool]
    query: Mapping[str, str] | None = None
    """What the link fills in."""


@dataclass(frozen=True, kw_only=True)
class FirstResult:
    """The part with which an evidence app names its shortest way from nothing to an answer."""

    question: StrOrPromise
    needs: StrOrPromise
    """What to have at hand."""
    steps: Sequence[Step]


def panel(user: User, row: Case | User | None) -> dict[str, Any] | None:
    """Left out once the installation has any result, whoever got it."""
    ways = sorted(parts(FirstResult), key=lambda way: len(way.steps))
    if (isinstance(row, User) and row != user) or any(way.steps[-1].is_done() for way in ways):
        return None
    has_roles = user.is_examiner and user.is_supervisor
    cases = Case.restrict(user, Right.EXAMINE)
    case = (cases.filter(pk=row.pk) if isinstance(row, Case) else cases).last() if has_roles else None
    return {
        "has_roles": has_roles,
        "case": case,
        "ways": [{"way": way, "steps": _steps(way, case)} for way in ways] if case else [],
    }


def _steps(way: FirstResult, case: Case) -> list[dict[str, Any]]:
    done = [step.is_done() for step in way.steps]
    return [
        {
            "title": step.title,
            "url": reverse(
                step.route, args=[case.pk] if step.route.startswith("case-") else [], query=step.query
            ),
            "is_done": done[place],
            "is_next": place == done.index(False),
        }
        for place, step in enumerate(way.steps)
    ]
