"""Clusters of like forgeries, which link the seizures that they came from."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from intaglio.banknotes.clusters import EXACT
from intaglio.banknotes.distances import Whitening, nearest
from intaglio.banknotes.fitting import require_genuine
from intaglio.banknotes.notes import Floats, Indices, Notes, ReferenceSet
from intaglio.banknotes.sampling import sample
from intaglio.errors import BadInput
from intaglio.progress import Progress, silent


@dataclass(frozen=True)
class LikeForgeries:
    """`rows` of the notes given, their `seizures`, and the notes' mean measurements."""

    rows: list[int]
    ids: list[str]
    seizures: list[str]
    centre: list[float]


def _labels(points: Floats, reach: float, progress: Progress) -> Indices:
    """Average linkage on a sample. Notes close to a cluster's centre join it, and the rest go round again."""
    labels = np.full(len(points), -1, dtype=np.intp)
    centres = np.empty((0, points.shape[1]))
    while (left := np.flatnonzero(labels < 0)).size:
        progress(1 - len(left) / len(points), "Clustering forgeries")
        drawn = left[sample(len(left), EXACT)]
        found = np.zeros(1, dtype=np.intp)
        if len(drawn) > 1:
            found = fcluster(linkage(points[drawn], "average"), reach, "distance") - 1
        labels[drawn] = len(centres) + found
        sums = np.column_stack([np.bincount(found, column) for column in points[drawn].T])
        new = sums / np.bincount(found)[:, None]
        if (left := np.flatnonzero(labels < 0)).size:
            distances, closest = nearest(new, points[left])
            close = distances[:, 0] <= reach
            labels[left[close]] = len(centres) + closest[close, 0]
        centres = np.vstack([centres, new])
    return labels


def like_forgeries(reference: ReferenceSet, notes: Notes, progress: Progress = silent) -> list[LikeForgeries]:
    """The clusters that span two or more seizures (`notes.groups`), largest first. Give forged notes only.

    The genuine notes show how much one production varies: clusters join while their notes lie, on average,
    no further apart than 95% of genuine pairs do.
    """
    if not notes.groups or not all(notes.groups):
        raise BadInput("Name the seizure of every note, so that clusters can link them.")
    require_genuine(reference)
    values = reference.comparable(notes)
    genuine = reference.values[~reference.forged]
    whitening = Whitening.fit(genuine)
    reach = float(np.quantile(pdist(whitening(genuine[sample(len(genuine), 1_000)])), 0.95))
    labels = _labels(whitening(values), reach, progress)
    clusters = []
    for rows in np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1]):
        if len(seizures := sorted({notes.groups[row] for row in rows})) > 1:
            ids = [notes.name(row) for row in rows]
            clusters.append(LikeForgeries(rows.tolist(), ids, seizures, values[rows].mean(axis=0).tolist()))
    return sorted(clusters, key=lambda cluster: (-len(cluster.rows), cluster.rows[0]))
