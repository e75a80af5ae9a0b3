"""A document model with checks, and seizures of it, made through the API as an officer's phone makes them."""

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.forgers.models import DocumentModel, Seizure
from apps.forgers.services import document_models
from tests.world import api

ONE, TWO, THREE = "11010010110", "00101101011", "10111000001"
"""Three forgers' signatures, far apart."""


def define(examiner, checks=11):
    model = document_models.define(examiner, country="Vesperia", kind="driving_licence", series="2019")
    details = [{"name": f"m{number}", "category": "ABC"[number % 3]} for number in range(1, checks + 1)]
    document_models.add_checks(examiner, model, details)
    return model


def results(model, marks):
    pairs = list(zip(model.checks.order_by("column"), marks, strict=False))
    return {
        name: [check.pk for check, mark in pairs if mark == sign]
        for name, sign in (("reproduced", "1"), ("failed", "0"))
    }


def post(user, url, **body):
    response = api(user).post(f"/api/{url}/", body)
    assert response.status_code == 200, response.json()
    return response.json()


def refusal(user, url, **body):
    response = api(user).post(f"/api/{url}/", body)
    assert response.status_code == 400
    return str(response.json())


def get(user, url, **query):
    response = api(user).get(f"/api/{url}/", query)
    assert response.status_code == 200, response.json()
    return response.json()


def seize(user, model, marks, **details):
    recorded = post(user, f"document-models/{model.pk}/record-seizure", **results(model, marks), **details)
    return Seizure.objects.get(pk=recorded["id"])


def answer(user, seizure):
    return get(user, f"seizures/{seizure.pk}/answer")


def upload(user, name, content, **fields):
    file = SimpleUploadedFile(name, content)
    return api(user).post("/api/document-models/import/", {"file": file, **fields}, format="multipart")


def load(user, name, content, **fields):
    waiting = upload(user, name, content, **fields)
    assert waiting.status_code == 200, waiting.json()
    done = post(user, f"signature-imports/{waiting.json()['id']}/confirm")
    return DocumentModel.objects.get(pk=done["id"]), done["added"]


def table(signatures):
    """CSV of documents g1, g2, ... over checks m1, m2, ..."""
    lines = [["id", *(f"m{number + 1}" for number in range(len(signatures[0])))]]
    lines += [[f"g{number}", *marks] for number, marks in enumerate(signatures, 1)]
    return "\n".join(",".join(line) for line in lines).encode()
