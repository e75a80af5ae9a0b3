"""A disclosure is requested, approved by a supervisor, and put together by a worker."""

import logging
import tempfile
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.db import InterfaceError, OperationalError
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.analyses import queue
from apps.audit.trail import audited, record
from apps.cases.models import Standing
from apps.documents import files
from apps.gate import Right
from apps.oversight.bundling import write_bundle
from apps.oversight.models import Disclosure
from apps.portal.parts import Download
from apps.reports.models import Report
from intaglio.errors import BadInput

NUDGE_AGAIN = timedelta(minutes=2)
State = Disclosure.State
log = logging.getLogger(__name__)


def may_request(user: User, report: Report) -> bool:
    """Also in a closed case, which is when most disclosures are asked for."""
    works_on_it = report.case.memberships.filter(user=user, standing=Standing.MEMBER).exists()
    return (user.is_examiner and works_on_it) or report.case.permits(user, Right.SUPERVISE)


@audited()
def request_disclosure(user: User, report: Report, *, recipient: str, purpose: str) -> Disclosure:
    if not may_request(user, report):
        raise BadInput(_("An examiner or supervisor of the case asks for a disclosure."))
    if report.state != Report.State.RELEASED:
        raise BadInput(_("Only a released report can be disclosed."))
    disclosure = Disclosure.objects.create(
        case=report.case, report=report, recipient=recipient, purpose=purpose, requested_by=user
    )
    text = _("A disclosure in case %(number)s waits for approval.") % {"number": report.case.number}
    notify(report.case.supervisors(), text, disclosure, actor=user)
    record(user, "requested", disclosure, recipient=recipient, purpose=purpose)
    return disclosure


@audited()
def approve(user: User, disclosure: Disclosure, *, withheld: Sequence[str], withheld_because: str) -> None:
    if withheld and not withheld_because:
        raise BadInput(_("Say why items are withheld. The recipient gets a list of them, with the reason."))
    _decide(
        user, disclosure, State.QUEUED, withheld=list(withheld), withheld_because=withheld_because, failure=""
    )
    record(user, "approved", disclosure, recipient=disclosure.recipient, withheld=list(withheld))
    _nudge(disclosure.pk)


@audited()
def refuse(user: User, disclosure: Disclosure) -> None:
    _decide(user, disclosure, State.REFUSED)
    notify(
        [disclosure.requested_by], _("%(what)s was refused.") % {"what": disclosure}, disclosure, actor=user
    )
    record(user, "refused", disclosure)


@audited()
def cancel(user: User, disclosure: Disclosure) -> None:
    """Take the approval back, so that it can be decided anew."""
    queued = Disclosure.objects.filter(pk=disclosure.pk, state=State.QUEUED)
    if not queued.update(state=State.WAITING, decided_by=None, decided_at=None):
        raise BadInput(_("This bundle is not being put together."))
    disclosure.refresh_from_db()
    record(user, "cancelled", disclosure)


def build(disclosure_id: int) -> None:
    """Safe to run twice: only the first bundle is kept, and only under the approval that it was begun for."""
    disclosure = Disclosure.objects.filter(pk=disclosure_id, state=State.QUEUED).first()
    if disclosure is None:
        return
    queued = Disclosure.objects.filter(pk=disclosure_id, state=State.QUEUED, decided_at=disclosure.decided_at)

    def go_on() -> None:
        if not queued.exists():
            raise queue.ClaimLost

    with tempfile.TemporaryFile() as stream:
        try:
            write_bundle(disclosure, stream, go_on)
        except queue.ClaimLost:
            return
        except BadInput as error:
            queued.update(state=State.FAILED, failure=str(error))
            return
        except OperationalError, InterfaceError, OSError:
            raise  # It is tried again until the outage ends.
        except Exception:
            log.exception("Disclosure %d failed", disclosure_id)
            failure = _("A fault in Intaglio stopped it. An administrator can find it in the log.")
            queued.update(state=State.FAILED, failure=failure)
            return
        stream.flush()
        bundle = files.store(File(stream), "application/zip")
    with audited():
        if queued.update(state=State.DONE, bundle=bundle):
            notify([disclosure.requested_by], _("%(what)s is ready.") % {"what": disclosure}, disclosure)
            record(None, "put together", disclosure, sha256=bundle.sha256)
        elif not Disclosure.objects.filter(bundle=bundle).exists():
            files.erase(bundle)  # It was cancelled meanwhile, or its case erased.


def nudge_overdue() -> None:
    overdue = Disclosure.objects.filter(state=State.QUEUED, nudged_at__lt=timezone.now() - NUDGE_AGAIN)
    for disclosure_id in overdue.values_list("pk", flat=True):
        _nudge(disclosure_id)


def download(user: User, disclosure: Disclosure) -> Download:
    if disclosure.bundle is None:
        raise BadInput(
            _("There is no bundle until a supervisor has approved it and it has been put together.")
        )
    record(user, "disclosed", disclosure, recipient=disclosure.recipient, purpose=disclosure.purpose)
    name = f"{disclosure.report.number}-disclosure-{disclosure.pk}.zip"
    return Download(files.open_file(disclosure.bundle), "application/zip", name)


def _decide(user: User, disclosure: Disclosure, state: str, **values: Any) -> None:
    undecided = Disclosure.objects.filter(pk=disclosure.pk, state__in=(State.WAITING, State.FAILED))
    if not undecided.update(state=state, decided_by=user, decided_at=timezone.now(), **values):
        raise BadInput(_("This disclosure has been decided already."))
    disclosure.refresh_from_db()


def _nudge(disclosure_id: int) -> None:
    Disclosure.objects.filter(pk=disclosure_id).update(nudged_at=timezone.now())
    queue.send("oversight.build_bundle", disclosure_id, "long")
