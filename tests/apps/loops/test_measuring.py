import math
from xml.etree import ElementTree

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.analyses.models import Analysis
from apps.audit.models import Entry
from apps.loops.models import Loop
from apps.loops.services import measuring, sets
from apps.writers.services import intake, ready_cut, samples
from intaglio import loops
from intaglio.errors import BadInput
from tests.apps.loops.invented import crops, ring, weigh, writer
from tests.world import api, body, pages, picture


def measured(world, *pixels, options=None, **conditions):
    files = [picture(one, f"{number}.png") for number, one in enumerate(pixels)]
    own = writer(world.examiner, world.case, files, **conditions)
    loop_set = measuring.measure(world.examiner, own, **(options or {}))
    weigh()
    return loop_set


def test_a_loop_is_measured_in_millimetres_and_explained(world):
    own = writer(world.examiner, world.case, [picture(ring(20, 0.2, math.radians(60)))], dpi=254)
    client = api(world.examiner)
    made = client.post(f"/api/writers/{own.pk}/measure-loops/").json()
    weigh()
    [loop] = client.get(f"/api/loops/?loop_set={made['id']}").json()["results"]
    assert loop["size"] == pytest.approx(1.02 * math.pi * 2**2, rel=0.02)
    second = client.get(f"/api/loops/{loop['id']}/shape/").json()["harmonics"][1]
    assert (second["name"], round(second["phase_degrees"])) == ("elongation", 60)
    assert second["amplitude"] == pytest.approx(0.2 / math.sqrt(1.02 * math.pi), abs=0.005)
    drawn = ElementTree.fromstring(body(client.get(f"/api/loops/{loop['id']}/picture/")))
    assert [mark.tag.split("}")[1] for mark in drawn] == ["image", "polygon", "polygon"]
    assert "elongation" in pages(world.examiner).get(f"/loops/{loop['id']}/").text


def test_refusals_give_their_reasons_and_only_the_largest_of_several_counts(world):
    blot = np.where(np.hypot(*np.mgrid[-40:41, -40:41]) < 15, 0, 255).astype(np.uint8)
    loop_set = measured(world, ring(gap=0.4), blot, np.hstack([ring(12), ring(24)]))
    open_one, filled, larger, smaller = loop_set.current()
    assert [loop.state for loop in loop_set.current()] == ["refused", "refused", "used", "left_out"]
    assert larger.area == pytest.approx(4 * smaller.area, rel=0.05)
    client = pages(world.examiner)
    assert "open at the top" in client.get(open_one.get_absolute_url()).text
    assert "filled with ink" in client.get(loop_set.get_absolute_url()).text
    with pytest.raises(BadInput, match="could not be measured"):
        sets.take_in(world.examiner, filled, reason="Wanted")
    analysis = Analysis.objects.get()
    assert "measured in 1 of 3 crops" in client.get(analysis.get_absolute_url()).text
    assert len(ElementTree.fromstring(body(client.get(f"/api/analyses/{analysis.pk}/picture/crops-0/"))))


def test_decisions_are_recorded_and_outlast_measuring_more_harmonics(world):
    loop_set = measured(world, ring(gap=0.3), ring(22))
    gapped, whole = loop_set.current()
    client = api(world.examiner)
    assert client.post(f"/api/loops/{whole.pk}/close-gap/", {"pixels": 9, "reason": "x"}).status_code == 400
    assert client.post(f"/api/loops/{whole.pk}/leave-out/").status_code == 400
    client.post(f"/api/loops/{whole.pk}/leave-out/", {"reason": "A crease"})
    client.post(f"/api/loops/{gapped.pk}/close-gap/", {"pixels": 12, "reason": "The pen skipped"})
    weigh()
    measuring.measure(world.examiner, loop_set.writer, harmonics=6)
    weigh()
    assert [(loop.pk, loop.state, loop.reason, len(loop.a)) for loop in loop_set.current()] == [
        (gapped.pk, "used", "The pen skipped", 7),
        (whole.pk, "left_out", "A crease", 7),
    ]
    assert (
        Entry.objects.filter(subject_type="loops.loop", actor=world.examiner, case_id=world.case.pk).count()
        == 2
    )


def test_a_closed_curl_does_not_stand_in_for_the_letters_open_loop(world):
    loop_set = measured(world, np.minimum(ring(30, gap=0.25), np.roll(ring(8), 22, axis=0)))
    gapped, curl = loop_set.current()
    assert (gapped.is_open, curl.state) == (True, "left_out")
    measuring.close_gap(world.examiner, gapped, pixels=12, reason="The pen skipped")
    weigh()
    assert [(loop.pk, loop.state, loop.decided_by) for loop in loop_set.current()] == [
        (gapped.pk, "used", world.examiner),
        (curl.pk, "left_out", None),
    ]


def test_light_ink_measures_as_dark_ink_does(world):
    dark, light = measured(world, ring(20, 0.2)), measured(world, ~ring(20, 0.2), light_ink=True)
    assert light.loops.get().a == dark.loops.get().a


def test_only_new_samples_are_measured_and_removed_ones_stop_counting(world, monkeypatch):
    monkeypatch.setattr(measuring, "CROPS_AT_ONCE", 2)
    loop_set = measured(world, ring(18), ring(19), ring(20))
    samples.change_sample(world.examiner, loop_set.current()[0].sample, removed=True)
    ready_cut.add_crops(world.examiner, loop_set.writer, files=crops(1, 1), character="o", dpi=400)
    api(world.examiner).post(f"/api/loop-sets/{loop_set.pk}/measure-new/")
    weigh()
    assert [len(one.parameters["crops"]) for one in Analysis.objects.order_by("pk")] == [2, 1, 1]
    assert (loop_set.current().count(), Loop.objects.count()) == (3, 4)


def test_size_follows_the_stated_resolution_and_an_implausible_one_is_flagged(world):
    loop_set = measured(world, ring(20), dpi=None)
    page, client = loop_set.current()[0].sample.page, api(world.examiner)

    def summary():
        return client.get(f"/api/loop-sets/{loop_set.pk}/summary/").json()

    assert [one["id"] for one in summary()["unsized_pages"]] == [page.pk]
    assert "State the resolution" in pages(world.examiner).get(loop_set.get_absolute_url()).text
    assert loops.read_loops(body(client.get(f"/api/loop-sets/{loop_set.pk}/table/")), "a.tsv").unit == "px"
    intake.set_resolution(world.examiner, page, pixels=200, millimetres=10)
    assert (round(summary()["across"], 1), summary()["is_implausible"]) == (2, False)
    intake.set_resolution(world.examiner, page, dpi=25)
    assert summary()["is_implausible"]


@pytest.mark.parametrize("kind", ["tsv", "csv", "xlsx"])
def test_the_table_holds_the_used_loops_and_reads_back(world, kind):
    loop_set = measured(
        world, ring(18, 0.1), ring(22), options={"angles": 64, "harmonics": 3, "thinned": False}
    )
    used, unwanted = loop_set.current()
    sets.leave_out(world.examiner, unwanted, reason="Smudged")
    download = pages(world.examiner).get(f"/loop-sets/{loop_set.pk}/table/?kind={kind}")
    [loop] = back = loops.read_loops(body(download), f"loops.{kind}")
    assert (back.procedure, back.unit) == ("Intaglio centre line 1, 64 angles", "mm")
    assert (loop.writer, loop.area) == (loop_set.writer.code, pytest.approx(used.size))
    assert loop.a[1:] == pytest.approx(used.a[1:])


def test_the_page_of_a_set_needs_no_more_queries_for_more_loops(world):
    client, counts = pages(world.examiner), []
    for loop_set in [measured(world, *(ring(15 + n) for n in range(count))) for count in (1, 1, 8)]:
        with CaptureQueriesContext(connection) as queries:
            client.get(loop_set.get_absolute_url())
            client.get(f"/api/loops/?loop_set={loop_set.pk}")
        counts.append(len(queries))
    assert counts[1] == counts[2]
