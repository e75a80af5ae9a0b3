"""What the worker runs for handwriting. Every snapshot is laid out by `sample_arrays`.

The known samples come as any number of inputs named `known.<anything>`, so that a new sample rewrites one
small shard. Results do not depend on how the samples are spread over shards.
"""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np

from intaglio.errors import BadInput
from intaglio.handwriting.ranking import Ranker
from intaglio.handwriting.samples import Samples, among
from intaglio.handwriting.search import METHODS, search
from intaglio.handwriting.validation import match_curves, plan_rounds
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress, portion
from intaglio.snapshots import Snapshot

_loaded: dict[str, Snapshot] = {}
"""The shards of the last search by hash, so that the next one reads only those that changed."""


@method(version=1)
def identify(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Rank the known writers for the samples in the input `questioned`.

    Parameters, all optional:
      method            "default" or "vote"
      top               length of the list (10)
      characters        questioned characters to use: "all", "lower", "upper", "digits" or a list
      distinctive_only  use only the questioned samples that are flagged
      allograph         use only samples of this type, on both sides
      writers, documents, samples   lists of ids that limit the known side
      leave_out_own     the questioned samples' own writers are no candidates (true)
    """
    name = parameters.get("method", "default")
    if name not in METHODS:
        raise BadInput(f"Choose one of the methods {', '.join(METHODS)}.")
    top = _count(parameters, "top", 10)
    shards = _shards(inputs, progress)
    progress(0.5, "Enrolling the known writers")
    gallery = _gallery(METHODS[name], shards)
    progress(0.9, "Ranking")

    arrays = inputs["questioned"]
    questioned = gallery.read(arrays)
    chosen = among(questioned.characters, parameters.get("characters", "all"))
    if parameters.get("distinctive_only"):
        chosen &= arrays["distinctive"]
    limits = [
        np.isin(values, parameters[key])
        for key, values in (("documents", gallery.known.documents), ("samples", gallery.known.ids))
        if parameters.get(key) is not None
    ]
    if (allograph := parameters.get("allograph")) is not None:
        chosen &= arrays["allograph"] == allograph
        typed = [shard["id"][shard["allograph"] == allograph] for shard in shards if len(shard["id"])]
        limits.append(np.isin(gallery.known.ids, np.concatenate(typed)))
    if limits:
        gallery = gallery.limited_to(np.logical_and.reduce(limits))

    eligible = np.ones(len(gallery.writers), bool)
    if parameters.get("writers") is not None:
        eligible &= np.isin(gallery.writers, parameters["writers"])
    if parameters.get("leave_out_own", True):
        eligible &= ~np.isin(gallery.writers, questioned.writers)
    return {"method": name} | search(gallery, questioned[chosen], top, eligible)


@method(version=1)
def validate(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Draw cumulative match curves for both methods and each set of characters.

    Parameters, all optional: `questioned`, the most characters in a search (30); `ranks`, the length of a
    curve (20); `seed` (0).
    """
    questioned, ranks = _count(parameters, "questioned", 30), _count(parameters, "ranks", 20)
    shards = _shards(inputs, portion(progress, 0, 0.05))
    curves: list[dict[str, Any]] = []
    for index, (name, ranker) in enumerate(METHODS.items()):
        samples = _samples(ranker, shards)
        rounds = plan_rounds(samples, parameters.get("seed", 0))
        share = portion(progress, 0.05 + 0.475 * index, 0.525 + 0.475 * index)
        found = match_curves(ranker, samples, rounds, questioned, ranks, share)
        curves += [{"method": name} | asdict(curve) for curve in found]
    tried = samples.writers[[rows[0] for trial in rounds for rows in trial.queries]]
    return {
        "known_writers": len(np.unique(samples.writers)),
        "known_samples": len(samples),
        "writers_tried": len(np.unique(tried)),
        "curves": curves,
    }


def _count(parameters: Parameters, name: str, default: int) -> int:
    value = parameters.get(name, default)
    if not isinstance(value, int) or value < 1:
        raise BadInput(f"'{name}' must be a whole number, 1 or more.")
    return value


def _shards(inputs: Inputs, progress: Progress) -> tuple[Snapshot, ...]:
    global _loaded
    named = [inputs[name] for name in sorted(inputs) if name.partition(".")[0] == "known"]
    if not named:
        raise BadInput("There are no known samples yet. Cut some for a known writer first.")
    shards = {shard.sha256: _loaded.get(shard.sha256, shard) for shard in named}
    for index, shard in enumerate(shards.values()):
        if shard.sha256 not in _loaded:
            progress(0.5 * index / len(shards), "Reading the known samples")
            len(shard)
    if shards.keys() != _loaded.keys():
        _gallery.cache_clear()
    _loaded = shards
    return tuple(shards.values())


@lru_cache(maxsize=len(METHODS))
def _gallery(ranker: type[Ranker], shards: tuple[Snapshot, ...]) -> Ranker:
    return ranker(_samples(ranker, shards))


def _samples(ranker: type[Ranker], shards: tuple[Snapshot, ...]) -> Samples:
    """In the order of their ids, so that sums round alike however the shards are cut."""
    samples = Samples.join([ranker.read(shard) for shard in shards])
    return samples[np.argsort(samples.ids, kind="stable")]
