"""Whether a result that was computed again agrees with the one on record."""

import math
from typing import Any


def first_difference(recorded: Any, again: Any, tolerance: float, where: str = "result") -> str | None:
    """Numbers agree within `tolerance`, absolutely or relatively. All else must be equal."""
    if isinstance(recorded, dict) and isinstance(again, dict) and recorded.keys() == again.keys():
        pairs = [(f"{where}.{key}", recorded[key], again[key]) for key in sorted(recorded)]
    elif isinstance(recorded, list) and isinstance(again, list) and len(recorded) == len(again):
        pairs = [(f"{where}[{index}]", *pair) for index, pair in enumerate(zip(recorded, again, strict=True))]
    elif _agree(recorded, again, tolerance):
        return None
    else:
        return f"{where} is {recorded!r:.60} on record and {again!r:.60} now"
    return next(filter(None, (first_difference(one, other, tolerance, at) for at, one, other in pairs)), None)


def _agree(one: Any, other: Any, tolerance: float) -> bool:
    if {type(one), type(other)} in ({float}, {int, float}):
        return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)
    return type(one) is type(other) and bool(one == other)
