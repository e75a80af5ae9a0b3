from apps.writers.services import allographs, comparison, identification
from tests.access.who import ANY_EXAMINER, ANY_LABORATORY, EXAMINER, ITS_LABORATORY
from tests.handwriting import add_page, add_writer
from tests.world import SECRET


def build(world):
    examiner = world.examiner
    questioned = add_writer(examiner, world.case, 1, kind="unknown", seeds=(), name=SECRET)
    page = add_page(examiner, questioned, 1, seed=5, title=SECRET)
    known = add_writer(examiner, world.case, 1, name=SECRET, enrolled=True)
    search = identification.identify(examiner, questioned, reason=SECRET)
    return {
        "writer": questioned,
        "writing": page.writing,
        "page": page,
        "sample": page.samples.first(),
        "allograph": allographs.add_allograph(examiner, name="Print a"),
        "comparisonchart": comparison.make_chart(examiner, questioned, known=known),
        "analysis-ranked-writers": search,
        "analysis-nearest-samples": search,
    }


PATH_VALUES = {"page-tile": {"level": 0, "column": 0, "row": 0}, "analysis-nearest-samples": {"place": 1}}

EXPECTED = {
    "writer-list writing-list page-list sample-list comparisonchart-list": ANY_LABORATORY,
    "writer-reference-collection allograph-list allograph-detail": ANY_LABORATORY,
    "writer-validate allograph-add allograph-add-common allograph-edit": ANY_EXAMINER,
    "writer-detail writing-detail page-detail sample-detail comparisonchart-detail": ITS_LABORATORY,
    "page-tile page-thumbnail page-shapes page-preparation": ITS_LABORATORY,
    "page-samples sample-picture sample-original": ITS_LABORATORY,
    "case-handwriting-samples case-sample-sheet analysis-ranked-writers analysis-nearest-samples": ITS_LABORATORY,
    "comparisonchart-rows comparisonchart-picture comparisonchart-overlay": ITS_LABORATORY,
    "case-add-handwriting case-import-crops case-relabel-samples": EXAMINER,
    "writer-add-scans writer-add-crops writer-edit writer-enrol writer-withdraw": EXAMINER,
    "writer-identify writer-compare writing-edit comparisonchart-edit": EXAMINER,
    "page-cut page-set-resolution sample-change": EXAMINER,
}
