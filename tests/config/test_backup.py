"""Backups of the demonstration, taken while it is written to, through the commands themselves."""

import json
import threading
import zipfile

import pytest

from tests.installation import Caller, intaglio

pytestmark = pytest.mark.system
CHANGED_BY_RESTORING = ("audit.", "accounts.invitation")


def tables(archive):
    """Each table's rows as values, so that the order of keys in a JSON column does not count."""
    with zipfile.ZipFile(archive) as opened:
        names = [name for name in opened.namelist() if name.startswith("tables/")]
        return {
            name[7:]: sorted((json.loads(line) for line in opened.open(name)), key=lambda row: str(row[0]))
            for name in names
        }


def succeeds(*arguments, **settings):
    done = intaglio(*arguments, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def backed_up(demonstration, tmp_path_factory):
    officer, archive = Caller(demonstration, "officer"), tmp_path_factory.mktemp("backup") / "backup.zip"
    doomed = officer.post("cases/open", title="Doomed Zq7secret")
    exhibit = officer.post(f"cases/{doomed['id']}/add-exhibit", kind="other", description="Zq7secret")
    stop, sent = threading.Event(), []

    def keep_writing():
        while not stop.wait(0.05) and len(sent) < 500:
            upload = {"files": ("table.csv", f"Zq7secret,{len(sent)}".encode())}
            sent.append(officer.post(f"exhibits/{exhibit['id']}/add-files", files=upload))

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        succeeds("backup", archive, "--data", demonstration.folder)
    finally:
        stop.set()
        writer.join()
    assert sent
    assert archive.stat().st_mode & 0o077 == 0
    return archive, doomed


def test_a_backup_moves_to_postgresql_and_back_with_every_row_and_hash(backed_up, postgresql, tmp_path):
    on_postgresql = {"DATABASE_URL": postgresql.url, "INTAGLIO_DATA": str(tmp_path / "moved")}
    (tmp_path / "none").mkdir()
    assert "trail is whole" in succeeds(
        "restore", backed_up[0], "--erasures", tmp_path / "none", **on_postgresql
    )
    succeeds("backup", tmp_path / "again.zip", **on_postgresql)
    before, after = tables(backed_up[0]), tables(tmp_path / "again.zip")
    assert [
        name for name in before if before[name] != after[name] and not name.startswith(CHANGED_BY_RESTORING)
    ] == []
    assert len(after["audit.entry.jsonl"]) == len(before["audit.entry.jsonl"]) + 1

    opened = "from apps.cases.services import open_case as o; print(o(User.objects.first(), title='New').pk)"
    assert int(succeeds("manage", "shell", "-v0", "-c", opened, **on_postgresql)) > backed_up[1]["id"]
    assert "in use" in intaglio("restore", backed_up[0], **on_postgresql).stderr


def test_a_restore_erases_again_what_was_erased_after_the_backup(backed_up, demonstration, tmp_path):
    archive, doomed = backed_up
    erasure = Caller(demonstration, "officer").post(f"cases/{doomed['id']}/request-erasure", ground="ordered")
    Caller(demonstration, "supervisor").post(
        f"erasures/{erasure['id']}/approve", case_number=doomed["number"]
    )

    printed = succeeds("restore", archive, "--data", tmp_path)
    assert doomed["number"] in printed
    assert "trail is whole" in printed
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and b"zq7secret" in path.read_bytes().lower()
    ] == []


def test_a_lost_or_changed_file_is_named_and_the_rest_is_still_backed_up(backed_up, tmp_path):
    succeeds("restore", backed_up[0], "--data", tmp_path / "data")
    lost, changed, *others = (tmp_path / "data" / "files" / "originals").glob("*/*")
    lost.unlink()
    changed.write_bytes(b"changed")
    done = intaglio("backup", tmp_path / "backup.zip", "--data", tmp_path / "data")
    assert done.returncode == 1
    assert f"{lost.name} is missing" in done.stderr
    assert f"{changed.name} does not match" in done.stderr
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert sum(name.startswith("originals/") for name in archive.namelist()) == len(others) + 1


def test_a_damaged_backup_is_refused_by_name(backed_up, tmp_path):
    (tmp_path / "cut.zip").write_bytes(backed_up[0].read_bytes()[:100_000])
    refused = intaglio("restore", tmp_path / "cut.zip", "--data", tmp_path / "data")
    assert (refused.returncode, "cut.zip is not a whole backup" in refused.stderr) == (2, True)


def test_an_upgrade_copies_the_embedded_database_first(tmp_path):
    succeeds("manage", "migrate", "cases", INTAGLIO_DATA=str(tmp_path))
    succeeds("prepare", "--data", tmp_path)
    [copy] = tmp_path.glob("before-upgrade-*.sqlite3")
    assert b"cases_exhibit" in copy.read_bytes()
    assert b"reports_report" not in copy.read_bytes()
    succeeds("prepare", "--data", tmp_path)
    assert list(tmp_path.glob("before-upgrade-*.sqlite3")) == [copy]
