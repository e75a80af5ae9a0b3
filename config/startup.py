"""Getting an installation ready: its settings checked, its database current."""

import logging
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import click
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from config.installation import LOOPBACK
from intaglio.errors import BadInput


def load(data: Path | None = None) -> None:
    """Set Django up, or name the settings that are wrong."""
    if data:
        os.environ["INTAGLIO_DATA"] = str(data.resolve())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        faults = list(_setting_faults())
    except ImproperlyConfigured as error:
        faults = [f"{error}."]
    except OSError as error:
        faults = [f"The data folder cannot be written ({error}). Name another with --data or INTAGLIO_DATA."]
    _refuse(faults)
    django.setup()
    logging.captureWarnings(True)  # A warning can quote a file's content.


def load_existing(data: Path | None) -> None:
    if data and not data.is_dir():
        raise BadInput(f"There is no folder {data}.")
    load(data)
    _refuse(list(_database_faults()))
    if "audit_entry" not in connection.introspection.table_names():
        raise BadInput("There is no installation here. Name its folder with --data, or set DATABASE_URL.")


def check_services() -> None:
    _refuse([*_database_faults(), *_redis_faults(), *_store_faults(), *_seal_faults()])


def check_store_is_ours() -> None:
    """A worker with a file store of its own would claim analyses that it cannot read. An outage is waited out."""
    from apps.documents.models import StoredFile
    from apps.oversight.ledger import HEAD

    with suppress(DatabaseError, OSError):
        expected = [file.path for file in StoredFile.objects.filter(erased_at=None)[:10]]
        if expected and not any(map(default_storage.exists, [HEAD, *expected])):
            raise BadInput(
                "The file store lacks this database's files. Give every process the same INTAGLIO_DATA "
                "folder, or the same INTAGLIO_S3_BUCKET."
            )


def bring_up_to_date() -> None:
    from apps.oversight import tables
    from apps.oversight.erasing import erase_again

    executor = MigrationExecutor(connection)
    applied, known = executor.loader.applied_migrations, executor.loader.graph.nodes
    ours = {app for app, _ in known}
    if any(name not in known for name in applied if name[0] in ours):
        raise BadInput(
            "This database was upgraded by a newer Intaglio. Install that release, or restore a backup."
        )
    if plan := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if not applied:
            tables.create(executor, [(step.app_label, step.name) for step, _ in plan])
        elif connection.vendor == "sqlite":
            click.echo(f"Upgrading. The database as it was is kept in {_copy_database()}", err=True)
        call_command("migrate", verbosity=0, skip_checks=True)
    check_store_is_ours()
    erase_again()  # In case someone put an older copy of the database back.


def _copy_database() -> Path:
    from apps.oversight.erasing import UPGRADE_COPY

    copy: Path = settings.DATA / UPGRADE_COPY.format(f"{timezone.now():%Y%m%d-%H%M%S}")
    try:
        copy.touch(mode=0o600)
        with closing(sqlite3.connect(copy)) as target:
            connection.connection.backup(target)
    except (OSError, sqlite3.Error) as error:
        copy.unlink(missing_ok=True)
        raise BadInput(
            f"The database cannot be copied before the upgrade ({error}). Make room first."
        ) from error
    return copy


def _refuse(faults: list[str]) -> None:
    if faults:
        raise BadInput("\n".join(faults))


def _setting_faults() -> Iterator[str]:
    url = urlsplit(settings.PUBLIC_URL)
    if not url.hostname or url.path or url.query:
        yield "INTAGLIO_URL must be the address that people open, with no path, such as https://intaglio.example."
    elif url.scheme == "http" and url.hostname not in LOOPBACK:
        yield "INTAGLIO_URL must begin with https:// once Intaglio leaves this machine. Put a TLS proxy in front."
    if len(settings.SECRET_KEY) < 50:
        yield "INTAGLIO_SECRET_KEY needs at least 50 random characters. Leave it unset to have one generated."
    if not (settings.ASSETS / "static" / "vendor").is_dir():
        yield "The browser libraries are missing. Run `make install`, or install Intaglio again."


def _database_faults() -> Iterator[str]:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        cause = str(error).splitlines()[0]
        yield f"The database cannot be reached ({cause}). Check DATABASE_URL, and that the server runs."


def _redis_faults() -> Iterator[str]:
    if settings.REDIS_URL:
        import redis

        try:
            redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5).ping()
        except redis.RedisError as error:
            yield f"Redis cannot be reached ({error}). Check REDIS_URL, and that the server runs."


def _store_faults() -> Iterator[str]:
    try:
        default_storage.delete(default_storage.save(f"derived/probe-{uuid.uuid4()}", ContentFile(b"probe")))
    except OSError as error:
        cure = (
            "Check INTAGLIO_S3_BUCKET, its endpoint and keys."
            if settings.S3_BUCKET
            else "Check its space and owner."
        )
        yield f"The file store cannot be written ({error}). {cure}"


def _seal_faults() -> Iterator[str]:
    from apps.reports.sealing import signer

    if settings.SEAL_FILE and not Path(settings.SEAL_FILE).is_file():
        yield "INTAGLIO_SEAL_FILE names no file. Give the path of a PKCS #12 file, or leave it unset."
        return
    try:
        signer()
    except BadInput as error:  # A lapsed certificate stops releases, and must not stop the roadside.
        click.echo(f"No report can be released. {error}", err=True)
