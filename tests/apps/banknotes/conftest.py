import pytest

from apps.cases.services import open_case
from tests.world import api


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
