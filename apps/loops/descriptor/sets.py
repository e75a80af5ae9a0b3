from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind
from apps.cases.models import Case
from apps.cases.wording import begun_in_a_case
from apps.gate import LABORATORY, Right
from apps.loops.findings import measurement, overlays
from apps.loops.forms import sets as forms
from apps.loops.models import Loop, LoopSet
from apps.loops.services import importing, measuring, ratios, sets
from apps.loops.showing import pages
from apps.portal.parts import Action, Listing, Reading, Resource
from apps.writers.models import Writer

SET_TITLE = ("title", _("set"))

SETS = [
    Resource(
        model=LoopSet,
        slug="loop-sets",
        fields=(
            *("case", "title", "writer", "table", "table_writer"),
            *("procedure", "unit", "harmonics", "letters", "added_at"),
        ),
        columns=(SET_TITLE, ("case.number", _("case")), "procedure", "unit"),
        facts=("writer", "table", "table_writer", "procedure", "unit", "harmonics", "added_at"),
        filters=("case", "writer"),
        related=("case", "writer"),
        roles=LABORATORY,
        empty=begun_in_a_case(
            _("Loops are measured from a writer's page, or imported from a case's Examine menu.")
        ),
        template="loops/set.html",
        context=pages.set_page,
    ),
    Action(
        on=Writer,
        slug="measure-loops",
        title=_("Measure loops"),
        intro=_(
            "The closed loops in this writer's samples are found and drawn over the ink, for you to check."
        ),
        right=Right.EXAMINE,
        form=forms.ProcedureForm,
        service=measuring.measure,
        button="more",
    ),
    Action(
        on=Case,
        slug="import-loops",
        title=_("Import a table of loops"),
        intro=_(
            "One writer's loops, measured elsewhere. Import the questioned and the reference loops in turn."
        ),
        submit=_("Import"),
        right=Right.EXAMINE,
        form=forms.ImportSetForm,
        service=importing.import_set,
        template="loops/import.html",
        context=pages.suggestions,
        button="examine",
    ),
    Action(
        on=LoopSet,
        slug="measure-new",
        title=_("Measure new samples"),
        service=measuring.measure_again,
        offered=lambda user, loop_set: (
            measuring.unmeasured(loop_set).exists() and not measuring.under_way([loop_set.pk])
        ),
        at_once=True,
        button="main",
    ),
    Reading(on=LoopSet, slug="summary", title=_("Counts and size"), read=pages.set_summary, button="none"),
    Reading(
        on=LoopSet,
        slug="table",
        title=_("Download as a table"),
        form=forms.TableOutForm,
        read=sets.table,
        template="loops/table.html",
        logged="exported",
    ),
    Listing(
        on=Case,
        title=_("Sets of loops"),
        rows=lambda user, case: case.loop_sets.order_by("pk"),
        columns=(SET_TITLE, "procedure"),
        more="case",
        roles=LABORATORY,
        order=46,
    ),
    Listing(
        on=Writer,
        title=_("Loops"),
        rows=lambda user, writer: writer.loop_sets.order_by("pk"),
        columns=("procedure",),
        side=True,
        order=60,
    ),
    Kind(
        method="loops.measure",
        present=measurement.present,
        is_stale=measurement.has_changed,
        on_done=ratios.after_measuring,
        exhibits=measurement.exhibits_measured,
        pixels_from=lambda analysis: measurement.files_of(analysis.parameters["crops"]),
    ),
]

LOOPS = [
    Resource(
        model=Loop,
        slug="loops",
        fields=(
            *("loop_set", "sample", "label", "character", "table_page", "area", "size", "a", "b"),
            *("remarks", "close_gap", "state", "reason", "decided_by"),
        ),
        detail_fields=("curves",),
        columns=("label", ("character", _("letter")), "state", "reason"),
        facts=("state", ("character", _("letter")), "sample", "table_page", "reason", "decided_by"),
        filters=("loop_set", "state"),
        related=("sample__page",),
        ordering="pk",
        roles=LABORATORY,
        template="loops/loop.html",
        context=pages.loop_shape,
    ),
    Reading(
        on=Loop,
        slug="picture",
        title=_("The loop over its ink"),
        read=overlays.picture,
        button="none",
        logged="",
    ),
    Reading(on=Loop, slug="shape", title=_("Amplitudes and phases"), read=pages.loop_shape, button="none"),
    Action(
        on=Loop,
        slug="leave-out",
        title=_("Leave this loop out"),
        intro=_("Leave out a loop that is not the letter's own, or that was traced badly."),
        done=_("The loop is left out. Ratios that used it are now out of date."),
        form=forms.ReasonForm,
        service=sets.leave_out,
        offered=lambda user, loop: loop.state == Loop.State.USED,
        template="loops/decision.html",
    ),
    Action(
        on=Loop,
        slug="take-in",
        title=_("Use this loop"),
        form=forms.ReasonForm,
        service=sets.take_in,
        offered=lambda user, loop: loop.state == Loop.State.LEFT_OUT,
        template="loops/decision.html",
    ),
    Action(
        on=Loop,
        slug="close-gap",
        title=_("Close the gap"),
        intro=_("Only where the pen skipped: a loop that the writer left open is part of their hand."),
        form=forms.GapForm,
        service=measuring.close_gap,
        offered=lambda user, loop: loop.is_open,
        template="loops/decision.html",
    ),
]
