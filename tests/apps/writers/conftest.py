import pytest

from apps.cases.services import open_case
from apps.writers.services import intake
from tests.handwriting import add_writer
from tests.world import SECRET


@pytest.fixture
def writer(world):
    return intake.add_writer(world.examiner, world.case, kind="known")


@pytest.fixture
def questioned(world):
    """Written by invented writer 2."""
    return add_writer(world.examiner, world.case, 2, kind="unknown", seeds=(9,))


@pytest.fixture
def enrolled(world):
    """Invented writers 1 to 3 by number, each in a case of the outsider's."""
    return {
        hand: add_writer(
            world.outsider,
            open_case(world.outsider, title=SECRET),
            hand,
            name=f"{SECRET} abroad",
            enrolled=True,
        )
        for hand in (1, 2, 3)
    }
