"""Made-up prints that show each verdict, flag and refusal. One is examined, and the visitor decides the rest."""

import numpy as np
from django.core.files.base import ContentFile
from numpy.typing import NDArray

from apps.analyses.demonstration import Demonstration
from apps.cases import examinations
from apps.cases import services as cases
from apps.cases.models import Case
from apps.fingerprints.models import PLACES, PrintModel
from apps.fingerprints.services import decisions, intake, networks
from intaglio import fingerprints, images
from intaglio.tables import write_csv

VOLUNTEERS = 2


def populate(demo: Demonstration) -> None:
    model = networks.add_shipped(demo.examiner)
    case = cases.open_case(
        demo.officer,
        title="Scarred fingertips at Port Example",
        reference="VES-FP-0417",
        summary="Two travellers' prints found no record, and some fingertips look scarred. All of it is made up.",
    )
    _first_traveller(demo, case)
    _second_traveller(demo, case)
    _examined(demo, case)
    intake.add_print(demo.examiner, case, file=_file("empty box.png", np.full((400, 360), 250, np.uint8)))
    request = examinations.request_examination(
        demo.officer,
        case,
        question="Have these fingertips been altered, and is each print from the finger that it is said to be?",
        urgency="in_custody",
        exhibits=case.exhibits.all(),
    )
    examinations.assign(demo.supervisor, request, examiner=demo.examiner)
    _validation(demo, model)
    demo.made["fingerprints.case"] = case


def _file(name: str, grey: NDArray[np.uint8]) -> ContentFile[bytes]:
    return ContentFile(images.png(grey, 500), name)


def _print(name: str, seed: int, hand: str, finger: str, alteration: str = "none") -> ContentFile[bytes]:
    return _file(name, fingerprints.made_up_print(seed, hand, finger, alteration).grey)


def _first_traveller(demo: Demonstration, case: Case) -> None:
    """Two altered fingers, and two prints in each other's boxes."""
    altered = {("right", "thumb"): "obliteration", ("right", "middle"): "z_cut"}
    exchanged = {("left", "thumb"): ("left", "little"), ("left", "little"): ("left", "thumb")}
    files = [
        _print("{} {}.png".format(*place), 41, *exchanged.get(place, place), altered.get(place, "none"))
        for place in PLACES
    ]
    person = cases.add_person(demo.officer, case, name="Invented Traveller 1", category="suspect")
    intake.add_sheet(demo.examiner, case, files=files, person=person)


def _second_traveller(demo: Demonstration, case: Case) -> None:
    """Swapped hands, one print in negative and one too small."""
    other = {"left": "right", "right": "left"}
    greys = {
        (hand, finger): fingerprints.made_up_print(42, other[hand], finger).grey for hand, finger in PLACES
    }
    greys["right", "ring"] = 255 - greys["right", "ring"]
    greys["left", "little"] = greys["left", "little"][170:250, 140:220]
    files = [_file("{} {}.png".format(*place), grey) for place, grey in greys.items()]
    person = cases.add_person(demo.officer, case, name="Invented Traveller 2", category="suspect")
    intake.add_sheet(demo.examiner, case, files=files, person=person)


def _examined(demo: Demonstration, case: Case) -> None:
    """A finding that a report can take, from a print whose stated resolution is wrong."""
    file = _print("earlier record.png", 43, "left", "thumb", "central_rotation")
    print_set = intake.add_print(demo.examiner, case, file=file, hand="left", finger="thumb", dpi=1200)
    assert print_set.screening is not None
    demo.finish(print_set.screening)
    for result in print_set.results.all():
        decisions.decide(
            demo.examiner, result, state="confirmed", note="The ridges break off along a closed line."
        )


def _validation(demo: Demonstration, model: PrintModel) -> None:
    case = cases.open_case(demo.examiner, title="Validation of the fingerprint model on made-up prints")
    labels = [(seed, *place, "none") for seed in range(VOLUNTEERS) for place in PLACES]
    labels += [(seed, "right", "middle", kind) for seed in range(VOLUNTEERS) for kind in fingerprints.KINDS]
    files = [_print(f"{number}.png", 50 + seed, *rest) for number, (seed, *rest) in enumerate(labels)]
    rows = [
        [f"{number}.png", f"Invented Volunteer {seed + 1}", *rest]
        for number, (seed, *rest) in enumerate(labels)
    ]
    table = ContentFile(write_csv(["file", "subject", "hand", "finger", "alteration"], rows), "labels.csv")
    description = "Made-up prints, which say nothing of real ones"
    networks.validate(demo.examiner, case, network=model, description=description, files=[*files, table])
