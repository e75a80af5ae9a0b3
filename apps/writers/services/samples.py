"""Cutting samples from a page, relabelling and removing them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import audited, record
from apps.cases.models import Case
from apps.portal.parts import Outcome
from apps.writers.models import Allograph, Page, Sample, Writing
from apps.writers.services import collection, crops, scans
from intaglio.errors import BadInput
from intaglio.handwriting.cutting import Box, Cut, Grey

LONGEST_LABEL = 60


def label_for(kind: str, typed: str) -> str:
    """Case is kept, and an accent typed apart from its letter gives the same character."""
    label = unicodedata.normalize("NFC", typed.strip())
    if kind == Sample.Kind.SIGNATURE and not label:
        return _("signature")
    if not label or len(label) > LONGEST_LABEL or not label.isprintable():
        raise BadInput(
            _("Say what the crop reads, in at most %(count)d characters.") % {"count": LONGEST_LABEL}
        )
    if kind == Sample.Kind.CHARACTER and (len(split_characters(label)) != 1 or not label[0].isalnum()):
        message = _("“%(label)s” is not one letter or digit. Type one, or cut it as a letter pair or a word.")
        raise BadInput(message % {"label": label})
    return label


def split_characters(typed: str) -> list[str]:
    """Each character with the marks that belong to it."""
    characters: list[str] = []
    for sign in unicodedata.normalize("NFC", typed):
        if characters and unicodedata.category(sign).startswith("M"):
            characters[-1] += sign
        else:
            characters.append(sign)
    return characters


def exhibits_of(samples: QuerySet[Sample]) -> list[int]:
    return list(samples.values_list("page__writing__exhibit", flat=True).distinct())


def characters_in(typed: str) -> list[str]:
    """The letters and digits, whatever parts them."""
    return [character for character in split_characters(typed) if character[0].isalnum()]


def check_allograph(sample: Sample) -> None:
    allograph = sample.allograph
    if allograph and (sample.kind != Sample.Kind.CHARACTER or not allograph.fits(sample.character)):
        message = _("“%(type)s” is no way of writing “%(character)s”. Choose another type, or none.")
        raise BadInput(message % {"type": allograph, "character": sample.character})


def draft(
    page: Page,
    *,
    outline: Any,
    character: str,
    rotation: float = 0,
    kind: str = Sample.Kind.CHARACTER,
    allograph: Allograph | None = None,
    distinctive: bool = False,
    window: Callable[[Box], Grey] | None = None,
) -> Sample:
    """Cut and describe a sample, ready for `save_samples`. Give `window` if the page is in memory already."""
    cut = Cut.checked(outline, rotation, *scans.size_of(page))
    sample = Sample(
        page=page,
        file_id=scans.scan_of(page).file_id,
        outline=cut.outline,
        rotation=cut.rotation,
        kind=kind,
        character=label_for(kind, character),
        allograph=allograph,
        distinctive=distinctive,
    )
    check_allograph(sample)
    pixels = crops.cut_out(sample, window)
    sample.features = crops.features_of(sample, pixels)
    crops.keep(sample, pixels)
    return sample


@audited()
def save_samples(user: User, page: Page, drafts: Sequence[Sample]) -> list[Sample]:
    writer = Writing.objects.select_for_update().get(pk=page.writing_id).writer
    for sample in drafts:
        sample.writer, sample.page, sample.cut_by = writer, page, user
    saved = Sample.objects.bulk_create(drafts, batch_size=500)
    ids = [sample.pk for sample in saved]
    collection.note_change([writer.pk], ids)
    record(user, "added samples", page, samples=ids, characters=[sample.character for sample in saved])
    return saved


def cut(user: User, page: Page, **drawn: Any) -> Sample:
    """A shape that two examiners cut at once, or that is sent twice, is one sample."""
    sample = draft(page, **drawn)
    with audited():
        Writing.objects.select_for_update().get(pk=page.writing_id)
        if earlier := page.samples.filter(removed=False, kind=sample.kind, outline=sample.outline).first():
            if earlier.character == sample.character:
                return earlier
            message = _(
                "%(examiner)s has cut this shape as “%(character)s”. Select that sample to relabel it."
            )
            raise BadInput(message % {"examiner": earlier.cut_by.name, "character": earlier.character})
        return save_samples(user, page, [sample])[0]


@audited()
def change_sample(user: User, sample: Sample, *, version: int | None = None, **changes: Any) -> Sample:
    """With `version`, refuse to overwrite what someone else has changed since that one."""
    sample = Sample.objects.select_for_update().get(pk=sample.pk)
    if version is not None and version != sample.version:
        now = _("removed") if sample.removed else f"“{sample.character}”"
        raise BadInput(
            _("Someone else has changed this sample: it is now %(now)s. Try again.") % {"now": now}
        )
    _change(user, [sample], changes)
    return sample


@audited()
def relabel(
    user: User,
    case: Case,
    *,
    samples: Iterable[Sample],
    character: str = "",
    allograph: Allograph | None = None,
    without_allograph: bool = False,
    distinctive: bool | None = None,
    removed: bool | None = None,
) -> Outcome:
    """Change many samples alike. What is left empty stays as it is."""
    given = {
        "character": character or None,
        "allograph": allograph,
        "distinctive": distinctive,
        "removed": removed,
    }
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if without_allograph:
        changes["allograph"] = None
    if not changes:
        raise BadInput(_("Say what to change: the character, the type or the flag."))
    chosen = Sample.objects.filter(pk__in=[sample.pk for sample in samples]).order_by("pk")
    locked = list(chosen.select_for_update(of=["self"]).select_related("allograph"))
    _change(user, locked, changes)
    writers = {sample.writer_id for sample in locked}
    query = {"writer": writers.pop()} if len(writers) == 1 else {}
    return Outcome(case, url=reverse("case-handwriting-samples", args=[case.pk], query=query))


def _change(user: User, samples: Iterable[Sample], changes: dict[str, Any]) -> None:
    """Set `character`, `allograph`, `distinctive` or `removed` on locked samples: on all of them, or on none."""
    amended = {sample: old_and_new for sample in samples if (old_and_new := _apply(sample, changes))}
    fields = ["character", "allograph", "distinctive", "removed", "version"]
    Sample.objects.bulk_update(amended, fields, batch_size=100)
    collection.note_change({sample.writer_id for sample in amended}, [sample.pk for sample in amended])
    by_page: dict[int, dict[int, Any]] = defaultdict(dict)
    for sample, old_and_new in amended.items():
        by_page[sample.page_id][sample.pk] = old_and_new
    for page in Page.objects.filter(pk__in=by_page).select_related(
        "writing__writer__case", "writing__exhibit"
    ):
        record(user, "changed samples", page, samples=by_page[page.pk])


def _apply(sample: Sample, changes: dict[str, Any]) -> dict[str, list[Any]]:
    new = dict(changes)
    if "character" in new:
        new["character"] = label_for(sample.kind, new["character"])
        stays = new.get("allograph", sample.allograph) == sample.allograph
        if stays and sample.allograph and not sample.allograph.fits(new["character"]):
            new["allograph"] = None
    old_and_new = {
        name: [getattr(sample, name), to] for name, to in new.items() if getattr(sample, name) != to
    }
    for name, value in new.items():
        setattr(sample, name, value)
    if "allograph" in old_and_new:
        check_allograph(sample)
    sample.version += bool(old_and_new)
    return old_and_new
