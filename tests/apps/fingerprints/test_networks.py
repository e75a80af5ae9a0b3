import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses.findings import offers_in
from apps.analyses.models import Analysis
from apps.cases.services import open_case
from apps.fingerprints.models import PrintModel, PrintResult, PrintValidation
from intaglio.fingerprints import shipped_model
from tests.prints import print_file
from tests.world import api, body, pages


def variant(old=b'"terms": "For', new=b'"terms": "Our'):
    """The shipped file with a few letters of its card changed, which makes it another model."""
    assert old in shipped_model().onnx
    return SimpleUploadedFile("ours.onnx", shipped_model().onnx.replace(old, new))


def test_no_casework_until_a_supervisor_accepts_the_terms_and_limits(world, send, results):
    assert "non-commercial" in pages(world.examiner).get(f"/cases/{world.case.pk}/add-print/").text
    added = send(f"cases/{world.case.pk}/add-print", file=print_file())
    model = PrintModel.objects.get()
    assert (added["screening"], model.state, model.sha256) == (None, "waiting", shipped_model().sha256)
    assert "wait for a supervisor" in pages(world.examiner).get(f"/print-sets/{added['id']}/").text
    assert "must first accept" in str(send(f"print-sets/{added['id']}/screen", status=400))
    assert world.supervisor.notifications.get().url == model.get_absolute_url()

    page = pages(world.supervisor).get(f"/print-models/{model.pk}/accept/").text
    assert "non-commercial" in page
    assert "digital edits" in page
    send(f"print-models/{model.pk}/accept", status=403, accepts=True)
    send(f"print-models/{model.pk}/accept", world.supervisor, status=400)
    send(f"print-models/{model.pk}/accept", world.supervisor, accepts=True)
    assert world.examiner.notifications.filter(url=f"/print-sets/{added['id']}/").exists()
    assert results(send(f"print-sets/{added['id']}/screen"))["answer"] == "No alteration found."

    send(f"print-models/{model.pk}/withdraw", world.supervisor)
    assert send(f"cases/{world.case.pk}/add-print", file=print_file())["screening"] is None
    assert results(added)["answer"] == "No alteration found."


def test_supervisor_whose_own_prints_wait_is_led_to_the_terms_and_back(world, send):
    case = open_case(world.outsider, title="A laboratory of one")
    prints = f"/print-sets/{send(f'cases/{case.pk}/add-print', world.outsider, file=print_file())['id']}/"
    browser, accepting = pages(world.outsider), f"/print-models/{PrintModel.objects.get().pk}/accept/"
    assert accepting in browser.get(prints).text
    assert browser.post(accepting, {"accepts": "on"}).url == prints


def test_demonstration_needs_no_acceptance(world, send, results, settings):
    settings.DEMONSTRATION = True
    assert (
        results(send(f"cases/{world.case.pk}/add-print", file=print_file()))["answer"]
        == "No alteration found."
    )


def test_uploading_the_shipped_weights_does_not_get_round_their_terms(send):
    added = send("print-models/upload", file=SimpleUploadedFile("ours.onnx", shipped_model().onnx))
    model = PrintModel.objects.get(pk=added["id"])
    assert (model.is_shipped, model.state, model.terms) == (True, "waiting", shipped_model().card.terms)


def test_own_model_becomes_active_and_each_result_names_the_model_that_made_it(world, model, send, results):
    earlier = send(f"cases/{world.case.pk}/add-print", file=print_file())
    send(f"print-sets/{earlier['id']}/confirm", results=[PrintResult.objects.get().pk])
    ours = send("print-models/upload", file=variant())
    assert ours["sha256"] == hashlib.sha256(variant().read()).hexdigest()
    assert body(api(world.examiner).get(f"/api/print-models/{ours['id']}/weights/")) == variant().read()
    assert "Accept" in str(send(f"print-models/{ours['id']}/activate", world.supervisor, status=400))
    assert send(f"print-models/{ours['id']}/accept", world.supervisor, accepts=True)["state"] == "ready"
    assert send(f"print-models/{ours['id']}/activate", world.supervisor)["state"] == "active"

    assert results(earlier)["card"]["sha256"] == model.sha256
    again = results(send(f"print-sets/{earlier['id']}/screen"))
    assert (again["card"]["sha256"], again["still_open"]) == (ours["sha256"], 1)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: SimpleUploadedFile("a.onnx", b"words"), "not a fingerprint model"),
        (lambda: SimpleUploadedFile("a.onnx", shipped_model().onnx[:50_000]), "not a fingerprint model"),
        (lambda: variant(b'"value"', b'"valve"'), "or it is damaged"),
    ],
)
def test_file_that_is_no_whole_model_is_refused_and_cannot_be_used(world, send, file, cause):
    added = send("print-models/upload", file=file())
    assert PrintModel.objects.get().state == "refused"
    assert cause in pages(world.examiner).get(f"/print-models/{added['id']}/").text
    send(f"print-models/{added['id']}/accept", world.supervisor, status=400, accepts=True)
    send(f"print-models/{added['id']}/activate", world.supervisor, status=400)


def labelled(*rows):
    table = SimpleUploadedFile("labels.csv", "\n".join(["File;Subject;Alteration", *rows]).encode())
    return [print_file(name="a.png"), print_file(alteration="obliteration", name="b.png"), table]


def validate(world, send, files):
    started = send(f"cases/{world.case.pk}/validate-print-model", files=files, description="Station 4")
    return Analysis.objects.get(pk=started["id"])


def test_validation_puts_its_figures_on_the_card_and_in_reports(world, model, send):
    # The second label is false, so that the figure cannot be right by default.
    analysis = validate(world, send, labelled("real\\a.png;Ann;none", "real/b.png;Bo;none"))
    assert "called altered: 50.0% (1 of 2;" in pages(world.examiner).get(analysis.get_absolute_url()).text
    card = pages(world.outsider).get(model.get_absolute_url()).text
    assert "Station 4" in card
    assert "Ann" not in card + str(api(world.outsider).get("/api/print-validations/").json())

    added = send(f"cases/{world.case.pk}/add-print", file=print_file())
    send(f"print-sets/{added['id']}/confirm", results=[PrintResult.objects.get().pk])
    (offer,) = offers_in(world.case)
    assert "“Station 4”. Altered prints found: not measured." in offer.build().method


def test_pictures_named_as_in_socofing_need_no_table(world, model, send):
    name = "9001__M_Right_middle_finger"
    validate(
        world,
        send,
        [print_file(name=f"{name}.png"), print_file(alteration="obliteration", name=f"{name}_Obl.png")],
    )
    figures = PrintValidation.objects.get().figures
    assert [figures[key]["count"] for key in ("detection", "peak_inside", "false_alarms")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: labelled("c.png;1;none"), "c.png is not among the files"),
        (lambda: labelled("../a.png;1;none"), "../a.png lies outside"),
        (lambda: labelled("/scans/a.png;1;none"), "/scans/a.png lies outside"),
        (lambda: labelled("x/a.png;1;none", "y/a.png;2;none"), "two files are named a.png"),
        (lambda: labelled("a.png;1;burnt"), '"burnt" is not one of'),
        (lambda: labelled()[:2], "a.png is not named as in SOCOFing"),
        (lambda: [*labelled(), SimpleUploadedFile("more.csv", b"a")], "2 tables"),
    ],
)
def test_validation_names_what_is_wrong_with_the_labels(world, model, send, files, cause):
    failure = validate(world, send, files()).failure
    assert cause in failure
    assert "/tmp" not in failure
    assert not PrintValidation.objects.exists()
