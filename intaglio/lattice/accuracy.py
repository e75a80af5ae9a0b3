"""How well each check catches forgeries, and how good each forgery is (doi:10.1002/cmm4.1124)."""

import numpy as np
from numpy.typing import ArrayLike

from intaglio.lattice.signatures import FAILED, REPRODUCED, UNEXAMINED, Cells, Indices, as_cells, as_counts


def tally(cells: Cells, counts: ArrayLike | None = None) -> tuple[Indices, Indices]:
    """For each check, how many documents failed it and on how many it was examined."""
    weights = as_counts(counts, len(cells))
    return np.einsum("d,dc->c", weights, cells == FAILED), np.einsum("d,dc->c", weights, cells != UNEXAMINED)


def check_accuracy(table: ArrayLike, counts: ArrayLike | None = None) -> list[float | None]:
    """For each check, the share that fail it among the documents examined for it; None if there are none.

    At 0 every known forger has mastered the check.
    """
    failed, examined = tally(as_cells(table), counts)
    return [int(some) / int(total) if total else None for some, total in zip(failed, examined, strict=True)]


def document_correctness(table: ArrayLike, counts: ArrayLike | None = None) -> list[float | None]:
    """For each row, the summed accuracy of the checks that it reproduces over that of the checks examined.

    None where the latter is 0. The figure changes with the sample, so a report names its sample.
    """
    cells = as_cells(table)
    accuracy = np.array([share or 0.0 for share in check_accuracy(cells, counts)])
    reproduced = np.einsum("dc,c->d", cells == REPRODUCED, accuracy)
    examined = reproduced + np.einsum("dc,c->d", cells == FAILED, accuracy)
    return [
        some / total if total else None
        for some, total in zip(reproduced.tolist(), examined.tolist(), strict=True)
    ]
