import numpy as np
import pytest

from intaglio.banknotes import ReferenceSet, fit


@pytest.fixture(scope="session")
def made_up():
    """Builds a set of normal measurements, in which forgeries lie `gap` further along the first."""

    def build(genuine, forged, gap=8.0, width=3, seed=0, **fields):
        is_forged = np.arange(genuine + forged) >= genuine
        values = np.random.default_rng(seed).normal(size=(len(is_forged), width))
        values[:, 0] += gap * is_forged
        features = tuple(f"m{column}" for column in range(width))
        return ReferenceSet(features=features, values=values, forged=is_forged, **fields)

    return build


@pytest.fixture(scope="session")
def separated(made_up):
    reference = made_up(80, 60)
    return reference, fit(reference)
