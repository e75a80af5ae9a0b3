"""Invented writers: a reference collection, and a case with an anonymous letter and a suspect."""

from datetime import date, timedelta
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.models import User
from apps.analyses.demonstration import Demonstration
from apps.cases import examinations
from apps.cases.services import add_person, open_case
from apps.writers.models import Allograph, Page, Writer
from apps.writers.services import allographs, comparison, identification, intake, samples
from intaglio import images
from intaglio.handwriting import made_up
from intaglio.handwriting.cutting import Box, Grey

ENROLLED = 24
AUTHOR = 7
"""The enrolled writer who wrote the anonymous letter, and is its suspect."""
EXERCISES = (
    "Do cook good food on\na Roof for the two dogs 47",
    "Do not go down to the old\nRoom at noon or soon 704",
    "Dora took a book of good\nwork to the Rook pool 270",
)
LETTER = (
    "Do not go to the old door\nof the Rook Hotel today.\nLeave 7400 crowns in a\n"
    "bag or all Port Example\nshall know about the goods."
)
NOTE = "You do not know me but\nI saw who took the boat"
TYPE_OF_FORM = {("a", 0): "Cursive a", ("a", 1): "Print a", ("7", 0): "Plain 7", ("7", 1): "Barred 7"}
Types = dict[tuple[str, int], Allograph]


def populate(demo: Demonstration) -> None:
    examiner = demo.examiner
    allographs.add_common(examiner)
    types = {form: Allograph.objects.get(name=name) for form, name in TYPE_OF_FORM.items()}
    case = open_case(
        demo.officer,
        title="Anonymous letter to the Rook Hotel",
        reference="VP 2026/0417",
        summary="Made up. The hotel received a handwritten demand for money. A former employee is suspected.",
    )
    request = examinations.request_examination(
        demo.officer, case, question="Did the suspect write the anonymous letter?"
    )
    examinations.assign(demo.supervisor, request, examiner=examiner)

    questioned = intake.add_writer(examiner, case, kind="unknown", name="Writer of the anonymous letter")
    found = {"origin": "found", "pen": "Ballpoint"}
    _page(examiner, questioned, AUTHOR, LETTER, 10, types, title="Anonymous letter", ruled=True, **found)
    _page(examiner, questioned, AUTHOR, NOTE, 11, None, title="Second note, not yet cut", ruled=True, **found)
    person = add_person(demo.officer, case, name=f"Invented Writer {AUTHOR}", category="suspect")
    suspect = intake.add_writer(examiner, case, kind="known", person=person, enrolled=True)

    volunteers = open_case(examiner, title="Reference writing by invented volunteers", summary="Made up.")
    enrolled = []
    for hand in range(1, ENROLLED + 1):
        writer = suspect
        if hand != AUTHOR:
            name = f"Invented Writer {hand}"
            writer = intake.add_writer(examiner, volunteers, kind="known", name=name, enrolled=True)
        for number, text in enumerate(EXERCISES):
            title = f"Dictation {number + 1} of Invented Writer {hand}"
            _page(
                examiner, writer, hand, text, number, types, title=title, origin="dictated", pen="Fibre tip"
            )
        enrolled.append(writer)

    identification.identify(examiner, questioned, reason="The request asks who wrote the anonymous letter.")
    identification.validate(examiner)
    chart = comparison.make_chart(examiner, questioned, known=suspect, characters="a d g o r w 7")
    remarks = "Made up. Both write a print a, and the bowls of d and g agree in shape and slant."
    comparison.change_chart(examiner, chart, remarks=remarks)
    demo.made |= {
        "writers.case": case,
        "writers.questioned": questioned,
        "writers.suspect": suspect,
        "writers.chart": chart,
        "writers.enrolled": enrolled,
    }


def _page(
    user: User,
    writer: Writer,
    hand: int,
    text: str,
    seed: int,
    types: Types | None,
    ruled: bool = False,
    **details: Any,
) -> None:
    """Add a document of one page, with every letter cut unless `types` is None."""
    written = made_up.write(hand, text, seed=seed, ruled=ruled)
    scan = SimpleUploadedFile(f"made-up-{hand}-{seed}.png", images.png(written.pixels, written.dpi))
    written_on = date(2026, 1, 12) + timedelta(days=3 * hand + 21 * seed)
    page = intake.add_scans(
        user, writer, files=[scan], written_on=written_on, generation="original", surface="Paper", **details
    ).row
    assert isinstance(page, Page)
    if types is None:
        return

    def window(box: Box) -> Grey:
        return written.pixels[box[1] : box[3], box[0] : box[2]]

    drafts = [
        samples.draft(
            page,
            outline=letter.outline,
            character=letter.character,
            allograph=types.get((letter.character, letter.form)),
            distinctive=hand == AUTHOR and letter.character in "dg7",
            window=window,
        )
        for letter in written.letters
    ]
    samples.save_samples(user, page, drafts)
