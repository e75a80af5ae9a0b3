"""Every text that a person can type is replaced by a formula, a tag and Typst code. Then everything is fetched."""

import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
from django import forms
from django.apps import apps
from django.db import models

from apps.analyses.findings import kind_of
from apps.analyses.models import Analysis
from apps.banknotes.services import sets
from apps.forgers.services import analysing
from apps.gate import Gated
from apps.portal.parts import Endpoint, Reading, parts
from apps.reports import drafting, sections
from apps.reports.models import Report
from tests.access.routes import EXPECTED, ROUTES, address, row_for, send
from tests.access.who import PUBLIC
from tests.banknotes import reference_table
from tests.reporting import pdf_text
from tests.seizing import TWO, seize
from tests.world import work

HOSTILE = """=1+1"'><script x>#panic()$\\"""
"""Short enough for nearly every field."""


def overwrite_typed_texts():
    typed = {"name", "title"} | {
        name
        for endpoint in parts(Endpoint)
        for name, field in (endpoint.form.borrowed_fields() | endpoint.form.base_fields).items()
        if type(field) is forms.CharField
    }
    for model in filter(lambda model: issubclass(model, Gated), apps.get_models()):
        rows = model.objects.exclude(state="released") if model is Report else model.objects.all()
        texts = [
            field
            for field in model._meta.fields
            if type(field) in (models.CharField, models.TextField)
            and field.name in typed
            and not field.choices
        ]
        for pk in rows.values_list("pk", flat=True) if texts else ():
            rows.filter(pk=pk).update(**{one.name: f"{HOSTILE}{pk}"[: one.max_length] for one in texts})


class Page(HTMLParser):
    def handle_starttag(self, tag, attrs):
        assert not (tag == "script" and "x" in dict(attrs)), "The text became a tag."


def texts_in(url, response, content):
    """The kind of an answer and the text that it shows, having checked that none of it became code."""
    print(url)  # The last one shown is the one that failed.
    kind = response["Content-Type"].split(";")[0]
    name = response.get("Content-Disposition", "")
    assert "\n" not in name
    assert name.replace("\\\\", "").replace('\\"', "").count('"') in (0, 2)
    if url.endswith("/original/"):  # It is given back byte for byte.
        return "file name", name
    if kind == "text/html":
        Page().feed(content.decode())
        return "page", content.decode()
    if kind == "image/svg+xml":
        assert not any(one.tag.endswith("script") for one in ElementTree.fromstring(content).iter())
        return "svg", content.decode()
    if kind == "application/pdf":
        return "pdf", pdf_text(content)
    if kind in ("text/csv", "text/tab-separated-values"):
        lines = csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter="," if "csv" in kind else "\t")
        assert not any(cell.startswith("=") for line in lines for cell in line)
        return "csv", content.decode()
    if kind.endswith("spreadsheetml.sheet"):
        cells = [
            cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for cell in row
        ]
        assert not any(cell.data_type == "f" for cell in cells)
        return "xlsx", " ".join(str(cell.value) for cell in cells)
    return "file name", name


def every_address(world):
    """Each page and reading, the latter in each format that it offers."""
    readings = {f"api:{reading.name}": reading for reading in parts(Reading)}
    for route in ROUTES:
        people = sorted(EXPECTED[route.removeprefix("api:")] & PUBLIC - {"nobody"}, key="examiner".__ne__)
        if not people or (route.startswith("api:") and route not in readings):
            continue
        client, url = world.clients[people[0]]["api" if route in readings else "page"], address(world, route)
        yield client, url
        if reading := readings.get(route):
            row = None if reading.roles is not None else row_for(world, reading.name)
            for name, field in reading.form(user=getattr(world, people[0]), row=row).fields.items():
                if type(field) is forms.ChoiceField:
                    yield from ((client, f"{url}?{name}={choice}") for choice, _ in field.choices)
    examiner = world.clients["examiner"]
    for analysis in Analysis.restrict(world.examiner).filter(state="done"):
        yield examiner["page"], analysis.get_absolute_url()
        if analysis.pk > world.earlier:
            for name in kind_of(analysis.method).present(analysis).pictures():
                yield examiner["api"], f"/api/analyses/{analysis.pk}/picture/{name}/"


def test_text_stays_text_in_every_page_picture_and_download(linked):
    overwrite_typed_texts()
    linked.earlier = Analysis.objects.latest("pk").pk
    seize(linked.officer, linked.rows["documentmodel"], TWO, case=linked.case.pk)
    analysing.analyse(linked.examiner, linked.rows["documentmodel"])  # Charts are drawn from frozen names.
    table = reference_table(names=(HOSTILE, f"{HOSTILE}2"))
    sets.import_table(
        linked.examiner, table=table, label="class", genuine="real", currency="XTS", denomination="5"
    )
    Analysis.objects.filter(method="banknotes.fit", state="queued").update(
        state="cancelled"
    )  # Slow, and wordless.
    work()
    linked.case.refresh_from_db()
    findings = list(sections.offers_by_key(linked.case))
    drafting.choose(linked.examiner, linked.rows["report"], exhibits=[linked.exhibit], findings=findings)

    shown = set()
    for client, url in every_address(linked):
        response, content = send(client, "get", url)
        assert response.status_code < 500 or url == "/healthz", url
        kind, text = texts_in(url, response, content)
        if "panic" in text:  # A chart may break the line within it.
            shown.add(kind)
    assert shown == {"page", "svg", "pdf", "csv", "xlsx", "file name"}
