"""A background of the invented writers, the anonymous letter weighed against two of them, and harder cases."""

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses.demonstration import Demonstration
from apps.cases.models import Case
from apps.cases.services import open_case
from apps.loops.models import Loop, LoopSet
from apps.loops.services import backgrounds, importing, measuring, ratios, sets
from apps.writers.models import Writer
from apps.writers.services.intake import add_writer
from apps.writers.services.ready_cut import add_crops
from intaglio import images
from intaglio.handwriting import made_up

LETTERS = ("d", "o")


def populate(demo: Demonstration) -> None:
    examiner, case, questioned = demo.examiner, demo.made["writers.case"], demo.made["writers.questioned"]
    background = backgrounds.build(
        examiner,
        name="Invented adults of Vesperia",
        population="Made up. Adults of Port Example, each writing three dictated texts on separate days.",
        letters=LETTERS,
    )
    harder = open_case(examiner, title="A note on a parcel: crops and an imported table", summary="Made up.")
    note = measuring.measure(examiner, _writer_of_the_note(demo, harder), letters=LETTERS)
    letter = measuring.measure(examiner, questioned, letters=LETTERS)
    while measurement := measuring.under_way(LoopSet.objects.values_list("pk", flat=True)):
        demo.finish(measurement)
    background.refresh_from_db()
    demo.finish(backgrounds.standard_validations(background.pk).get())  # A report quotes its figures.

    volunteer = demo.made["writers.enrolled"][0]
    table = sets.table(examiner, volunteer.loop_sets.get(), kind="tsv").content
    assert isinstance(table, bytes)
    imported = importing.import_set(examiner, harder, table=SimpleUploadedFile("made-up-loops.tsv", table))
    ratios.of_sets(examiner, harder, questioned=note, reference=imported, database_search=True)
    ratios.of_sets(examiner, harder, questioned=note, reference=imported, disguise=True)

    smallest = letter.loops.filter(state=Loop.State.USED).order_by("area")[0]
    sets.leave_out(examiner, smallest, reason="Made up: the paper is creased across this letter.")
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
        known_writer=demo.made["writers.suspect"].pk,
        same_writer="The suspect wrote the anonymous letter.",
        different_writer="Another adult of Port Example wrote the anonymous letter.",
        database_search=False,
    )
    demo.made |= {"loops.case": case, "loops.background": background, "loops.ratio": ratio}


def _writer_of_the_note(demo: Demonstration, case: Case) -> Writer:
    """Four crops by the first invented hand. In the last, the pen skips."""
    written = made_up.write(1, "o o o o", seed=20)
    boxes = (letter.box for letter in written.letters)
    crops = [written.pixels[top:bottom, left:right].copy() for left, top, right, bottom in boxes]
    height, width = crops[-1].shape
    crops[-1][: height // 2, width // 2 - 3 : width // 2 + 3] = crops[-1][0, 0]
    files = [
        SimpleUploadedFile(f"made-up-o-{n}.png", images.png(crop, written.dpi))
        for n, crop in enumerate(crops)
    ]
    writer = add_writer(demo.examiner, case, kind=Writer.Kind.UNKNOWN, name="Writer of the note")
    add_crops(demo.examiner, writer, files=files, character="o", title="Note on the parcel")
    return writer
