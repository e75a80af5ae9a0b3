import pytest

from apps.analyses import services as analyses
from apps.cases import services as cases
from apps.documents.services import add_picture, thumbnail
from tests.reporting import released_report
from tests.trial import trial_kind
from tests.world import SECRET, api, picture, work


@pytest.fixture
def full(world):
    """A case with a person, a file, a finished analysis and a released report."""
    with trial_kind():
        world.person = cases.add_person(world.officer, world.case, name=f"Ana {SECRET}", category="suspect")
        api(world.officer).post(f"/api/people/{world.person.pk}/edit/", {"notes": f"Said {SECRET}-interview"})
        world.document = add_picture(world.officer, world.exhibit, picture(name=f"../=1+1 {SECRET}.png"))
        thumbnail(world.officer, world.document)
        inputs = {"sample": {"values": [1, 2]}}
        world.analysis = analyses.start(
            world.examiner, "trial.mean", world.exhibit, title=SECRET, inputs=inputs
        )
        work()
        api(world.examiner).get(f"/api/analyses/{world.analysis.pk}/picture/bars/")
        world.report = released_report(world, [f"analysis-{world.analysis.pk}"])
        yield world
