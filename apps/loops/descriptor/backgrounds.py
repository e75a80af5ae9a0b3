from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind
from apps.analyses.models import Analysis
from apps.cases.erasure import BeforeErasure
from apps.gate import EXAMINERS, LABORATORY, SUPERVISORS, Right
from apps.loops.findings import validation
from apps.loops.forms import backgrounds as forms
from apps.loops.models import Background
from apps.loops.services import backgrounds, scale
from apps.loops.showing import pages
from apps.portal.parts import Action, Listing, MenuItem, Reading, Resource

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
        context=pages.background_page,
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
        context=pages.suggestions,
    ),
    Action(
        on=Background, slug="go-on", title=_("Go on"), service=backgrounds.go_on, at_once=True, button="none"
    ),
    Action(
        on=Background,
        slug="cancel",
        title=_("Cancel"),
        service=backgrounds.cancel,
        offered=lambda user, background: background.state == Background.State.MEASURING,
        at_once=True,
        button="none",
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
        on=Background, slug="progress", title=_("Progress"), read=pages.background_progress, button="none"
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
        read=pages.scale_page,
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
