"""Sets of measured loops, each with the procedure and the unit that it was measured in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.snapshots import Snapshot

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Texts = NDArray[np.str_]

MILLIMETRES = "mm"
PIXELS = "px"
UNSTATED = "unstated"

_ARRAYS = ("labels", "writers", "pages", "characters", "areas", "a", "b")


@dataclass(frozen=True)
class Loop:
    """One loop. `a` and `b` are indexed by harmonic from 0 and divided by √area; "" is an unknown page."""

    label: str
    writer: str
    page: str
    character: str
    area: float
    a: Sequence[float]
    b: Sequence[float]


@dataclass(frozen=True, eq=False)
class LoopSet:
    """Loops in the order of writing, a row each. `unit` is a length: areas are in its square."""

    procedure: str
    unit: str
    labels: Texts
    writers: Texts
    pages: Texts
    characters: Texts
    areas: Floats
    a: Floats
    b: Floats

    def __post_init__(self) -> None:
        if not (all(np.isfinite(x).all() for x in (self.areas, self.a, self.b)) and (self.areas > 0).all()):
            raise BadInput("Every loop needs an area above zero and finite coefficients.")

    @classmethod
    def of(cls, loops: Iterable[Loop], procedure: str, unit: str) -> Self:
        """Gather loops, keeping the harmonics that all of them have."""
        rows = list(loops)
        width = min((len(loop.a) for loop in rows), default=1)
        return cls(
            procedure,
            unit,
            labels=np.array([loop.label for loop in rows], dtype=str),
            writers=np.array([loop.writer for loop in rows], dtype=str),
            pages=np.array([loop.page for loop in rows], dtype=str),
            characters=np.array([loop.character for loop in rows], dtype=str),
            areas=np.array([loop.area for loop in rows], dtype=float),
            a=np.array([loop.a[:width] for loop in rows], dtype=float).reshape(-1, width),
            b=np.array([loop.b[:width] for loop in rows], dtype=float).reshape(-1, width),
        )

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        return cls(str(snapshot["procedure"]), str(snapshot["unit"]), *(snapshot[name] for name in _ARRAYS))

    def arrays(self) -> dict[str, Any]:
        """What a snapshot holds, as `intaglio.snapshots.pack` takes it."""
        return {name: getattr(self, name) for name in ("procedure", "unit", *_ARRAYS)}

    def snapshot(self) -> Snapshot:
        return Snapshot.of(**self.arrays())

    def __len__(self) -> int:
        return len(self.areas)

    def __iter__(self) -> Iterator[Loop]:
        return map(Loop, *(getattr(self, name).tolist() for name in _ARRAYS), strict=True)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    @property
    def harmonics(self) -> int:
        return int(self.a.shape[1]) - 1

    def features(self, harmonics: int) -> Floats:
        """ln area, a₁, b₁, a₂, b₂ …, a row for each loop."""
        pairs = np.stack([self.a[:, 1 : harmonics + 1], self.b[:, 1 : harmonics + 1]], axis=2)
        return np.column_stack([np.log(self.areas), pairs.reshape(len(self), 2 * pairs.shape[1])])

    @cached_property
    def identities(self) -> list[bytes]:
        """Equal for two rows that are one loop entered twice: no hand repeats itself to six places."""
        # A spreadsheet changes the last digits of a table that passes through it.
        return [row.tobytes() for row in self.features(4).round(6) + 0.0]

    def distinct(self) -> Self:
        """The set without repeats of an earlier row."""
        first: dict[bytes, int] = {}
        for row, identity in enumerate(self.identities):
            first.setdefault(identity, row)
        return self if len(first) == len(self) else self[np.array(list(first.values()))]

    def by_writer(self) -> dict[str, Self]:
        """Each writer's loops, writers in the order of their first row."""
        rows: dict[str, list[int]] = {}
        for row, writer in enumerate(self.writers.tolist()):
            rows.setdefault(writer, []).append(row)
        return {writer: self[np.array(own)] for writer, own in rows.items()}


def plain_name(name: str) -> str:
    """Spreadsheets turn 007 into 7 or 7.0, and leaving out one writer too many does no harm."""
    return name.casefold().removesuffix(".0").lstrip("0")


def require_alike(sets: dict[str, LoopSet]) -> None:
    """Refuse sets, given by name, that differ in procedure or unit."""
    (first_name, first), *others = sets.items()
    for name, other in others:
        if other.procedure != first.procedure:
            raise BadInput(
                f"Unlike loops cannot be compared: the procedure of {first_name} is “{first.procedure}” and "
                f"that of {name} is “{other.procedure}”. Measure both by one procedure."
            )
        if other.unit != first.unit:
            raise BadInput(
                f"Unlike sizes cannot be compared: the unit of {first_name} is “{first.unit}” and that of "
                f"{name} is “{other.unit}”. State the resolution of each scan, or the unit of each table."
            )
