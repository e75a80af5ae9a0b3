"""The whole database as lines of JSON, in a form that SQLite and PostgreSQL both give and take."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection
from django.db.migrations import RunPython, RunSQL
from django.db.migrations.executor import MigrationExecutor
from django.db.models import AutoField, Model

BATCH = 2000
# Django makes the first two again; the others are worthless by the time of a restore.
LEFT_OUT = ("contenttypes.", "auth.", "sessions.", "analyses.worker")
Migration = tuple[str, str]


@contextmanager
def one_moment() -> Iterator[None]:
    """Read the database as it is now, and hold no writer up. (`atomic` would take SQLite's write lock.)"""
    begin = "BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def applied_migrations() -> list[Migration]:
    loader = MigrationExecutor(connection).loader
    return sorted(name for name in loader.applied_migrations if name in loader.graph.nodes)


def create(executor: MigrationExecutor, migrations: list[Migration]) -> None:
    """Make an empty database as these migrations, in order, leave it. Going through each takes five times as long."""
    state = executor.loader.project_state(migrations)
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in state.apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in migrations:
            for step in executor.loader.get_migration(app, name).operations:
                if isinstance(step, RunPython | RunSQL):  # Such as the triggers that keep records unchanged.
                    step.database_forwards(app, editor, state, state)
            executor.recorder.record_applied(app, name)


def models_at(migrations: list[Migration]) -> list[type[Model]]:
    """The tables as those migrations leave them, so that a backup of any release can be read."""
    state = MigrationExecutor(connection).loader.project_state(migrations)
    models = state.apps.get_models(include_auto_created=True)
    return [
        model for model in models if not (model._meta.proxy or model._meta.label_lower.startswith(LEFT_OUT))
    ]


def dump(model: type[Model]) -> Iterator[bytes]:
    """A line of column names, then a line for each row."""
    columns = [field.attname for field in model._meta.concrete_fields]
    yield json.dumps(columns).encode() + b"\n"
    for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(model: type[Model], lines: Iterable[bytes]) -> None:
    """Plain inserts, so that no default, `pre_save` or signal can change a value."""
    rows, quote = map(json.loads, lines), connection.ops.quote_name
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in next(rows)]
    table, columns = quote(model._meta.db_table), ", ".join(quote(field.column or "") for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    database = connection.cursor().db  # The connection itself: its proxy is slow for millions of values.
    with database.cursor() as cursor:
        if model._base_manager.exists():  # Rows that a migration seeds.
            cursor.execute(f"DELETE FROM {table}")
        while batch := list(islice(rows, BATCH)):
            values = [
                [
                    field.get_db_prep_save(field.to_python(value), database)
                    for field, value in zip(fields, row, strict=True)
                ]
                for row in batch
            ]
            cursor.executemany(insert, values)


def last_id(model: type[Model]) -> int | None:
    """The highest id ever given. An erased row's id is never given again, since the trail still names it."""
    if not isinstance(model._meta.pk, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            names = [model._meta.db_table, model._meta.pk.column]
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)", names)
        last: int | None = cursor.fetchone()[0]
    return last


def continue_after(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last]
            )


def _as_text(value: Any) -> str:
    """What each field's `to_python` reads back: base64 for bytes, and the usual spelling for dates and UUIDs."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
