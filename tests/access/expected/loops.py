from apps.loops.services import ratios
from tests.access.who import ANY_EXAMINER, ANY_LABORATORY, ANY_SUPERVISOR, EXAMINER, ITS_LABORATORY
from tests.apps.loops.invented import imported_background, imported_set, table_rows
from tests.world import SECRET


def build(world):
    background = imported_background(world.examiner, table_rows(range(9)))
    one, two = (imported_set(world, writer="1", part=part, name=SECRET) for part in ("first", "second"))
    ratio = ratios.of_sets(world.examiner, world.case, questioned=one, reference=two, same_writer=SECRET)
    return {"background": background, "loopset": one, "loop": one.loops.first(), "likelihoodratio": ratio}


EXPECTED = {
    "loopset-list loop-list likelihoodratio-list": ANY_LABORATORY,
    "loopset-detail loopset-summary loopset-table loop-detail loop-picture loop-shape": ITS_LABORATORY,
    "likelihoodratio-detail likelihoodratio-progress": ITS_LABORATORY,
    "case-import-loops case-likelihood-ratio case-ratio-from-crops case-compare-loops": EXAMINER,
    "writer-measure-loops loopset-measure-new likelihoodratio-again likelihoodratio-cancel": EXAMINER,
    "loop-leave-out loop-take-in loop-close-gap": EXAMINER,
    "background-list background-detail background-progress background-verbal-scale": ANY_LABORATORY,
    "background-build background-import background-go-on background-cancel background-validate": ANY_EXAMINER,
    "background-retire background-set-verbal-scale": ANY_SUPERVISOR,
}
