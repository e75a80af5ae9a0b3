from django.utils.translation import gettext_lazy as _

from apps.analyses.findings import Kind, no_file
from apps.cases.erasure import BeforeErasure
from apps.cases.models import Case
from apps.cases.wording import begun_in_a_case
from apps.gate import LABORATORY, Right
from apps.loops.findings import weight
from apps.loops.forms import ratios as forms
from apps.loops.models import LikelihoodRatio
from apps.loops.services import evidence, ratios, uploads
from apps.loops.showing import pages
from apps.portal.parts import Action, Listing, Reading, Resource
from apps.writers.showing.browsing import known_writing

WEIGH = _("Weigh the loops")
WHAT_A_RATIO_IS = _(
    "The closed loops of letters such as a, d and o are measured. The likelihood ratio says how much more "
    "probable they are if one person wrote both than if two people did."
)

RATIOS = [
    Resource(
        model=LikelihoodRatio,
        slug="likelihood-ratios",
        fields=(
            *("case", "title", "questioned", "reference", "background", "choices", "reason", "problem"),
            *("analysis", "log10_lr", "answer", "made_by", "made_at"),
        ),
        columns=("title", ("case.number", _("case")), "answer", "made_at"),
        facts=("questioned", "reference", "background", "reason", "made_by", "made_at"),
        filters=("case", "background"),
        related=("case",),
        roles=LABORATORY,
        empty=begun_in_a_case(_("Ask for a likelihood ratio from a case's Examine menu.")),
        template="loops/ratio.html",
        context=pages.ratio_page,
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
        context=known_writing,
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
    Action(
        on=LikelihoodRatio,
        slug="cancel",
        title=_("Cancel"),
        service=ratios.cancel,
        offered=lambda user, ratio: ratios.is_under_way(ratio),
        at_once=True,
        button="none",
    ),
    Reading(
        on=LikelihoodRatio,
        slug="progress",
        title=_("Progress"),
        read=pages.ratio_progress,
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
        present=weight.present,
        is_stale=evidence.has_changed,
        on_done=ratios.note_answer,
        exhibits=evidence.exhibits_weighed,
        pixels_from=no_file,
    ),
    BeforeErasure(ratios.erase_references),
]
