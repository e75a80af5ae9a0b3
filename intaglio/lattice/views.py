"""Parts of a lattice that are small enough to draw. NumPy alone, and never the whole of a large lattice.

A node's id spells its intent, a character for each check: `1` has, `0` lacks, `.` neither, `x` both (only
the bottom, which no document fits). So an id keeps its meaning when more documents arrive.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from intaglio.errors import BadInput
from intaglio.lattice.matching import KnownSignatures
from intaglio.lattice.signatures import (
    Indices,
    Pattern,
    Words,
    as_signature,
    attributes_of,
    containing,
    keys_of,
    minimal_sets,
    pack,
    size_of,
    unique_rows,
    unpack,
)

Kind = Literal["mixed", "classic", "failures"]
SIDES = {"mixed": (True, True), "classic": (True, False), "failures": (False, True)}
LETTERS = ".10x"
MAX_DRAWN = 600
MAX_NEIGHBOURS = 12
MAX_EXPANDED = 40
LISTED_ROWS = 5


@dataclass(frozen=True)
class Node:
    id: str
    intent: Pattern
    label: Pattern  # what no drawn node above it has, with merged checks named by their first
    documents: int
    own_documents: int  # those whose signature is just this intent
    own_rows: tuple[int, ...]  # the first few of their rows
    level: int  # the longest path from a topmost node
    hidden_neighbours: int | None  # in a neighbourhood: how many are not drawn; None until it is expanded


@dataclass(frozen=True)
class MergedChecks:
    """Checks with the same (or the opposite) result as `check` on every document."""

    check: int
    same: tuple[int, ...]
    opposite: tuple[int, ...]


@dataclass(frozen=True)
class View:
    nodes: tuple[Node, ...]  # upper ones first
    edges: tuple[tuple[int, int], ...]  # (upper, lower) places in `nodes`, with no drawn node between them
    merged: tuple[MergedChecks, ...]
    focus: str | None = None
    omitted_signatures: int = 0


class Explorer:
    """Views of the mixed lattice, the classic one (reproduced checks alone) or that of failures alone."""

    def __init__(self, table: ArrayLike, counts: ArrayLike | None = None, *, kind: Kind = "mixed") -> None:
        if kind not in SIDES:
            raise BadInput(f"The kind of lattice is one of {', '.join(SIDES)}, not {kind!r}.")
        self._known = KnownSignatures(table, counts)
        self._kind = kind
        self._width = 2 * self._known.checks
        self._bottom = pack(np.tile(SIDES[kind], self._known.checks))
        self._all_rows = self._known.rows & self._bottom
        _, first, self._row_of = np.unique(keys_of(self._all_rows), return_index=True, return_inverse=True)
        self._rows = self._all_rows[first]
        self._counts = np.bincount(self._row_of, self._known.counts, len(first)).astype(np.int64)

    def whole(self, limit: int = MAX_DRAWN) -> View | None:
        """The whole lattice, or None if it has more than `limit` concepts."""
        if len(self._rows) > limit:
            return None
        intents = self._bottom[None]
        for row in self._rows:
            intents = unique_rows(np.vstack([intents, intents & row]))
            if len(intents) > limit:
                return None
        return self._draw(intents)

    def overview(self, signatures: int = 60) -> View:
        """The concepts that introduce a check or a document (the AOC poset), for the commonest signatures."""
        commonest = self._rows[np.argsort(-self._counts, kind="stable")[:signatures]]
        top = self._close(self._rows)[None]
        intents = np.vstack([top, self._refinements(np.zeros_like(self._bottom)), commonest])
        return self._draw(intents, omitted=len(self._rows) - len(commonest))

    def neighbourhood(self, expanded: Sequence[str] = (), *, neighbours: int = MAX_NEIGHBOURS) -> View:
        """The named concepts (or the top), each with its closest upper and lower `neighbours`."""
        centres = [self._close(self._fitting(self._intent(node))) for node in expanded]
        return self._around(centres or [self._close(self._rows)], neighbours, [])

    def around_signature(
        self, signature: ArrayLike, expanded: Sequence[str] = (), *, neighbours: int = MAX_NEIGHBOURS
    ) -> View:
        """Where a signature stands, or would stand if it were added, with the nearest ones on record."""
        values = as_signature(signature, self._known.checks)
        own = pack(attributes_of(values)) & self._bottom
        centres = [self._close(np.vstack([self._fitting(own), own]))]
        for node in expanded:
            intent = self._intent(node)
            rows = self._fitting(intent)
            centres.append(self._close(np.vstack([rows, own]) if containing(own, intent) else rows))
        distinct = KnownSignatures(
            self._known.cells[np.unique(self._row_of, return_index=True)[1]], self._counts
        )
        nearest = [self._rows[match.row] for match in distinct.nearest(values)]
        return self._around(centres, neighbours, nearest)

    def rows_of(self, node: str) -> Indices:
        """The rows of the documents in a node."""
        return np.flatnonzero(containing(self._all_rows, self._intent(node)))

    def _intent(self, node: str) -> Words:
        if len(node) != self._known.checks or set(node) - set(LETTERS):
            raise BadInput("That concept does not fit this model's checks. Open the lattice again.")
        flags = [(letter in "1x", letter in "0x") for letter in node]
        return pack(np.array(flags, bool).ravel()) & self._bottom

    def _id(self, intent: Words) -> str:
        flags = unpack(intent, self._width)
        return "".join(LETTERS[code] for code in flags[0::2] + 2 * flags[1::2])

    def _fitting(self, intent: Words) -> Words:
        return self._rows[containing(self._rows, intent)]

    def _close(self, rows: Words) -> Words:
        return np.asarray(np.bitwise_and.reduce(rows, axis=0) & self._bottom)

    def _refinements(self, intent: Words) -> Words:
        """The intents reached by asking for one more attribute that some document in the extent has."""
        rows = self._fitting(intent)
        more = unpack(np.bitwise_or.reduce(rows, axis=0) & ~intent, self._width)
        singles = pack(np.eye(self._width, dtype=bool)[more])
        closed = [self._close(rows[containing(rows, single)]) for single in singles]
        return np.array(closed, np.uint64).reshape(-1, len(intent))

    def _around(self, centres: list[Words], limit: int, extra: list[Words]) -> View:
        if len(centres) > MAX_EXPANDED:
            raise BadInput(
                f"At most {MAX_EXPANDED} concepts can be open at once. Start again from one of them."
            )
        drawn, neighbours = [*centres, *extra], {}
        for centre in centres:
            outside = self._rows[~containing(self._rows, centre)]
            upper = ~minimal_sets(~(outside & centre))
            lower = minimal_sets(self._refinements(centre))
            # The closest share the most with the centre above it, and keep the most documents below it.
            sizes = [-self._counts[containing(self._rows, intent)].sum() for intent in lower]
            drawn += [*upper[:limit], *lower[np.argsort(sizes, kind="stable")[:limit]]]
            neighbours[centre.tobytes()] = np.vstack([upper, lower])
        intents = unique_rows(np.array(drawn))
        hidden = {
            key: int((~np.isin(keys_of(near), keys_of(intents))).sum()) for key, near in neighbours.items()
        }
        return self._draw(intents, hidden, self._id(centres[0]))

    def _draw(
        self,
        intents: Words,
        hidden: dict[bytes, int] | None = None,
        focus: str | None = None,
        omitted: int = 0,
    ) -> View:
        intents = unique_rows(intents)
        intents = intents[np.argsort(size_of(intents), kind="stable")]
        above = containing(intents[None], intents[:, None]) & ~np.eye(len(intents), dtype=bool)
        paths = above.astype(np.float32)
        covers = above & (paths @ paths == 0)
        merged = self._merged()
        named = np.ones((self._known.checks, 2), bool)
        for group in merged:
            named[[*group.same, *group.opposite]] = False
        nodes: list[Node] = []
        for place, intent in enumerate(intents):
            parents = np.flatnonzero(covers[:, place])
            new = unpack(intent & ~np.bitwise_or.reduce(intents[parents], axis=0), self._width)
            fitting = np.flatnonzero(containing(self._rows, intent))
            own = fitting[(self._rows[fitting] == intent).all(axis=1)]
            nodes.append(
                Node(
                    self._id(intent),
                    Pattern.of(unpack(intent, self._width)),
                    Pattern.of(new & named.ravel()),
                    int(self._counts[fitting].sum()),
                    int(self._counts[own].sum()),
                    tuple(np.flatnonzero(self._row_of == own[0])[:LISTED_ROWS].tolist()) if len(own) else (),
                    max((nodes[parent].level + 1 for parent in parents), default=0),
                    0 if hidden is None else hidden.get(intent.tobytes()),
                )
            )
        edges = tuple((upper, lower) for upper, lower in np.argwhere(covers).tolist())
        return View(tuple(nodes), edges, merged, focus, omitted)

    def _merged(self) -> tuple[MergedChecks, ...]:
        flags = unpack(self._rows, self._width)
        columns = [column.tobytes() for column in pack(flags.T)]
        groups: dict[tuple[bytes, bytes], tuple[int, list[int], list[int]]] = {}
        for check, (has, lacks) in enumerate(zip(columns[0::2], columns[1::2], strict=True)):
            if (has, lacks) in groups:
                groups[has, lacks][1].append(check)
            elif self._kind == "mixed" and (lacks, has) in groups:
                groups[lacks, has][2].append(check)
            else:
                groups[has, lacks] = (check, [], [])
        return tuple(
            MergedChecks(check, tuple(same), tuple(opposite))
            for check, same, opposite in groups.values()
            if same or opposite
        )
