"""Measured notes, and the reference sets that they are judged against."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.snapshots import Snapshot

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

FROM_TABLE = "table"
MAX_NOTES = 250_000
MAX_FEATURES = 100
MAX_VALUE = 1e30
MAX_TEXT = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class Notes:
    """`values` has a row for each note and a column for each of `features`.

    `measured_by` is `Recipe.key` for scans, and `FROM_TABLE` for other tables. `ids`, `groups`
    and `serials` have an entry for each note, or none at all. A group is a set of rows that are not
    independent: images of one note, or the notes of one seizure.
    """

    features: tuple[str, ...]
    values: Floats
    measured_by: str = FROM_TABLE
    ids: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    serials: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.ascontiguousarray(self.values, dtype=np.float64))
        if not 1 <= len(self) <= MAX_NOTES:
            raise BadInput(f"There are {len(self):,} notes. Give between 1 and {MAX_NOTES:,}.")
        if not 1 <= len(self.features) <= MAX_FEATURES:
            raise BadInput(f"There are {len(self.features)} measurements. Give between 1 and {MAX_FEATURES}.")
        if len(set(self.features)) < len(self.features):
            raise BadInput("Two measurements have the same name. Rename one.")
        if self.values.shape != (len(self), len(self.features)):
            raise BadInput(f"Each note needs one value for each of {', '.join(self.features)}.")
        for texts in (self.ids, self.groups, self.serials):
            if texts and len(texts) != len(self):
                raise BadInput("Give an id, group or serial number for every note, or for none.")
            if max(map(len, texts), default=0) > MAX_TEXT:
                raise BadInput(f"An id, group or serial number is over {MAX_TEXT} characters. Shorten it.")
        if (unusable := np.argwhere(~(np.abs(self.values) <= MAX_VALUE))).size:
            row, column = unusable[0]
            raise BadInput(
                f"The {self.features[column]} of note {self.name(row)} is {self.values[row, column]}. "
                f"Give a number between {-MAX_VALUE:g} and {MAX_VALUE:g}."
            )

    def __len__(self) -> int:
        return len(self.values)

    def name(self, row: int) -> str:
        """The note's id, or else its number, counted from 1."""
        return (self.ids and self.ids[row]) or str(row + 1)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """What `snapshots.pack` stores."""
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    def to_snapshot(self) -> Snapshot:
        return Snapshot.of(**self.to_arrays())

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        stored: dict[str, Any] = {field.name: snapshot[field.name] for field in fields(cls)}
        for name, array in stored.items():
            if name not in ("values", "forged"):
                stored[name] = tuple(array.tolist()) if array.ndim else array.item()
        return cls(**stored)


@dataclass(frozen=True, eq=False, kw_only=True)
class ReferenceSet(Notes):
    """Notes of one currency, denomination and series, each known to be genuine or `forged`.

    `label` names the class column. `kinds` keeps each note's own label, such as its printing process.
    `columns` is the layout of the table that the set came from, which a bundle without a header follows.
    """

    forged: Flags
    label: str = "forged"
    kinds: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "forged", np.asarray(self.forged, dtype=bool))
        if self.forged.shape != (len(self),) or len(self.kinds) not in (0, len(self)):
            raise BadInput("Say of every reference note whether it is genuine or forged.")
        if self.forged.all():
            raise BadInput("The reference set has no genuine notes. Add some.")

    @cached_property
    def units(self) -> Indices:
        """A number for each row, shared by rows with the same id, group or values.

        A unit is never split between training and test, and counts once in an interval.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        rows = np.arange(len(self))
        _, first, code = np.unique(self.values, axis=0, return_index=True, return_inverse=True)
        partners = [first[code.ravel()]]
        for texts in filter(None, (self.ids, self.groups)):
            seen: dict[str, int] = {}
            partners.append(np.array([seen.setdefault(t, row) if t else row for row, t in enumerate(texts)]))
        edges = (np.tile(rows, len(partners)), np.concatenate(partners))
        graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(self), len(self)))
        return np.asarray(connected_components(graph, directed=False)[1], dtype=np.intp)

    @cached_property
    def fingerprint(self) -> str:
        """Ties a stored model to the measurements and classes that it was learned from."""
        return hashlib.sha256(self.values.astype("<f8").tobytes() + self.forged.tobytes()).hexdigest()

    @property
    def classes(self) -> dict[str, Flags]:
        """The rows of each class that the set holds."""
        return {
            name: rows for name, rows in (("genuine", ~self.forged), ("forged", self.forged)) if rows.any()
        }

    def named(self, features: Sequence[str]) -> Self:
        """The same set with other names for its measurements, as for a table without a header."""
        if len(features) != len(self.features):
            raise BadInput(f"Give a name for each of these, in this order: {', '.join(self.features)}.")
        names = dict(zip(self.features, features, strict=True))
        columns = tuple(names.get(column, column) for column in self.columns)
        if len({name.casefold() for name in columns}) < len(columns):
            raise BadInput("Two columns would have the same name. Choose another.")
        return replace(self, features=tuple(features), columns=columns)

    def comparable(self, notes: Notes) -> Floats:
        """The values of `notes` in this set's column order, if they were measured the same way."""
        if notes.measured_by != self.measured_by:
            raise BadInput(
                f"These notes were measured by {notes.measured_by!r}, and the reference set by "
                f"{self.measured_by!r}. Choose a set that was measured the same way."
            )
        if missing := [feature for feature in self.features if feature not in notes.features]:
            raise BadInput(f"The notes lack {', '.join(missing)}. Add what the reference set measures.")
        return notes.values[:, [notes.features.index(feature) for feature in self.features]]
