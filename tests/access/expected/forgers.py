from django.core.files.uploadedfile import SimpleUploadedFile

from apps.forgers.services import document_models, importing
from tests.access.who import ANY_CASEWORKER, ANY_EXAMINER, ANY_LABORATORY, EXAMINER, THE_CASE
from tests.seizing import ONE, define, seize
from tests.world import SECRET, picture


def build(world):
    model = define(world.examiner)
    document_models.set_specimens(world.examiner, model, front=picture())
    said = dict.fromkeys(
        ("document_number", "place", "price", "city", "seller", "contact", "statement"), SECRET
    )
    seize(world.officer, model, ONE, case=world.case.pk, **said)
    seizure = seize(world.officer, model, ONE, case=world.case.pk, **said)
    table = SimpleUploadedFile("table.csv", b"id,a,b\nd1,1,0\n")
    return {
        "documentmodel": model,
        "check": model.checks.first(),
        "seizure": seizure,
        "signature": seizure.signature,
        "series": seizure.signature.series,
        "signatureimport": importing.upload(world.examiner, file=table),
    }


PATH_VALUES = {"documentmodel-specimen": {"side": "front"}}

EXPECTED = {
    "documentmodel-list documentmodel-detail documentmodel-choose documentmodel-specimen": ANY_CASEWORKER,
    "documentmodel-card documentmodel-plan documentmodel-guide documentmodel-record-seizure": ANY_CASEWORKER,
    "documentmodel-lattice documentmodel-view documentmodel-concept documentmodel-closure": ANY_CASEWORKER,
    "documentmodel-statistics documentmodel-advisory check-list check-detail check-judge": ANY_CASEWORKER,
    "documentmodel-define documentmodel-edit documentmodel-set-specimens documentmodel-add-check": ANY_EXAMINER,
    "documentmodel-import documentmodel-export documentmodel-analyse": ANY_EXAMINER,
    "check-edit check-retire check-restore signatureimport-explain signatureimport-confirm": ANY_EXAMINER,
    "signatureimport-list signatureimport-detail": ANY_LABORATORY,
    "seizure-list seizure-refer": ANY_CASEWORKER,
    "seizure-detail seizure-answer seizure-edit": THE_CASE,
    "seizure-verdict seizure-weigh-link seizure-name-model case-check-document": EXAMINER,
    "signature-list signature-detail signature-answer series-list series-detail series-dossier": ANY_CASEWORKER,
    "series-interviews": ANY_CASEWORKER,
    "signature-link signature-verdict series-confirm series-split series-merge": ANY_EXAMINER,
}
