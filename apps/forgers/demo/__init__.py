"""Two years of made-up seizures of a made-up licence, by a dozen made-up forgers."""

import random
from datetime import date, timedelta
from uuid import uuid4

from django.core.files.base import ContentFile
from django.db.models import Count
from django.utils import timezone

from apps.accounts.models import Notification, User
from apps.analyses.demonstration import Demonstration
from apps.cases import examinations
from apps.cases import services as cases
from apps.cases.access import admit
from apps.cases.models import Case, Standing
from apps.documents.services import add_picture
from apps.forgers.demo import licence
from apps.forgers.models import DocumentModel, Seizure, Verdict
from apps.forgers.services import analysing, document_models, seizures, series, weighing
from apps.forgers.services.forgeries import marks_from
from intaglio import lattice

SEIZURES, FORGERS, DAYS, SEED = 230, 12, 730, 293
STILL_PROVISIONAL = 6
PLACES = ["Example Bridge", "Sample Road toll", "Port Example ferry", "Fiction Pass", "Mock Square"]
CITIES = ["Port Example", "Sampleton", "Old Fiction", "Mockford"]
OTHER_VERDICTS = {
    40: Verdict.PHOTOGRAPH_REPLACED,
    90: Verdict.STOLEN_BLANK,
    140: Verdict.DATA_ERASED,
    180: Verdict.GENUINE,
}


def populate(demo: Demonstration) -> None:
    model = _licence(demo.examiner)
    made_up = lattice.make_up_seizures(SEIZURES, 10, FORGERS, 0.015, 0.02, seed=SEED, mending=0.3)
    # Every forger has mastered the last check.
    signatures = [f"{marks}1" for marks in marks_from(made_up.cells, range(10))]
    chance, today = random.Random(SEED), timezone.localdate()
    busiest: list[int] = []
    operations: dict[tuple[User, str], Case] = {}
    for number, (marks, forger) in enumerate(zip(signatures, made_up.forgers.tolist(), strict=True)):
        day = today - timedelta(days=DAYS - number * DAYS // SEIZURES)
        officer = demo.other_officer if chance.random() < 0.35 else demo.officer
        quarter = f"Q{(day.month + 2) // 3} {day.year}"
        if (officer, quarter) not in operations:
            operations[officer, quarter] = _operation(demo, officer, quarter)
        said = _interview(chance, forger) if chance.random() < 0.3 else {}
        details = {"document_number": f"VS{1000000 + 7919 * number}", "place": chance.choice(PLACES), **said}
        seizure = _seize(officer, model, operations[officer, quarter], marks, day, **details)
        if number < SEIZURES - STILL_PROVISIONAL:
            seizures.enter_verdict(
                demo.examiner, seizure, OTHER_VERDICTS.get(number, Verdict.COUNTERFEIT), "", marks
            )
        if forger == 0 and seizure.signature:
            busiest.append(seizure.signature.pk)
        if number == SEIZURES - 2 * STILL_PROVISIONAL:
            _confirm(demo.examiner, model, busiest)
    for case in list(operations.values())[:-2]:
        if case.unit == demo.supervisor.unit:
            cases.close_case(demo.supervisor, case)
    Notification.objects.all().delete()  # Two years of them have long been read.
    latest = max(number for number, forger in enumerate(made_up.forgers) if forger == 0)
    demo.made["forgers.case"] = _showcase(demo, model, signatures[latest], f"VS{1000000 + 7919 * latest}")
    analysing.analyse(demo.examiner, model)
    series_run = analysing.latest(model, analysing.SERIES)
    assert series_run is not None
    demo.finish(series_run)  # The showcase's report weighs a link, which takes the learned rates.
    demo.finish(
        weighing.weigh_link(demo.examiner, Seizure.objects.get(exhibit__case=demo.made["forgers.case"]))
    )


def _licence(examiner: User) -> DocumentModel:
    model = document_models.define(
        examiner, country="Vesperia", kind="driving_licence", series="2019", valid_from=date(2019, 3, 1)
    )
    front, back = ContentFile(licence.front(), "front.jpg"), ContentFile(licence.back(), "back.jpg")
    document_models.set_specimens(examiner, model, front=front, back=back)
    document_models.add_checks(examiner, model, licence.checks())
    return model


def _confirm(examiner: User, model: DocumentModel, busiest: list[int]) -> None:
    """The busiest forger mends a fault part-way. If that has made two series, the examiner merges them."""
    counted = model.all_series.filter(signatures__in=busiest).annotate(own=Count("signatures"))
    largest, *others = [one for one in counted.order_by("-own") if 2 * one.own > one.size]
    for other in others:
        series.merge(examiner, largest, other=other)
    model.refresh_from_db()
    series.confirm(examiner, largest, revision=model.revision)


def _operation(demo: Demonstration, officer: User, quarter: str) -> Case:
    kind = "Road" if officer == demo.officer else "Border"
    case = cases.open_case(officer, title=f"{kind} checks, {quarter}", reference=f"{kind.upper()} {quarter}")
    if officer == demo.officer:
        admit(demo.supervisor, case, demo.examiner, Standing.MEMBER)
    return case


def _seize(officer: User, model: DocumentModel, case: Case, marks: str, day: date, **details: str) -> Seizure:
    return seizures.enter(
        officer,
        key=uuid4(),
        model=model,
        marks=marks,
        description=model.name,
        seized_on=day,
        case=case,
        **details,
    )


def _interview(chance: random.Random, forger: int) -> dict[str, str]:
    """Each holder remembers only a part."""
    known = {
        "price": f"{300 + 50 * forger + chance.choice([0, 0, 50])} crowns",
        "city": CITIES[(forger + (chance.random() < 0.2)) % len(CITIES)],
        "seller": f"Invented Seller {forger + 1}",
        "contact": f"Telephone 000 09{forger:02d}",
    }
    return {name: text for name, text in known.items() if chance.random() < 0.5}


def _showcase(demo: Demonstration, model: DocumentModel, marks: str, number: str) -> Case:
    case = cases.open_case(demo.officer, title="False licence at Example Bridge", reference="DEMO 2/LICENCE")
    said = {"seller": "Invented Seller 1", "city": CITIES[0], "statement": "Collected it at a made-up café."}
    day = timezone.localdate()
    seizure = _seize(demo.officer, model, case, marks, day, document_number=number, place=PLACES[0], **said)
    add_picture(demo.officer, seizure.exhibit, ContentFile(licence.front(), "made-up-front.jpg"))
    question = "Is this licence false, and is it linked to other seizures?"
    request = examinations.request_examination(
        demo.officer, case, question=question, exhibits=[seizure.exhibit]
    )
    examinations.assign(demo.supervisor, request, examiner=demo.examiner)
    grounds = "Under the microscope the microprint is a row of ink-jet dots, and the star has six points."
    seizures.enter_verdict(demo.examiner, seizure, Verdict.COUNTERFEIT, grounds, marks)
    return case
