"""A sound request to each action and reading, in which a test then changes one thing."""

import json
from dataclasses import dataclass
from functools import cache

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse
from django.utils import timezone

from apps.portal import dispatch
from apps.portal.parts import Action
from apps.writers.models import Writer
from tests.access.routes import EXPECTED, PATH_VALUES, row_for
from tests.apps.loops import invented
from tests.banknotes import FORGED, reference_table, scan, table
from tests.prints import print_file
from tests.world import body, picture


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @classmethod
    def of(cls, file):
        return cls(file.name, file.read())


def _known_writer(force):
    return Writer.objects.filter(case=force.case, kind="known").first().pk


@cache
def sound_values():
    """What cannot be told from a field alone, by field or by endpoint and field."""
    loop = Upload.of(picture(invented.ring(), dpi=(400, 400)))
    note = Upload.of(scan("genuine", 7))
    finger = Upload.of(print_file(dpi=(500, 500)))
    notes = Upload.of(reference_table(seed=1))
    return {
        "file": finger,
        "files": loop,
        "scan": note,
        "currency": "CHF",
        "measurements": FORGED,
        "page-cut outline": [[2, 2], [30, 2], [30, 30]],
        "procedure": "Invented",
        "unit": "mm",
        "character": "o",
        "letters": "o",
        "denomination": "50",
        "width": 50,
        "height": 50,
        "review_on": "2099-01-01",
        "reason": "Plain",
        "user-invite is_officer": True,
        "case-ask-for-access case_number": "C-000001",
        "seizure-verdict state": "counterfeit",
        "writer-compare known": _known_writer,
        "case-likelihood-ratio known_writer": _known_writer,
        "case-compare-loops reference": lambda force: force.rows["loopset"].pk + 1,
        "printresult-decide state": "confirmed",
        "case-draft-report findings": [],  # Drawing them all would take seconds.
        "examinationrequest-draft-report findings": [],
        "documentmodel-import file": Upload("table.csv", b"id,a,b\nd7,1,0\n"),
        "documentmodel-set-specimens front": loop,
        "case-import-crops table": Upload("labels.csv", b"file,writer,character\nscan.png,Someone,o\n"),
        "case-import-loops table": Upload.of(invented.table(invented.table_rows([1]))),
        "background-import table": Upload.of(invented.table(invented.table_rows(range(9), seed=1))),
        "case-ratio-from-crops questioned_crops": [
            Upload.of(one) for one in invented.crops(1, 2, dpi=(400, 400))
        ],
        "case-ratio-from-crops known_crops": [Upload.of(one) for one in invented.crops(2, 2, dpi=(400, 400))],
        "case-add-ten-prints right_middle": finger,
        "case-add-ten-prints files": None,
        "case-add-handwriting name": "Someone",
        "page-set-resolution dpi": 300,
        "banknoteset-add-scans files": note,
        "banknoteset-import table": notes,
        "banknoteset-import label": "class",
        "banknoteset-import genuine": "real",
        "banknoteset-inspect-table table": notes,
        "case-judge-banknotes table": Upload.of(table(["id", "width", "weight"], [["one", *FORGED]])),
    }


class Asking:
    def __init__(self, force, endpoint):
        self.endpoint, name = endpoint, endpoint.name
        person = next(
            one for one in ("supervisor", "examiner", "officer", "administrator") if one in EXPECTED[name]
        )
        self.clients, user = force.clients[person], getattr(force, person)
        self.path, row = dict(PATH_VALUES.get(name, {})), None
        if endpoint.roles is None:
            self.path["pk"] = row_for(force, name).pk
            row = dispatch.target(user, endpoint, self.path["pk"])
        form = dispatch.form_for(user, endpoint, row)
        self.fields = form.fields
        values = {field.name: _sound(name, field) for field in form}
        self.sound = {
            field: value(force) if callable(value) else value
            for field, value in values.items()
            if value is not None
        }
        self.ways = ["api", "page"] if endpoint.template else ["api"]

    def url(self, way, **path):
        return reverse(f"{'api:' if way == 'api' else ''}{self.endpoint.name}", kwargs=self.path | path)

    def send(self, way, changes=(), **path):
        client, url, values = self.clients[way], self.url(way, **path), self.sound | dict(changes)
        lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
        uploads = any(isinstance(one, Upload) for some in lists.values() for one in some)
        if way == "api" and isinstance(self.endpoint, Action) and not uploads:
            return undone(client, "POST", url, json.dumps(values), "application/json")
        for name, field in self.fields.items():
            if isinstance(field, forms.JSONField) and name in values:
                lists[name] = [json.dumps(values[name])]
        typed = {name: [_as_typed(one) for one in some] for name, some in lists.items()}
        if isinstance(self.endpoint, Action):
            return undone(client, "POST", url, encode_multipart(BOUNDARY, typed), MULTIPART_CONTENT)
        return undone(client, "GET", url, query_params=typed)


def undone(client, *request, **options):
    """One request, and the page that it leads to. Neither leaves anything behind."""
    with transaction.atomic():
        try:
            response = client.generic(*request, **options)
            response.whole = body(response)
            if response.status_code == 302:
                response.whole = body(shown := client.get(response.url))
                response.status_code = shown.status_code
        finally:
            transaction.set_rollback(True)
    return response


def _as_typed(value):
    if isinstance(value, Upload):
        return SimpleUploadedFile(value.name, value.content)
    return "" if value is None else str(value).encode(errors="replace").decode()


def _sound(endpoint, bound):
    field, known = bound.field, sound_values()
    if f"{endpoint} {bound.name}" in known:
        return known[f"{endpoint} {bound.name}"]
    if (shown := bound.value()) not in (None, "", []):
        return json.loads(json.dumps(shown, default=str))
    if isinstance(field, forms.ModelChoiceField):
        return field.queryset.values_list("pk", flat=True).first() if field.required else None
    if bound.name in known:
        return known[bound.name]
    if not field.required:
        return None
    if isinstance(field, forms.ChoiceField):
        return next((str(value) for value, _ in field.choices if value != ""), None)
    if isinstance(field, forms.IntegerField):
        return field.min_value or 1
    return str(timezone.localdate()) if isinstance(field, forms.DateField) else "Plain"
