"""Asking for a likelihood ratio, and taking it through the measuring to its analysis."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis, FrozenInput
from apps.audit.trail import amend, audited, record
from apps.cases.models import Case
from apps.documents import files
from apps.loops.models import Background, LikelihoodRatio, LoopSet
from apps.loops.services import backgrounds, evidence, measuring, scale
from apps.writers.models import Writer
from apps.writers.services.intake import comparable_with, found_by_search
from intaglio import loops
from intaglio.errors import BadInput
from intaglio.loops.limits import HARMONICS
from intaglio.loops.wording import DIFFERENT_WRITER, SAME_WRITER


def of_writers(
    user: User,
    case: Case,
    *,
    questioned_writer: Writer,
    known_writer: int,
    background: Background | None = None,
    thinned: bool = False,
    reason: str = "",
    **options: Any,
) -> LikelihoodRatio:
    """`known_writer` is the id of a known writer of the case, or of one in the reference collection."""
    known = comparable_with(case).filter(pk=known_writer).first()
    if known is None:
        raise BadInput(_("That is no known writer of this case or of the reference collection."))
    background = background or usual_background(thinned)
    choices = choices_for(user, background, **options)
    if known.case_id != case.pk and not reason:
        search = found_by_search(questioned_writer, known)
        if not (reason := search.reason if search else ""):
            raise BadInput(_("This writer belongs to another case. Give your reason for the comparison."))
    procedure = procedure_for(background, thinned, choices["harmonics"])
    letters = evidence.letters_of(LikelihoodRatio(background=background, choices=choices))
    questioned, reference = (
        measuring.set_for(user, one, procedure, letters) for one in (questioned_writer, known)
    )
    return _ask(user, case, questioned, reference, background, choices, reason)


def of_sets(
    user: User,
    case: Case,
    *,
    questioned: LoopSet,
    reference: LoopSet,
    background: Background | None = None,
    **options: Any,
) -> LikelihoodRatio:
    _require_alike(_("the questioned loops"), questioned, _("the reference loops"), reference)
    background = background or _latest(procedure=questioned.procedure, unit=questioned.unit)
    _require_alike(_("the case's loops"), questioned, _("the background"), background)
    choices = choices_for(user, background, **options)
    if (fewest := min(questioned.harmonics, reference.harmonics)) < choices["harmonics"]:
        raise BadInput(
            _("One set has only %(count)d harmonics. Compare no more than that.") % {"count": fewest}
        )
    return _ask(user, case, questioned, reference, background, choices, "")


def again(user: User, ratio: LikelihoodRatio) -> LikelihoodRatio:
    """Go on with one that stopped, or ask a finished one anew of the loops as they are now."""
    if ratio.analysis_id is None:
        return go_on(ratio)
    _require_ready(ratio.background)
    evidence.gather(ratio)
    assert ratio.reference
    choices = ratio.choices | {"scale": scale.in_force(user)["steps"]}
    return _ask(user, ratio.case, ratio.questioned, ratio.reference, ratio.background, choices, ratio.reason)


def is_under_way(ratio: LikelihoodRatio) -> bool:
    if ratio.analysis:
        return ratio.analysis.is_pending
    return not ratio.problem and bool(measuring.under_way([ratio.questioned_id, ratio.reference_id]))


def cancel(user: User, ratio: LikelihoodRatio) -> None:
    with audited():
        ratio.refresh_from_db(from_queryset=LikelihoodRatio.objects.select_for_update())
        if ratio.analysis is None:
            amend(user, ratio, problem=_("The measuring was cancelled."))
    if ratio.analysis:
        analyses.cancel(user, ratio.analysis)
    else:
        measuring.call_off(user, [ratio.questioned_id, ratio.reference_id])


def usual_background(thinned: bool = False) -> Background:
    return _latest(procedure=loops.Procedure(thinned=thinned).name, unit=loops.MILLIMETRES)


def procedure_for(background: Background, thinned: bool, harmonics: int) -> loops.Procedure:
    """Crops are measured as the background's were, if that is a procedure of ours."""
    theirs = loops.Procedure.named(background.procedure, harmonics) or loops.Procedure()
    ours = loops.Procedure(theirs.harmonics, theirs.samples, thinned)
    _require_alike(
        _("the case's loops"),
        LoopSet(procedure=ours.name, unit=loops.MILLIMETRES),
        _("the background"),
        background,
    )
    return ours


def choices_for(
    user: User,
    background: Background,
    *,
    same_writer: str = "",
    different_writer: str = "",
    disguise: bool = False,
    database_search: bool | None = None,
    letters: Sequence[str] = (),
    harmonics: int | None = None,
    nw: float | None = None,
    constant_w: bool = False,
    also_leave_out: Sequence[str] = (),
) -> dict[str, Any]:
    _require_ready(background)
    harmonics = harmonics or min(HARMONICS, background.harmonics)
    if harmonics > background.harmonics:
        raise BadInput(_("The background has only %(count)d harmonics.") % {"count": background.harmonics})
    if background.letters != [""] and (lacking := sorted(set(letters) - set(background.letters))):
        message = _("The background has no loops of %(lacking)s. Its letters are %(letters)s.")
        raise BadInput(message % {"lacking": ", ".join(lacking), "letters": ", ".join(background.letters)})
    codes = [background.code_for(name) for name in also_leave_out]
    for name, code in zip(also_leave_out, codes, strict=True):
        if code not in background.codes:
            raise BadInput(_("The background has no writer “%(name)s” to leave out.") % {"name": name})
    return {
        "propositions": {
            "same": same_writer or SAME_WRITER,
            "different": different_writer or DIFFERENT_WRITER,
        },
        "disguise": disguise,
        "database_search": database_search,
        "letters": list(letters),
        "harmonics": harmonics,
        "nw": nw,
        "constant_w": constant_w,
        "also_leave_out": codes,
        "scale": scale.in_force(user)["steps"],
    }


@audited()
def go_on(ratio: LikelihoodRatio) -> LikelihoodRatio:
    """Have what is missing measured, or start the analysis. Each measurement of either side calls this."""
    ratio = LikelihoodRatio.objects.select_for_update().get(pk=ratio.pk)
    if ratio.analysis_id:
        return ratio
    ratio.problem = ""
    try:
        _require_ready(ratio.background)
        waiting = [
            _measure(ratio.made_by, ratio.case_id, side) for side in filter(None, ratio.sides().values())
        ]
        if not any(waiting):
            ratio.analysis = _start(ratio)
    except BadInput as error:
        ratio.problem = str(error)
    ratio.save()
    return ratio


def after_measuring(analysis: Analysis) -> None:
    loop_set = measuring.store(analysis)
    if measuring.measure_new(analysis.requested_by, loop_set):
        return
    ratios, waiting_backgrounds = measuring.waiting_for(loop_set.pk)
    for ratio in ratios.select_for_update():
        go_on(ratio)
    for background in waiting_backgrounds.select_for_update(of=["self"]):
        backgrounds.go_on(None, background)


def note_answer(analysis: Analysis) -> None:
    result: Any = analysis.result
    answer = _("No ratio is given") if result["reason"] else f"{result['ratio']}: {result['verbal']}"
    LikelihoodRatio.objects.filter(analysis=analysis).update(log10_lr=result["log10_lr"], answer=answer[:300])


def erase_references(case: Case) -> None:
    """Destroy the features of the case's writers that other cases have frozen."""
    elsewhere = LikelihoodRatio.objects.filter(reference__case=case).exclude(case=case).values("analysis")
    for frozen in FrozenInput.objects.filter(analysis__in=elsewhere, name="reference").select_related("file"):
        files.erase(frozen.file)


def _ask(
    user: User,
    case: Case,
    questioned: LoopSet,
    reference: LoopSet,
    background: Background,
    choices: dict[str, Any],
    reason: str,
) -> LikelihoodRatio:
    if questioned == reference:
        raise BadInput(_("The same loops stand on both sides. Choose others for one of them."))
    listed = bool(
        questioned.writer and reference.writer and found_by_search(questioned.writer, reference.writer)
    )
    stated = choices["database_search"]
    choices = choices | {"database_search": listed if stated is None else stated, "listed_by_search": listed}
    names = {
        "questioned": evidence.name_of(questioned, case.pk),
        "known": evidence.name_of(reference, case.pk),
    }
    for side in (questioned, reference):  # The crops are read before the transaction begins.
        _measure(user, case.pk, side)
    with audited():
        # A measurement that ends just now either is seen as done, or sees that this ratio waits.
        list(LoopSet.objects.select_for_update().filter(pk__in=(questioned.pk, reference.pk)).order_by("pk"))
        ratio = LikelihoodRatio.objects.create(
            case=case,
            title=(_("%(questioned)s against %(known)s") % names)[:300],
            questioned=questioned,
            reference=reference,
            background=background,
            choices=choices,
            reason=reason,
            made_by=user,
        )
        record(user, "asked for", ratio, reason=reason)
        if reference.case_id != case.pk:
            record(user, "compared", reference.writer, case=case.number)
        return go_on(ratio)


def _measure(user: User, case_id: int, side: LoopSet) -> bool:
    """In someone else's case it is the system that measures."""
    return measuring.measure_new(user if side.case_id == case_id else None, side)


def _start(ratio: LikelihoodRatio) -> Analysis:
    gathered = evidence.gather(ratio)
    assert ratio.background.file
    return analyses.start(
        ratio.made_by,
        "loops.evaluate",
        ratio,
        title=_("Likelihood ratio: %(title)s") % {"title": ratio.title},
        inputs={**gathered.inputs, "background": ratio.background.file},
        parameters=gathered.parameters,
        reason=ratio.reason,
    )


def _latest(**alike: str) -> Background:
    found = Background.objects.filter(state=Background.State.READY, **alike).order_by("pk").last()
    if found is None:
        message = _(
            "No background is ready with the procedure “%(procedure)s” and the unit “%(unit)s”. "
            "Build or import one under Backgrounds."
        )
        raise BadInput(message % alike)
    return found


def _require_ready(background: Background) -> None:
    if not background.is_ready:
        message = _("The background “%(name)s” cannot be used. Start a new comparison with another.")
        raise BadInput(message % {"name": background})


def _require_alike(name: str, one: LoopSet, other_name: str, other: LoopSet | Background) -> None:
    named = {name: one, other_name: other}
    loops.require_alike({name: loops.LoopSet.of([], row.procedure, row.unit) for name, row in named.items()})
