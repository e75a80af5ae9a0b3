"""Freezing a finding for a report, and telling later whether it still holds."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.analyses.findings import Offer, Picture, kind_of, offers_in
from apps.analyses.models import Analysis
from apps.analyses.showing import as_data, pictures_source
from apps.cases.models import Case, Exhibit
from apps.documents import files
from apps.portal import waits
from apps.reports.models import Report, ReportPicture, ReportSection
from intaglio.errors import BadInput


class Lapse(models.TextChoices):
    """How a section is out of date."""

    STALE = "stale", gettext_lazy("What it was made from has changed since.")
    DRIFTED = "drifted", gettext_lazy("Its conclusion stands, but its details have changed since.")
    CHANGED = "changed", gettext_lazy("Its conclusion, or who made it, has changed since.")
    GONE = "gone", gettext_lazy("The finding has been withdrawn or replaced.")

    @property
    def stops_release(self) -> bool:
        """Reference data grow daily, so the lesser lapses can be released: knowingly, and with a printed note."""
        return self in (Lapse.CHANGED, Lapse.GONE)


@dataclass(frozen=True)
class Frozen:
    offer: Offer
    finding: dict[str, Any]
    pictures: list[tuple[bytes, str]]
    """Each with its media type."""


def offers_by_key(case: Case) -> dict[str, Offer]:
    return {offer.key: offer for offer in offers_in(case)}


def offers_of(analysis: Analysis | None) -> list[Offer]:
    if analysis is None or analysis.case is None:
        return []
    return [offer for offer in offers_in(analysis.case) if offer.analysis == analysis]


def is_offered(analysis: Analysis | None) -> bool:
    """Every analysis's page asks, so the usual answer is found without listing the case's findings."""
    if analysis is None or analysis.case_id is None:
        return False
    is_done = analysis.state == Analysis.State.DONE
    return (is_done and kind_of(analysis.method).reportable) or bool(offers_of(analysis))


def is_stale(offer: Offer) -> bool:
    return offer.analysis is not None and kind_of(offer.analysis.method).is_stale(offer.analysis)


def freeze(offer: Offer, *, draw: bool = True) -> Frozen:
    """Drawing takes time, so call it outside a transaction."""
    with translation.override(settings.LANGUAGE_CODE):  # The report's language, whoever is looking.
        finding = offer.build()
        drawn = {
            name: (_draw(offer, one), one.media_type) for name, one in finding.pictures().items() if draw
        }
        data = as_data(finding, lambda name: "") | {"contributors": sorted(offer.contributors)}
        plain = json.loads(json.dumps(data, default=str))
    for block in pictures_in(plain):
        del block["url"]
        if draw:
            block["sha256"] = hashlib.sha256(drawn[block["name"]][0]).hexdigest()
    return Frozen(offer, plain, list(drawn.values()))


def _draw(offer: Offer, picture: Picture) -> bytes:
    """An analysis's page has usually drawn it already, and then the report gets the very picture that was seen."""
    if offer.analysis and offer.key == f"analysis-{offer.analysis.pk}":
        return files.derived(pictures_source(offer.analysis), picture.name, picture.draw)
    return picture.draw()


def freeze_chosen(case: Case, keys: Iterable[str]) -> list[Frozen]:
    offers = offers_by_key(case)
    if not set(keys) <= set(offers):
        raise BadInput(_("One of these findings is no longer on offer. Open the form again."))
    chosen = [offer for key, offer in offers.items() if key in keys]
    return [freeze(offer) for offer in waits.counted(chosen)]


def keep(report: Report, frozen: Frozen) -> None:
    """Put it in the report, in place of an earlier state of the same finding."""
    for content, media_type in frozen.pictures:
        ReportPicture.objects.get_or_create(report=report, file=files.store(content, media_type))
    offer = frozen.offer
    # Another case's writer may have been compared, but its exhibits are no items of this report.
    own = report.case.exhibits.filter(pk__in=_rests_on(offer)).order_by("pk")
    finding = frozen.finding | {"exhibits": list(own.values_list("pk", flat=True))}
    values = {"title": offer.title[:300], "finding": finding, "analysis": offer.analysis}
    report.sections.update_or_create(key=offer.key, defaults=values | {"frozen_at": timezone.now()})
    report.contributors.add(*offer.contributors)
    report.exhibits.add(*finding["exhibits"])


def exhibits_of(report: Report) -> QuerySet[Exhibit]:
    """Those that its findings rest on."""
    rested_on = [pk for section in report.sections.all() for pk in section.finding["exhibits"]]
    return report.case.exhibits.filter(pk__in=rested_on)


def _rests_on(offer: Offer) -> list[int]:
    found = list(offer.exhibits())
    if analysis := offer.analysis:
        named = kind_of(analysis.method).exhibits
        found += (
            named(analysis) if named else filter(None, [(analysis.parent or analysis).scope().exhibit_id])
        )
    return found


def lapses(report: Report) -> dict[ReportSection, Lapse]:
    """None once it is released or discarded: it then stays as it is."""
    sections = list(report.sections.all()) if report.is_open else []
    offers = offers_by_key(report.case) if sections else {}
    found = {section: _lapse(section, offers.get(section.key)) for section in sections}
    return {section: lapse for section, lapse in found.items() if lapse}


def completed(report: Report, lapsed: Collection[ReportSection]) -> list[Frozen]:
    """Its provisional findings that have since got what they lacked."""
    sections = report.sections.all()
    keys = [one.key for one in sections if one.finding["provisional"] and one not in lapsed]
    frozen = freeze_chosen(report.case, keys) if keys else []
    return [one for one in frozen if not one.finding["provisional"]]


def pictures_in(finding: dict[str, Any]) -> list[dict[str, Any]]:
    return [block for block in finding["blocks"] if block["kind"] == "picture"]


def _lapse(section: ReportSection, offer: Offer | None) -> Lapse | None:
    if offer is None:
        return Lapse.GONE
    # An analysis draws from a result that never changes; a chart of the examiner's can change in its picture alone.
    draw = offer.analysis is None
    try:
        now = freeze(offer, draw=draw).finding
    except BadInput:  # A file behind it has been erased.
        return Lapse.GONE
    then = json.loads(json.dumps(section.finding))
    del then["exhibits"]
    for block in [] if draw else pictures_in(then):
        del block["sha256"]
    if any(now[part] != then[part] for part in ("conclusion", "inconclusive", "contributors")):
        return Lapse.CHANGED
    is_only_completed = then["provisional"] and set(now["limits"]) <= set(then["limits"])
    if now != then and not is_only_completed:
        return Lapse.DRIFTED
    return Lapse.STALE if is_stale(offer) else None
