"""A small force for tests: one person for each role, one case, and an outsider who holds every role elsewhere."""

import io

import numpy as np
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image
from rest_framework.test import APIClient

from apps.accounts.models import Unit, User
from apps.accounts.services import issue_token
from apps.analyses import queue
from apps.analyses.models import Analysis
from apps.cases import access, services
from apps.cases.models import Standing

SECRET = "Zq7secret"
"""Put into every text that only the case's members may read."""
STRANGER = "Yk4stranger"
"""The same, for another case."""


class World:
    def __init__(self):
        self.unit = Unit.objects.create(name="Laboratory")
        self.elsewhere = Unit.objects.create(name="Elsewhere")
        self.officer = self.account("officer", "officer")
        self.examiner = self.account("examiner", "examiner")
        self.supervisor = self.account("supervisor", "supervisor")
        self.administrator = self.account("administrator", "administrator")
        self.outsider = self.account("outsider", "officer", "examiner", "supervisor", unit=self.elsewhere)
        self.colleague = self.account("colleague", "officer", "examiner")  # Same unit, not in the case.
        self.case = services.open_case(self.officer, title=f"Case {SECRET}", reference=f"{SECRET}/1")
        access.admit(self.supervisor, self.case, self.examiner, Standing.MEMBER)
        self.exhibit = services.add_exhibit(
            self.officer, self.case, kind="other", description=f"Exhibit {SECRET}"
        )

    def account(self, username, *roles, unit=None):
        flags = {f"is_{role}": True for role in roles}
        return User.objects.create(username=username, name=username.title(), unit=unit or self.unit, **flags)


def pages(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def api(user):
    client = APIClient()
    client.default_format = "json"
    if user:
        client.credentials(
            HTTP_AUTHORIZATION=f"Token {issue_token(user, purpose='test', days=1).data['token']}"
        )
    return client


def work():
    """Do what a worker would, until nothing waits."""
    while analysis := Analysis.objects.filter(state="queued").order_by("pk").first():
        queue.run(analysis.pk)


def picture(pixels=None, name="scan.png", **options):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 60), dtype=np.uint8) if pixels is None else pixels
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG", **options)
    return SimpleUploadedFile(name, content.getvalue())


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def whole_database():
    return str([list(model._default_manager.values()) for model in apps.get_models()]).lower()
