import pytest

from tests import servers


@pytest.fixture
def postgresql():
    if "PostgreSQL" in servers.missing_programs():
        pytest.skip("PostgreSQL is not installed")
    with servers.postgresql("fsync=off") as server:
        yield server
