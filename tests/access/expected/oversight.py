from apps.analyses.health import beat
from apps.analyses.models import Worker
from apps.audit.models import Entry
from apps.oversight import disclosing, retention
from tests.access.who import (
    ADMINISTRATOR,
    ANY_CASEWORKER,
    ANY_LABORATORY,
    ANY_SUPERVISOR,
    ITS_LABORATORY,
    SUPERVISOR,
    THE_CASE,
)
from tests.reporting import released_report
from tests.world import SECRET


def build(world):
    report = released_report(world)
    beat("one", ["short"])
    return {
        "worker": Worker.objects.get(),
        "entry": Entry.objects.filter(case_id=world.case.pk).first(),
        "erasure": retention.request_erasure(world.officer, world.case, ground="ordered"),
        "report-disclose": report,
        "disclosure": disclosing.request_disclosure(world.examiner, report, recipient=SECRET, purpose=SECRET),
    }


EXPECTED = {
    "worker-list worker-detail worker-status": ADMINISTRATOR,
    "entry-list entry-export": ANY_SUPERVISOR | ADMINISTRATOR,
    "entry-detail case-retention erasure-approve erasure-refuse": SUPERVISOR,
    "disclosure-approve disclosure-refuse disclosure-cancel": SUPERVISOR,
    "case-request-erasure erasure-detail report-disclose": THE_CASE,  # The services narrow who may ask.
    "erasure-list": ANY_CASEWORKER,
    "disclosure-list": ANY_LABORATORY,
    "disclosure-detail disclosure-contents disclosure-progress disclosure-bundle": ITS_LABORATORY,
}
