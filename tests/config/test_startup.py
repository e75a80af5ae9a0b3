import json
import logging
import re
import sqlite3
import sys
from contextlib import closing

import pytest
from django.db import connection
from django.test import RequestFactory

from config.logs import JsonLines
from tests.installation import free_port, intaglio


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("INTAGLIO_URL", "intaglio.example"),
        ("INTAGLIO_URL", "http://intaglio.example"),
        ("INTAGLIO_IDLE_MINUTES", "half an hour"),
        ("INTAGLIO_SECOND_FACTOR", "ture"),
        ("INTAGLIO_TIME_ZONE", "Madrid"),
        ("INTAGLIO_SECRET_KEY", "short"),
        ("DATABASE_URL", "mysql://127.0.0.1/cases"),
        ("DATABASE_URL", "postgresql://user:Zq7secret/more@127.0.0.1/cases"),
        ("DATABASE_URL", "postgresql://user:Zq7secret@127.0.0.1:{port}/cases"),
        ("REDIS_URL", "redis://:Zq7secret@127.0.0.1:{port}/0"),
        ("INTAGLIO_SEAL_FILE", "nowhere.p12"),
    ],
)
def test_a_wrong_setting_is_named_and_its_password_is_not(tmp_path, name, value):
    refused = intaglio("prepare", "--data", tmp_path, **{name: value.format(port=free_port())})
    assert (refused.returncode, name in refused.stderr) == (2, True), refused.stderr
    assert "Zq7secret" not in refused.stderr


@pytest.mark.parametrize(
    ("key", "named"), [("", "INTAGLIO_S3_ACCESS_KEY"), ("made-up", "INTAGLIO_S3_BUCKET")]
)
def test_a_store_without_a_key_or_out_of_reach_is_named(tmp_path, key, named):
    store = {"BUCKET": "b", "ENDPOINT": f"http://127.0.0.1:{free_port()}", "SECRET_KEY": "Zq7secret"}
    settings = {f"INTAGLIO_S3_{name}": value for name, value in (store | {"ACCESS_KEY": key}).items()}
    refused = intaglio("prepare", "--data", tmp_path, AWS_EC2_METADATA_DISABLED="true", **settings)
    assert (refused.returncode, named in refused.stderr, "Zq7secret" in refused.stderr) == (2, True, False)


def test_a_log_line_is_json_and_quotes_neither_address_nor_error():
    try:
        raise ValueError("Key (name)=(Muñoz) already exists")
    except ValueError:
        record = logging.LogRecord(
            "django.request", 40, "", 0, "%s: %s", ("Failed", "/?q=Muñoz"), sys.exc_info()
        )
    record.request, record.status_code = RequestFactory().get("/Muñoz/?q=Muñoz"), 500
    line = json.loads(JsonLines().format(record))
    assert (line["status"], line["error"], len(line["traceback"])) == (500, "builtins.ValueError", 1)
    assert "Mu" not in str(line)


def test_a_new_database_has_the_columns_indexes_and_triggers_that_migrating_gives(db, tmp_path):
    def layout(cursor):
        """A table's columns and constraints come in another order, so its words are compared."""
        cursor.execute(
            "SELECT name, sql FROM sqlite_master UNION SELECT app || name, '' FROM django_migrations"
        )
        return {name: sorted(re.findall(r"\w+", sql)) for name, sql in cursor.fetchall() if sql is not None}

    assert intaglio("prepare", "--data", tmp_path).returncode == 0
    assert "trail is whole" in intaglio("check", "--data", tmp_path).stdout
    with closing(sqlite3.connect(tmp_path / "intaglio.sqlite3")) as new:
        assert layout(new.cursor()) == layout(connection.cursor())
