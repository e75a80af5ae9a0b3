"""Awkward values and files in every field of every page and API route, made from the parts.

A seeded share of the values is sent. With EVERY_VALUE=1 in the environment, all are.
"""

import io
import os
import random
import re
import traceback
from functools import cache, partial

import numpy as np
import pytest
from django import forms
from django.db import transaction
from django.urls import reverse
from PIL import Image

from apps.banknotes.models import BanknoteSet
from apps.loops.models import Background
from apps.portal.dispatch import filters_of
from apps.portal.forms import FilesField
from apps.portal.parts import Action, Endpoint, Resource, parts
from intaglio.loops import Procedure
from tests.access.asking import Asking, Upload, sound_values, undone
from tests.access.routes import EXPECTED
from tests.banknotes import scanned_set
from tests.pictures import exif, pdf, raw_png, saved, with_password
from tests.world import work

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")]
EVERY_VALUE = bool(os.environ.get("EVERY_VALUE"))
ACTIONS = {action.name: action for action in parts(Action)}

IDS = [-1, 2**31, 2**63, "²"]
NUMBERS = [0, -1, 2**15, 2**31, 2**63 - 1, 10**30]
FRACTIONS = [0, -1, 1e-320, 1e-6, 1e9, 1e308, float("nan"), "inf"]
DAYS = ["0001-01-01", "9999-12-31"]
MOMENTS = ["0001-01-01T00:00", "9999-12-31T23:59-12:00", "2025-03-30T02:30"]
SHAPES = [{"a": []}, [], [[]], None, True, "\0", [[1e308, 0], [0, -1e308], [5, 5]], [["a", None]] * 3]
FILES = [
    Upload("empty.png", b""),
    Upload("empty.csv", b""),
    Upload("x" * 300 + ".csv", b"\0\xff" * 9),
    "text",
]


@pytest.fixture(scope="module", autouse=True)
def references(force, django_db_blocker):
    """Crops and scans of notes are taken only where there is something to compare them with."""
    with django_db_blocker.unblock(), transaction.atomic():
        Background.objects.update(procedure=Procedure().name)
        scanned = scanned_set(force.clients["examiner"]["api"], genuine=5)["id"]
        work()
        BanknoteSet.objects.filter(pk=scanned).update(currency="EUR", series="Scanned")
        yield
        transaction.set_rollback(True)


def drawn(items, seed, count):
    return items if EVERY_VALUE else random.Random(seed).sample(items, min(count, len(items)))


def awkward(field):
    if isinstance(field, forms.FileField):
        return FILES
    if isinstance(field, forms.JSONField):
        return [*SHAPES, [[float("nan"), 0]] * 3, [[10**400, 0]] * 3, [[1, 1]] * 3]
    if isinstance(field, forms.ModelChoiceField):
        return [*IDS, "\0", [None]]
    if isinstance(field, forms.ChoiceField):
        return ["\0", [], [1e308, -1e308]]
    if isinstance(field, forms.BooleanField):
        return [True, None]
    if isinstance(field, forms.IntegerField):
        limits = [one for one in (field.min_value, field.max_value) if one is not None]
        return [*limits, None, *(FRACTIONS if isinstance(field, forms.FloatField) else NUMBERS)]
    if isinstance(field, forms.DateTimeField):
        return MOMENTS
    if isinstance(field, forms.DateField):
        return DAYS
    longest = getattr(field, "max_length", None) or 5000
    # The ligature grows to 18 letters when it is normalised, and ß to two in capitals.
    return ["", "a\0", "\ud800", "²", {"a": []}, "9" * longest, "ß" * longest, "ﷺ" * longest]


def crashes(requests, seed):
    """What went wrong, for each of the `(label, send)` that is drawn and ends in a server error."""
    found = []
    for label, send in drawn(requests, seed, 1 + len(requests) // 12):
        try:
            assert send().status_code < 500
        except Exception as error:
            ours = [one for one in traceback.extract_tb(error.__traceback__) if ".venv" not in one.filename]
            found.append(f"{label:.90}: {error!r:.120} at {ours[-1].filename}:{ours[-1].lineno}")
    return "\n".join(found)


@pytest.mark.parametrize("endpoint", parts(Endpoint), ids=lambda endpoint: endpoint.name)
def test_no_value_in_a_form_or_an_address_is_a_server_error(force, endpoint):
    asking = Asking(force, endpoint)
    requests = []
    for turn, (name, value) in enumerate(
        (name, value) for name, field in asking.fields.items() for value in awkward(field)
    ):
        way = asking.ways[turn % 3 == 0 and -1]
        requests.append((f"{way} {name}={value!a}", partial(asking.send, way, {name: value})))
    for name in (name for name, value in asking.path.items() if isinstance(value, int)):
        requests.append((f"{name} in the address", partial(asking.send, "api", **{name: 10**400})))
    if isinstance(endpoint, Action) and asking.fields:
        for value in ("\0", 2**64):
            link = dict.fromkeys(asking.fields, value)
            send = partial(undone, asking.clients["page"], "GET", asking.url("page"), query_params=link)
            requests.append((f"a link that fills in {value!a}", send))
    assert not (found := crashes(requests, endpoint.name)), found


@pytest.mark.parametrize("resource", parts(Resource), ids=lambda resource: resource.slug)
def test_no_filter_of_a_list_is_a_server_error(force, resource):
    name = f"{resource.model._meta.model_name}-list"
    clients = force.clients[next(one for one in ("supervisor", "administrator") if one in EXPECTED[name])]
    form = filters_of(resource)(queryset=resource.model.objects.none()).form
    values = {field: awkward(one) for field, one in form.fields.items()}
    values |= {"q": ["a\0", "ﷺ " * 500], "page": ["²", "9" * 5000], "page_size": [-1, 10**30]}
    values["cursor"] = ["\0", "cD0lMDA=", "cD05OTk5OTk5OTk5OTk5OTk5OTk5OTk5"]  # p=%00 and p=99...9
    requests = []
    for field, some in values.items():
        way = "page" if resource.pages and field in ("page", "q") else "api"
        url = reverse(name if way == "page" else f"api:{name}")
        for value in some:
            query = {field: str(value).encode(errors="replace")}
            requests.append(
                (f"{field}={value!a}", partial(undone, clients[way], "GET", url, query_params=query))
            )
    assert not (found := crashes(requests, name)), found


@pytest.mark.parametrize(
    "content",
    ["[" * 100_000, '{"\\ud800": 1}', '{"title": ' + "9" * 5000 + "}", '{"title": NaN}', "[]", "{", b"\xff"],
    ids=["deep", "half a character", "long number", "NaN", "list", "cut off", "no text"],
)
def test_a_body_that_is_no_sound_json_object_is_refused(force, content):
    answer = undone(force.clients["officer"]["api"], "POST", "/api/cases/open/", content, "application/json")
    assert answer.status_code == 400
    assert answer.json()


@pytest.mark.parametrize("depth", [20_000, 30_000, 40_000, 60_000])  # The limits follow the stack's size.
def test_a_value_is_refused_however_deeply_it_is_nested(force, depth):
    asking = Asking(force, ACTIONS["page-cut"])
    send = partial(undone, asking.clients["api"], "POST", asking.url("api"))
    nested = '{"a":' * depth + "1" + "}" * depth
    assert send(f'{{"outline": {nested}}}', "application/json").status_code == 400
    assert send(f"outline={nested}", "application/x-www-form-urlencoded").status_code == 400


@pytest.mark.parametrize(
    ("name", "changes"),
    [("seizure-verdict", {"failed": [2**63]}), ("documentmodel-add-check", {"y": 2**15})],
    ids=["an id past SQLite's", "a number past PostgreSQL's column"],
)
def test_what_one_database_cannot_hold_is_refused_on_both(force, name, changes):
    asking = Asking(force, ACTIONS[name])
    assert [asking.send("api", one).status_code for one in ({}, changes)] == [200, 400]


@pytest.mark.parametrize("way", ["page", "api"])
def test_too_many_files_are_refused_with_the_limit(force, way):
    asking = Asking(force, ACTIONS["exhibit-add-files"])
    answer = asking.send(way, {"files": [Upload("a.png", b"a")] * 2001})
    assert answer.status_code == 400
    assert "2000 files" in (answer.json()["detail"] if way == "api" else answer.text)


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"a,b\n1,2\n", "larger than the limit")])
def test_a_table_that_could_never_be_read_is_not_kept_with_an_exhibit(force, monkeypatch, content, cause):
    monkeypatch.setattr("intaglio.tables.MAX_BYTES", 5)
    asking = Asking(force, ACTIONS["exhibit-add-files"])
    assert cause in asking.send("api", {"files": Upload("a.csv", content)}).json()["non_field_errors"][0]


def resaved(sound):
    """The picture as people bring it. None of these loses more than a little of it."""
    image = Image.open(io.BytesIO(sound.content)).convert("L")
    dpi = Image.open(io.BytesIO(sound.content)).info["dpi"]
    grey, lying = np.asarray(image), image.rotate(90, expand=True)
    ink_on_nothing = np.dstack([np.zeros_like(grey), 255 - grey])
    return {
        "turned.jpg": lambda: saved(lying, "JPEG", exif=exif(6), dpi=dpi, quality=95),
        "16 bits.tif": lambda: saved(grey.astype(np.uint16) * 257, "TIFF", dpi=dpi),
        "transparent.png": lambda: saved(ink_on_nothing, "PNG", dpi=dpi),
        "palette.png": lambda: saved(image.convert("P"), "PNG", dpi=dpi),
        "1 bit.tif": lambda: saved(grey > 128, "TIFF", dpi=dpi, compression="group4"),
        "CMYK.JPEG": lambda: saved(image.convert("CMYK"), "JPEG", dpi=dpi, quality=95),
        "scan.pdf": lambda: pdf(grey, dpi=round(dpi[0])),
        "IMG_0001.HEIC": lambda: saved(image.convert("RGB"), "HEIF", quality=95),
        "really a PNG.jpg": lambda: sound.content,
        "no extension": lambda: sound.content,
    }


@cache
def unreadable():
    """Each file, with the words that name the cause."""
    noise = np.random.default_rng(0).integers(0, 256, (90, 90), dtype=np.uint8)
    return [
        (Upload("locked.pdf", with_password(pdf(noise))), "password"),
        (Upload("cut-off.png", saved(noise, "PNG")[:4000]), "truncated"),
        (Upload("cut-off.jpg", saved(noise, "JPEG")[:2000]), "truncated"),
        (Upload("letter.jpg", b"Dear colleague"), "not an image"),
        (Upload("vast.png", raw_png(20_000, 20_000, 8, 0, b"\0")), "megapixels"),
        (Upload("long.pdf", pdf(*[noise[:8, :8]] * 501)), "500"),
    ]


@cache
def large():
    page, small = Image.new("1", (9921, 14031), 1), Image.new("L", (80, 80))
    return [
        ("A4.png", saved(page, "PNG", dpi=(1200, 1200), compress_level=1)),
        ("two.tif", saved(small, "TIFF", save_all=True, append_images=[small], dpi=(300, 300))),
    ]


PICTURE_FIELDS = [
    (endpoint.name, name)
    for endpoint in parts(Action)
    for name, field in endpoint.form.base_fields.items()
    if isinstance(field, forms.FileField)
    and name != "table"
    and endpoint.name not in ("documentmodel-import", "printmodel-upload")
    and not (name.startswith(("left_", "right_")) and name != "right_middle")  # Ten boxes, one code.
]
READ_AT_ONCE = [one for one in PICTURE_FIELDS if "validate" not in one[0]]  # The worker reads a validation's.


def sound_picture(asking, name):
    some = asking.sound.get(name) or sound_values()["file"]
    return some[0] if isinstance(some, list) else some


def with_picture(asking, field, file, content):
    """Under a name that says which finger it shows, and that any table of labels lists."""
    changes = {field: Upload(f"left thumb {file}", content)}
    if "table" in asking.sound:
        changes["table"] = Upload(
            "labels.csv", f"file,writer,character\nleft thumb {file},Someone,o\n".encode()
        )
    return changes


@pytest.mark.parametrize(("endpoint", "name"), PICTURE_FIELDS)
def test_every_upload_takes_pictures_as_people_bring_them(force, endpoint, name):
    asking = Asking(force, ACTIONS[endpoint])
    savers = resaved(sound_picture(asking, name))
    for turn, file in enumerate(drawn(list(savers), endpoint + name, 2)):
        answer = asking.send(asking.ways[turn % 2], with_picture(asking, name, file, savers[file]()))
        # A phone's photograph has no resolution, and some measurements need one.
        assert answer.status_code == 200 or (file.endswith("HEIC") and b"resolution" in answer.whole), file
        assert not re.search(rb"damaged or truncated|not an image", answer.whole), file


@pytest.mark.parametrize(("endpoint", "name"), READ_AT_ONCE)
def test_every_upload_names_an_unreadable_file_and_the_cause(force, endpoint, name):
    asking = Asking(force, ACTIONS[endpoint])
    for turn, (bad, cause) in enumerate(drawn(unreadable(), endpoint + name, 2)):
        said = asking.send(
            asking.ways[turn % 2], with_picture(asking, name, bad.name, bad.content)
        ).whole.decode()
        assert re.search(f"{bad.name}[^<]*{cause}", said), said[-600:]


@pytest.mark.parametrize(("endpoint", "name"), READ_AT_ONCE)
def test_a4_at_1200_dpi_and_two_pages_are_taken_or_refused_by_name(force, endpoint, name):
    asking = Asking(force, ACTIONS[endpoint])
    whole_scans = re.search("add-files|seizure|add-handwriting|writer-add-scans", endpoint)
    for file, content in drawn(large(), endpoint + name, 1):
        answer = asking.send("api", with_picture(asking, name, file, content))
        assert answer.status_code == 200 or (not whole_scans and file in answer.text), answer.text


@pytest.mark.parametrize(
    ("endpoint", "name"),
    [one for one in READ_AT_ONCE if isinstance(ACTIONS[one[0]].form.base_fields[one[1]], FilesField)],
)
def test_one_bad_file_in_a_batch_does_not_stop_the_rest(force, endpoint, name):
    asking = Asking(force, ACTIONS[endpoint])
    good = with_picture(asking, name, "good.png", sound_picture(asking, name).content)
    answer = asking.send("api", good | {name: [Upload("left ring.png", b"words"), good[name]]})
    assert answer.status_code == 200, answer.text
    assert "left ring.png" in " ".join(answer.json()["warnings"])
