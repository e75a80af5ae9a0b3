from apps.analyses import queue
from apps.banknotes.models import BanknoteVerdict
from apps.banknotes.services import notes, scans, sets, verdicts
from tests.access.who import ANY_CASEWORKER, ANY_EXAMINER, ANY_LABORATORY, EXAMINER, ITS_LABORATORY, THE_CASE
from tests.banknotes import FORGED, reference_table, scan, table
from tests.world import SECRET


def build(world):
    examiner = world.examiner
    names = {"currency": "EUR", "denomination": "50"}
    measured = sets.import_table(
        examiner, table=reference_table(), label="class", genuine="real", **names
    ).row
    scanned = sets.create(examiner, currency="XTS", denomination="50").row
    scans.add_scans(examiner, scanned, files=[scan("genuine", 0)], known_as="genuine")
    bundle = table(["id", "serial", "width", "weight"], [[SECRET, SECRET, *FORGED]])
    judged = verdicts.judge_bundle(
        examiner, world.case, reference=measured, table=bundle, exhibit=world.exhibit
    )
    queue.run(judged.row.pk)
    verdict = BanknoteVerdict.objects.get()
    notes.attach_scan(examiner, verdict.note, reference=scanned, scan=scan("inkjet", 0))
    return {
        "banknoteset": measured,
        "banknoteset-add-scans": scanned,
        "banknotescan": scanned.scans.get(),
        "banknote": verdict.note,
        "banknoteverdict": verdict,
        "analysis-banknote-verdicts": verdict.analysis,
        "analysis-judge-banknotes-again": verdict.analysis,
    }


PATH_VALUES = {"banknoteverdict-picture": {"name": "map"}}

EXPECTED = {
    "banknoteset-list banknoteset-detail banknoteset-export banknoteverdict-list": ANY_LABORATORY,
    "banknotescan-list banknotescan-detail banknotescan-preview": ANY_LABORATORY,
    "banknoteset-import banknoteset-inspect-table banknoteset-start banknoteset-add-scans": ANY_EXAMINER,
    "banknoteset-explore banknoteset-compare-models": ANY_EXAMINER,
    "banknotescan-mark banknotescan-relabel banknotescan-remove": ANY_EXAMINER,
    "banknote-list": ANY_CASEWORKER,
    "banknote-detail banknote-links banknote-correct case-record-serials case-banknote-links": THE_CASE,
    "case-judge-banknote case-judge-banknotes case-judge-banknote-scan case-find-like-forgeries": EXAMINER,
    "document-judge-as-banknote banknote-mark banknote-add-scan banknote-judge": EXAMINER,
    "banknoteverdict-single-out analysis-judge-banknotes-again": EXAMINER,
    "banknoteverdict-detail banknoteverdict-picture analysis-banknote-verdicts": ITS_LABORATORY,
}
