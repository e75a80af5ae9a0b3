"""The comparison chart: making it, showing it, and offering it to a report."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.findings import Block, Finding, Offer, Picture, Text
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case
from apps.portal.parts import Download
from apps.writers.models import ComparisonChart, Sample, Writer
from apps.writers.services import crops
from apps.writers.services.identification import writers_named
from apps.writers.services.intake import comparable_with
from apps.writers.services.samples import characters_in
from intaglio import images
from intaglio.errors import BadInput
from intaglio.handwriting import plates
from intaglio.handwriting.cutting import Grey

ON_THE_PAGE, IN_A_REPORT = 12, 4
"""Samples on each side of a row."""
ROWS_A_PLATE = 8


@dataclass(frozen=True)
class Side:
    """Distinctive samples come first, and then each document in turn."""

    ids: list[int]
    distinctive: list[int]
    count: int


@dataclass(frozen=True)
class Row:
    kind: str
    label: str
    questioned: Side
    known: Side


@audited()
def make_chart(
    user: User,
    questioned: Writer,
    *,
    known: Writer | None = None,
    code: str = "",
    reason: str = "",
    characters: str = "",
    distinctive_only: bool = False,
) -> ComparisonChart:
    """`known` is a writer of the case, or `code` names one in the reference collection."""
    if bool(known) == bool(code):
        raise BadInput(_("Choose a known writer of this case, or give the code of one in the collection."))
    named = writers_named(known.code if known else code, comparable_with(questioned.case))
    if len(named) > 1 or named[0] == questioned:
        raise BadInput(_("A chart compares this writer with one other."))
    known = named[0]
    if known.case_id != questioned.case_id and not reason.strip():
        raise BadInput(_("Give the reason for looking at a writer of another case. It goes on record."))
    asked = {"known": known, "characters": characters, "distinctive_only": distinctive_only}
    chart = questioned.charts.filter(**asked).first()
    if chart is None:
        chart = questioned.charts.create(known_code=known.code, reason=reason, made_by=user, **asked)
        record(user, "added", chart, known=known.code, reason=reason)
    if known.case_id != questioned.case_id:
        record(
            user, "gave a reason", chart, reason=reason
        )  # It tells of this case, so it stays in this case.
        record(user, "consulted", known, case=questioned.case.number)
    return chart


@audited()
def change_chart(user: User, chart: ComparisonChart, **details: Any) -> None:
    amend(user, chart, **details)
    chart.edited_by.add(user)


def rows_of(chart: ComparisonChart) -> list[Row]:
    """What both writers have, characters first."""
    found: dict[tuple[str, str], dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    columns = ("pk", "kind", "character", "writer", "distinctive", "page__writing")
    for sample in _samples(chart).order_by("pk").values_list(*columns, named=True):
        found[sample.kind, sample.character][sample.writer].append(sample)
    wanted = {*characters_in(chart.characters), *chart.characters.split()}
    rows = [
        Row(kind, label, _side(sides[chart.questioned_id]), _side(sides[chart.known_id or 0]))
        for (kind, label), sides in found.items()
        if len(sides) == 2 and (not wanted or label in wanted)
    ]
    if chart.distinctive_only:
        rows = [row for row in rows if row.questioned.distinctive or row.known.distinctive]
    return sorted(rows, key=lambda row: (Sample.Kind.values.index(row.kind), row.label.casefold(), row.label))


def chart_rows(user: User, chart: ComparisonChart) -> dict[str, Any]:
    known = chart.known
    return {
        "rows": rows_of(chart),
        "known": known if known and known.permits(user) else None,
        "available": comparable_with(chart.questioned.case).filter(pk=chart.known_id or 0).exists(),
    }


def picture(user: User, chart: ComparisonChart, *, sample: int) -> Download:
    return crops.picture(user, _one(chart, sample))


def overlay(user: User, chart: ComparisonChart, *, questioned: int, known: int) -> Download:
    return Download(images.png(_overlay(_one(chart, questioned), _one(chart, known))), "image/png")


def offers(case: Case) -> Iterator[Offer]:
    """A report is disclosed and outlives other cases, so it takes no picture of their writers' hands."""
    charts = ComparisonChart.objects.filter(questioned__case=case, known__case=case).prefetch_related(
        "edited_by"
    )
    for chart in charts.order_by("pk"):
        yield Offer(
            key=f"handwriting-chart-{chart.pk}",
            title=str(chart),
            url=chart.get_absolute_url(),
            build=partial(finding, chart),
            contributors=frozenset({chart.made_by_id, *(editor.pk for editor in chart.edited_by.all())}),
        )


def finding(chart: ComparisonChart) -> Finding:
    rows = rows_of(chart)
    known = (
        chart.known if chart.known and chart.known.case_id == chart.questioned.case_id else chart.known_code
    )
    words = {"questioned": chart.questioned, "known": known, "labels": ", ".join(row.label for row in rows)}
    caption = _(
        "Questioned on the left, known on the right. In the overlay the first questioned sample is filled "
        "and the first known one is outlined."
    )
    blocks: list[Block] = [Text(chart.remarks, _("The examiner's remarks"))] if chart.remarks else []
    shown = sorted(set(Sample.objects.filter(pk__in=_in_a_report(rows)).values_list("file", flat=True)))
    blocks += [
        Picture(
            f"plate-{start // ROWS_A_PLATE + 1}",
            caption,
            partial(_plate, chart, rows[start:][:ROWS_A_PLATE]),
            pixels_from=shown,
        )
        for start in range(0, len(rows), ROWS_A_PLATE)
    ]
    conclusion = _("The chart shows the writing of %(questioned)s beside that of %(known)s, for: %(labels)s.")
    empty = _("There is no writing of %(known)s to show beside that of %(questioned)s.")
    return Finding(
        conclusion=(conclusion if rows else empty) % words,
        blocks=blocks,
        method=_(
            "The samples were cut from the scans at full resolution. Up to %d of each are shown: those flagged "
            "as distinctive first, then one from each document in turn."
        )
        % IN_A_REPORT,
        limits=[
            _("A chart illustrates a comparison. It does not weigh the evidence."),
            _("Each sample is scaled to fill its cell, so the chart does not show differences in size."),
        ],
        inconclusive=not rows,
    )


def _samples(chart: ComparisonChart) -> QuerySet[Sample]:
    """Of another case only single characters, since a word or a signature may spell a name."""
    case = chart.questioned.case
    shown = Q(writer__case=case) | Q(writer__enrolled=True, kind=Sample.Kind.CHARACTER)
    return Sample.objects.filter(shown, writer__in=[chart.questioned_id, chart.known_id or 0], removed=False)


def _one(chart: ComparisonChart, sample_id: int) -> Sample:
    sample = _samples(chart).select_related("page__writing").filter(pk=sample_id).first()
    if sample is None:
        raise Http404
    return sample


def _side(samples: list[Any]) -> Side:
    turns: dict[int, int] = defaultdict(int)

    def turn(sample: Any) -> tuple[bool, int]:
        turns[sample.page__writing] += 1
        return not sample.distinctive, turns[sample.page__writing]

    shown = sorted(samples, key=turn)[:ON_THE_PAGE]
    return Side([one.pk for one in shown], [one.pk for one in shown if one.distinctive], len(samples))


def _overlay(questioned: Sample, known: Sample) -> Grey:
    return plates.overlay(*(crops.dark_on_light(one, crops.pixels_of(one)) for one in (questioned, known)))


def _in_a_report(rows: list[Row]) -> list[int]:
    return [pk for row in rows for side in (row.questioned, row.known) for pk in side.ids[:IN_A_REPORT]]


def _plate(chart: ComparisonChart, rows: list[Row]) -> bytes:
    samples = Sample.objects.select_related("page__writing").in_bulk(_in_a_report(rows))
    middle, right = IN_A_REPORT + 0.5, IN_A_REPORT + 2
    cells = [
        plates.Cell(0, 0, _("Questioned: %s") % chart.questioned.code),
        plates.Cell(middle, 0, _("Overlay")),
        plates.Cell(right, 0, _("Known: %s") % chart.known_code),
    ]
    for line, row in enumerate(rows):
        top = (line + 1) * plates.CAPTION + line * plates.ROW
        below, wide = top + plates.CAPTION, 1 if row.kind in ("character", "pair") else 2
        both = _overlay(samples[row.questioned.ids[0]], samples[row.known.ids[0]])
        cells += [plates.Cell(0, top, row.label), plates.Cell(middle, below, pixels=both)]
        for start, side in ((0, row.questioned), (right, row.known)):
            cells += [
                plates.Cell(start + wide * place, below, pixels=crops.pixels_of(samples[pk]), columns=wide)
                for place, pk in enumerate(side.ids[: IN_A_REPORT // wide])
            ]
    return plates.plate(cells, right + IN_A_REPORT)
