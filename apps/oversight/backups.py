"""One archive of the database at one moment, with every file that it names."""

import hashlib
import json
import os
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from apps.audit.trail import record
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight import ledger, tables
from apps.oversight.erasing import erase_again
from intaglio.errors import BadInput
from intaglio.progress import Progress

FORMAT = 1
MANIFEST = "backup.json"


@dataclass(frozen=True)
class Copied:
    rows: int
    files: int
    faults: list[str]
    """One lost or damaged file must not leave all the others without a backup."""


@dataclass(frozen=True)
class Restored:
    erased_again: list[str]
    """Case numbers."""
    ledger_found: bool


def back_up(path: Path, progress: Progress) -> Copied:
    """The archive appears whole, readable by its owner only, or not at all."""
    if path.exists():
        raise BadInput(f"{path} exists. A backup never overwrites: choose a new name.")
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as stream:
            try:
                with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    copied = _write(archive, progress)
                stream.flush()
                os.fsync(stream.fileno())
                Path(stream.name).replace(path)
            finally:
                Path(stream.name).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"No backup was written to {path} ({error}).") from error
    record(None, "backed up")
    return copied


def _write(archive: zipfile.ZipFile, progress: Progress) -> Copied:
    head, rows = ledger.kept_head(), 0  # Read first, so that it lies within what is copied.
    with tables.one_moment():
        migrations = tables.applied_migrations()
        models = tables.models_at(migrations)
        for index, model in enumerate(models):
            with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as member:
                for number, line in enumerate(tables.dump(model)):
                    progress(index / len(models) / 2, "Copying the database")
                    member.write(line)
                    rows += number > 0
        last_ids = {model._meta.label_lower: tables.last_id(model) for model in models}
        hashes = list(StoredFile.objects.filter(erased_at=None).values_list("pk", flat=True))
    faults = []
    for index, sha256 in enumerate(hashes):
        progress(0.5 + index / len(hashes) / 2, "Copying files")
        if fault := _copy_file(archive, StoredFile(sha256=sha256)):
            faults.append(fault)
    manifest = {
        "format": FORMAT,
        "release": version("intaglio"),
        "made_at": timezone.now().isoformat(),
        "made_up": settings.DEMONSTRATION,
        "migrations": migrations,
        "last_ids": last_ids,
        "head": head,
        "erasures": ledger.erasure_notes(),
        "ledger_folder": None if settings.S3_BUCKET else str(Path(settings.MEDIA_ROOT, ledger.ERASURES)),
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return Copied(rows, len(hashes), faults)


def _copy_file(archive: zipfile.ZipFile, file: StoredFile) -> str | None:
    """Return what is wrong with it."""
    try:
        stream = default_storage.open(file.path)
    except FileNotFoundError:
        # One that was erased since the database was read is no fault: a restore finds that in the ledger.
        return f"File {file} is missing." if files.is_wanted(file) else None
    digest = hashlib.sha256()
    with stream, archive.open(zipfile.ZipInfo(file.path), "w", force_zip64=True) as member:
        for chunk in stream.chunks():
            digest.update(chunk)
            member.write(chunk)
    return None if digest.hexdigest() == file.sha256 else f"File {file} does not match its hash."


def restore(path: Path, erasures: Path | None, progress: Progress) -> Restored:
    if "accounts_user" in connection.introspection.table_names() and _has_accounts():
        raise BadInput("This installation is in use. Restore into a new data folder or an empty database.")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            _load(archive, manifest, progress)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise BadInput(f"{path.name} is not a whole backup of Intaglio ({error}).") from error
    except (DataError, IntegrityError) as error:
        cause = str(error).splitlines()[0]
        raise BadInput(
            f"This database refused a row of {path.name} ({cause}). No row was restored."
        ) from error
    except OSError as error:
        raise BadInput(f"The files cannot be restored ({error}). Mend that, and run this again.") from error
    call_command("migrate", verbosity=0, skip_checks=True)

    folder = erasures or (Path(manifest["ledger_folder"]) if manifest["ledger_folder"] else None)
    later = [json.loads(note.read_bytes()) for note in folder.glob("*.json")] if folder else []
    # The head lies beside the erasures, and shows that a ledger is there even if it lists none.
    found = bool(erasures or ledger.kept_head() or (folder and folder.parent.is_dir()))
    for note in [*manifest["erasures"], *later]:
        ledger.note_erasure(note)
    ledger.start_from(manifest["head"])
    record(None, "restored", made_at=manifest["made_at"])
    return Restored([case.number for case in erase_again()], found)


def _has_accounts() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM accounts_user UNION ALL SELECT 1 FROM audit_entry LIMIT 1")
        return cursor.fetchone() is not None


def _load(archive: zipfile.ZipFile, manifest: dict[str, Any], progress: Progress) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    # Tables of an optional app that is off here, such as single sign-on's, hold nothing of ours.
    migrations = [(app, name) for app, name in manifest["migrations"] if app in executor.loader.migrated_apps]
    if manifest["format"] != FORMAT or any(name not in graph.nodes for name in migrations):
        raise BadInput(f"This backup needs Intaglio {manifest['release']} or later.")
    restored_apps = {app for app, _ in migrations}
    if any(name not in migrations for name in executor.loader.applied_migrations if name[0] in restored_apps):
        raise BadInput("This database has newer tables than the backup. Restore into an empty one.")
    steps = {(step[0].app_label, step[0].name): step for step in executor.migration_plan(graph.leaf_nodes())}
    plan = {name: step for name, step in steps.items() if name in migrations}
    if executor.loader.applied_migrations:
        executor.migrate(migrations, plan=list(plan.values()))
    else:
        tables.create(executor, list(plan))

    originals = [name for name in archive.namelist() if name.startswith("originals/")]
    for index, name in enumerate(originals):
        progress(index / len(originals) / 2, "Restoring files")
        with archive.open(name) as member:
            default_storage.save(StoredFile(sha256=Path(name).name).path, File(member))
    models = tables.models_at(migrations)
    with transaction.atomic():
        for index, model in enumerate(models):
            progress(0.5 + index / len(models) / 2, "Restoring the database")
            with archive.open(f"tables/{model._meta.label_lower}.jsonl") as member:
                tables.load(model, member)
            if last := manifest["last_ids"][model._meta.label_lower]:
                tables.continue_after(model, last)
    if manifest["made_up"]:
        settings.DEMONSTRATION_MARK.touch()
