import csv
import io
from datetime import timedelta

import openpyxl
import pytest
from django.utils import timezone

from apps.audit.models import Entry
from apps.cases import services as cases
from tests.world import SECRET, api, body, pages


def found(user, **query):
    return {row["id"] for row in api(user).get("/api/audit/", query | {"page_size": 500}).json()["results"]}


def numbers(**filters):
    return set(Entry.objects.filter(**filters).values_list("pk", flat=True))


def test_a_supervisor_searches_by_person_case_exhibit_and_date(full):
    cases.open_case(full.officer, title="Other")
    today, supervisor = timezone.localdate(), full.supervisor
    assert (
        found(supervisor, actor=full.officer.pk)
        == found(supervisor, actor="OFFICÉR")
        == numbers(actor=full.officer)
    )
    assert found(supervisor, case=full.case.number.lower()) == numbers(case_id=full.case.pk)
    assert found(supervisor, exhibit=full.exhibit.number) == numbers(exhibit_id=full.exhibit.pk) != set()
    assert found(supervisor, person=full.person.pk) == numbers(subject_type="cases.person")
    assert found(supervisor, case=full.case.pk, since=today, until=today) == numbers(case_id=full.case.pk)
    assert (
        found(supervisor, until=today - timedelta(days=1))
        == found(supervisor, since=today + timedelta(days=1))
        == set()
    )


def test_another_unit_and_the_administrator_see_nothing_of_a_case(full):
    assert found(full.outsider, case=full.case.pk) == found(full.administrator, case=full.case.pk) == set()
    assert found(full.administrator) == numbers(administrative=True) != set()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_holds_what_is_listed_as_text_and_is_logged(full, format):
    full.officer.name = "=1+1"
    full.officer.save()
    assert (
        f"/api/audit/export/?case={full.case.pk}"
        in pages(full.supervisor).get("/audit/", {"case": full.case.pk}).text
    )
    content = body(api(full.supervisor).get("/api/audit/export/", {"case": full.case.pk, "format": format}))
    if format == "csv":
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
        assert not any(cell.startswith("=") for row in rows for cell in row)
    else:
        sheet = openpyxl.load_workbook(io.BytesIO(content)).active
        rows = list(sheet.values)
        assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert {int(row[0]) for row in rows[1:]} == numbers(case_id=full.case.pk)
    assert "1+1" in str(rows)
    assert Entry.objects.last().act == "exported"


def test_an_entry_reads_as_words_and_leads_to_its_record(full):
    entry = Entry.objects.get(act="changed", subject_type="cases.person")
    assert "Notes: – → Said" in pages(full.supervisor).get("/audit/").text
    assert full.person.get_absolute_url() in pages(full.supervisor).get(entry.get_absolute_url()).text


def test_records_are_named_by_their_numbers_in_one_query_and_never_by_their_content(
    full, django_assert_num_queries
):
    api(full.administrator).post(f"/api/accounts/{full.officer.pk}/edit/", {"telephone": "1"})
    with django_assert_num_queries(1):
        said = {entry.what for entry in Entry.restrict(full.supervisor)}
    assert said >= {
        f"Opened: case {full.case.number}",
        f"Added: exhibit {full.exhibit.number}",
        f"Added: file of exhibit {full.exhibit.number}",
        f"Added: person in case {full.case.number}",
        f"Released: report {full.report.number}",
        "Changed: account Officer",
    }
    assert SECRET not in str(said)
    assert f"report {full.report.number}" in pages(full.supervisor).get("/audit/").text
    full.exhibit.delete()
    assert f"Added: exhibit in case {full.case.number}" in {
        one.what for one in Entry.restrict(full.supervisor)
    }
