from types import SimpleNamespace

import pytest

from apps.cases.services import open_case
from apps.loops.services import backgrounds
from intaglio import loops
from tests.apps.loops import invented
from tests.world import SECRET


@pytest.fixture
def collection(world):
    """Ten enrolled writers of a case that our examiner cannot open, and their background."""
    case = open_case(world.outsider, title=f"Volunteers {SECRET}")
    writers = [
        invented.writer(world.outsider, case, invented.crops(hand), name=f"Other{SECRET}", enrolled=True)
        for hand in range(10)
    ]
    background = backgrounds.build(world.examiner, name="Volunteers")
    invented.weigh()
    background.refresh_from_db()
    return SimpleNamespace(case=case, writers=writers, background=background)


@pytest.fixture
def background(world):
    """The same ten hands as `collection`, at a fraction of its cost: they are measured once, and imported."""
    table = invented.table(invented.measured_rows())
    return backgrounds.import_table(
        world.examiner, name="Volunteers", table=table, procedure=loops.Procedure().name, unit="mm"
    )
