"""The reference collection as snapshots. A change marks one shard, and the next search freezes that one anew."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.analyses.models import Analysis
from apps.analyses.services import freeze
from apps.cases.models import Case
from apps.documents import files
from apps.documents.models import StoredFile
from apps.writers.models import COUNTED, Sample, Shard, ShardEdition, Writer
from apps.writers.services import crops
from intaglio import handwriting
from intaglio.errors import BadInput

SHARD_SAMPLES = 8192
MOST_LEFT_TO_A_SEARCH = 4
MOST_DESCRIBED_IN_A_SEARCH = 4000
_COLUMNS = {
    "ids": "pk",
    "writers": "writer",
    "documents": "page__writing",
    "characters": "character",
    "allographs": "allograph",
    "distinctive": "distinctive",
    "records": "features",
}


def note_change(writer_ids: Iterable[int], sample_ids: Iterable[int] = ()) -> None:
    """Call it in the transaction that changes anything of these writers' that a method reads."""
    writers = Writer.objects.filter(pk__in=writer_ids)
    writers.update(revision=F("revision") + 1)  # This also waits for an enrolment that is under way.
    if writers.filter(enrolled=True).exists():
        mark(sample_ids)


def mark(sample_ids: Iterable[int]) -> None:
    numbers = sorted({pk // SHARD_SAMPLES for pk in sample_ids})
    Shard.objects.bulk_create([Shard(number) for number in numbers], ignore_conflicts=True)
    Shard.objects.filter(pk__in=numbers).update(changes=F("changes") + 1)


def current_inputs() -> dict[str, StoredFile]:
    """The whole collection, as inputs of an analysis. Call it outside a transaction where you can."""
    for shard in _waiting():
        while not _try_to_freeze(shard):
            shard.refresh_from_db()
    shards = Shard.objects.select_related("file").order_by("pk")
    return {f"known.{shard.number:06d}": shard.file for shard in shards if shard.file}


def freeze_ahead() -> None:
    """A few shards are left to the next search: frozen at each cut, they would fill the store with editions."""
    if _waiting().count() > MOST_LEFT_TO_A_SEARCH:
        with suppress(BadInput):  # The next search tells of it.
            current_inputs()


def has_changed_since(analysis: Analysis) -> bool:
    shards = list(Shard.objects.all())
    used = {file for name, file in analysis.input_hashes.items() if name.removeprefix("known.").isdecimal()}
    waiting = any(shard.changes != shard.frozen_changes for shard in shards)
    return waiting or used != {shard.file_id for shard in shards if shard.file_id}


def arrays_of(samples: QuerySet[Sample]) -> dict[str, NDArray[Any]]:
    """Ids, labels and features: neither names nor pictures."""
    ordered = samples.filter(COUNTED).order_by("pk").values_list(*_COLUMNS.values())
    rows = list(ordered)
    if ids := outdated(rows):
        if len(ids) > MOST_DESCRIBED_IN_A_SEARCH:
            raise BadInput(
                _(
                    "This release describes samples in a new way. "
                    "Ask an administrator to run “intaglio manage describe_samples”."
                )
            )
        describe_again(ids)
        rows = list(ordered.all())
    columns: dict[str, Any] = {name: [row[index] for row in rows] for index, name in enumerate(_COLUMNS)}
    columns["allographs"] = [allograph or 0 for allograph in columns["allographs"]]
    return handwriting.sample_arrays(**columns)


def outdated(rows: Iterable[tuple[Any, ...]]) -> list[int]:
    """Of rows that begin with an id and end with features, those that another release described."""
    return [row[0] for row in rows if not handwriting.is_current(row[-1])]


def describe_again(sample_ids: list[int]) -> None:
    samples = list(Sample.objects.filter(pk__in=sample_ids).select_related("page__writing"))
    for sample in samples:
        try:
            sample.features = crops.features_of(sample, crops.pixels_of(sample))
        except BadInput as error:
            place = {"id": sample.pk, "code": sample.writer.code, "case": sample.writer.case.number}
            raise BadInput(f"{_('Sample %(id)d of %(code)s in %(case)s') % place}: {error}") from error
    Sample.objects.bulk_update(samples, ["features"], batch_size=200)


def retire(case: Case) -> None:
    """Erase every shard that ever held a writer of the case."""
    case.writers.update(enrolled=False)
    mark(Sample.objects.filter(writer__case=case).values_list("pk", flat=True))
    for edition in list(ShardEdition.objects.filter(writers__case=case).select_related("file").distinct()):
        Shard.objects.filter(file=edition.file).update(file=None, changes=F("changes") + 1)
        files.erase(edition.file)
        edition.delete()


def _waiting() -> QuerySet[Shard]:
    return Shard.objects.exclude(frozen_changes=F("changes"), features_version=handwriting.RECORD_VERSION)


def _try_to_freeze(shard: Shard) -> bool:
    """Give up if it changed while it was read: what was read may have been erased since."""
    first = shard.number * SHARD_SAMPLES
    arrays = arrays_of(
        Sample.objects.filter(pk__range=(first, first + SHARD_SAMPLES - 1), writer__enrolled=True)
    )
    writers = set(arrays["writer"].tolist())
    with transaction.atomic():
        unchanged = Shard.objects.filter(pk=shard.pk, changes=shard.changes)
        if not unchanged.update(frozen_changes=shard.changes, features_version=handwriting.RECORD_VERSION):
            return False
        file = freeze(arrays) if writers else None
        if file:
            ShardEdition.objects.get_or_create(file=file)[0].writers.add(*writers)
        unchanged.update(file=file)
    return True
