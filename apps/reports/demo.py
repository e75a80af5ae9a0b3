"""A letterhead, and a report in each state that a visitor should see: released, in review and returned."""

import io
import math

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from apps.analyses.charts import GREEN
from apps.analyses.demonstration import Demonstration
from apps.cases.models import Case, CustodyEvent
from apps.cases.services import record_custody
from apps.reports import drafting, letterheads, review, sections
from apps.reports.models import Report


def populate(demo: Demonstration) -> None:
    letterheads.set_letterhead(
        demo.administrator,
        demo.examiner.unit,
        name="Demonstration Document Laboratory of Vesperia",
        address="1 Invented Street\nPort Example, Vesperia\nTelephone 000 0100",
        accreditation="A made-up laboratory, accredited by nobody. A real one states its accreditation here.",
        logo=_rosette(),
    )
    _released(demo, demo.made["forgers.case"])
    demo.finish(demo.made["loops.ratio"].analysis)
    _in_review(demo, demo.made["loops.case"])
    _returned(demo, demo.made["banknotes.case"])


def _released(demo: Demonstration, case: Case) -> None:
    opinion = (
        "The licence is counterfeit. It fails checks that a genuine licence of this model passes.\n\n"
        "The way in which it fails them is compared with the force's earlier seizures in the findings below. "
        "A link to a series is a lead for the investigation; it does not say who the forger is."
    )
    report = _submit(demo, case, opinion)
    review.release(demo.supervisor, report, round=1)


def _in_review(demo: Demonstration, case: Case) -> None:
    """In its second round, so that the supervisor sees what changed."""
    report = _submit(demo, case, "The suspect wrote the anonymous letter.")
    doubt = "This states authorship as a fact. Say what the findings support, and against what alternative."
    review.comment(demo.supervisor, report, text=doubt, about="opinion")
    review.return_report(demo.supervisor, report)
    opinion = (
        "The findings support the proposition that the suspect wrote the anonymous letter, rather than that "
        "another adult of Port Example did."
    )
    drafting.edit(demo.examiner, report, opinion=opinion)
    drafting.submit(demo.examiner, report)


def _returned(demo: Demonstration, case: Case) -> None:
    """An opinion without computation, in a case whose analyses the visitor can then add."""
    opinion = (
        "By eye and touch, several of the notes lack the raised print of a genuine note, and are forged."
    )
    report = _submit(demo, case, opinion)
    review.comment(demo.supervisor, report, text="Which notes? Give their serial numbers.", about="opinion")
    note = "Analyses were run for this case, but none is reported. Add them under “Findings and items”."
    review.return_report(demo.supervisor, report, note=note)


def _submit(demo: Demonstration, case: Case, opinion: str) -> Report:
    values = drafting.starting_values(demo.examiner, case)
    for exhibit in values["exhibits"]:
        record_custody(
            demo.examiner, exhibit, act=CustodyEvent.Act.RECEIVED, note="Bag sealed and undamaged."
        )
        record_custody(demo.examiner, exhibit, act=CustodyEvent.Act.EXAMINED)
    offers = sections.offers_by_key(case).items()
    findings = [key for key, one in offers if not one.analysis or one.analysis.method != "loops.measure"]
    report = drafting.draft(demo.examiner, case, findings=findings, opinion=opinion, **values)
    drafting.submit(demo.examiner, report)
    return report


def _rosette(side: int = 1200) -> ContentFile[bytes]:
    logo = Image.new("RGB", (side, side), "white")
    pen, middle = ImageDraw.Draw(logo), side / 2
    pen.ellipse((4, 4, side - 4, side - 4), fill=GREEN)
    for reach, swing, petals in ((0.74, 0.17, 35), (0.36, 0.2, 19)):
        angles = [step * math.pi / 180 for step in range(4 * 360 + 1)]
        radii = [middle * (reach + swing * math.cos(petals * angle / 4)) for angle in angles]
        points = [
            (middle + r * math.sin(a), middle - r * math.cos(a)) for r, a in zip(radii, angles, strict=True)
        ]
        pen.line(points, fill="#e9d9a6", width=9, joint="curve")
    content = io.BytesIO()
    logo.save(content, "PNG")
    return ContentFile(content.getvalue(), "made-up-logo.png")
