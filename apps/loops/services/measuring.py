"""Finding the loops in a writer's samples. A crop is measured once, and an examiner's decisions on it stay."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses import services as analyses
from apps.analyses.models import Analysis
from apps.audit.trail import amend, audited, record
from apps.loops.models import Background, LikelihoodRatio, Loop, LoopSet
from apps.writers.models import Sample, Writer, code_of
from apps.writers.services import crops
from intaglio import loops
from intaglio.errors import BadInput
from intaglio.loops.limits import HARMONICS

LETTERS = tuple("abdegopq")
CROPS_AT_ONCE = 200


def measure(
    user: User,
    writer: Writer,
    *,
    letters: Sequence[str] = LETTERS,
    harmonics: int = HARMONICS,
    angles: int = 128,
    thinned: bool = False,
) -> LoopSet:
    procedure = loops.Procedure(harmonics, angles, thinned)
    if not writer.characters().filter(character__in=letters).exists():
        message = _("This writer has no sample of %(letters)s. Cut some, or name other letters.")
        raise BadInput(message % {"letters": ", ".join(letters)})
    loop_set = set_for(user, writer, procedure, letters)
    amend(user, loop_set, harmonics=harmonics)
    measure_new(user, loop_set)
    return loop_set


@audited()
def set_for(user: User, writer: Writer, procedure: loops.Procedure, letters: Iterable[str]) -> LoopSet:
    """The writer's set by that procedure, widened to these letters and harmonics."""
    loop_set, is_new = LoopSet.objects.select_for_update().get_or_create(
        writer=writer,
        procedure=procedure.name,
        defaults={"case_id": writer.case_id, "unit": loops.MILLIMETRES, "harmonics": procedure.harmonics},
    )
    loop_set.letters = sorted({*loop_set.letters, *letters})
    loop_set.harmonics = max(loop_set.harmonics, procedure.harmonics)
    loop_set.save()
    if is_new:
        record(user, "added", loop_set)
    return loop_set


def unmeasured(loop_set: LoopSet) -> QuerySet[Sample]:
    done = loop_set.loops.filter(
        sample=OuterRef("pk"), harmonics=loop_set.harmonics, light_ink=OuterRef("page__writing__light_ink")
    )
    return loop_set.samples().filter(~Exists(done))


def under_way(set_ids: Iterable[Any]) -> Analysis | None:
    pending = Analysis.objects.filter(
        repeats=None,
        subject_type=LoopSet._meta.label_lower,
        subject_id__in=set_ids,
        state__in=(Analysis.State.QUEUED, Analysis.State.RUNNING),
    )
    return pending.first()


def waiting_for(set_id: int) -> tuple[QuerySet[LikelihoodRatio], QuerySet[Background]]:
    """What goes on once the set is measured."""
    ratios = LikelihoodRatio.objects.filter(
        Q(questioned=set_id) | Q(reference=set_id), analysis=None, problem=""
    )
    backgrounds = Background.objects.filter(sets=set_id, state=Background.State.MEASURING, problem="")
    return ratios.order_by("pk"), backgrounds.order_by("pk")


def call_off(user: User, set_ids: Iterable[int | None]) -> None:
    """Cancel the measurements that `user` started and nothing waits for. Any other ends with its writer."""
    for set_id in filter(None, set_ids):
        measurement = under_way([set_id])
        if measurement and measurement.requested_by_id == user.pk and not any(waiting_for(set_id)):
            with suppress(BadInput):  # It may have ended just now.
                analyses.cancel(user, measurement)


def measure_new(user: User | None, loop_set: LoopSet) -> bool:
    """Queue the next crops that are not measured yet. False if there is nothing to wait for."""
    if under_way([loop_set.pk]):
        return True
    samples = list(unmeasured(loop_set).select_related("page__writing").order_by("pk")[:CROPS_AT_ONCE])
    if samples:
        gaps = loop_set.loops.filter(close_gap__gt=0).values_list("sample", "close_gap")
        _start(user, loop_set, samples, dict(gaps))
    return bool(samples)


def measure_again(user: User, loop_set: LoopSet) -> None:
    measure_new(user, loop_set)


def close_gap(user: User, loop: Loop, *, pixels: int, reason: str) -> LoopSet:
    if not (loop.sample and loop.is_open):
        raise BadInput(_("Only a loop that was refused as open has a gap to close."))
    with audited():
        amend(user, loop, close_gap=pixels, reason=reason, decided_by=user)
        _start(user, loop.loop_set, [loop.sample], {loop.sample.pk: pixels})
    return loop.loop_set


def store(analysis: Analysis) -> LoopSet:
    """Turn a finished measurement into rows."""
    loop_set = LoopSet.objects.select_for_update().get(pk=analysis.subject_id)
    asked = {crop["id"]: crop for crop in analysis.parameters["crops"]}
    earlier = {(loop.sample_id, loop.number): loop for loop in loop_set.loops.filter(sample__in=asked)}
    rows = []
    for crop in analysis.result["crops"]:  # type: ignore[index]
        for loop in _loops_in(crop):
            loop.loop_set, loop.harmonics = loop_set, analysis.parameters["harmonics"]
            loop.light_ink, loop.close_gap = (asked[crop["id"]][name] for name in ("light_ink", "close_gap"))
            before = earlier.pop((loop.sample_id, loop.number), None)
            if before:
                _keep_decision(before, loop)
            rows.append(loop)
    loop_set.loops.filter(sample__in=asked).delete()
    Loop.objects.bulk_create(rows, batch_size=200)
    return loop_set


def _keep_decision(before: Loop, loop: Loop) -> None:
    loop.pk = before.pk
    if before.decided_by_id and before.light_ink == loop.light_ink:
        loop.reason, loop.decided_by_id = before.reason, before.decided_by_id
        if Loop.State.REFUSED not in (before.state, loop.state):
            loop.state = before.state


def _loops_in(crop: Mapping[str, Any]) -> Iterator[Loop]:
    """A letter's model describes one kind of loop, so of several in a crop only the largest is compared."""
    measured = sorted(crop["loops"], key=lambda found: -found["area_px"])
    # An open loop is reported only if it is the largest, and keeps its number when its gap is closed.
    ordered = sorted([*measured, *crop["refused"]], key=lambda found: found.get("code") != "open")
    for number, found in enumerate(ordered, 1):
        label = _("Sample %(id)d") % crop + (f" ({number})" if number > 1 else "")
        loop = Loop(sample_id=crop["id"], number=number, label=label)
        if "code" in found:
            loop.state, loop.remarks = Loop.State.REFUSED, [found]
        else:
            loop.area, loop.a, loop.b, loop.remarks = (
                found[name] for name in ("area_px", "a", "b", "warnings")
            )
            loop.curves = {name: found[name] for name in ("centre_line", "reconstruction")}
            if number > 1:
                loop.state, loop.reason = Loop.State.LEFT_OUT, _("Its crop has a larger loop.")
        yield loop


def _start(user: User | None, loop_set: LoopSet, samples: Sequence[Sample], gaps: Mapping[Any, int]) -> None:
    """The analysis holds the crops, so it belongs to the writer's own case, whoever needs the loops."""
    procedure = loops.Procedure.named(loop_set.procedure, loop_set.harmonics)
    if procedure is None or loop_set.writer_id is None:
        raise BadInput(_("This release measures by another procedure. Measure the writer's loops anew."))
    asked = [
        {
            "id": sample.pk,
            "character": sample.character,
            "light_ink": sample.page.writing.light_ink,
            "close_gap": gaps.get(sample.pk, 0),
        }
        for sample in samples
    ]
    analyses.start(
        user,
        "loops.measure",
        loop_set,
        title=_("Measurement of the loops of %(code)s") % {"code": code_of(loop_set.writer_id)},
        inputs={"crops": {str(sample.pk): crops.pixels_of(sample) for sample in samples}},
        parameters={**vars(procedure), "crops": asked},
    )
