"""The laboratory's verbal scale. An evaluation keeps the scale that was in force when it was asked for."""

import re
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import audited, record
from apps.loops.models import VerbalScale
from apps.portal.parts import Outcome
from intaglio import loops
from intaglio.errors import BadInput

# Whole numbers only: 1,000 and 1.000 are a thousand to one reader and one to another.
STEP = re.compile(r"\s*(\d{1,15})[\s:=]+([^\W\d].{0,59}?)\s*")


def in_force(user: User) -> dict[str, Any]:
    latest = VerbalScale.objects.filter(unit=user.unit_id).select_related("set_by").order_by("pk").last()
    steps = latest.steps if latest else loops.VerbalScale().steps
    return {
        "steps": [[int(ratio), word] for ratio, word in steps],
        "set_by": latest.set_by.name if latest else None,
        "set_at": latest.set_at if latest else None,
    }


def as_text(user: User) -> str:
    return "\n".join(f"{ratio} {word}" for ratio, word in in_force(user)["steps"])


@audited()
def set_scale(user: User, *, steps: str) -> Outcome:
    pairs = []
    for line in filter(str.strip, steps.splitlines()):
        if not (step := STEP.fullmatch(line)):
            message = _(
                "“%(line)s” is no step. Write a whole number in digits only, then its word: 1000 strong"
            )
            raise BadInput(message % {"line": line[:80]})
        pairs.append([int(step[1]), step[2]])
    loops.VerbalScale.of(pairs)
    record(user, "set", VerbalScale.objects.create(unit=user.unit, steps=pairs, set_by=user), steps=pairs)
    return Outcome(data={"steps": pairs}, url=reverse("background-verbal-scale"))
