"""Getting each analysis run exactly once, whatever happens to messages and workers."""

import logging
import time
import uuid
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.analyses.findings import kind_of
from apps.analyses.models import Analysis
from apps.audit.trail import audited, record
from intaglio.errors import BadInput
from intaglio.methods import compute, find_method
from intaglio.progress import Progress

MOST_ATTEMPTS = 3
NUDGE_AGAIN = timedelta(seconds=30)
REPORT_EVERY = 0.5  # seconds
State = Analysis.State
log = logging.getLogger(__name__)


class ClaimLost(Exception):
    """The analysis was cancelled, or given to another worker."""


def nudge(analysis: Analysis) -> None:
    """Tell the workers, once the row is committed. If the message is lost, the sweeper sends another."""
    Analysis.objects.filter(pk=analysis.pk, state=State.QUEUED).update(
        lease_until=timezone.now() + NUDGE_AGAIN
    )
    send("analyses.run", analysis.pk, kind_of(analysis.method).queue)


def send(task: str, row_id: int, queue: str) -> None:
    def publish() -> None:
        current_app.send_task(task, [row_id], queue=queue, retry=False, ignore_result=True)

    transaction.on_commit(publish, robust=True)


def run(analysis_id: int) -> None:
    """Claim the analysis and compute it. A second delivery finds nothing to claim."""
    claim = uuid.uuid4()
    waiting = Analysis.objects.filter(pk=analysis_id, state=State.QUEUED)
    if not waiting.update(state=State.RUNNING, claim=claim, attempts=F("attempts") + 1, lease_until=_lease()):
        return
    held = Analysis.objects.filter(pk=analysis_id, claim=claim)
    analysis = Analysis.objects.get(pk=analysis_id)
    try:
        method = find_method(analysis.method)
        result = compute(method, analysis.snapshots(), analysis.parameters, _progress(held))
        _end(
            held,
            State.DONE,
            result=result,
            progress=1,
            method_version=method.version,
            release=version("intaglio"),
        )
    except ClaimLost:
        pass
    except BadInput as error:
        _end(held, State.FAILED, failure=str(error))
    except OperationalError, InterfaceError, OSError:
        log.exception(
            "Analysis %d lost its database or file store; the sweeper will queue it again", analysis_id
        )
    except Exception:
        log.exception("Analysis %d failed", analysis_id)
        _end(
            held,
            State.FAILED,
            failure=_("A fault in Intaglio stopped it. An administrator can find it in the log."),
        )


def sweep() -> None:
    """Queue again what a dead worker held, and repeat nudges that came to nothing."""
    overdue = Analysis.objects.filter(state__in=(State.QUEUED, State.RUNNING), lease_until__lt=timezone.now())
    for analysis in overdue.only("state", "attempts", "method", "claim"):
        unchanged = overdue.filter(pk=analysis.pk, claim=analysis.claim)
        if analysis.attempts >= MOST_ATTEMPTS:
            reason = _("It was interrupted %(count)d times. The worker may be short of memory or storage.")
            _end(unchanged, State.FAILED, failure=reason % {"count": MOST_ATTEMPTS})
        elif unchanged.update(state=State.QUEUED, claim=None):
            nudge(analysis)


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def _progress(held: QuerySet[Analysis]) -> Progress:
    last = time.monotonic()

    def report(done: float, step: str) -> None:
        nonlocal last
        if time.monotonic() - last >= REPORT_EVERY:
            if not held.update(progress=min(max(done, 0), 1), step=step[:200], lease_until=_lease()):
                raise ClaimLost
            last = time.monotonic()

    return report


@audited()
def _end(held: QuerySet[Analysis], state: str, **values: Any) -> None:
    analysis = held.select_for_update().first()
    if analysis is None:
        return
    held.update(state=state, claim=None, step="", finished_at=timezone.now(), **values)
    analysis.refresh_from_db()
    on_done = kind_of(analysis.method).on_done
    if state == State.DONE and on_done and not analysis.repeats_id:
        on_done(analysis)
    record(None, "finished" if state == State.DONE else "failed", analysis)
