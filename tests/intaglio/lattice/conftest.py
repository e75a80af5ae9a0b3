import numpy as np
import pytest


@pytest.fixture
def example():
    """Table 1 of doi:10.1002/cmm4.1124."""
    return np.array([[1, 0, 0, 1], [1, 1, 0, 0], [1, 0, 1, 1], [0, 1, 0, 1]], np.int8)
