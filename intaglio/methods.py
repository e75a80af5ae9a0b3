"""What a kind of analysis is: one pure, seeded function over frozen inputs."""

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


def method(version: int) -> Callable[[Run], Method]:
    """Declare a method in `intaglio/<field>/analyses.py`. Raise `version` whenever its results change."""
    return lambda run: Method(run, version)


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
