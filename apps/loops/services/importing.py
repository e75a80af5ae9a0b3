"""Loops from a table, into a case."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.files import File
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import audited, record
from apps.cases.models import Case, Exhibit
from apps.cases.services import add_exhibit
from apps.documents import services as documents
from apps.documents.models import Document
from apps.loops.models import Loop, LoopSet
from apps.portal import waits
from intaglio import loops, tables
from intaglio.errors import BadInput
from intaglio.loops.tables import NORMALISED, RAW, RAW_MARK

MOST_LOOPS = 5000
LONGEST = {"procedure": 200, "unit": 40, "labels": 200, "writers": 200, "pages": 200, "characters": 200}


@waits.one_step()
def read(
    table: File[Any], *, procedure: str, unit: str, character: str, writer: str | None = None
) -> loops.LoopSet:
    """The table with its procedure and unit, which are asked for unless it states them."""
    found = loops.read_loops(documents.source_of(table), table.name, writer=writer, character=character)
    own_procedure = "" if found.procedure in (RAW, NORMALISED) else found.procedure
    own_unit = "" if found.unit == loops.UNSTATED else found.unit
    if procedure and not own_procedure:
        procedure = procedure.removesuffix(RAW_MARK) + (RAW_MARK if found.procedure == RAW else "")
    stated = ((_("procedure"), own_procedure, procedure), (_("unit"), own_unit, unit))
    if missing := [what for what, own, typed in stated if not (own or typed)]:
        message = _("%(table)s does not give its %(what)s. Fill that in.")
        raise BadInput(message % {"table": table.name, "what": _(" or its ").join(missing)})
    for what, own, typed in stated:
        if own and typed and typed not in (own, own.removesuffix(RAW_MARK)):
            message = _("%(table)s gives its %(what)s as “%(own)s”. Leave that field empty.")
            raise BadInput(message % {"table": table.name, "what": what, "own": own})
    found = replace(found, procedure=own_procedure or procedure, unit=own_unit or unit)
    for name, longest in LONGEST.items():
        if np.char.str_len(getattr(found, name)).max() > longest:
            message = _("%(table)s has a cell of over %(count)d characters among its labels. Shorten it.")
            raise BadInput(message % {"table": table.name, "count": longest})
    return found


def import_set(
    user: User,
    case: Case,
    *,
    table: File[Any],
    name: str = "",
    writer: str = "",
    pages: str = "",
    part: str = "all",
    procedure: str = "",
    unit: str = "",
    character: str = "",
) -> LoopSet:
    writer = tables.as_name(writer)
    found = read(table, procedure=procedure, unit=unit, character=character, writer=writer or _("unnamed"))
    found = _pick(found, writer, pages, part)
    if len(found) > MOST_LOOPS:
        raise BadInput(
            _("A set holds at most %(count)d loops. Name some of the pages.") % {"count": MOST_LOOPS}
        )
    picked = [
        _("writer %s") % writer if writer else "",
        (_("page %s") if pages.isdecimal() else _("pages %s")) % pages if pages else "",
        {"first": _("first half"), "second": _("second half")}.get(part),
    ]
    name = name or ", ".join(filter(None, [Truncator(table.name or "").chars(60), *picked]))
    file = documents.store_table(table)
    with audited():
        kept = Document.objects.filter(exhibit__case=case, file=file).first()
        if kept is None:
            described = _("Table of measured loops: %s") % table.name
            exhibit = add_exhibit(user, case, kind=Exhibit.Kind.HANDWRITING, description=described[:300])
            kept = documents.add_table(user, exhibit, table)
        loop_set = LoopSet.objects.create(
            case=case,
            table=kept,
            name=name[:200],
            table_writer=str(found.writers[0]),
            procedure=found.procedure,
            unit=found.unit,
            harmonics=found.harmonics,
        )
        rows = [
            Loop(
                loop_set=loop_set,
                number=number,
                label=loop.label,
                table_page=loop.page,
                table_character=loop.character,
                area=loop.area,
                a=loop.a,
                b=loop.b,
                harmonics=found.harmonics,
            )
            for number, loop in enumerate(found, 1)
        ]
        Loop.objects.bulk_create(rows, batch_size=500)
        record(user, "imported", loop_set, writer=writer, pages=pages, part=part)
    return loop_set


def _pick(found: loops.LoopSet, writer: str, pages: str, part: str) -> loops.LoopSet:
    writers = list(dict.fromkeys(found.writers.tolist()))
    if writer not in writers and (writer or len(writers) > 1):
        message = _("A set holds one writer's loops. Name one of this table's writers: %(names)s.")
        raise BadInput(message % {"names": _some(writers)})
    found = found[found.writers == (writer or writers[0])]
    if pages:
        known = [page for page in dict.fromkeys(found.pages.tolist()) if page]
        wanted = [tables.as_name(page.strip()) for page in re.split("[,;]", pages) if page.strip()]
        if not wanted or not set(wanted) <= set(known):
            message = _(
                "The table has these pages of that writer: %(pages)s. Name some, with commas between."
            )
            raise BadInput(message % {"pages": _some(known) or _("none")})
        found = found[np.isin(found.pages, wanted)]
    half = (len(found) + 1) // 2
    found = found[{"first": slice(half), "second": slice(half, None)}.get(part, slice(None))]
    if not len(found):
        raise BadInput(_("One loop has no second half. Import all of it."))
    return found


def _some(names: list[str]) -> str:
    return ", ".join(names[:20]) + (" …" if len(names) > 20 else "")
