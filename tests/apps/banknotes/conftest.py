import pytest

from apps.cases.services import open_case
from intaglio import banknotes
from tests.world import api

FITTED = {}


@pytest.fixture
def fitted_once(monkeypatch):
    """Most tests import the same made-up set, and fitting it takes longer than all else that they do."""
    fit = banknotes.fit

    def remembered(reference, cap, progress):
        key = reference.to_snapshot().sha256, cap
        if key not in FITTED:
            FITTED[key] = fit(reference, cap, progress)
        return FITTED[key]

    monkeypatch.setattr(banknotes, "fit", remembered)


@pytest.fixture
def client(world):
    return api(world.examiner)


@pytest.fixture
def case(world):
    """The start of the case's routes."""
    return f"cases/{world.case.pk}"


@pytest.fixture
def elsewhere(world):
    return open_case(world.outsider, title="Elsewhere")
