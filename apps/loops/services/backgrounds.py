"""Background populations: building, freezing, validating and retiring them."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.files import File
from django.db import IntegrityError
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case
from apps.documents import files
from apps.loops.models import Background, Loop
from apps.loops.services import importing, measuring, sets
from apps.writers.models import COUNTED, Sample, Writer, code_of
from intaglio import loops
from intaglio.errors import BadInput
from intaglio.loops.limits import HARMONICS, MINIMUM_WRITERS

USUAL_WRITERS = 200
MOST_WRITERS = 1000
MOST_LOOPS = 200_000
State = Background.State


def build(
    user: User,
    *,
    name: str,
    population: str = "",
    case: Case | None = None,
    writers: Sequence[int] = (),
    most_writers: int = USUAL_WRITERS,
    letters: Sequence[str] = measuring.LETTERS,
    harmonics: int = HARMONICS,
    angles: int = 128,
    thinned: bool = False,
) -> Background:
    """From the reference collection, or from those of it who are in `case` or among the ids `writers`."""
    procedure = loops.Procedure(harmonics, angles, thinned)
    usable = Sample.objects.filter(
        COUNTED, character__in=letters, page__dpi__isnull=False, page__writing__disguise_suspected=False
    )
    enrolled = Writer.objects.filter(Exists(usable.filter(writer=OuterRef("pk"))), enrolled=True)
    enrolled = enrolled.filter(case=case) if case else enrolled
    chosen = list((enrolled.filter(pk__in=writers) if writers else enrolled).order_by("pk")[:most_writers])
    if missing := sorted(set(writers) - {writer.pk for writer in chosen}):
        message = _(
            "%(code)s is not among the enrolled writers chosen, or has no usable sample of these letters."
        )
        raise BadInput(message % {"code": code_of(missing[0])})
    if len(chosen) < MINIMUM_WRITERS:
        message = _(
            "A background needs at least %(least)d writers, and only %(count)d enrolled ones have samples of "
            "these letters at a known resolution. Enrol more known writers, or import a table."
        )
        raise BadInput(message % {"least": MINIMUM_WRITERS, "count": len(chosen)})
    own_sets = [measuring.set_for(user, writer, procedure, letters) for writer in chosen]
    with audited():
        background = _add(
            user,
            Background(
                name=name,
                population=population,
                procedure=procedure.name,
                unit=loops.MILLIMETRES,
                harmonics=harmonics,
                letters=sorted(letters),
            ),
        )
        background.sets.set(own_sets)
    return go_on(user, background)


def import_table(
    user: User,
    *,
    name: str,
    table: File[Any],
    population: str = "",
    procedure: str = "",
    unit: str = "",
    character: str = "",
) -> Background:
    found = importing.read(table, procedure=procedure, unit=unit, character=character)
    background = Background(
        name=name,
        population=population,
        procedure=found.procedure,
        unit=found.unit,
        harmonics=found.harmonics,
        table_hash=hashlib.sha256(b"".join(table.chunks())).hexdigest(),
    )
    codes = {writer: background.code_for(writer) for writer in set(found.writers.tolist())}
    pages = {page: str(number) for number, page in enumerate(dict.fromkeys(found.pages.tolist()), 1) if page}
    coded = replace(
        found,
        labels=np.arange(1, len(found) + 1).astype(str),
        writers=np.array([codes[writer] for writer in found.writers.tolist()]),
        pages=np.array([pages.get(page, "") for page in found.pages.tolist()]),
    )
    with audited():
        _freeze(_add(user, background), coded)
    return background


@audited()
def go_on(user: User | None, background: Background) -> Background:
    """Have the next writer measured, or freeze the background if none is left. Each measurement calls this."""
    background = Background.objects.select_for_update().get(pk=background.pk)
    if background.state != State.MEASURING:
        return background
    background.problem = ""
    try:
        while loop_set := background.sets.order_by("pk")[background.measured :].first():
            if measuring.measure_new(None, loop_set):
                break
            background.measured += 1
        else:
            _freeze(background, _gather(background))
    except BadInput as error:
        background.problem = str(error)
    background.save()
    return background


@audited()
def cancel(user: User, background: Background) -> None:
    """No further writer is measured until someone has it go on."""
    background.refresh_from_db(from_queryset=Background.objects.select_for_update())
    if background.state != State.MEASURING:
        raise BadInput(_("The measuring has already ended."))
    amend(user, background, problem=_("The measuring was cancelled."))


def validate(user: User | None, background: Background, **choices: Any) -> Analysis:
    if not (background.is_ready and background.file):
        raise BadInput(_("Only a background that is ready can be validated."))
    return analyses.start(
        user,
        "loops.validate",
        background,
        title=_("Validation of %(background)s") % {"background": background},
        inputs={"background": background.file},
        parameters={name: value for name, value in choices.items() if value},
    )


def standard_validations(background_id: int) -> QuerySet[Analysis]:
    """Those with default settings, of which the first starts by itself."""
    return Analysis.of(Background(pk=background_id)).filter(repeats=None, parameters={}).order_by("pk")


def retire(user: User, background: Background, *, reason: str) -> None:
    amend(user, background, state=State.RETIRED, problem=reason)


def erase_writers(case: Case) -> None:
    """Retire every background that holds a writer of the case, and destroy its snapshot."""
    holding = Background.sets.through.objects.filter(loopset__case=case).values("background")
    for background in Background.objects.select_for_update().filter(pk__in=holding).order_by("pk"):
        if background.file:
            files.erase(background.file)
        background.state, background.codes = State.RETIRED, []
        background.problem = _("One of its writers was erased. Build a new version.")
        background.save()
        record(None, "retired", background)


def _add(user: User, background: Background) -> Background:
    last = Background.objects.filter(name=background.name).aggregate(last=Max("version"))["last"] or 0
    background.version, background.made_by = last + 1, user
    try:
        background.save()
    except IntegrityError as error:
        raise BadInput(_("Someone has just made a version of this background. Look at it first.")) from error
    record(user, "added", background)
    return background


def _gather(background: Background) -> loops.LoopSet:
    rows = []
    for loop_set in background.sets.filter(writer__enrolled=True).select_related("writer").order_by("pk"):
        assert loop_set.writer
        natural = loop_set.current().filter(
            state=Loop.State.USED,
            sample__character__in=background.letters,
            sample__page__writing__disguise_suspected=False,
        )
        rows += sets.features(natural, loop_set.writer.code, background.harmonics)
    return loops.LoopSet.of(rows, background.procedure, background.unit)


def _freeze(background: Background, found: loops.LoopSet) -> None:
    background.codes = np.unique(found.writers).tolist()
    if not MINIMUM_WRITERS <= len(background.codes) <= MOST_WRITERS or len(found) > MOST_LOOPS:
        message = _(
            "A background holds the loops of %(least)d to %(most)d writers, and at most %(loops)d loops. "
            "This has %(count)d loops of %(writers)d writers."
        )
        limits = {"least": MINIMUM_WRITERS, "most": MOST_WRITERS, "loops": MOST_LOOPS}
        raise BadInput(message % {**limits, "count": len(found), "writers": len(background.codes)})
    background.letters = np.unique(found.characters).tolist()
    background.contents = [
        {"character": letter, "writers": len(np.unique(own)), "loops": len(own)}
        for letter in background.letters
        for own in [found.writers[found.characters == letter]]
    ]
    background.writer_count, background.loop_count = len(background.codes), len(found)
    background.harmonics = found.harmonics
    background.file, background.state = analyses.freeze(found.arrays()), State.READY
    background.save()
    record(None, "froze", background, sha256=background.file_id)
    validate(None, background)
