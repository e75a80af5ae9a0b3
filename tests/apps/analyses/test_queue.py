import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.analyses import health, queue, services
from apps.analyses.models import Analysis
from intaglio.errors import BadInput
from tests.trial import mean, trial_kind
from tests.world import api, body, pages, work


def start(world):
    return services.start(
        world.examiner, "trial.mean", world.exhibit, title="Mean", inputs={"sample": {"values": [1, 2]}}
    )


def lapse():
    Analysis.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


@pytest.fixture(autouse=True)
def _report_every_step(monkeypatch):
    monkeypatch.setattr(queue, "REPORT_EVERY", 0)


def test_a_message_delivered_twice_gives_one_result(world):
    finished = []
    with trial_kind(on_done=finished.append):
        analysis = start(world)
        queue.run(analysis.pk)
        queue.run(analysis.pk)
        assert "The mean is 1.5." in pages(world.examiner).get(analysis.get_absolute_url()).text
        assert b"<svg" in body(api(world.examiner).get(f"/api/analyses/{analysis.pk}/picture/bars/"))
    [done] = finished
    assert (done.result, done.method_version, done.attempts, done.case) == ({"mean": 1.5}, 7, 1, world.case)


def test_a_repeat_uses_the_frozen_inputs_and_changes_nothing_else(world):
    finished = []
    with trial_kind(on_done=finished.append):
        first = start(world)
        work()
        first.refresh_from_db()
        second = services.repeat(world.examiner, first)
        work()
    second.refresh_from_db()
    assert (second.result, second.input_hashes, finished) == (first.result, first.input_hashes, [first])


def test_cancelling_stops_the_method_at_its_next_step(world):
    def cancelled_midway(inputs, parameters, progress):
        services.cancel(world.examiner, analysis)
        progress(0.5, "half")
        pytest.fail("The method went on")

    with trial_kind(cancelled_midway):
        analysis = start(world)
        work()
    assert Analysis.objects.get().state == "cancelled"
    with trial_kind():
        services.retry(world.examiner, analysis)
        work()
    assert Analysis.objects.get().result == {"mean": 1.5}


def test_a_worker_that_lost_its_lease_cannot_store_a_result(world):
    def overtaken(inputs, parameters, progress):
        lapse()
        queue.sweep()
        return {"mean": -1}

    with trial_kind(overtaken):
        queue.run(start(world).pk)
    assert Analysis.objects.get().state == "queued"
    with trial_kind():
        work()
    assert Analysis.objects.get().result == {"mean": 1.5}


def test_an_analysis_that_keeps_killing_its_worker_ends_as_a_stated_failure(world):
    def dies(inputs, parameters, progress):
        raise SystemExit

    with trial_kind(dies):
        analysis = start(world)
        for _ in range(queue.MOST_ATTEMPTS):
            with pytest.raises(SystemExit):
                queue.run(analysis.pk)
            queue.sweep()
            assert Analysis.objects.get().state == "running"
            lapse()
            queue.sweep()
    assert "interrupted 3 times" in Analysis.objects.get(state="failed").failure


@pytest.mark.parametrize(("gone", "state"), [("short", "queued"), ("long", "running")])
def test_on_one_machine_a_dead_workers_analysis_need_not_wait_for_its_lease(world, settings, gone, state):
    settings.REDIS_URL = ""
    with trial_kind(lambda *given: sys.exit()):
        with pytest.raises(SystemExit):
            queue.run(start(world).pk)
        health.forget_workers(gone)
        queue.sweep()
    assert Analysis.objects.get().state == state


def test_the_sweeper_sends_a_lost_message_again(world, django_capture_on_commit_callbacks):
    with trial_kind(mean):
        start(world)
        lapse()
        with django_capture_on_commit_callbacks() as messages:
            queue.sweep()
            queue.sweep()
    assert len(messages) == 1


def refuses(inputs, parameters, progress):
    raise BadInput("Add more loops.")


@pytest.mark.parametrize(
    ("run", "said"),
    [(refuses, "Add more loops."), (lambda *given: {"mean": float("nan")}, "A fault in Intaglio")],
)
def test_a_failure_is_stated_and_stores_no_number(world, run, said):
    with trial_kind(run):
        analysis = start(world)
        work()
        assert said in pages(world.examiner).get(analysis.get_absolute_url()).text
    assert Analysis.objects.get().result is None


def test_healthy_means_a_worker_on_each_queue(world, client):
    health.beat("one", ["short"])
    assert client.get("/healthz").status_code == 503
    health.beat("two", ["long"])
    assert client.get("/healthz").status_code == 200
