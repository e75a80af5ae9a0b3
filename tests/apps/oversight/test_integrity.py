import pytest
from django.core.files.storage import default_storage
from django.db import connection

from apps.audit.models import Details, Entry
from apps.audit.trail import record
from apps.oversight import integrity, ledger


@pytest.fixture
def tamper(full):
    """Run SQL as the owner of the database could: with the triggers gone."""
    ledger.keep_head()
    assert list(integrity.faults()) == []
    drop = {
        "sqlite": ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete"],
        "postgresql": ["SET CONSTRAINTS ALL IMMEDIATE", "DROP TRIGGER audit_append_only ON audit_entry"],
    }
    with connection.cursor() as cursor:
        for statement in drop[connection.vendor]:
            cursor.execute(statement)
        yield cursor.execute


def cut_off(tamper, after):
    tamper(f"DELETE FROM audit_details WHERE entry_id > {after}")
    tamper(f"DELETE FROM audit_entry WHERE id > {after}")


def test_a_changed_byte_is_caught(full, tamper):
    with default_storage.open(full.document.file.path, "r+b") as stream:
        stream.write(b"\x88")
    assert list(integrity.faults()) == [f"File {full.document.file_id} does not match its hash."]


def test_a_missing_file_is_caught(full, tamper):
    default_storage.delete(full.document.file.path)
    assert list(integrity.faults()) == [f"File {full.document.file_id} is missing."]


def test_a_changed_row_is_caught(full, tamper):
    tamper(f"UPDATE audit_entry SET actor_id = {full.outsider.pk} WHERE id = 3")
    assert list(integrity.faults()) == ["Audit entry 3 does not match its hash."]


def test_a_row_taken_out_is_caught(tamper):
    tamper("DELETE FROM audit_entry WHERE id = 3")
    assert list(integrity.faults()) == ["Audit entries 3 to 3 are missing."]


def test_changed_and_removed_details_are_caught(tamper):
    changed, removed = Details.objects.order_by("pk").values_list("pk", flat=True)[:2]
    Details.objects.filter(pk=changed).update(text="{}")
    Details.objects.filter(pk=removed).delete()
    assert [fault.split(" entry ")[1][:14] for fault in integrity.faults()] == [
        f"{changed} were changed."[:14],
        f"{removed} are gone, and"[:14],
    ]


def test_a_cut_off_tail_stays_caught_when_the_trail_grows_again(full, tamper):
    cut_off(tamper, Entry.objects.count() - 2)
    for _ in range(3):
        [fault] = integrity.faults()
        assert "cut off" in fault
        record(full.officer, "went on")
        record(full.officer, "went on")
        ledger.keep_head()


def test_a_head_kept_elsewhere_catches_whoever_also_rewrites_the_ledger(tamper):
    noted = ledger.kept_head()
    cut_off(tamper, 4)
    default_storage.delete(ledger.HEAD)
    assert "no head" in next(integrity.faults())
    ledger.keep_head()
    assert list(integrity.faults()) == []
    assert "cut off" in next(integrity.faults(noted))
