"""Checking a whole installation: every file against its hash, and the audit chain against its head."""

import hashlib
from collections.abc import Iterator

from django.core.files.storage import default_storage

from apps.audit.models import Entry
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight.ledger import Head, is_in_trail, kept_head
from apps.oversight.models import Erasure
from intaglio import chain
from intaglio.progress import Progress, portion, silent

CHUNK = 5000


def faults(head: Head | None = None, progress: Progress = silent) -> Iterator[str]:
    """`head` is one noted earlier and kept apart, where whoever runs the server cannot reach it."""
    yield from _file_faults(portion(progress, 0, 0.5))
    yield from _chain_faults(portion(progress, 0.5, 1))
    kept = kept_head()
    if kept is None and Entry.objects.exists():
        yield "The file store holds no head of the audit trail, so a cut-off tail cannot be ruled out."
    for number, digest in filter(None, [kept, head]):
        if not is_in_trail((number, digest)):
            yield f"Audit entry {number}, the recorded head, is gone or different: the trail was cut off or rewritten."


def _file_faults(progress: Progress) -> Iterator[str]:
    total = StoredFile.objects.count()
    for index, file in enumerate(StoredFile.objects.iterator(CHUNK)):
        progress(index / max(total, index + 1), "Checking files")
        try:
            with default_storage.open(file.path) as stream:
                digest = hashlib.sha256()
                for chunk in stream.chunks():
                    digest.update(chunk)
        except FileNotFoundError:
            if files.is_wanted(file):
                yield f"File {file} is missing."
            continue
        if file.erased_at:
            yield f"File {file} was erased, but its bytes are still there."
        elif digest.hexdigest() != file.sha256:
            yield f"File {file} does not match its hash."


def _chain_faults(progress: Progress) -> Iterator[str]:
    erasures = list(Erasure.objects.filter(state=Erasure.State.DONE).values_list("case", "erased_searches"))
    erased_cases = {case for case, _ in erasures}
    erased_searches = {number for _, numbers in erasures for number in numbers}
    last = Entry.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
    number, previous = 0, chain.GENESIS
    for entry in Entry.objects.filter(pk__lte=last).select_related("details").order_by("pk").iterator(CHUNK):
        progress(entry.pk / last, "Checking the audit trail")
        if entry.pk != number + 1:
            yield f"Audit entries {number + 1} to {entry.pk - 1} are missing."
        elif chain.link(previous, entry.chained_fields()) != entry.hash:
            yield f"Audit entry {entry.pk} does not match its hash."
        if details := getattr(entry, "details", None):
            if details.digest() != entry.details_digest:
                yield f"The details of audit entry {entry.pk} were changed."
        elif entry.details_digest and entry.case_id not in erased_cases and entry.pk not in erased_searches:
            yield f"The details of audit entry {entry.pk} are gone, and no erasure accounts for it."
        number, previous = entry.pk, entry.hash
