from apps.analyses.demonstration import Demonstration
from apps.analyses.findings import offers_in
from apps.analyses.models import Analysis
from apps.fingerprints import demo
from apps.fingerprints.models import PrintSet, PrintValidation
from apps.fingerprints.showing import pages as showing
from tests.world import pages, work


def test_demonstration_starts_with_a_confirmed_finding_and_shows_each_verdict_and_flag(world, settings):
    settings.DEMONSTRATION = True
    people = Demonstration(
        world.officer, world.examiner, world.supervisor, world.administrator, world.outsider
    )
    demo.populate(people)
    (offer,) = offers_in(people.made["fingerprints.case"])
    assert offer.build().conclusion == "The examiner finds alteration in: Left thumb (Central rotation)."
    work()
    assert set(Analysis.objects.values_list("state", flat=True)) == {"done"}
    sets = PrintSet.objects.filter(exhibit__case=people.made["fingerprints.case"]).order_by("pk")
    first, second, single, blank = (showing.results(world.examiner, one) for one in sets)
    assert "appear altered: Right thumb, Right middle finger. Two prints each fit" in first["answer"]
    assert second["answer"].endswith("appear to be swapped. The model could not screen: Left little finger.")
    assert single["answer"].startswith("Appears altered")
    assert blank["answer"].startswith("Not screened.")
    assert PrintValidation.objects.get().subjects == demo.VOLUNTEERS
    assert all(pages(world.examiner).get(one.get_absolute_url()).status_code == 200 for one in sets)
