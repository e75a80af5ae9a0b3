"""What a kind of analysis is: one pure, seeded function over frozen inputs."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from intaglio.errors import BadInput
from intaglio.progress import Progress
from intaglio.snapshots import Snapshot

Inputs = Mapping[str, Snapshot]
Parameters = Mapping[str, Any]
Result = dict[str, Any]
"""Strict JSON: no NaN, no infinity, no NumPy scalars. Order that matters is kept in lists, not in keys."""

Run = Callable[[Inputs, Parameters, Progress], Result]


@dataclass(frozen=True)
class Method:
    run: Run
    version: int
    tolerance: float = 1e-6
    """How far its numbers may differ on another machine, absolutely or relatively."""


def method(version: int, tolerance: float = Method.tolerance) -> Callable[[Run], Method]:
    """Declare a method in `intaglio/<field>/analyses.py`. Raise `version` whenever its results change."""
    return lambda run: Method(run, version, tolerance)


def compute(method: Method, inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Run it, and return the result as it would come back from storage."""
    result: Result = json.loads(json.dumps(method.run(inputs, parameters, progress), allow_nan=False))
    return result


def find_method(name: str) -> Method:
    """Return the method `<field>.<function>`, such as `lattice.concepts`. A field may be a subpackage."""
    field, _, function = name.rpartition(".")
    module = f"intaglio.{field}.analyses"
    try:
        found = getattr(import_module(module), function, None)
    except ModuleNotFoundError as missing:
        if not module.startswith(missing.name or "?"):
            raise
        found = None
    if not isinstance(found, Method):
        raise BadInput(f"This release of Intaglio has no method named {name!r}.")
    return found
