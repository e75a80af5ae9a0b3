"""Summary statistics, histograms, outliers and correlations of a reference set."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from intaglio.banknotes.distances import percentiles
from intaglio.banknotes.notes import Floats, ReferenceSet
from intaglio.errors import BadInput

BINS = 30
LISTED = 20


def check_cap(cap: float) -> None:
    if not 0 <= cap <= 25:
        raise BadInput(f"Values cannot be capped at percentile {cap:g}. Give 0 (no capping) to 25.")


@dataclass(frozen=True)
class Summary:
    """sd divides by n − 1; skewness and kurtosis are bias-corrected (G₁, G₂). None where undefined."""

    n: int
    mean: float
    sd: float | None
    skewness: float | None
    excess_kurtosis: float | None
    min: float
    p1: float
    p5: float
    p25: float
    median: float
    p75: float
    p95: float
    p99: float
    max: float

    @classmethod
    def of(cls, column: Floats) -> Self:
        n, mean = len(column), float(column.mean())
        sd = skewness = kurtosis = None
        if n > 1:
            sd = float(column.std(ddof=1)) if np.ptp(column) else 0.0
        if sd:
            z = (column - mean) / sd
            if n > 2:
                skewness = n / ((n - 1) * (n - 2)) * float((z**3).sum())
            if n > 3:
                kurtosis = (n * (n + 1) / (n - 1) * float((z**4).sum()) - 3 * (n - 1) ** 2) / (
                    (n - 2) * (n - 3)
                )
        ranks = percentiles(column, [0, 1, 5, 25, 50, 75, 95, 99, 100])
        return cls(n, mean, sd, skewness, kurtosis, *ranks.tolist())


def histogram(column: Floats, reference: ReferenceSet) -> dict[str, list[float]]:
    """Bin edges, and the counts of all notes and of each class on those same edges."""
    low, high = column.min(), column.max()
    room = 0 if high > low else max(0.5, abs(low) / 100)
    edges = np.linspace(low - room, high + room, min(BINS, int(np.sqrt(len(column))) + 1) + 1)
    parts = {"all": column} | {name: column[rows] for name, rows in reference.classes.items()}
    counts: dict[str, Any] = {name: np.histogram(x, edges)[0].tolist() for name, x in parts.items()}
    return {"edges": edges.tolist(), **counts}


def outliers(column: Floats, reference: ReferenceSet, cap: float) -> dict[str, Any]:
    """What capping at percentile `cap` and its mirror does, and the notes beyond Tukey's fences."""
    low, high, first, third = percentiles(column, [cap, 100 - cap, 25, 75]).tolist()
    fences = [first - 1.5 * (third - first), third + 1.5 * (third - first)]
    excess = np.maximum(fences[0] - column, column - fences[1])
    beyond = np.flatnonzero(excess > 0)
    return {
        "percentile": cap,
        "low": low,
        "high": high,
        "capped_low": int((column < low).sum()),
        "capped_high": int((column > high).sum()),
        "mean": float(np.clip(column, low, high).mean()),
        "fences": fences,
        "beyond_fences": len(beyond),
        "furthest": [
            {"id": reference.name(row), "value": float(column[row]), "forged": bool(reference.forged[row])}
            for row in beyond[np.argsort(-excess[beyond], kind="stable")[:LISTED]].tolist()
        ],
    }


def correlations(names: list[str], values: Floats) -> dict[str, dict[str, float | None]]:
    """Pearson's r for each pair of columns, or None if either is constant."""
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = (np.ptp(values, axis=0) > 0) & (lengths > 0)
    unit = centred / np.where(varies, lengths, 1)
    r = np.clip(unit.T @ unit, -1, 1)
    np.fill_diagonal(r, 1)
    return {
        first: {second: float(r[i, j]) if varies[i] and varies[j] else None for j, second in enumerate(names)}
        for i, first in enumerate(names)
    }
