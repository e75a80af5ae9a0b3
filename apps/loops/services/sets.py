"""A set's loops as the methods take them, and the examiner's decisions on which of them count."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend
from apps.loops.models import Loop, LoopSet
from apps.loops.services import measuring
from apps.portal.parts import Download
from apps.writers.models import Page, code_of
from intaglio import loops, tables
from intaglio.errors import BadInput

MEDIA_TYPES = {
    "tsv": "text/tab-separated-values",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def leave_out(user: User, loop: Loop, *, reason: str) -> LoopSet:
    return _decide(user, loop, Loop.State.LEFT_OUT, reason)


def take_in(user: User, loop: Loop, *, reason: str) -> LoopSet:
    return _decide(user, loop, Loop.State.USED, reason)


def _decide(user: User, loop: Loop, state: str, reason: str) -> LoopSet:
    if loop.state == Loop.State.REFUSED:
        raise BadInput(_("This loop could not be measured, so it counts nowhere."))
    amend(user, loop, state=state, reason=reason, decided_by=user)
    return loop.loop_set


def unsized_pages(rows: Iterable[Loop]) -> list[Page]:
    """The pages whose loops would count, if they had a resolution."""
    used = (loop for loop in rows if loop.state == Loop.State.USED and loop.size is None)
    return list(dict.fromkeys(loop.sample.page for loop in used if loop.sample))


def features(rows: Iterable[Loop], writer: str, harmonics: int, in_pixels: bool = False) -> list[loops.Loop]:
    """Those of the rows that have a size. Unless `in_pixels`, that takes a resolution."""
    return [
        loops.Loop(
            loop.label,
            writer,
            str(loop.sample.page_id) if loop.sample else loop.table_page,
            loop.character,
            area,
            loop.a[: harmonics + 1],
            loop.b[: harmonics + 1],
        )
        for loop in rows
        if (area := loop.area if in_pixels else loop.size) is not None
    ]


def resolution_missing(pages: Sequence[Page]) -> BadInput:
    named = "; ".join(f"{page.writing.title}, {page}" for page in pages[:5])
    message = _(
        "Size is compared in millimetres, and these have no plausible resolution: %(pages)s. "
        "State it, or measure a ruler."
    )
    return BadInput(message % {"pages": named})


def table(user: User, loop_set: LoopSet, *, kind: str) -> Download:
    """The loops that count, as `intaglio lr` and the import read them. In pixels if no page has a resolution."""
    if measuring.unmeasured(loop_set).exists():
        raise BadInput(_("Some samples are not measured yet. Measure them first."))
    used = list(loop_set.current().filter(state=Loop.State.USED))
    in_pixels = bool(used) and all(loop.size is None for loop in used)
    if not in_pixels and (pages := unsized_pages(used)):
        raise resolution_missing(pages)
    writer = code_of(loop_set.writer_id) if loop_set.writer_id else loop_set.table_writer
    rows = features(used, writer, loop_set.harmonics, in_pixels)
    cells = loops.loop_table(
        loops.LoopSet.of(rows, loop_set.procedure, loops.PIXELS if in_pixels else loop_set.unit)
    )
    content = (
        tables.write_xlsx(*cells)
        if kind == "xlsx"
        else tables.write_csv(*cells, "," if kind == "csv" else "\t")
    )
    return Download(content, MEDIA_TYPES[kind], f"loops-{loop_set.pk}.{kind}")
