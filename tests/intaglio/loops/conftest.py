"""Made-up writers, and shapes drawn with a round pen."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from intaglio.loops import Loop, LoopSet

SPREAD = np.array([0.2, 0.008, 0.008, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02])


@pytest.fixture(scope="session")
def invent():
    def loops(writers=12, pages=4, per_page=6, letters="o", seed=0, between=1.0):
        random = np.random.default_rng(seed)
        rows = []
        for writer in range(writers):
            habits = {letter: random.normal(0, between * SPREAD) for letter in letters}
            for page in range(pages):
                day = random.normal(0, 0.2 * SPREAD)
                for number in range(per_page):
                    letter = letters[number % len(letters)]
                    x = random.normal(habits[letter] + day, SPREAD)
                    a, b = [0.56, *x[1::2]], [0, *x[2::2]]
                    rows.append(
                        Loop(str(len(rows)), f"w{writer}", f"p{page}", letter, 3 * np.exp(x[0]), a, b)
                    )
        return LoopSet.of(rows, "made up", "mm")

    return loops


@pytest.fixture(scope="session")
def draw():
    def picture(*curves, radius=40, pen=5, grey=False, offset=(0.3, 0.2)):
        """Curves are complex numbers with y upwards, in units of `radius` pixels."""
        points = np.concatenate(curves) * radius
        half = int(np.abs(points).max() + pen + 4)
        y, x = np.mgrid[half : -half - 1 : -1, -half : half + 1]
        tree = KDTree(np.column_stack([points.real, points.imag]) + offset)
        distance = tree.query(np.stack([x, y], axis=-1), distance_upper_bound=pen + 1)[0]
        ink = np.clip(pen / 2 + 0.5 - distance, 0, 1) if grey else distance <= pen / 2
        return (255 - 255 * ink).astype(np.uint8)

    return picture
