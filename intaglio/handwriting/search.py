"""One search: the ranked list with, for each candidate, the characters for and against."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput
from intaglio.handwriting.gallery import Gallery
from intaglio.handwriting.ranking import Ranker
from intaglio.handwriting.samples import Samples
from intaglio.handwriting.standing import Standing, judge
from intaglio.handwriting.vote import VoteGallery

METHODS: dict[str, type[Ranker]] = {"default": Gallery, "vote": VoteGallery}

NO_RULE = Standing("undecided", "The vote cannot tell whether the writer is absent. The default method can.")


def search(
    gallery: Ranker, questioned: Samples, top: int, eligible: NDArray[np.bool_] | None = None
) -> dict[str, Any]:
    """Rank the `eligible` ones of `gallery.writers`, and explain the first `top`. The result is JSON."""
    writers = np.arange(len(gallery.writers)) if eligible is None else np.flatnonzero(eligible)
    if not len(writers):
        raise BadInput("None of the chosen writers has known samples. Choose others, or cut their samples.")
    comparable = gallery.comparable(questioned)
    used = questioned[comparable]
    scores, weights = gallery.weigh(gallery.compare(used)[:, writers], used.characters)
    best = np.argsort(-scores, kind="stable")[:top]
    standing = judge(scores, len(used)) if isinstance(gallery, Gallery) else NO_RULE

    rows, _ = gallery.nearest(used, writers[best])
    nearest = np.where(rows < 0, np.array(None), gallery.known.ids[rows]).T.tolist()
    ids = used.ids.tolist()
    places: dict[str, list[int]] = {character: [] for character in np.unique(used.characters).tolist()}
    for place, character in enumerate(used.characters.tolist()):
        places[character].append(place)

    def evidence(column: int, partners: list[Any]) -> list[dict[str, Any]]:
        weighed = zip(weights[:, column].round(2).tolist(), places, strict=True)
        return [
            {
                "character": character,
                "speaks": "for" if weight > 0 else "against" if weight < 0 else "neither",
                "weight": weight,
                "pairs": [[ids[place], partners[place]] for place in places[character]],
            }
            for weight, character in sorted(weighed, reverse=True)
        ]

    return {
        "questioned_samples": len(used),
        "not_compared": questioned.ids[~comparable].tolist(),
        "known_writers": len(writers),
        "known_samples": int(gallery.sample_counts[writers].sum()),
        "standing": asdict(standing) | {"rates": [asdict(rates) for rates in standing.rates]},
        "candidates": [
            {
                "rank": int((scores >= scores[column]).sum()),
                "writer": gallery.writers[writers[column]].item(),
                "score": round(float(scores[column]), 4),
                "known_samples": int(gallery.sample_counts[writers[column]]),
                "characters": evidence(column, partners),
            }
            for column, partners in zip(best, nearest, strict=True)
        ],
    }
