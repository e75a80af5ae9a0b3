import pytest

from apps.analyses import services as analyses
from apps.analyses.models import Analysis, snapshot_of
from apps.documents import files
from apps.loops.models import Background
from apps.loops.services import backgrounds, measuring, ratios, sets
from apps.writers.services.intake import withdraw
from apps.writers.services.ready_cut import add_crops
from intaglio import loops
from intaglio.errors import BadInput
from tests.apps.loops import invented
from tests.world import SECRET, api, body, pages, work


def test_a_background_is_frozen_and_a_change_is_a_new_version(world, collection):
    first = collection.background
    assert (first.state, first.version, first.contents) == (
        "ready",
        1,
        [{"character": "o", "writers": 10, "loops": 50}],
    )
    frozen = files.read(first.file)
    assert SECRET.encode("utf-32-le") not in frozen
    sets.leave_out(world.outsider, collection.writers[0].loop_sets.get().loops.first(), reason="Smudged")
    withdraw(world.outsider, collection.writers[1])
    invented.writer(
        world.outsider, collection.case, invented.crops(20), enrolled=True, disguise_suspected=True
    )
    invented.writer(world.outsider, collection.case, invented.crops(21), enrolled=True, dpi=None)
    add_crops(
        world.outsider,
        collection.writers[2],
        files=invented.crops(22, 1),
        character="o",
        dpi=400,
        disguise_suspected=True,
    )
    second = api(world.examiner).post("/api/backgrounds/build/", {"name": "Volunteers"}).json()
    invented.weigh()
    second = Background.objects.get(pk=second["id"])
    assert (second.version, second.writer_count, second.loop_count) == (2, 9, 44)
    assert files.read(Background.objects.get(version=1).file) == frozen
    # The crops stay in the writers' own case.
    assert set(Analysis.objects.filter(method="loops.measure").values_list("case", flat=True)) == {
        collection.case.pk
    }


def test_building_shows_progress_and_goes_on_after_a_cancelled_measurement(world):
    for hand in range(8):
        with pytest.raises(BadInput, match=f"only {hand} enrolled"):
            backgrounds.build(world.examiner, name="Ours")
        invented.writer(world.examiner, world.case, invented.crops(hand, 4), enrolled=True)
    background, client = backgrounds.build(world.examiner, name="Ours"), api(world.examiner)
    assert "0 of 8" in client.get(f"/api/backgrounds/{background.pk}/progress/").json()["step"]
    analyses.cancel(world.examiner, measuring.under_way(background.sets.values("pk")))
    assert "Go on" in pages(world.examiner).get(background.get_absolute_url()).text
    client.post(f"/api/backgrounds/{background.pk}/go-on/")
    cancel = f"/backgrounds/{background.pk}/cancel/"
    assert cancel in pages(world.examiner).get(background.get_absolute_url()).text
    pages(world.examiner).post(cancel)
    assert "was cancelled" in pages(world.examiner).get(background.get_absolute_url()).text
    work()
    assert background.sets.exclude(loops=None).count() == 1
    client.post(f"/api/backgrounds/{background.pk}/go-on/")
    work()
    assert "Too few writers to validate" in pages(world.examiner).get(background.get_absolute_url()).text


def test_an_imported_background_keeps_no_names(world):
    rows = [
        [name, f"{SECRET} {page}", *rest]
        for name, page, *rest in invented.table_rows(map(f"{SECRET} {{}}".format, range(9)))
    ]
    background = invented.imported_background(world.examiner, rows)
    kept = loops.LoopSet.from_snapshot(snapshot_of(background.file))
    assert (len(set(kept.writers)), len(set(kept.pages))) == (9, 3)
    assert SECRET.lower() not in repr([list(kept), background.codes]).lower()
    assert background.code_for(f"{SECRET.upper()}  3") == kept.writers[36]


def test_each_background_gets_a_validation_report(world):
    background = invented.imported_background(world.examiner, invented.table_rows(range(16)))
    work()
    validation = Analysis.of(background).get()
    assert 0 <= validation.result["cllr_min"] <= validation.result["cllr"] < 0.5
    page = pages(world.supervisor).get(background.get_absolute_url()).text
    assert f"Cllr of {validation.result['cllr']:.2f}" in page
    assert "Rates of misleading evidence" in page
    client = api(world.examiner)
    for name in ("tippett", "calibration", "cross-entropy"):
        assert b"<svg" in body(client.get(f"/api/analyses/{validation.pk}/picture/{name}/"))
    other = client.post(
        f"/api/backgrounds/{background.pk}/validate/", {"questioned_loops": 2, "nw": 50}
    ).json()
    assert other["parameters"] == {"reference_loops": 40, "questioned_loops": 2, "nw": 50}

    one, two = (invented.imported_set(world, writer=name) for name in "12")
    ratio = ratios.of_sets(world.examiner, world.case, questioned=one, reference=two)
    invented.weigh()
    assert (
        f"Cllr was {validation.result['cllr']:.2f}"
        in pages(world.examiner).get(ratio.get_absolute_url()).text
    )
