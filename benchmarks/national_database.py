"""Grows a demonstration into a national database, by copying its rows in SQL. For timing only: the copies' audit
hashes do not chain."""

from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Model

from apps.accounts.models import User
from apps.analyses import queue
from apps.analyses.models import Analysis
from apps.audit.models import Entry
from apps.cases.models import Case, CustodyEvent, ExaminationRequest, Membership, Person
from apps.forgers.models import DocumentModel, Seizure, Signature
from apps.oversight import tables
from apps.writers.models import Page, Sample, Writer, Writing
from config import startup
from config.demonstration import demonstration_accounts

UNITS, STAFF, CASES, SEIZURES, WRITERS, SAMPLES, ENTRIES = (
    40,
    2000,
    50_000,
    100_000,
    5000,
    1_000_000,
    5_000_000,
)
OWN_CASES = 200


def copy(row: Model | None, count: int, **columns: Any) -> int:
    """Insert `count` copies, with `columns` as SQL in `n` (0, 1, ...), and return the first new id."""
    assert row is not None
    meta, quote = row._meta, connection.ops.quote_name
    first = type(row)._base_manager.aggregate(last=Max("pk"))["last"] + 1
    columns["id"] = f"{first} + n"
    names = [field.column for field in meta.concrete_fields]
    values = ", ".join(str(columns.get(name, f"t.{quote(name)}")) for name in names)
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < {count - 1}) "
            f"INSERT INTO {meta.db_table} ({', '.join(map(quote, names))}) "
            f"SELECT {values} FROM s, {meta.db_table} t WHERE t.id = {row.pk}"
        )
    if type(row) is not Entry:
        tables.continue_after(type(row), first + count - 1)
    return first


def make_demonstration(folder: Path) -> None:
    startup.bring_up_to_date()
    demonstration_accounts(folder)
    while waiting := Analysis.objects.filter(state="queued").order_by("pk").first():
        queue.run(waiting.pk)


@transaction.atomic
def grow() -> None:
    """The demonstration's unit is one of 40, and its officer and examiner are each in 200 more cases."""
    officer, examiner = (User.objects.get(username=name) for name in ("officer", "examiner"))
    sqlite = connection.vendor == "sqlite"
    connection.cursor().execute("PRAGMA cache_size=-2000000" if sqlite else "SET LOCAL work_mem = '256MB'")
    uuid = "lower(hex(randomblob(16)))" if sqlite else "gen_random_uuid()"
    units = copy(officer.unit, UNITS - 1, name="'Made-up unit ' || n")

    def unit_of(number: str) -> str:
        return f"CASE WHEN ({number}) % {UNITS} = 0 THEN {officer.unit_id} ELSE {units} + ({number}) % {UNITS} - 1 END"

    staff = copy(
        officer, STAFF, username="'made-up-' || n", name="'Made-up officer ' || n", unit_id=unit_of("n")
    )
    owner = f"{staff} + n % {STAFF}"
    words = {"title": "'Made-up case ' || n", "searched": "'made-up case ' || n", "reference_key": "''"}
    cases = copy(Case.objects.first(), CASES, unit_id=unit_of("n"), owner_id=owner, **words)
    copy(Membership.objects.first(), CASES, case_id=f"{cases} + n", user_id=owner)
    for user in (officer, examiner):
        copy(
            Membership.objects.first(),
            OWN_CASES,
            case_id=f"{cases} + n * {CASES // OWN_CASES}",
            user_id=user.pk,
        )
    copy(Person.objects.first(), CASES, case_id=f"{cases} + n", searched="'made-up person ' || n")
    answered = {
        "state": "'answered'",
        "laboratory_id": unit_of("n"),
        "requested_by_id": owner,
        "examiner_id": owner,
    }
    copy(ExaminationRequest.objects.first(), CASES, case_id=f"{cases} + n", **answered)
    done = {"state": "'done'", "result": "'{}'", "subject_id": 0, "requested_by_id": owner}
    copy(Analysis.objects.exclude(case=None).first(), CASES, case_id=f"{cases} + n", **done)

    seizure = Seizure.objects.exclude(signature__series=None).first()
    assert seizure is not None
    assert seizure.signature is not None
    in_case = {"case_id": f"{cases} + n % {CASES}", "position": f"1 + n / {CASES}", "person_id": "NULL"}
    exhibits = copy(seizure.exhibit, SEIZURES, added_by_id=owner, **in_case)
    copy(CustodyEvent.objects.first(), SEIZURES, exhibit_id=f"{exhibits} + n")
    model = seizure.signature.document_model
    DocumentModel.objects.filter(pk=model.pk).update(revision=model.revision + SEIZURES)
    pattern = f"FROM {Signature._meta.db_table} p WHERE p.id = {seizure.signature_id} + n % 150"
    like = {"marks": f"(SELECT marks {pattern})", "series_id": f"(SELECT series_id {pattern})"}
    signatures = copy(seizure.signature, SEIZURES, uuid=uuid, revision=model.revision + SEIZURES, **like)
    numbered = {"number_key": "'n' || n", "searched": "'n' || n", "key": uuid, "recorded_by_id": owner}
    copy(seizure, SEIZURES, exhibit_id=f"{exhibits} + n", signature_id=f"{signatures} + n", **numbered)

    sample = Sample.objects.filter(writer__enrolled=True).first()
    assert sample is not None
    step = CASES // WRITERS
    writers = copy(
        Writer.objects.get(pk=sample.writer_id), WRITERS, case_id=f"{cases} + n * {step}", person_id="NULL"
    )
    own = {"writer_id": f"{writers} + n", "exhibit_id": f"{exhibits} + n * {step}"}
    writings = copy(Writing.objects.get(pk=sample.page.writing_id), WRITERS, **own)
    pages = copy(Page.objects.get(pk=sample.page_id), WRITERS, writing_id=f"{writings} + n", scan_id="NULL")
    each = SAMPLES // WRITERS
    letter = "substr('abcdefghijklmnopqrstuvwxyz', 1 + n % 26, 1)"
    copy(
        sample,
        SAMPLES,
        writer_id=f"{writers} + n / {each}",
        page_id=f"{pages} + n / {each}",
        character=letter,
    )

    case = f"n / {ENTRIES // CASES}"
    about = {"case_id": f"{cases} + {case}", "exhibit_id": f"{exhibits} + {case}", "unit_id": unit_of(case)}
    entry = Entry.objects.filter(details=None).exclude(case_id=None).first()
    copy(entry, ENTRIES, actor_id=f"{staff} + ({case}) % {STAFF}", **about)
    if not sqlite:  # As autovacuum would, in time.
        connection.cursor().execute("ANALYZE")
