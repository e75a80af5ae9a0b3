"""The database itself refuses to change a released report; only an erasure deletes one. SQLite drops triggers when
it rebuilds a table, so a later migration that alters `Report` has to make this one again."""

from django.db import migrations

REFUSAL = "'A released report never changes'"
TRIGGER = (
    "CREATE TRIGGER released_is_final BEFORE UPDATE ON reports_report FOR EACH ROW WHEN (OLD.state = 'released')"
)
STATEMENTS = {
    "sqlite": [f"{TRIGGER} BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"],
    "postgresql": [
        "CREATE FUNCTION report_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL}; END $$",
        f"{TRIGGER} EXECUTE FUNCTION report_refuse()",
    ],
}


def add_trigger(apps, schema_editor):
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("reports", "0001_initial")]
    operations = [migrations.RunPython(add_trigger)]
