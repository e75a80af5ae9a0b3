"""Ward's hierarchical clusters of a reference set, with a dendrogram to draw."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import linkage

from intaglio.banknotes.distances import nearest, spread
from intaglio.banknotes.notes import Flags, Floats, Indices, ReferenceSet
from intaglio.banknotes.sampling import sample
from intaglio.progress import Progress, silent

EXACT = 4_000
"""The most notes that are clustered pair by pair. Their distances take 64 MB."""


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """SciPy's linkage matrix over standardised notes, and the leaf at which each note of the set hangs."""

    merges: Floats
    leaf: Indices
    forged: Flags

    @classmethod
    def of(cls, reference: ReferenceSet, progress: Progress = silent) -> Self:
        """In a set of more than `EXACT` notes, each hangs at the nearest note of a sample."""
        z = (reference.values - reference.values.mean(axis=0)) / spread(reference.values)
        drawn = sample(len(z), EXACT)
        leaf = nearest(z[drawn], z, progress=progress)[1][:, 0] if len(z) > EXACT else drawn
        leaf[drawn] = np.arange(len(drawn))
        merges = linkage(z[drawn], "ward") if len(z) > 1 else np.empty((0, 4))
        return cls(merges, leaf, reference.forged)

    def _cut(self, count: int) -> tuple[list[int], Indices]:
        """The top nodes of `count` clusters from left to right, and each note's cluster."""
        leaves = len(self.merges) + 1
        count = min(count, leaves)
        tops = [2 * leaves - 2]
        for merge in range(leaves - 2, leaves - 1 - count, -1):
            at = tops.index(leaves + merge)
            tops[at : at + 1] = self.merges[merge, :2].astype(int).tolist()
        cluster = np.empty(2 * leaves - 1, dtype=np.intp)
        cluster[tops] = np.arange(count)
        for merge in range(leaves - 1 - count, -1, -1):
            cluster[self.merges[merge, :2].astype(int)] = cluster[leaves + merge]
        return tops, cluster[self.leaf]

    def labels(self, count: int) -> Indices:
        return self._cut(count)[1]

    def clusters(self, count: int) -> dict[str, Any]:
        """Cluster i stands at x = i, height 0. Each link is the four corners of one bracket above them."""
        tops, labels = self._cut(count)
        sizes, forgeries = np.bincount(labels), np.bincount(labels[self.forged], minlength=len(tops))
        leaves = len(self.merges) + 1
        place = {node: (float(x), 0.0) for x, node in enumerate(tops)}
        links = []
        for merge in range(leaves - len(tops), leaves - 1):
            first, second, height, _ = self.merges[merge].tolist()
            (x1, y1), (x2, y2) = place[int(first)], place[int(second)]
            place[leaves + merge] = ((x1 + x2) / 2, height)
            links.append({"x": [x1, x1, x2, x2], "height": [y1, height, height, y2]})
        return {
            "count": len(tops),
            "clusters": [
                {"size": size, "forged": forged, "forged_share": forged / size}
                for size, forged in zip(sizes.tolist(), forgeries.tolist(), strict=True)
            ],
            "purity": float(np.maximum(forgeries, sizes - forgeries).sum() / sizes.sum()),
            "links": links,
            "sampled": leaves if leaves < len(labels) else None,
        }
