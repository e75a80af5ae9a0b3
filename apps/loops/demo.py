"""A background from the invented writers, and the anonymous letter weighed against two of them."""

from apps.analyses.demonstration import Demonstration
from apps.loops import backgrounds, measuring, ratios, sets
from apps.loops.models import Loop, LoopSet


def populate(demo: Demonstration) -> None:
    examiner, case, questioned = demo.examiner, demo.made["writers.case"], demo.made["writers.questioned"]
    background = backgrounds.build(
        examiner,
        name="Invented adults of Vesperia",
        population="Made up. Adults of Port Example, each writing three dictated texts on separate days.",
        letters="ado",
    )
    letter = measuring.measure(examiner, questioned, letters="ado")
    while measurement := measuring.under_way(LoopSet.objects.values_list("pk", flat=True)):
        demo.finish(measurement)
    background.refresh_from_db()
    smallest = letter.loops.filter(state=Loop.State.USED).order_by("area")[0]
    sets.leave_out(examiner, smallest, reason="Made up: the paper is creased across this letter.")

    suspect, volunteer = demo.made["writers.suspect"], demo.made["writers.enrolled"][0]
    ratios.of_writers(
        examiner,
        case,
        questioned_writer=questioned,
        known_writer=volunteer.pk,
        reason="Made up: this writer also worked at the hotel.",
    )
    ratio = ratios.of_writers(
        examiner,
        case,
        questioned_writer=questioned,
        known_writer=suspect.pk,
        same_writer="The suspect wrote the anonymous letter.",
        different_writer="Another adult of Port Example wrote the anonymous letter.",
    )
    demo.made |= {"loops.case": case, "loops.background": background, "loops.ratio": ratio}
