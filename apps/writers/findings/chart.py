"""A comparison chart's rows, and the chart as a report takes it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Offer, Picture, Text
from apps.cases.models import Case
from apps.writers.models import ComparisonChart, Sample
from apps.writers.services import crops
from apps.writers.services.samples import characters_in, exhibits_of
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


def rows_of(chart: ComparisonChart) -> list[Row]:
    """What both writers have, characters first."""
    found: dict[tuple[str, str], dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    columns = ("pk", "kind", "character", "writer", "distinctive", "page__writing")
    for sample in samples_of(chart).order_by("pk").values_list(*columns, named=True):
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


def offers(case: Case) -> Iterator[Offer]:
    charts = ComparisonChart.objects.filter(questioned__case=case, known__case=case).prefetch_related(
        "edited_by"
    )
    for chart in charts.select_related("questioned", "known").order_by("pk"):
        yield Offer(
            key=chart.finding_key,
            title=str(chart),
            url=chart.get_absolute_url(),
            build=partial(finding, chart),
            contributors=frozenset({chart.made_by_id, *(editor.pk for editor in chart.edited_by.all())}),
            exhibits=partial(_exhibits, chart),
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


def samples_of(chart: ComparisonChart) -> QuerySet[Sample]:
    """Of another case only single characters, since a word or a signature may spell a name."""
    case = chart.questioned.case
    shown = Q(writer__case=case) | Q(writer__enrolled=True, kind=Sample.Kind.CHARACTER)
    return Sample.objects.filter(shown, writer__in=[chart.questioned_id, chart.known_id or 0], removed=False)


def _side(samples: list[Any]) -> Side:
    turns: dict[int, int] = defaultdict(int)

    def turn(sample: Any) -> tuple[bool, int]:
        turns[sample.page__writing] += 1
        return not sample.distinctive, turns[sample.page__writing]

    shown = sorted(samples, key=turn)[:ON_THE_PAGE]
    return Side([one.pk for one in shown], [one.pk for one in shown if one.distinctive], len(samples))


def overlay_of(questioned: Sample, known: Sample) -> Grey:
    return plates.overlay(*(crops.dark_on_light(one, crops.pixels_of(one)) for one in (questioned, known)))


def _in_a_report(rows: list[Row]) -> list[int]:
    return [pk for row in rows for side in (row.questioned, row.known) for pk in side.ids[:IN_A_REPORT]]


def _exhibits(chart: ComparisonChart) -> list[int]:
    """Also those that the chart's page shows and its plates leave out: the remarks rest on them too."""
    return exhibits_of(samples_of(chart).filter(character__in=[row.label for row in rows_of(chart)]))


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
        both = overlay_of(samples[row.questioned.ids[0]], samples[row.known.ids[0]])
        cells += [plates.Cell(0, top, row.label), plates.Cell(middle, below, pixels=both)]
        for start, side in ((0, row.questioned), (right, row.known)):
            cells += [
                plates.Cell(start + wide * place, below, pixels=crops.pixels_of(samples[pk]), columns=wide)
                for place, pk in enumerate(side.ids[: IN_A_REPORT // wide])
            ]
    return plates.plate(cells, right + IN_A_REPORT)
