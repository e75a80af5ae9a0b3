"""A document model's forgeries in memory, so that no answer waits for the whole table to be read.

Every write to a signature takes the model's next revision under its lock, so revisions commit in order. Each
process keeps what it has read, and asks the database only for later revisions.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection, transaction
from django.db.models import F

from apps.forgers.models import Check, DocumentModel, Signature, is_forgery
from apps.portal import waits
from apps.portal.batches import in_batches
from intaglio import lattice
from intaglio.lattice.register import Register
from intaglio.lattice.signatures import FAILED, REPRODUCED, UNEXAMINED, Cells
from intaglio.lattice.views import Kind


@dataclass(frozen=True, eq=False)
class Table:
    """What one process has read of one model, with what is derived from it."""

    columns: tuple[int, ...]
    revision: int
    register: Register
    explorers: dict[str, lattice.Explorer] = field(default_factory=dict)

    @cached_property
    def tally(self) -> tuple[list[int], list[int]]:
        failed, examined = lattice.tally(self.register.cells)
        return failed.tolist(), examined.tolist()

    @cached_property
    def correctness(self) -> np.ndarray[Any, Any]:
        """NaN where it is undefined."""
        return np.array(lattice.document_correctness(self.register.cells), float)

    def explorer(self, kind: Kind) -> lattice.Explorer:
        if kind not in self.explorers:
            self.explorers[kind] = lattice.Explorer(self.register.cells, kind=kind)
        return self.explorers[kind]


_tables: dict[UUID, Table] = {}


@dataclass(frozen=True)
class Forgeries:
    """The table as it is now. Its columns are the `checks` in use, in the examiner's order."""

    model: DocumentModel
    checks: list[Check]
    table: Table

    def __len__(self) -> int:
        return len(self.register.keys)

    @property
    def register(self) -> Register:
        return self.table.register

    @property
    def rates(self) -> lattice.SeriesModel:
        """The slip and base rates of the last fit, which follow any change in the checks since."""
        stored = self.model.rates
        if not stored:
            return lattice.SeriesModel.empty(len(self.checks))
        fitted = {check: column for column, check in enumerate(stored["checks"])}
        rates = lattice.SeriesModel.from_json({"sizes": [], "votes": [], **stored})
        return rates.with_checks([fitted.get(check.pk, -1) for check in self.checks])

    def values(self, marks: str) -> Cells:
        return np.asarray(cells_of([marks], self.table.columns)[0])

    @property
    def check_names(self) -> list[str]:
        return [check.name for check in self.checks]

    def names(self, columns: Iterable[int]) -> list[str]:
        return [self.checks[column].name for column in columns]


def forgeries_of(model: DocumentModel) -> Forgeries:
    checks = model.checks_in_use()
    columns = tuple(check.column for check in checks)
    table = _tables.get(model.uuid)
    if table is None or table.columns != columns:
        table = Table(columns, 0, Register(len(columns)))
    later = model.signatures.filter(revision__gt=table.revision)
    if rows := sorted(later.values_list("pk", "marks", "state", "series", "seen_on", "revision")):
        withdrawn = {row[0] for row in rows if not is_forgery(row[2], row[1])}
        counted = [row for row in rows if row[0] not in withdrawn]
        register = table.register.revised(
            [row[0] for row in counted],
            cells_of([row[1] for row in counted], columns),
            [row[3] or 0 for row in counted],
            [row[4].toordinal() if row[4] else 0 for row in counted],
            list(withdrawn),
        )
        table = replace(table, revision=max(row[5] for row in rows), register=register, explorers={})
        # What a transaction has read may yet be rolled back.
        transaction.on_commit(partial(_tables.__setitem__, model.uuid, table))
    return Forgeries(model, checks, table)


def lock(model: DocumentModel) -> None:
    model.refresh_from_db(from_queryset=DocumentModel.objects.select_for_update())


def next_revision(model: DocumentModel, changes: int = 0) -> int:
    """For a model that is locked. `changes` counts the documents whose row in the table changes."""
    DocumentModel.objects.filter(pk=model.pk).update(
        revision=F("revision") + 1, changes=F("changes") + changes
    )
    model.revision += 1
    model.changes += changes
    return model.revision


def revise(model: DocumentModel, signatures: Iterable[int], changes: int = 0, **values: Any) -> None:
    """The one way to change signatures, for a model that is locked."""
    revision = next_revision(model, changes)
    for some in in_batches(signatures):
        Signature.objects.filter(pk__in=some).update(revision=revision, **values)


def add_signatures(
    model: DocumentModel, rows: Sequence[tuple[UUID, str, str, str, date | None, str]]
) -> None:
    """Each row is a uuid, label, marks, state, day and origin. The model is locked, and seizures wait meanwhile.

    So this is plain SQL: `bulk_create` takes over three times as long over a large table.
    """
    if not rows:
        return
    revision = next_revision(model, len(rows))
    insert = (
        "INSERT INTO forgers_signature (uuid, label, marks, state, seen_on, origin, document_model_id, revision, "
        "is_confirmed) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, FALSE)"
    )
    with connection.cursor() as cursor:
        for batch in waits.counted(list(in_batches(rows)), start=0.5):
            cursor.executemany(insert, [(key.hex, *rest, model.pk, revision) for key, *rest in batch])


def marks_of(reproduced: Collection[Check], failed: Collection[Check]) -> str:
    marked = {check.column: "1" for check in reproduced} | {check.column: "0" for check in failed}
    return "".join(marked.get(column, "?") for column in range(max(marked, default=0) + 1))


def cells_of(marks: Sequence[str], columns: Sequence[int]) -> Cells:
    width = max(columns, default=-1) + 1
    text = "".join(one[:width].ljust(width, "?") for one in marks).encode()
    letters = np.frombuffer(text, np.uint8).reshape(len(marks), width)[:, list(columns)]
    return np.select([letters == ord("1"), letters == ord("0")], [REPRODUCED, FAILED], UNEXAMINED).astype(
        np.int8
    )


def marks_from(cells: Cells, columns: Sequence[int]) -> list[str]:
    letters = np.full((len(cells), max(columns, default=0) + 1), b"?")
    letters[:, list(columns)] = np.array([b"0", b"1", b"?"])[cells]
    return [row.tobytes().decode() for row in letters]
