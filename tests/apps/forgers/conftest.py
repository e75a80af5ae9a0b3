import pytest

from tests.seizing import define


@pytest.fixture
def model(world):
    return define(world.examiner)
