"""Destroying a case and all that was derived from it. What stays is a tombstone, and a trail that still verifies."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models.deletion import Collector
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.analyses.showing import pictures_source
from apps.audit.models import Details
from apps.audit.trail import audited, forget_details_of, record
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case, CaseContent
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight import ledger
from apps.oversight.models import Erasure
from apps.portal.batches import in_batches
from apps.portal.parts import parts
from apps.portal.search import fold, is_searchable, search

FINISHED_WITHIN = timedelta(days=30)
UPGRADE_COPY = "before-upgrade-{}.sqlite3"


@audited()
def erase(erasure: Erasure) -> None:
    case = erasure.case
    started = timezone.now()
    for part in parts(BeforeErasure):
        part.erase(case)

    doomed = Collector(DEFAULT_DB_ALIAS, force_collection=True)  # Or Django would delete some rows unseen.
    for model in apps.get_models():
        if issubclass(model, CaseContent):
            doomed.collect(list(model.objects.filter(**{model.case_path: case})))
    rows: list[Any] = [row for group in doomed.data.values() for row in group]
    hashes = set(_files_of(doomed))
    texts = [row.searched for row in [case, *rows] if is_searchable(type(row))]
    names = {word for person in case.people.all() for word in person.searched.split() if len(word) > 2}
    pictures = [pictures_source(row) for row in rows if isinstance(row, Analysis)]
    doomed.delete()

    case.title, case.state = _("Erased"), Case.State.ERASED
    case.reference = case.reference_key = case.summary = case.legal_hold = ""
    case.save()

    for file in _unused(hashes):
        files.erase(file)
    erased = StoredFile.objects.filter(erased_at__gte=started)
    # Pictures of other cases' analyses may have been drawn from a snapshot that is now retired.
    pictures += map(pictures_source, Analysis.objects.filter(inputs__file__in=erased).only("requested_at"))
    erasure.erased_files = sorted(erased.values_list("pk", flat=True))
    erasure.erased_searches = _searches_for(texts, names)
    erasure.save()

    forget_details_of(case.pk)
    for batch in in_batches(erasure.erased_searches):
        Details.objects.filter(pk__in=batch).delete()
    record(erasure.decided_by, "erased", erasure, ground=erasure.ground, files=erasure.erased_files)
    for source in pictures:  # Now too, since after a crash nothing would name them.
        files.erase_derived(source)
    transaction.on_commit(partial(_clear_traces, erasure, pictures))


def finish_erasures() -> None:
    """Files go after the commit, and the note in the ledger after them. Repeat both where a fault came between."""
    done = Erasure.objects.filter(state=Erasure.State.DONE, decided_at__gt=timezone.now() - FINISHED_WITHIN)
    for erasure in done.defer("erased_files", "erased_searches"):
        if not ledger.has_erasure(erasure.case_id):
            for sha256 in erasure.erased_files:
                files.destroy_if_erased(sha256)
            _clear_traces(erasure, [])


def erase_again() -> list[Case]:
    """After a restore, repeat each erasure in the ledger that the backup is too old to know of."""
    again = []
    for note in ledger.erasure_notes():
        # The time tells the erased case from a later one that was given its number after an earlier restore.
        known = Case.objects.filter(pk=note["case"], opened_at=datetime.fromisoformat(note["opened_at"]))
        if case := known.exclude(state=Case.State.ERASED).first():
            with audited():
                case.erasures.exclude(state=Erasure.State.REFUSED).delete()
                requested_by, decided_by = (
                    User.objects.filter(username=name).first() for name in note["people"]
                )
                requested_by = requested_by or case.owner
                decided = {
                    "decided_by": None if decided_by == requested_by else decided_by,
                    "decided_at": note["decided_at"],
                }
                erase(
                    case.erasures.create(
                        ground=note["ground"], state=Erasure.State.DONE, requested_by=requested_by, **decided
                    )
                )
            again.append(case)
    return again


def _files_of(doomed: Collector) -> Iterator[str]:
    for model, field in files.pointers():
        for batch in in_batches(row.pk for row in doomed.data.get(model, ())):
            yield from filter(None, model._base_manager.filter(pk__in=batch).values_list(field, flat=True))


def _unused(hashes: set[str]) -> Iterator[StoredFile]:
    """Of these files, those that no other case and no reference material points at."""
    for batch in in_batches(sorted(hashes)):
        held = StoredFile.objects.filter(pk__in=batch, erased_at=None)
        list(held.select_for_update())  # First the lock, so that the next query sees whoever held it before.
        yield from held.exclude(files.is_used())


def _searches_for(texts: list[str], names: set[str]) -> list[int]:
    """Searches that named one of the case's people, or that found something in it and in nothing that is left."""
    searchable = [model for model in apps.get_models() if is_searchable(model)]

    @cache
    def reveals(terms: str) -> bool:
        words = fold(terms).split()
        if names.intersection(words):
            return True
        found = bool(words) and any(all(word in text for word in words) for text in texts)
        return found and not any(search(model._default_manager.all(), terms).exists() for model in searchable)

    searches = Details.objects.filter(entry__act="searched", entry__case_id=None).values_list("pk", "text")
    return [
        number
        for number, text in searches.iterator()
        if any(
            reveals(terms)
            for name, terms in json.loads(text).items()
            if name != "part" and isinstance(terms, str)
        )
    ]


def _clear_traces(erasure: Erasure, pictures: list[str]) -> None:
    for source in pictures:
        files.erase_derived(source)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:  # The write-ahead log still holds the old pages.
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for copy in settings.DATA.glob(
        UPGRADE_COPY.format("*")
    ):  # Its tables are another release's, so it goes whole.
        copy.unlink(missing_ok=True)
    ledger.note_erasure(  # Last, since it says that nothing is left to do.
        {
            "case": erasure.case_id,
            "opened_at": erasure.case.opened_at.isoformat(),
            "ground": erasure.ground,
            "people": [
                person.username if person else "" for person in (erasure.requested_by, erasure.decided_by)
            ],
            "decided_at": str(erasure.decided_at),
        }
    )
