"""The finding for each suspect note, with what an examiner needs to explain it."""

from typing import Any

import numpy as np

from intaglio.banknotes.distances import Scaling, nearest
from intaglio.banknotes.model import REASONS, Model
from intaglio.banknotes.notes import Floats, Notes, ReferenceSet
from intaglio.banknotes.sampling import sample
from intaglio.errors import BadInput
from intaglio.progress import Progress, portion, silent

NEIGHBOURS = 5
EXPLAINED = 1_000
MAP_NOTES_PER_CLASS = 1_000


def _plane(reference: ReferenceSet) -> tuple[Scaling, Floats, list[float]]:
    """The first two principal axes of the standardised set, and the share of variance on each."""
    scaling = Scaling.fit(reference.values)
    z = scaling(reference.values)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(z.T, bias=True)))
    axes = np.pad(axes[:, ::-1], ((0, 0), (0, 1)))[:, :2]
    axes *= np.where(axes[np.abs(axes).argmax(axis=0), [0, 1]] < 0, -1, 1)
    return scaling, axes, (np.append(variances[::-1], 0)[:2] / (variances.sum() or 1)).tolist()


def reference_map(reference: ReferenceSet) -> dict[str, Any]:
    """Points [x, y] of each class, on the plane in which a finding gives its `position`."""
    scaling, axes, shares = _plane(reference)
    points = (scaling.unbounded(reference.values) @ axes).round(3)
    return {"variance_shares": shares} | {
        name: points[rows][sample(int(rows.sum()), MAP_NOTES_PER_CLASS)].tolist()
        for name, rows in reference.classes.items()
    }


def _percent_below(known: Floats, values: Floats) -> Floats:
    """Mid-rank percentiles of `values` in each column of `known`."""
    ranks = [
        np.searchsorted(column, asked, "left") + np.searchsorted(column, asked, "right")
        for column, asked in zip(np.sort(known.T), values.T, strict=True)
    ]
    return 50 * np.array(ranks, dtype=np.float64).T / len(known)


def _explanations(reference: ReferenceSet, model: Model, values: Floats) -> list[dict[str, Any]]:
    scaling, axes, _ = _plane(reference)
    z = scaling.unbounded(values)
    distances, neighbours = nearest(scaling.unbounded(reference.values), z, NEIGHBOURS)
    ranks = {name: _percent_below(reference.values[rows], values) for name, rows in reference.classes.items()}
    tree = model.tree
    return [
        {
            "position": (z[index] @ axes).tolist(),
            "place": [
                {"feature": feature, "value": float(note[column])}
                | {f"{name}_percentile": float(rank[index, column]) for name, rank in ranks.items()}
                for column, feature in enumerate(reference.features)
            ],
            "nearest": [
                {
                    "row": row,
                    "id": reference.name(row),
                    "forged": bool(reference.forged[row]),
                    "kind": reference.kinds[row] if reference.kinds else None,
                    "distance": distance,
                    "values": reference.values[row].tolist(),
                }
                for row, distance in zip(neighbours[index].tolist(), distances[index].tolist(), strict=True)
            ],
            "tree": tree.reasons(note, reference.features) if tree else None,
        }
        for index, note in enumerate(values)
    ]


def judge(
    reference: ReferenceSet, model: Model, notes: Notes, explain: int = EXPLAINED, progress: Progress = silent
) -> list[dict[str, Any]]:
    """A finding for each note. The first `explain` also get `position`, `place`, `nearest` and `tree`.

    `p_forged` is None where the set cannot support one: too few forgeries, a novel note, or a conflict.
    """
    if model.reference != reference.fingerprint:
        raise BadInput("The model was learned from another version of the reference set. Fit this one.")
    values = reference.comparable(notes)
    decided = model.decide(reference.values, reference.forged, values, portion(progress, 0, 0.8))
    progress(0.8, "Explaining the verdicts")
    chances = [None] * len(notes) if decided.p_forged is None else decided.p_forged.tolist()
    findings = [
        {
            "id": notes.name(row),
            "verdict": verdict,
            "p_forged": None if grounds in ("novel", "outvoted", "conflict") else chances[row],
            "novel": grounds == "novel",
            "grounds": grounds,
            "reason": REASONS[grounds],
            "remoteness": {name: float(distances[row]) for name, distances in decided.remoteness.items()},
        }
        for row, (verdict, grounds) in enumerate(
            zip(decided.verdicts.tolist(), decided.grounds.tolist(), strict=True)
        )
    ]
    if explain > 0:
        for finding, explanation in zip(
            findings, _explanations(reference, model, values[:explain]), strict=False
        ):
            finding |= explanation
    return findings
