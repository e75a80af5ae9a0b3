import pytest

from apps.analyses.findings import Table, offers_in
from apps.audit.models import Details
from apps.cases.access import admit
from apps.cases.models import Standing
from apps.fingerprints.findings import wording
from apps.fingerprints.models import Fingerprint, PrintResult, PrintSet
from intaglio.fingerprints import shipped_model
from tests.prints import drawn, kind_found, print_file, ten
from tests.world import api, pages, picture


@pytest.fixture
def single(world, model, send):
    file = print_file(alteration="obliteration")
    return send(f"cases/{world.case.pk}/add-print", file=file, hand="right", finger="middle")


@pytest.fixture
def sheet(world, model, send):
    exchanged = {"left_thumb": ("left", "little"), "left_little": ("left", "thumb")}
    return send(
        f"cases/{world.case.pk}/add-ten-prints",
        **ten(right_ring=("right", "ring", "obliteration"), **exchanged),
    )


def decide(send, result=None, **fields):
    return send(f"print-results/{(result or PrintResult.objects.get()).pk}/decide", **fields)


def open_results():
    current = PrintResult.objects.filter(screening=PrintSet.objects.get().screening_id, state="proposed")
    return list(current.values_list("pk", flat=True))


def test_only_the_examiners_finding_is_offered_with_hash_figures_and_terms(world, send, single):
    assert offers_in(world.case) == []
    assert decide(send, state="confirmed")["state"] == "done"
    (offer,) = offers_in(world.case)
    finding, card = offer.build(), shipped_model().card
    assert (
        finding.conclusion == f"The examiner finds alteration in: Right middle finger ({kind_found().label})."
    )
    assert shipped_model().sha256 in finding.method
    assert (
        f"{card.figures['false_alarms']['count']} of {card.figures['false_alarms']['of']}" in finding.method
    )
    assert card.terms in finding.limits[0]
    assert set(card.limits) <= set(finding.limits)
    assert offer.contributors == {world.examiner.pk}
    assert [one.draw()[:4] for one in finding.pictures().values()] == [b"\x89PNG"]


def test_rejection_overrules_the_model_and_the_report_shows_both(world, send, results, single):
    decide(send, state="rejected", alteration="none", note="A wet patch.")
    finding = offers_in(world.case)[0].build()
    assert finding.conclusion == "The examiner finds no alteration in: Right middle finger."
    (row,) = finding.blocks[0].rows
    assert row[1].startswith(f"Appears altered: {kind_found().label}")
    assert row[2] == "Rejected: No alteration. A wet patch."
    shown = results(single)
    assert (shown["tone"], shown["prints"][0]["verdict"]) == ("plain", "The examiner finds: No alteration")


def test_whoever_decided_counts_among_the_findings_makers(world, send, single):
    admit(world.supervisor, world.case, world.colleague, Standing.MEMBER)
    decide(send, user=world.colleague, state="confirmed")
    assert offers_in(world.case)[0].contributors == {world.examiner.pk, world.colleague.pk}


def test_undecidable_print_gives_an_inconclusive_finding(world, send, single):
    decide(send, state="inconclusive", note="Too smudged.")
    finding = offers_in(world.case)[0].build()
    assert finding.inconclusive
    assert "neither found nor excluded" in finding.conclusion


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "state"),
        ({"state": "rejected", "alteration": "none"}, "Say what you saw"),
        ({"state": "rejected", "note": "No."}, "choose what you find"),
        ({"state": "confirmed", "alteration": "other"}, "Reject its result instead"),
    ],
)
def test_decision_that_contradicts_itself_is_refused(send, single, fields, cause):
    assert cause in str(decide(send, status=400, **fields))
    assert PrintResult.objects.get().is_open


def test_changed_decision_keeps_the_earlier_one_in_the_trail(send, single):
    decide(send, state="rejected", alteration="none", note="A wet patch.")
    decide(send, state="confirmed", note="A scar after all.")
    assert PrintResult.objects.get().alteration == kind_found()
    assert Details.objects.filter(text__contains='["A wet patch.", "A scar after all."]').exists()


def test_sheet_is_offered_only_when_every_result_and_flag_is_decided(world, send, sheet):
    flags = list(PrintResult.objects.filter(matter="place").order_by("pk"))
    send(f"print-sets/{sheet['id']}/confirm", results=[pk for pk in open_results() if pk != flags[1].pk])
    assert offers_in(world.case) == []
    decide(send, flags[1], state="rejected", note="It matches the plain impression.")
    finding = offers_in(world.case)[0].build()
    assert finding.conclusion == (
        f"The examiner finds alteration in: Right ring finger ({kind_found('ring').label}). "
        "The other 9 prints show none. Not from the declared finger: Left thumb."
    )
    assert [len(block.rows) for block in finding.blocks if isinstance(block, Table)] == [10, 2]
    assert wording.flag_rates({"figures": shipped_model().card.figures}) == finding.blocks[2].pairs
    assert finding.conclusion in pages(world.supervisor).get(f"/print-sets/{sheet['id']}/").text


def test_new_screening_keeps_only_the_decisions_that_it_leaves_untouched(world, send, sheet):
    send(f"print-sets/{sheet['id']}/confirm", results=open_results())
    replaced = PrintResult.objects.first()
    send(f"fingerprints/{Fingerprint.objects.get(hand='left', finger='thumb').pk}/declare", finger="little")
    assert offers_in(world.case)[0].build().conclusion.endswith("The other 9 prints show none.")
    assert "newer screening" in str(decide(send, replaced, status=400, state="confirmed"))

    send(f"fingerprints/{Fingerprint.objects.get(hand='right', finger='ring').pk}/declare", dpi=480)
    assert len(open_results()) == 1
    assert offers_in(world.case) == []


def test_results_of_another_set_cannot_be_confirmed_through_this_one(world, send, single):
    other = send(f"cases/{world.case.pk}/add-print", file=print_file())
    foreign = PrintResult.objects.get(print_set=single["id"])
    send(f"print-sets/{other['id']}/confirm", status=400, results=[foreign.pk])


def test_computing_again_gives_the_same_result_and_no_new_work(world, send, single):
    again = send(f"analyses/{single['screening']}/repeat")
    first, second = (
        api(world.examiner).get(f"/api/analyses/{pk}/").json() for pk in (single["screening"], again["id"])
    )
    assert first["result"] == second["result"]
    assert PrintResult.objects.count() == 1
    assert pages(world.examiner).get(f"/analyses/{again['id']}/").status_code == 200


def test_examiner_reports_an_alteration_in_a_print_that_the_model_refused(world, model, send):
    scrap = picture(drawn(41, "right", "thumb", "none").grey[170:250, 140:220])
    added = send(f"cases/{world.case.pk}/add-ten-prints", right_thumb=scrap, right_middle=print_file())
    refused, screened = PrintResult.objects.order_by("pk")
    decide(send, screened, state="confirmed")
    assert offers_in(world.case) == []
    assert "did not screen" in str(
        send(f"print-sets/{added['id']}/confirm", status=400, results=[refused.pk])
    )
    assert "what you find" in str(decide(send, refused, status=400, state="unaided", note="A scar."))
    decide(send, screened, status=400, state="unaided", alteration="other", note="A scar.")

    decide(send, refused, state="unaided", alteration="obliteration", note="Burnt smooth.")
    finding = offers_in(world.case)[0].build()
    assert finding.conclusion == (
        "The examiner finds alteration in: Right thumb (Obliteration). The examiner finds no alteration in: "
        "Right middle finger. The model could not screen: Right thumb."
    )
    _, screening, examiners = finding.blocks[0].rows[0]
    assert screening.startswith("Not screened.")
    assert examiners == "Judged by eye: Obliteration. Burnt smooth."
    assert [one.draw()[:2] for one in finding.pictures().values()] == [b"\xff\xd8"]
