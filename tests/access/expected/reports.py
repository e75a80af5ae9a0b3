from apps.analyses import services as analyses
from apps.reports import drafting, letterheads, review
from tests.access.who import (
    ADMINISTRATOR,
    ANY_CASEWORKER,
    ANY_LABORATORY,
    EXAMINER,
    ITS_LABORATORY,
    SIGNED_IN,
    SUPERVISOR,
    THE_CASE,
)
from tests.world import SECRET, picture, work


def build(world):
    analysis = analyses.start(
        world.examiner, "trial.mean", world.exhibit, title=SECRET, inputs={"sample": {"values": [1, 2]}}
    )
    work()
    words = {"title": SECRET, "question": SECRET, "opinion": SECRET}
    released, waiting = (
        drafting.draft(
            world.examiner,
            world.case,
            findings=[f"analysis-{analysis.pk}"],
            exhibits=[world.exhibit],
            **words,
        )
        for _ in range(2)
    )
    drafting.submit(world.examiner, released)
    drafting.submit(world.examiner, waiting)
    review.release(world.supervisor, released, round=1)
    letterheads.set_letterhead(world.administrator, world.unit, name="Laboratory", logo=picture())
    return {
        "report": waiting,
        "report-pdf": released,
        "report-amend": released,
        "reportsection": waiting.sections.get(),
        "reportsection-picture": released.sections.get(),
        "reviewround": released.rounds.get(),
        "reviewcomment": review.comment(world.supervisor, waiting, text=SECRET),
        "letterhead": world.unit.letterhead,
    }


PATH_VALUES = {"reportsection-picture": {"name": "bars"}}

EXPECTED = {
    "report-list reportsection-list": ANY_CASEWORKER,
    "report-pdf reportsection-picture exhibit-label exhibit-custody-history": THE_CASE,
    "report-detail report-draft report-review report-comment reportsection-detail": ITS_LABORATORY,
    "case-draft-report case-findings examinationrequest-draft-report analysis-add-to-report": EXAMINER,
    "report-edit report-choose-contents report-update-findings reportsection-remark": EXAMINER,
    "report-submit report-discard report-amend likelihoodratio-add-to-report": EXAMINER,
    "comparisonchart-add-to-report seizure-add-to-report": EXAMINER,
    "report-return report-approve report-release": SUPERVISOR,
    "reviewround-list reviewcomment-list": ANY_LABORATORY,
    "reviewround-detail reviewcomment-detail": ITS_LABORATORY,
    "letterhead-list letterhead-detail letterhead-logo": SIGNED_IN,
    "unit-set-letterhead": ADMINISTRATOR,
}
