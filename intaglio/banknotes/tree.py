"""A decision tree (CART) held as plain arrays, with its drawing and its reasons in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from intaglio.banknotes.distances import Scaling
from intaglio.banknotes.notes import Flags, Floats, Indices

MAX_DEPTH = 8


@dataclass(frozen=True, eq=False)
class Tree:
    """Node i sends a note `left` if its `feature` is at most `threshold`. A leaf has left = right = i.

    Thresholds are in the units of the measurements. `genuine` and `forged` count the notes at each node.
    """

    feature: Indices
    threshold: Floats
    left: Indices
    right: Indices
    genuine: Indices
    forged: Indices

    @classmethod
    def fit(cls, values: Floats, forged: Flags, scaling: Scaling, depth: int = MAX_DEPTH) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        # scikit-learn rounds to 32 bits, which is harmless only after scaling.
        learner = DecisionTreeClassifier(criterion="entropy", max_depth=MAX_DEPTH, random_state=0)
        grown = learner.fit(scaling(values), forged).tree_
        nodes = np.arange(grown.node_count)
        leaf = grown.children_left < 0
        feature = np.where(leaf, 0, grown.feature)
        threshold = np.where(leaf, 0, scaling.centre[feature] + grown.threshold * scaling.scale[feature])
        forgeries = np.rint(grown.value[:, 0] @ learner.classes_ * grown.n_node_samples).astype(np.intp)
        left, right = (np.where(leaf, nodes, side) for side in (grown.children_left, grown.children_right))
        return cls(feature, threshold, left, right, grown.n_node_samples - forgeries, forgeries).cut(depth)

    def cut(self, depth: int) -> Self:
        """The tree that asks at most the first `depth` questions."""
        levels = self._levels()
        kept = levels <= depth
        renumbered = np.cumsum(kept) - 1
        left, right = (
            np.where(levels == depth, renumbered, renumbered[side])[kept] for side in (self.left, self.right)
        )
        return type(self)(
            self.feature[kept], self.threshold[kept], left, right, self.genuine[kept], self.forged[kept]
        )

    def _levels(self) -> Indices:
        levels = np.zeros(len(self.left), dtype=np.intp)
        for node in np.flatnonzero(self.left != self.right):
            levels[self.left[node]] = levels[self.right[node]] = levels[node] + 1
        return levels

    def score(self, values: Floats) -> Floats:
        """The log odds of forgery at each note's leaf, with half a note added to each class."""
        rows = np.arange(len(values))
        node = np.zeros(len(values), dtype=np.intp)
        for _ in range(MAX_DEPTH):
            below = values[rows, self.feature[node]] <= self.threshold[node]
            node = np.where(below, self.left[node], self.right[node])
        return np.asarray(np.log((self.forged + 0.5) / (self.genuine + 0.5))[node])

    def _tally(self, node: int) -> dict[str, Any]:
        genuine, forged = int(self.genuine[node]), int(self.forged[node])
        says = "inconclusive" if genuine == forged else "forged" if forged > genuine else "genuine"
        return {"genuine": genuine, "forged": forged, "says": says}

    def reasons(self, note: Floats, features: Sequence[str]) -> dict[str, Any]:
        """The questions that one note meets, and the reference notes that end where it does."""
        node, steps = 0, []
        while self.left[node] != node:
            feature, value = features[self.feature[node]], float(note[self.feature[node]])
            threshold = float(self.threshold[node])
            below = value <= threshold
            digits = next((n for n in range(6, 17) if f"{value:.{n}g}" != f"{threshold:.{n}g}"), 6)
            relation = "at most" if below else "above"
            text = f"{feature} is {value:.{digits}g}, which is {relation} {threshold:.{digits}g}"
            steps.append(
                {"node": node, "feature": feature, "value": value, "threshold": threshold, "text": text}
            )
            node = int(self.left[node] if below else self.right[node])
        return {"steps": steps, "leaf": node, **self._tally(node)}

    def drawing(self, features: Sequence[str]) -> list[dict[str, Any]]:
        """The nodes, root first. Leaves stand at x = 0, 1, 2, ... and a question midway above its answers."""
        leaf = self.left == self.right
        x = np.cumsum(leaf) - 1.0
        for node in np.flatnonzero(~leaf)[::-1]:
            x[node] = (x[self.left[node]] + x[self.right[node]]) / 2
        nodes = [
            {"node": node, "x": float(x[node]), "depth": int(level), "question": None, **self._tally(node)}
            for node, level in enumerate(self._levels())
        ]
        for node in np.flatnonzero(~leaf):
            feature, threshold = features[self.feature[node]], float(self.threshold[node])
            nodes[node] |= {
                "question": f"Is {feature} at most {threshold:.6g}?",
                "feature": feature,
                "threshold": threshold,
                "yes": int(self.left[node]),
                "no": int(self.right[node]),
            }
        return nodes
