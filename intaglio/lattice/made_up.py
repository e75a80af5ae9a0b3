"""Made-up seizures with known forgers, for the demonstration, tests and benchmarks."""

from dataclasses import dataclass

import numpy as np

from intaglio.lattice.signatures import UNEXAMINED, Cells, Indices


@dataclass(frozen=True, eq=False)
class MadeUpSeizures:
    cells: Cells  # oldest first
    forgers: Indices  # who made each document; forger 0 is the busiest
    signatures: Cells  # each forger's own, before any slip or mending


def make_up_seizures(
    documents: int,
    checks: int,
    forgers: int,
    slip: float = 0.03,
    unexamined: float = 0.0,
    *,
    seed: int = 1,
    uneven_checks: bool = False,
    uneven_officers: bool = False,
    mending: float = 0.0,
    copying: float = 0.0,
) -> MadeUpSeizures:
    """Each check defeats 5 to 95% of forgers, and the k-th forger's share is proportional to 1/k.

    A recorded value is wrong with probability `slip` and missing with probability `unexamined`. The other
    options break what the mixture model assumes: slips that gather on some checks or on some of twenty
    officers, a share of forgers `mending` one fault part-way through, and a share `copying` a busier
    forger's work with two checks changed.
    """
    random = np.random.default_rng(seed)
    difficulty = random.uniform(0.05, 0.95, checks)
    signatures = random.random((forgers, checks)) > difficulty
    for forger in np.flatnonzero(random.random(forgers - 1) < copying) + 1:
        signatures[forger] = signatures[random.integers(forger)] ^ (random.permutation(checks) < 2)
    shares = 1 / np.arange(1, forgers + 1)
    makers = random.choice(forgers, documents, p=shares / shares.sum())
    rows = signatures[makers]
    for forger in np.flatnonzero((random.random(forgers) < mending) & ~signatures.all(axis=1)):
        later = np.arange(documents) >= random.uniform(0.2, 0.8) * documents
        rows[later & (makers == forger), random.choice(np.flatnonzero(~signatures[forger]))] = True
    rates = np.full((documents, checks), slip)
    if uneven_checks:
        rates *= random.exponential(size=checks)
    if uneven_officers:
        rates *= random.exponential(size=20)[random.integers(20, size=documents), None]
    cells = (rows ^ (random.random(rows.shape) < rates)).astype(np.int8)
    cells[random.random(rows.shape) < unexamined] = UNEXAMINED
    return MadeUpSeizures(cells, makers, signatures.astype(np.int8))
