from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind
from apps.analyses.models import Analysis
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case
from apps.gate import EXAMINERS, LABORATORY, SUPERVISORS, Right
from apps.loops import (
    backgrounds,
    evidence,
    findings,
    forms,
    importing,
    measurement,
    measuring,
    overlays,
    ratios,
    scale,
    sets,
    showing,
    uploads,
    validation,
)
from apps.loops.models import Background, LikelihoodRatio, Loop, LoopSet
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource
from apps.writers.models import Writer

CASE_NUMBER = ("case.number", _("case"))
SET_TITLE = ("title", _("set"))
WEIGH = _("Weigh the loops")
WHAT_A_RATIO_IS = _(
    "The closed loops of letters such as a, d and o are measured. The likelihood ratio says how much more "
    "probable they are if one person wrote both than if two people did."
)

SETS = [
    Resource(
        model=LoopSet,
        slug="loop-sets",
        fields=(
            *("case", "title", "writer", "table", "table_writer"),
            *("procedure", "unit", "harmonics", "letters", "added_at"),
        ),
        columns=(SET_TITLE, CASE_NUMBER, "procedure", "unit"),
        facts=("writer", "table", "table_writer", "procedure", "unit", "harmonics", "added_at"),
        filters=("case", "writer"),
        related=("case", "writer"),
        roles=LABORATORY,
        empty=_("Loops are measured from a writer's page, or imported from a case's Examine menu."),
        template="loops/set.html",
        context=showing.set_page,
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
        context=forms.suggestions,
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
    Reading(on=LoopSet, slug="summary", title=_("Counts and size"), read=showing.set_summary, button="none"),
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
        context=showing.loop_shape,
    ),
    Reading(
        on=Loop,
        slug="picture",
        title=_("The loop over its ink"),
        read=overlays.picture,
        button="none",
        logged="",
    ),
    Reading(on=Loop, slug="shape", title=_("Amplitudes and phases"), read=showing.loop_shape, button="none"),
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

RATIOS = [
    Resource(
        model=LikelihoodRatio,
        slug="likelihood-ratios",
        fields=(
            *("case", "title", "questioned", "reference", "background", "choices", "reason", "problem"),
            *("analysis", "log10_lr", "answer", "made_by", "made_at"),
        ),
        columns=("title", CASE_NUMBER, "answer", "made_at"),
        facts=("questioned", "reference", "background", "reason", "made_by", "made_at"),
        filters=("case", "background"),
        related=("case",),
        roles=LABORATORY,
        empty=_("Ask for a likelihood ratio from a case's Examine menu."),
        template="loops/ratio.html",
        context=showing.ratio_page,
    ),
    Action(
        on=Case,
        slug="likelihood-ratio",
        title=_("Likelihood ratio of two writers"),
        intro=WHAT_A_RATIO_IS,
        submit=WEIGH,
        right=Right.EXAMINE,
        form=forms.WritersRatioForm,
        service=ratios.of_writers,
        offered=lambda user, case: case.writers.exists(),
        template="loops/ask.html",
        button="examine",
    ),
    Action(
        on=Case,
        slug="ratio-from-crops",
        title=_("Likelihood ratio from crops"),
        intro=WHAT_A_RATIO_IS,
        submit=WEIGH,
        right=Right.EXAMINE,
        form=forms.CropsRatioForm,
        service=uploads.ratio_from_crops,
        template="loops/ask.html",
        button="examine",
    ),
    Action(
        on=Case,
        slug="compare-loops",
        title=_("Likelihood ratio of two sets of loops"),
        intro=_("Both sets and the background must have one procedure and one unit."),
        submit=WEIGH,
        right=Right.EXAMINE,
        form=forms.SetsRatioForm,
        service=ratios.of_sets,
        offered=lambda user, case: case.loop_sets.count() > 1,
        template="loops/ask.html",
        button="examine",
    ),
    Action(
        on=LikelihoodRatio,
        slug="again",
        title=_("Weigh again"),
        service=ratios.again,
        at_once=True,
        button="none",
    ),
    Reading(
        on=LikelihoodRatio,
        slug="progress",
        title=_("Progress"),
        read=showing.ratio_progress,
        button="none",
        logged="",
    ),
    Listing(
        on=Case,
        title=_("Likelihood ratios"),
        rows=lambda user, case: case.ratios.all(),
        columns=("title", "answer", "made_at"),
        more="case",
        roles=LABORATORY,
        order=45,
    ),
    Kind(
        method="loops.evaluate",
        present=findings.present,
        is_stale=evidence.has_changed,
        on_done=ratios.note_answer,
    ),
    BeforeErasure(ratios.erase_references),
]

BACKGROUNDS = [
    MenuItem(
        title=_("Backgrounds"),
        route="background-list",
        icon="people",
        group="reference",
        roles=LABORATORY,
        order=45,
    ),
    Resource(
        model=Background,
        slug="backgrounds",
        fields=(
            *(
                "name",
                "version",
                "population",
                "state",
                "problem",
                "procedure",
                "unit",
                "harmonics",
                "letters",
            ),
            *("writer_count", "loop_count", "contents", "file", "table_hash", "made_by", "made_at"),
        ),
        columns=(("title", _("background")), "state", "writer_count", "loop_count", "procedure", "unit"),
        facts=(
            "state",
            "population",
            "procedure",
            "unit",
            "harmonics",
            "made_by",
            "made_at",
            "file",
            "table_hash",
        ),
        filters=("state",),
        roles=LABORATORY,
        intro=_(
            "A background holds the loops of many writers, under codes. It tells how much writers differ, and so "
            "how rare a likeness is. Once made it never changes; a change is a new version."
        ),
        empty=_(
            "There is none yet. Build one from eight or more enrolled writers, or import a table of loops."
        ),
        template="loops/background.html",
        context=showing.background_page,
    ),
    Action(
        on=Background,
        slug="build",
        title=_("Build from enrolled writers"),
        intro=_("Loops that were left out, of disguised writing, or without a resolution are not taken."),
        submit=_("Build"),
        roles=EXAMINERS,
        form=forms.BuildForm,
        service=backgrounds.build,
        button="main",
    ),
    Action(
        on=Background,
        slug="import",
        title=_("Import a background"),
        intro=_("Writers' names are replaced by codes, and the table itself is not kept."),
        submit=_("Import"),
        roles=EXAMINERS,
        form=forms.ImportBackgroundForm,
        service=backgrounds.import_table,
        template="loops/import.html",
        context=forms.suggestions,
    ),
    Action(
        on=Background, slug="go-on", title=_("Go on"), service=backgrounds.go_on, at_once=True, button="none"
    ),
    Action(
        on=Background,
        slug="validate",
        title=_("Validate at other settings"),
        intro=_("Mock cases of up to so many loops are weighed just as real cases are."),
        submit=_("Validate"),
        form=forms.ValidationForm,
        service=backgrounds.validate,
        offered=lambda user, background: background.is_ready,
    ),
    Action(
        on=Background,
        slug="retire",
        title=_("Retire"),
        intro=_("It can then no longer be used, and the ratios that rest on it are marked as out of date."),
        right=Right.SUPERVISE,
        form=forms.RetireForm,
        service=backgrounds.retire,
        offered=lambda user, background: background.state != Background.State.RETIRED,
    ),
    Reading(
        on=Background, slug="progress", title=_("Progress"), read=showing.background_progress, button="none"
    ),
    Listing(
        on=Background,
        title=_("Validations"),
        rows=lambda user, background: Analysis.of(background),
        columns=("requested_at", "state"),
        side=True,
    ),
    Listing(
        on=Background,
        title=_("Other versions"),
        rows=lambda user, one: Background.objects.filter(name=one.name).exclude(pk=one.pk),
        columns=(("title", _("background")), "state"),
        side=True,
    ),
    Kind(method="loops.validate", present=validation.present, is_stale=lambda analysis: False, queue="long"),
    BeforeErasure(backgrounds.erase_writers),
    Reading(
        on=Background,
        slug="verbal-scale",
        title=_("Verbal scale"),
        roles=LABORATORY,
        read=showing.scale_page,
        template="loops/scale.html",
    ),
    Action(
        on=Background,
        slug="set-verbal-scale",
        title=_("Set the verbal scale"),
        intro=_("It holds for your unit's examiners from now on. Earlier ratios keep their words."),
        submit=_("Save"),
        roles=SUPERVISORS,
        form=forms.ScaleForm,
        service=scale.set_scale,
        button="none",
    ),
]

PARTS = [*SETS, *LOOPS, *RATIOS, *BACKGROUNDS]
