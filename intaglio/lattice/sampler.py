"""Draws partitions of documents among forgers from the posterior of the mixture model.

Collapsed Gibbs sampling (Neal 2000, algorithm 3), with the rates drawn again after each sweep.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaln

from intaglio.errors import BadInput
from intaglio.lattice.bitsets import kernel, step
from intaglio.lattice.mixture import USUAL_SLIP, Floats, SeriesModel, logit
from intaglio.lattice.signatures import (
    FAILED,
    REPRODUCED,
    UNEXAMINED,
    Cells,
    Indices,
    distinct_signatures,
    keys_of,
    pack,
)

MAX_SERIES = 20_000
SLIP_RANGE = (1e-4, 0.2)
SLIP_PRIOR_WEIGHT = 30
SLIP_EVENNESS = np.array([10, 30, 100, 300, 1e3, 1e4, 1e6])
"""How alike the checks' slip rates are, as the weight of their common beta prior. The data choose."""
CONCENTRATION_SHAPE, CONCENTRATION_RATE = 1.5, 0.2


@dataclass(frozen=True, eq=False)
class Decisions:
    confirmed: Indices  # each document's confirmed series, numbered from 0, or -1
    sides: csr_array  # documents x sides: no series holds documents of both side 2c and side 2c + 1


def run_chain(
    cells: Cells, decisions: Decisions, settling: int, random: np.random.Generator
) -> Iterator[tuple[Indices, SeriesModel]]:
    """Yield each document's series and the rates after every sweep. The first `settling` are no samples."""
    n, checks = cells.shape
    free = decisions.confirmed < 0
    fixed = int(decisions.confirmed.max()) + 1
    room = min(3 * n, MAX_SERIES) + fixed + 1
    sizes, tallies = np.zeros(room, np.int64), np.zeros((room, checks, 2), np.int64)
    held = np.zeros((room, decisions.sides.shape[1]), np.int32)
    state = sizes, tallies, held, np.zeros((2 * checks + 1, room), np.float32), np.zeros(room + 1, np.float32)
    sides = decisions.sides.indptr.astype(np.int64), decisions.sides.indices.astype(np.int64)

    # The commonest signatures go first and lead their series; from a random start large series stay split.
    distinct, counts, row = distinct_signatures(cells)
    order = np.lexsort((random.permutation(n), -counts[row], (cells == UNEXAMINED).sum(axis=1)))
    order = order[free[order]]
    base = ((distinct == REPRODUCED).sum(axis=0) + 1) / ((distinct != UNEXAMINED).sum(axis=0) + 2)
    model = SeriesModel.empty(checks)
    model = SeriesModel(model.sizes, model.votes, base, model.slip, model.concentration)
    labels, used = decisions.confirmed.copy(), fixed
    while True:
        rates = logit(model.base), -logit(model.slip), model.slip, math.log(model.concentration)
        used = _sweep(cells, order, random.random(len(order)), labels, used, state, sides, rates)
        if used < 0:
            raise BadInput(
                f"These documents fall into more than {MAX_SERIES:,} series. Check that they are all of one "
                "document model, or take a shorter period."
            )
        occupied = sizes[:used] > 0
        labels = (np.cumsum(occupied) - 1)[labels]
        found = tallies[:used][occupied]
        model = _draw_rates(model, sizes[:used][occupied], found, random)
        yield labels.copy(), model
        if settling > 1:
            settling -= 1
            labels[free] = _regroup(cells, labels, found, model, room - 1)[free]
        used = int(labels.max()) + 1


def _draw_rates(
    old: SeriesModel, sizes: Indices, tallies: Indices, random: np.random.Generator
) -> SeriesModel:
    votes = tallies[..., REPRODUCED] - tallies[..., FAILED]
    hidden = random.random(votes.shape) < old.hidden(votes)
    reproducing = hidden.sum(axis=0)
    base = random.beta(1 + reproducing, 1 + len(sizes) - reproducing)

    wrong = np.where(hidden, tallies[..., FAILED], tallies[..., REPRODUCED]).sum(axis=0)
    right = tallies.sum(axis=(0, 2)) - wrong
    mean = random.beta(
        SLIP_PRIOR_WEIGHT * USUAL_SLIP + wrong.sum(), SLIP_PRIOR_WEIGHT * (1 - USUAL_SLIP) + right.sum()
    )
    mean = min(max(mean, SLIP_RANGE[0]), SLIP_RANGE[1])
    a, b = SLIP_EVENNESS[:, None] * mean, SLIP_EVENNESS[:, None] * (1 - mean)
    fit = (betaln(a + wrong, b + right) - betaln(a, b)).sum(axis=1)
    chosen = np.argmax(fit + random.gumbel(size=len(fit)))
    slip = random.beta(a[chosen] + wrong, b[chosen] + right).clip(*SLIP_RANGE)

    # The auxiliary-variable draw of Escobar and West (1995).
    n, shape = int(sizes.sum()), CONCENTRATION_SHAPE + len(sizes) - 1
    rate = CONCENTRATION_RATE - math.log(random.beta(old.concentration + 1, n))
    concentration = random.gamma(shape + (random.random() < shape / (shape + n * rate)), 1 / rate)
    return SeriesModel(sizes, votes, base, slip, float(concentration))


def _regroup(cells: Cells, labels: Indices, tallies: Indices, model: SeriesModel, room: int) -> Indices:
    """Make the two moves that single documents make too slowly.

    Series with one signature merge. A series splits on a check if a second forger explains the minority on
    it better than slips do, at the rate that the other series show.
    """
    signatures = model.hidden(model.votes) > 0.5
    _, first, same = np.unique(keys_of(pack(signatures)), return_index=True, return_inverse=True)
    regrouped = first[same][labels]

    few, many = tallies.min(axis=2), tallies.max(axis=2)
    # No series counts for more than 100 documents, since a large one may itself hide two forgers.
    weight = 100 / np.maximum(few + many, 100)
    wrong, right = few * weight, many * weight
    mean = np.median(model.slip)
    a = wrong.sum(axis=0) - wrong + SLIP_PRIOR_WEIGHT * mean
    b = right.sum(axis=0) - right + SLIP_PRIOR_WEIGHT * (1 - mean)
    usual = np.where(signatures, model.base, 1 - model.base)
    second_forger = math.log(model.concentration) + np.log(usual).sum(axis=1, keepdims=True) - logit(usual)
    gain: Floats = (
        second_forger + betaln(few.clip(1), many.clip(1)) - betaln(a + few, b + many) + betaln(a, b)
    )
    gain[few < 2] = -np.inf
    splitting = np.flatnonzero(gain.max(axis=1) > 0)
    for new, series in zip(range(len(tallies), room), splitting, strict=False):
        check = gain[series].argmax()
        regrouped[(labels == series) & (cells[:, check] == tallies[series, check].argmin())] = new
    return np.asarray(regrouped)


@step
def _chance(tallies: Any, series: int, check: int, rates: Any) -> float:
    """That the series' next document is recorded as reproducing the check."""
    odds = rates[0][check] + rates[1][check] * (tallies[series, check, 1] - tallies[series, check, 0])
    hidden = 1.0 if odds > 20 else 0.0 if odds < -20 else 1 / (1 + math.exp(-odds))
    return float(rates[2][check] + (1 - 2 * rates[2][check]) * hidden)


@kernel
def _count(cells: Any, document: int, series: int, change: int, state: Any, sides: Any) -> None:
    sizes, tallies, held, _, _ = state
    sizes[series] += change
    for check in range(cells.shape[1]):
        if cells[document, check] != UNEXAMINED:
            tallies[series, check, cells[document, check]] += change
    for entry in range(sides[0][document], sides[0][document + 1]):
        held[series, sides[1][entry]] += change


@kernel
def _tabulate(series: int, state: Any, rates: Any) -> None:
    """Row 2j + v holds the log probability of value v on check j, and the last row the log size."""
    sizes, tallies, _, table, _ = state
    for check in range(tallies.shape[1]):
        chance = _chance(tallies, series, check, rates)
        table[2 * check, series], table[2 * check + 1, series] = math.log(1 - chance), math.log(chance)
    table[-1, series] = math.log(sizes[series]) if sizes[series] else -np.inf


@kernel
def _sweep(
    cells: Any, order: Any, draws: Any, labels: Any, used: int, state: Any, sides: Any, rates: Any
) -> int:
    """Draw each document's series given all the others. Returns the series in use, or -1 if out of room."""
    sizes, tallies, held, table, scores = state
    checks = cells.shape[1]
    for series in range(len(sizes)):
        if sizes[series]:
            sizes[series] = 0
            for check in range(checks):
                tallies[series, check, 0] = tallies[series, check, 1] = 0
            for side in range(held.shape[1]):
                held[series, side] = 0
    add, remove = np.int64(1), np.int64(-1)
    for document in range(len(cells)):
        if labels[document] >= 0:
            _count(cells, document, labels[document], add, state, sides)
    if used >= len(sizes):
        return -1
    for series in range(used + 1):
        _tabulate(series, state, rates)

    for turn in range(len(order)):
        document = order[turn]
        own = labels[document]
        # Column `used` is an empty series, and stands for a new forger.
        for series in range(used):
            scores[series] = table[-1, series]
        scores[used] = rates[3]
        for check in range(checks):
            if cells[document, check] != UNEXAMINED:
                row = np.uint64(2 * check + cells[document, check])
                for column in range(np.uint64(used + 1)):
                    scores[column] += table[row, column]
        if own >= 0:
            _count(cells, document, own, remove, state, sides)
            score, product = 0.0, float(sizes[own])
            for check in range(checks):
                if cells[document, check] != UNEXAMINED:
                    chance = _chance(tallies, own, check, rates)
                    product *= chance if cells[document, check] else 1 - chance
                    if 0 < product < 1e-200:
                        score, product = score + math.log(product), 1.0
            scores[own] = score + math.log(product) if product else -np.inf
        for entry in range(sides[0][document], sides[0][document + 1]):
            for series in range(used):
                if held[series, sides[1][entry] ^ 1]:
                    scores[series] = -np.inf

        best = scores[used]
        for series in range(used):
            best = max(best, scores[series])
        total = np.float32(0)
        for series in range(used + 1):
            if scores[series] > best - np.float32(12):
                total += math.exp(scores[series] - best)
            scores[series] = total
        chosen, drawn = 0, draws[turn] * total
        while scores[chosen] <= drawn:
            chosen += 1
        if chosen == used and own >= 0 and sizes[own] == 0:
            chosen = own
        labels[document] = chosen
        _count(cells, document, chosen, add, state, sides)
        if chosen != own:
            _tabulate(chosen, state, rates)
            if own >= 0:
                _tabulate(own, state, rates)
        if chosen == used:
            used += 1
            if used == len(sizes):
                return -1
            _tabulate(used, state, rates)
    return used
