"""Starting, cancelling and repeating analyses."""

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import queue
from apps.analyses.models import Analysis, FrozenInput
from apps.audit.trail import audited, record
from apps.documents import files
from apps.documents.models import StoredFile
from apps.gate import Gated
from intaglio.errors import BadInput
from intaglio.snapshots import pack

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Arrays = Mapping[str, "ArrayLike"]
State = Analysis.State


def freeze(arrays: Arrays) -> StoredFile:
    """Store a snapshot. One that several cases share holds codes and features, never names or pictures."""
    return files.store(pack(arrays), "application/x-npz")


def is_frozen_from(analysis: Analysis, name: str, arrays: Arrays) -> bool:
    return analysis.input_hashes.get(name) == hashlib.sha256(pack(arrays)).hexdigest()


def start(
    user: User | None,
    method: str,
    subject: Gated,
    *,
    title: str,
    inputs: Mapping[str, Arrays | StoredFile],
    parameters: Mapping[str, Any] | None = None,
    reason: str = "",
    repeats: Analysis | None = None,
) -> Analysis:
    """Queue `method`. The analysis belongs to the case of `subject`, or to the whole force if that has none."""
    frozen = {
        name: given if isinstance(given, StoredFile) else freeze(given) for name, given in inputs.items()
    }
    if any(file.erased_at for file in frozen.values()):
        raise BadInput(_("This cannot be computed: some of its input has been erased."))
    with audited():
        analysis = Analysis.objects.create(
            case_id=subject.scope().case_id,
            title=title[:300],
            subject_type=subject._meta.label_lower,
            subject_id=subject.pk,
            method=method,
            parameters=dict(parameters or {}),
            reason=reason,
            repeats=repeats,
            requested_by=user,
        )
        FrozenInput.objects.bulk_create(
            FrozenInput(analysis=analysis, name=name, file=file) for name, file in frozen.items()
        )
        queue.nudge(analysis)
        record(user, "started", analysis, method=method, reason=reason)
    return analysis


def repeat(user: User, analysis: Analysis) -> Analysis:
    """Compute the same frozen inputs again, as a new record."""
    if analysis.state != State.DONE:
        raise BadInput(_("Only a finished analysis can be computed again."))
    inputs = {frozen.name: frozen.file for frozen in analysis.inputs.select_related("file")}
    return start(
        user,
        analysis.method,
        analysis.parent or analysis,
        title=analysis.title,
        inputs=inputs,
        parameters=analysis.parameters,
        reason=analysis.reason,
        repeats=analysis,
    )


@audited()
def cancel(user: User, analysis: Analysis) -> None:
    pending = Analysis.objects.filter(pk=analysis.pk, state__in=(State.QUEUED, State.RUNNING))
    if not pending.update(state=State.CANCELLED, claim=None, finished_at=timezone.now()):
        raise BadInput(_("This analysis has already ended."))
    analysis.refresh_from_db()
    record(user, "cancelled", analysis)


@audited()
def retry(user: User, analysis: Analysis) -> None:
    ended = Analysis.objects.filter(pk=analysis.pk, state__in=(State.FAILED, State.CANCELLED))
    if not ended.update(state=State.QUEUED, attempts=0, progress=0, step="", failure="", finished_at=None):
        raise BadInput(_("Only a failed or cancelled analysis can be tried again."))
    record(user, "tried again", analysis, failure=analysis.failure)
    analysis.refresh_from_db()
    queue.nudge(analysis)
