from apps.analyses import queue
from apps.fingerprints.services import intake
from tests.access.who import ANY_LABORATORY, ANY_SUPERVISOR, EXAMINER, ITS_LABORATORY
from tests.prints import accepted_model, print_file
from tests.world import SECRET


def build(world):
    model = accepted_model(world)
    print_set = intake.add_print(world.examiner, world.case, file=print_file(name=f"{SECRET}.png"))
    queue.run(print_set.screening_id)
    return {
        "printmodel": model,
        "printvalidation": model.validations.create(description="Volunteers", subjects=1, figures={}),
        "printset": print_set,
        "fingerprint": print_set.prints.get(),
        "printresult": print_set.results.get(),
    }


EXPECTED = {
    "printset-list fingerprint-list printresult-list": ANY_LABORATORY,
    "printset-detail printset-results fingerprint-detail printresult-detail": ITS_LABORATORY,
    "case-add-print case-add-ten-prints case-validate-print-model": EXAMINER,
    "exhibit-screen-prints document-screen-print fingerprint-declare printresult-decide": EXAMINER,
    "printset-add-print printset-screen printset-confirm": EXAMINER,
    "printmodel-list printmodel-detail printmodel-weights printmodel-add-shipped printmodel-upload": ANY_LABORATORY,
    "printvalidation-list printvalidation-detail": ANY_LABORATORY,
    "printmodel-accept printmodel-activate printmodel-withdraw": ANY_SUPERVISOR,
}
