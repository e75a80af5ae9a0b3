"""Series: the groups of documents that the mixture model puts down to one forger each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from intaglio.errors import BadInput
from intaglio.lattice.matching import KnownSignatures
from intaglio.lattice.mixture import (
    LIKELY,
    MOST_SIMILAR,
    SIMILAR_WITHIN,
    Floats,
    Link,
    SeriesModel,
    signature_of,
    votes_of,
)
from intaglio.lattice.sampler import Decisions, run_chain
from intaglio.lattice.signatures import (
    Cells,
    Flags,
    Indices,
    as_cells,
    fails_everything,
    positions,
    too_few_checks,
)
from intaglio.progress import Progress, silent

Group = Sequence[int]

DRAWS = 600_000
"""Documents to draw again over all sweeps, within the two limits below."""
FEWEST_SWEEPS, MOST_SWEEPS = 40, 600
CHAIN_LENGTH = 200
MOST_SAMPLES = 150


@dataclass(frozen=True)
class Series:
    documents: tuple[int, ...]
    signature: tuple[int, ...]  # what most of them show: 1, 0, or -1 where they do not decide
    confirmed: int | None  # its place among the confirmed groups that were given
    similar: tuple[int, ...]  # series one or two checks away: perhaps the same forger after mending a fault


@dataclass(frozen=True, eq=False)
class SeriesFit:
    series: list[Series]  # every document is in one; the largest first, and those of `model` before the rest
    labels: Indices  # each document's series
    links: list[Link | None]  # each document against the rest of its series, if there is evidence to weigh
    too_few_checks: tuple[int, ...]
    fails_everything: tuple[int, ...]
    model: SeriesModel


def fit_series(
    table: ArrayLike,
    *,
    confirmed: Sequence[Group] = (),
    apart: Sequence[tuple[Group, Group]] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> SeriesFit:
    """Group documents so that those in a series more likely than not have the same forger.

    An examiner's decisions hold whatever the evidence. Each `confirmed` group of rows stays together, may
    gain documents and never joins another confirmed group. For each pair in `apart`, no series holds rows of
    both sides: `([7], members)` takes document 7 out of a series. Signatures that fail everything or have
    too few checks stay alone unless confirmed, and are no evidence.
    """
    cells = as_cells(table)
    group_of = _confirmed_groups(len(cells), confirmed)
    sides = _sides(group_of, apart)
    sparse = too_few_checks(cells)
    failing = fails_everything(cells) & ~sparse
    rows = np.flatnonzero(~sparse & ~failing)

    # Until the model says more, a document is alone or with its confirmed group.
    labels = np.where(group_of >= 0, group_of, len(confirmed) + np.arange(len(cells)))
    rates, together = SeriesModel.empty(cells.shape[1]), np.zeros(len(rows))
    if len(rows):
        groups = np.unique(group_of[rows][group_of[rows] >= 0])
        pinned = np.where(group_of[rows] >= 0, np.searchsorted(groups, group_of[rows]), -1)
        decisions = Decisions(pinned, sides[rows])
        random = np.random.default_rng(seed)
        samples, rates = _sample(cells[rows], decisions, random, progress)
        progress(0.9, "Choosing the series")
        movable = (pinned < 0) & (np.diff(decisions.sides.indptr) == 0)
        found, together = _consensus(samples, movable, random, progress)
        names = np.full(found.max() + 1, labels.max())
        np.minimum.at(names, found, labels[rows])
        labels[rows] = names[found]

    _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
    sizes = np.bincount(labels[rows], minlength=len(first))
    order = np.lexsort((first, -np.bincount(labels), sizes == 0))
    labels, sizes = np.argsort(order)[labels], sizes[order]
    votes = _membership(labels[rows], len(sizes)).T @ votes_of(cells[rows])
    model = SeriesModel(sizes[sizes > 0], votes[sizes > 0], rates.base, rates.slip, rates.concentration)

    links: list[Link | None] = [None] * len(cells)
    linked = sizes[labels[rows]] > 1
    rows, own = rows[linked], labels[rows[linked]]
    weighed = model.links(cells[rows], own, votes[own] - votes_of(cells[rows]), together[linked])
    for row, link in zip(rows.tolist(), weighed, strict=True):
        links[row] = link
    return SeriesFit(
        _describe(cells, labels, group_of), labels, links, positions(sparse), positions(failing), model
    )


def _confirmed_groups(documents: int, confirmed: Sequence[Group]) -> Indices:
    group_of = np.full(documents, -1)
    for number, group in enumerate(confirmed):
        rows = _rows(group, documents)
        if (group_of[rows] >= 0).any():
            raise BadInput("A document is in two confirmed series. Merge them, or take it out of one.")
        group_of[rows] = number
    return group_of


def _sides(group_of: Indices, apart: Sequence[tuple[Group, Group]]) -> csr_array:
    """Documents x sides. What is kept from one document of a confirmed series is kept from all of it."""
    members = []
    for pair in apart:
        for side in pair:
            rows = _rows(side, len(group_of))
            groups = group_of[rows]
            members.append(np.union1d(rows, np.flatnonzero(np.isin(group_of, groups[groups >= 0]))))
        if len(np.intersect1d(members[-1], members[-2])):
            raise BadInput(
                "Some documents are both confirmed together and kept apart. Withdraw one decision."
            )
    rows = np.concatenate([np.zeros(0, np.int64), *members])
    columns = np.repeat(np.arange(len(members)), [len(side) for side in members])
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(group_of), len(members)))


def _rows(group: Group, documents: int) -> Indices:
    rows = np.asarray(group, np.int64)
    if ((rows < 0) | (rows >= documents)).any():
        raise BadInput(f"A decision names a row outside the table of {documents} documents.")
    return rows


def _sample(
    cells: Cells, decisions: Decisions, random: np.random.Generator, progress: Progress
) -> tuple[Indices, SeriesModel]:
    """Return partitions drawn from the posterior (samples x documents) and the mean rates."""
    sweeps = min(max(DRAWS // len(cells), FEWEST_SWEEPS), MOST_SWEEPS)
    chains = max(1, sweeps // CHAIN_LENGTH)
    length = sweeps // chains
    settling = max(15, length // 4)
    spacing = -(-(length - settling) * chains // MOST_SAMPLES)
    samples, models = [], []
    for chain in range(chains):
        for sweep, (labels, model) in enumerate(
            islice(run_chain(cells, decisions, settling, random), length)
        ):
            progress(0.9 * (chain * length + sweep) / sweeps, "Weighing the links")
            if sweep >= settling and sweep % spacing == 0:
                samples.append(labels)
                models.append((model.base, model.slip, model.concentration))
    base, slip, concentration = (np.mean(values, axis=0) for values in zip(*models, strict=True))
    return np.array(samples), SeriesModel(model.sizes, model.votes, base, slip, float(concentration))


def _consensus(
    samples: Indices, movable: Flags, random: np.random.Generator, progress: Progress
) -> tuple[Indices, Floats]:
    """The partition with the fewest wrong pairs in expectation (Binder 1978), as far as single moves find it.

    Also returns each document's mean probability of sharing a forger with the others in its series.
    """
    count, n = samples.shape
    clusters = samples + np.cumsum([0, *(samples.max(axis=1) + 1)])[:-1, None]
    company = np.bincount(clusters.ravel())[clusters].sum(axis=0)
    # Each leader takes all that are with it in most samples. Two documents that are never together cannot
    # both be, so this keeps the examiner's decisions.
    labels = np.empty(n, np.int64)
    left = np.argsort(-company, kind="stable")
    rest, series = samples[:, left].astype(np.int32), 0
    waiting = np.ones(n, bool)
    while len(left):
        progress(0.9, "Choosing the series")
        joining = waiting & (
            (rest == rest[:, waiting.argmax(), None]).sum(axis=0, dtype=np.int16) > LIKELY * count
        )
        labels[left[joining]] = series
        waiting &= ~joining
        series += 1
        if 2 * waiting.sum() <= len(waiting):
            left, rest, waiting = left[waiting], np.ascontiguousarray(rest[:, waiting]), waiting[waiting]

    sampled = csr_array((np.ones(count * n), clusters.T.ravel(), np.arange(n + 1) * count))
    for remaining in range(12, -1, -1):
        progress(0.95, "Choosing the series")
        sizes = np.bincount(labels)
        overlap = csr_array(sampled.T @ _membership(labels, len(sizes)))
        companions = overlap[clusters.ravel(), np.tile(labels, count)].reshape(count, n).mean(axis=0) - 1
        gain = companions - LIKELY * (sizes[labels] - 1)
        doubtful = np.flatnonzero(movable & (gain <= 0.25 * (sizes[labels] - 1)))
        options = (sampled[doubtful] @ overlap).tocoo()
        rows, targets = doubtful[options.row], options.col
        # Its own series stands for leaving it, which gains 0.
        gains = np.where(targets == labels[rows], 0, options.data / count - LIKELY * sizes[targets])
        better = np.flatnonzero(gains > gain[rows] + 1e-9)
        if not remaining or not len(better):
            break
        better = better[np.argsort(-gains[better], kind="stable")]
        better = better[np.unique(rows[better], return_index=True)[1]]
        # If all moved at once, two documents could swap places for ever.
        better = better[random.random(len(better)) < 0.6]
        rows, targets = rows[better], targets[better]
        labels[rows] = np.where(targets == labels[rows], len(sizes) + np.arange(len(rows)), targets)
    # Half a sample is added on each side, since no number of samples shows certainty.
    return labels, (count * companions / np.maximum(sizes[labels] - 1, 1) + 0.5) / (count + 1)


def _membership(labels: Indices, series: int) -> csr_array:
    n = len(labels)
    return csr_array((np.ones(n, np.int64), labels, np.arange(n + 1)), shape=(n, series))


def _describe(cells: Cells, labels: Indices, group_of: Indices) -> list[Series]:
    sizes = np.bincount(labels)
    signatures = signature_of(_membership(labels, len(sizes)).T @ votes_of(cells))
    established = np.flatnonzero((sizes > 1) & ~too_few_checks(signatures) & ~fails_everything(signatures))
    similar = _similar(signatures, established)
    groups = np.full(len(sizes), -1)
    np.maximum.at(groups, labels, group_of)
    members = iter(np.argsort(labels, kind="stable").tolist())
    return [
        Series(
            tuple(islice(members, size)),
            tuple(signature),
            group if group >= 0 else None,
            similar.get(number, ()),
        )
        for number, (size, signature, group) in enumerate(
            zip(sizes.tolist(), signatures.tolist(), groups.tolist(), strict=True)
        )
    ]


def _similar(signatures: Cells, series: Indices) -> dict[int, tuple[int, ...]]:
    known = KnownSignatures(signatures[series])
    return {
        int(number): tuple(
            int(series[match.row])
            for match in known.nearest(signatures[number], MOST_SIMILAR + 1)
            if series[match.row] != number and len(match.differing) <= SIMILAR_WITHIN
        )
        for number in series
    }
