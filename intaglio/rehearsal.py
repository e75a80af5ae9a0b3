"""Tiny runs that load each field's libraries and compile its kernels, for a process with nothing else to do.

Numba keeps what it compiles on disk, so `python -m intaglio.rehearsal` spares every later process that wait.
"""

from collections.abc import Callable
from importlib import import_module

import numpy as np

from intaglio import fingerprints, handwriting, lattice, loops

_CELLS = np.eye(8, dtype=np.int8)
_RING = np.where(abs(np.hypot(*np.mgrid[-20:21, -20:21]) - 14) < 2, 0, 255).astype(np.uint8)


def _concepts() -> None:
    concepts = lattice.mixed_concepts(_CELLS)
    concepts.edges()
    next(concepts.extents())


def _ranking() -> None:
    handwriting.describe(_RING)
    handwriting.VoteGallery.build([_RING], ["w"], ["o"]).rank([_RING], ["o"])


def _ratio() -> None:
    features = np.random.default_rng(0).normal(size=(8, 2))
    loops.ln_likelihood_ratio(features[:2], features[2:4], *loops.model_parameters(features, [0, 1] * 4))


def _banknotes() -> None:
    for library in ("sklearn.ensemble", "sklearn.metrics", "scipy.cluster.hierarchy"):
        import_module(library)


REHEARSALS: list[tuple[str, Callable[[], object]]] = [
    ("lattice", lambda: lattice.fit_series(_CELLS)),
    ("handwriting", _ranking),
    ("loops", _ratio),
    ("lattice", _concepts),
    ("lattice", lambda: lattice.canonical_basis(_CELLS)),
    ("loops", lambda: loops.measure_loops(_RING)),
    ("fingerprints", lambda: fingerprints.shipped_model()),
    ("banknotes", _banknotes),
]
"""With their fields, and in the order in which the demonstration needs them. None takes over a few seconds."""

if __name__ == "__main__":
    for _, rehearse in REHEARSALS:
        rehearse()
