import re

import pytest
from django.conf import settings
from django.utils import translation

from apps.accounts.models import Notification
from apps.analyses.models import Analysis
from apps.cases.models import AccessRequest, ExaminationRequest
from apps.documents.services import add_picture
from apps.forgers.demo import licence
from apps.forgers.models import Check, Seizure
from apps.portal.language import retold
from intaglio import lattice
from intaglio.errors import BadInput
from tests.seizing import ONE, TWO, load, post, results, seize, table
from tests.spanish import CATALOGUE, watch_untranslated
from tests.world import api, pages, picture, work

SPANISH = "es-ES,es;q=0.9,en;q=0.5"
ZONE = "".join(licence.zone())


@pytest.fixture(autouse=True)
def _english_afterwards():
    yield
    translation.deactivate()  # A request leaves its language active in the thread.


@pytest.fixture
def model(world):
    model, _ = load(world.examiner, "archive.csv", table([ONE] * 5 + [TWO] * 3))
    work()
    return model


def spanish(user):
    client = pages(user)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = SPANISH
    return client


def test_only_officers_and_the_sign_in_follow_the_browser(world):
    def language(client):
        return client.get("/", follow=True)["Content-Language"]

    assert [language(spanish(user)) for user in (None, world.officer)] == ["es", "es"]
    others = (world.examiner, world.supervisor, world.administrator, world.colleague)
    assert {language(spanish(user)) for user in others} == {language(pages(world.officer))} == {"en-gb"}
    assert api(world.examiner).get("/api/cases/", HTTP_ACCEPT_LANGUAGE=SPANISH)["Content-Language"] == "en-gb"


def test_the_officers_pages_leave_nothing_untranslated(world, model, monkeypatch):
    seize(world.outsider, model, ONE, document_number="VS1")
    seizure = seize(world.officer, model, ONE, document_number="VS1", seller="Someone")
    add_picture(world.officer, seizure.exhibit, picture())
    case, document = f"cases/{seizure.exhibit.case_id}", f"document-models/{model.pk}"
    request = post(world.officer, f"{case}/request-examination", question="Is it false?")
    post(world.supervisor, f"requests/{request['id']}/assign", examiner=world.examiner.pk)
    examined = seize(world.officer, model, TWO, case=world.case.pk)
    post(world.examiner, f"seizures/{examined.pk}/verdict", state="counterfeit")
    missing = watch_untranslated(monkeypatch)
    spanish(None).get("/", follow=True)
    for page in [
        *("document-models/choose", f"{document}/record-seizure", f"{document}/card", "seizures/refer"),
        *("seizures", f"seizures/{seizure.pk}", "cases", case, f"{case}/request-examination"),
        *(f"requests/{request['id']}", "notifications"),
        f"seizures/{examined.pk}",
        *(f"seizures/{seizure.pk}/edit", f"signatures/{seizure.signature_id}", "document-models", document),
        f"{document}/lattice",
        *(f"series/{seizure.signature.series_id}{part}" for part in ("", "/interviews", "/dossier")),
    ]:
        assert spanish(world.officer).get(f"/{page}/").status_code == 200
    assert f"El examen del caso {seizure.exhibit.case.number}" in spanish(world.officer).get("/").text
    # Django's own punctuation and months, and names that were filled into a sentence.
    names = {world.examiner.name, seizure.exhibit.case.number, examined.exhibit.number}
    assert {one for one in missing - names if len(one) > 3 and "\x04" not in one} == set()


def test_what_a_spanish_officer_causes_is_stored_in_english(world, model):
    first = seize(world.outsider, model, ONE, document_number="VS1", reference="AB 1")
    phone, url = spanish(world.officer), f"/api/document-models/{model.pk}/record-seizure/"
    work()
    for reference in ("AB 1", ""):
        sent = phone.post(url, {**results(model, ONE), "document_number": "VS1", "reference": reference})
    seizure = Seizure.objects.get(pk=sent.json()["id"])
    phone.post("/api/seizures/refer/", {"description": "Card"})
    assert seizure.exhibit.case.title == "Seized document: archive · Other document"
    assert AccessRequest.objects.get().reason.startswith("Added an exhibit")
    assert ExaminationRequest.objects.get().question.startswith("Is this document false?")
    assert Analysis.objects.latest("pk").title == "Series: archive · Other document"
    told = list(Notification.objects.filter(user=world.outsider).values_list("text", flat=True))
    number = seizure.exhibit.case.number
    assert (
        f"The document number of Seizure {first.exhibit.number} has been seen again, in case {number}."
        in told
    )
    assert "question=Is%20the%20document" in phone.get(seizure.get_absolute_url()).text


def test_refusals_and_faults_reach_the_officer_in_spanish(world, model):
    phone = spanish(world.officer)
    refused = phone.post(f"/api/document-models/{model.pk}/record-seizure/", {"seized_on": "2999-01-01"})
    assert "Esa fecha es futura" in refused.text
    Check.objects.update(validator="mrz")
    judged = phone.post(
        f"/api/checks/{Check.objects.first().pk}/judge/", {"text": ZONE.replace("900131", "900130")}
    )
    assert judged.json()["faults"][0].startswith("El dígito de control (fecha de nacimiento) es")


@pytest.mark.parametrize(
    ("validator", "typed"),
    [
        *(("es.dni", typed) for typed in (" ", "12345678A", "12")),
        ("ro.cnp", "1991301123450"),
        *((validator, "ABC") for validator in ("mrz", "mrz_td3")),
        *(("mrz", ZONE.replace("900131", born)) for born in ("9O0131", "901331", "90013%")),
        ("mrz", f"{ZONE[:37]}Q991399{ZONE[44:]}"),
    ],
)
def test_every_sentence_of_the_validators_is_retold(validator, typed):
    try:
        sentences = lattice.validate(validator, typed).faults
    except BadInput as error:
        sentences = [str(error)]
    assert sentences
    with translation.override("es"):
        assert not [one for one in map(retold, sentences) if re.search(r"\b(the|of|is|or)\b", one, re.I)]


def test_a_translation_keeps_every_place_of_its_sentence():
    places = re.compile(r"%\(\w+\)\w|\{\w+\}").findall
    for entry in CATALOGUE:
        for told in entry.msgstr_plural.values() or [entry.msgstr]:
            assert sorted(places(told)) == sorted(places(entry.msgid))


def test_the_way_in_is_spanish_throughout():
    templates = settings.TEMPLATES[0]["DIRS"][0]
    ways_in = [*templates.glob("mfa/**/*.html"), *templates.glob("account/*.html")]
    said = {words for one in ways_in for words in re.findall(r'translate "(.+?)" %}', one.read_text())}
    assert said
    assert {words for words in said if not CATALOGUE.find(words)} == set()


def test_a_lists_filters_are_named_as_its_columns_are(world):
    page = pages(world.officer).get("/cases/", headers={"Accept-Language": SPANISH}).text
    assert re.search(r'for="id_state"[^>]*>\s*Estado', page)
