import pytest

from tests.prints import accepted_model
from tests.world import api, work


@pytest.fixture
def model(world):
    return accepted_model(world)


@pytest.fixture
def send(world):
    """Post a form through the API, let the worker finish, and return the answer."""

    def send(path, user=world.examiner, status=200, **fields):
        response = api(user).post(f"/api/{path}/", fields, format="multipart")
        assert response.status_code == status, response.content
        work()
        return response.json()

    return send


@pytest.fixture
def results(world):
    return lambda print_set: api(world.examiner).get(f"/api/print-sets/{print_set['id']}/results/").json()
