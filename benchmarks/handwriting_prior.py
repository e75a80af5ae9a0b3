"""Fit `intaglio/handwriting/prior.npz` on the 249 NIST development writers.

Usage: python benchmarks/handwriting_prior.py DATA

Afterwards raise RECORD_VERSION and the versions of the handwriting analyses, and measure the rule for
standing out again.
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from handwriting_data import Handwriting, split_nist, with_other_pens
from numpy.typing import NDArray
from PIL import Image

from intaglio.handwriting.habits import Forms, Habits, deviations
from intaglio.handwriting.plda import between_scatter, expected_forms
from intaglio.handwriting.prior import PRIOR_FILE, SYMMETRIC, Matrix, Prior
from intaglio.handwriting.shape import SHAPE_BYTES, measures

CHANGED_PENS = 5000
"""Samples redrawn with another pen, for each of three ways of enlarging."""
HABIT_AXES = 40
HABIT_RIDGE = 100.0
POOL_IN_WITHIN, POOL_IN_BETWEEN, POOL_IN_PEN = 300.0, 60.0, 100.0


def measure(data: Handwriting) -> tuple[Matrix, NDArray[np.int64], Matrix]:
    """Return the measures of all samples, the rows that were redrawn, and the measures of those."""
    rows = np.random.default_rng(0).permutation(len(data.images))[: 3 * CHANGED_PENS]
    ways = (Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
    redrawn = [
        measures(image)
        for part, way in zip(np.split(rows, 3), ways, strict=True)
        for image in with_other_pens(data.images[part], part, int(way), way)
    ]
    return np.array([measures(image) for image in data.images]), rows, np.array(redrawn)


def leading_axes(vectors: Matrix, count: int) -> tuple[Matrix, Matrix]:
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return variances[::-1][:count], axes[:, ::-1][:, :count]


def blend(scatters: list[Any], weights: list[Any], pooled_weight: float) -> Matrix:
    """Shrink each character's covariance toward the pooled one, which comes last."""
    pooled = sum(scatters) / sum(weights)
    own = [(s + pooled_weight * pooled) / (w + pooled_weight) for s, w in zip(scatters, weights, strict=True)]
    return np.array([*own, pooled], np.float32)


def kinship_of(forms: list[Forms], writers: int) -> Matrix:
    """Two characters are akin as far as writers depart from their general habits alike in both."""
    habits = Habits(forms, [-1] * len(forms), np.zeros((0, 0), np.float32), writers)
    peculiar, trust = np.zeros((len(forms), writers, SHAPE_BYTES)), np.zeros((len(forms), writers))
    for row, form in enumerate(forms):
        peculiar[row, form.writers] = form.trust[:, None] * habits.peculiar(form)
        trust[row, form.writers] = form.trust
    kinship = np.maximum(np.tensordot(peculiar, peculiar, ([1, 2], [1, 2])) / (trust @ trust.T), 0) ** 2
    np.fill_diagonal(kinship, 0)
    return (kinship / (kinship.sum(axis=1, keepdims=True) + 1e-9)).astype(np.float32)


def fit(data: Handwriting, measured: Matrix, redrawn_rows: NDArray[np.int64], redrawn: Matrix) -> Prior:
    characters, character_of = np.unique(data.character, return_inverse=True)
    writers, writer_of = np.unique(data.writer, return_inverse=True)
    by_writer = np.argsort(writer_of, kind="stable")
    groups = [by_writer[character_of[by_writer] == row] for row in range(len(characters))]

    def forms_of(vectors: Matrix) -> list[Forms]:
        return [Forms.of(vectors[g], np.bincount(writer_of[g], minlength=len(writers))) for g in groups]

    centre = measured.mean(axis=0)
    means = np.array([measured[rows].mean(axis=0) for rows in groups] + [centre])
    away, redrawn_away = measured - means[character_of], redrawn - means[character_of[redrawn_rows]]
    _, axes = leading_axes(away, SHAPE_BYTES)
    forms, change = forms_of(away @ axes), (redrawn_away - away[redrawn_rows]) @ axes
    noise = sum(f.scatter for f in forms) / sum(f.freedom for f in forms) + change.T @ change / len(change)
    projection = axes @ np.linalg.inv(np.linalg.cholesky(noise)).T

    samples = deviations(away @ projection, np.zeros(1, np.float32))
    change = deviations(redrawn_away @ projection, np.zeros(1, np.float32)) - samples[redrawn_rows]
    changes = [change[character_of[redrawn_rows] == row] for row in range(len(characters))]
    forms = forms_of(samples)
    within = blend([form.scatter for form in forms], [form.freedom for form in forms], POOL_IN_WITHIN)

    kinship = kinship_of(forms, len(writers))
    habits = Habits(forms, range(len(forms)), kinship, len(writers))
    habit_weights = habits.regress(np.zeros((2 * SHAPE_BYTES, SHAPE_BYTES), np.float32), HABIT_RIDGE)
    habitual = [habits.predictors(row) @ habit_weights for row in range(len(forms))]
    variances, habit_axes = leading_axes(np.vstack(habitual), HABIT_AXES)
    habit_axes = habit_axes / np.sqrt(variances[0])

    unloaded = np.zeros((HABIT_AXES, SHAPE_BYTES), np.float32)
    scatters, loadings = [], []
    for row, form in enumerate(forms):
        expected, loading = expected_forms(form, habitual[row], habit_axes, unloaded)
        scatters.append(between_scatter(form, expected, within[row]))
        loadings.append(loading)
    between = blend(scatters, [form.trust.sum() for form in forms], POOL_IN_BETWEEN)
    overall = habits.overall()
    return Prior(
        centre=centre,
        projection=projection,
        habit_weights=habit_weights,
        habit_axes=habit_axes,
        general=between_scatter(overall, np.zeros_like(overall.means), within[-1] + between[-1])
        / overall.trust.sum(),
        characters=characters,
        kinship=kinship,
        means=(means - centre) @ projection,
        loadings=np.array([*loadings, unloaded]),
        within=within,
        between=between,
        pen=blend([part.T @ part for part in changes], [len(part) for part in changes], POOL_IN_PEN),
    )


def save(prior: Prior) -> None:
    arrays = asdict(prior)
    for name in (*SYMMETRIC, "loadings"):
        arrays[name] = (np.triu(arrays[name]) if name in SYMMETRIC else arrays[name]).astype(np.float16)
    np.savez_compressed(PRIOR_FILE, **arrays)


if __name__ == "__main__":
    development, _ = split_nist(Path(sys.argv[1]))
    save(fit(development, *measure(development)))
