from functools import cache

import pytest

from intaglio.fingerprints import made_up_print


@pytest.fixture(scope="session")
def made_up():
    """`made_up_print`, drawing each print once."""
    return cache(made_up_print)
