"""Two reference sets, and a showcase case linked to a seizure at the border. Everything is generated."""

from dataclasses import asdict

import numpy as np
from django.contrib.auth.hashers import make_password
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.models import User
from apps.analyses.demonstration import Demonstration
from apps.analyses.models import Analysis
from apps.banknotes.models import Banknote, BanknoteScan, BanknoteSet
from apps.banknotes.services import notes, scans, sets, verdicts
from apps.cases import access, examinations
from apps.cases.models import Case, Standing
from apps.cases.services import add_exhibit, open_case
from intaglio import banknotes, images, tables

SCANNED = {"genuine": 20, "inkjet": 9, "laser": 9}
FEATURES = ("length (mm)", "height (mm)", "thickness (µm)", "weight (mg)", "ink relief (µm)")
# Invented figures: the mean of each production, and the spread within one.
PRODUCTIONS = {
    "genuine": (140.0, 77.0, 104, 920, 26),
    "inkjet": (139.7, 76.8, 111, 950, 15),
    "offset": (140.2, 77.1, 99, 885, 19),
    "unknown": (141.6, 77.0, 82, 1010, 25),
}
SPREAD = (0.18, 0.12, 2.2, 11, 2.0)
COPIED_SERIAL = "SA0000000005"


def populate(demo: Demonstration) -> None:
    random = np.random.default_rng(7)
    measured, scanned = _set_from_table(demo, random), _set_from_scans(demo)

    border = open_case(demo.other_officer, title="Made-up banknotes found in a lorry")
    notes.record_serials(demo.other_officer, border, currency="EUR", denomination="50", serials=COPIED_SERIAL)
    bundle = _bundle(random, [("offset", "")] * 6)
    colleague = User.objects.create(
        username="banknote-examiner",
        password=make_password(None),
        name="Demo Banknote Examiner",
        unit=border.unit,
        is_examiner=True,
    )
    access.admit(demo.other_officer, border, colleague, Standing.MEMBER)
    verdicts.judge_bundle(colleague, border, reference=measured, table=bundle)

    demo.made["banknotes.case"] = _showcase(demo, random, measured, scanned)


def _showcase(
    demo: Demonstration, random: np.random.Generator, measured: BanknoteSet, scanned: BanknoteSet
) -> Case:
    case = open_case(
        demo.officer,
        title="Suspect banknotes at the Port Example market",
        reference="DEMO-NOTES-1",
        summary="Made up. A stallholder handed in a bundle of 50-euro notes and three 50-crown notes.",
    )
    euros = add_exhibit(demo.officer, case, kind="banknotes", description="Twelve made-up 50-euro notes")
    crowns = add_exhibit(demo.officer, case, kind="banknotes", description="Three made-up 50-crown notes")
    request = examinations.request_examination(
        demo.officer,
        case,
        question="Are the notes forged, and are they like any others?",
        exhibits=[euros, crowns],
    )
    examinations.assign(demo.supervisor, request, examiner=demo.examiner)

    seized = [("offset", COPIED_SERIAL)] * 4 + [("offset", "SA0000000008"), ("inkjet", "SA00000?0043")]
    seized += [("inkjet", _valid_serial(5)), ("unknown", _valid_serial(6))]
    seized += [("genuine", _valid_serial(number)) for number in range(7, 11)]
    verdicts.judge_bundle(
        demo.examiner, case, reference=measured, table=_bundle(random, seized), exhibit=euros
    )
    for seed, process in enumerate(("inkjet", "genuine", "offset"), 100):
        serial = f"DEMO {seed}"
        scan = _scan(process, seed, f"made-up note {seed}.png", serial)
        note = notes.add_scanned(
            demo.examiner, case, reference=scanned, scan=scan, serial=serial, exhibit=crowns
        ).row
        assert isinstance(note, Banknote)
        verdicts.judge_region(demo.examiner, note, reference=scanned, **asdict(banknotes.SPECIMEN_REGION))
    return case


def _set_from_table(demo: Demonstration, random: np.random.Generator) -> BanknoteSet:
    made = ["genuine"] * 240 + ["inkjet"] * 80 + ["offset"] * 80
    rows = [[*_measurements(random, production), production] for production in made]
    reference = sets.import_table(
        demo.examiner,
        table=SimpleUploadedFile("made-up reference.csv", tables.write_csv([*FEATURES, "class"], rows)),
        currency="EUR",
        denomination="50",
        series="Made-up series",
        source="Invented figures, which describe no real note.",
        label="class",
        genuine="genuine",
    ).row
    assert isinstance(reference, BanknoteSet)
    return reference


def _set_from_scans(demo: Demonstration) -> BanknoteSet:
    # ISO 4217 keeps XTS for tests.
    names = {"currency": "XTS", "denomination": "50", "series": "Made-up crowns"}
    reference = sets.create(demo.examiner, **names, source="Generated pictures of an invented currency.").row
    assert isinstance(reference, BanknoteSet)
    for process, count in SCANNED.items():
        files = [_scan(process, seed, f"made-up {process} {seed + 1}.png") for seed in range(count)]
        known_as = "genuine" if process == "genuine" else "forged"
        scans.add_scans(demo.examiner, reference, files=files, known_as=known_as, kind=process)
    first = BanknoteScan.objects.get(reference=reference, number=1)
    marked = scans.mark(demo.examiner, first, and_the_rest=True, **asdict(banknotes.SPECIMEN_REGION))
    demo.finish(Analysis.objects.get(pk=marked.data["measuring"]))
    reference.refresh_from_db()
    return reference


def _scan(process: str, seed: int, name: str, serial: str = "") -> SimpleUploadedFile:
    scan = banknotes.specimen(process, seed, serial)
    return SimpleUploadedFile(name, images.png(scan.pixels if serial else scan.grey, scan.dpi))


def _measurements(random: np.random.Generator, production: str) -> list[float]:
    return [round(float(value), 2) for value in random.normal(PRODUCTIONS[production], SPREAD)]


def _bundle(random: np.random.Generator, seized: list[tuple[str, str]]) -> SimpleUploadedFile:
    rows = [[serial, *_measurements(random, production)] for production, serial in seized]
    return SimpleUploadedFile("made-up bundle.csv", tables.write_csv(["serial", *FEATURES], rows))


def _valid_serial(number: int) -> str:
    candidates = (f"SA{number:09d}{digit}" for digit in range(1, 10))
    return next(serial for serial in candidates if banknotes.check_serial(serial, "EUR").status == "valid")
