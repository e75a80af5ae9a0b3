"""The commands with which an administrator looks after an installation."""

import os
import re
from pathlib import Path

import click

from intaglio.commands.output import terminal_progress
from intaglio.errors import BadInput

data_option = click.option(
    "--data", type=click.Path(file_okay=False, path_type=Path), help="The data folder."
)


def open_installation(data: Path | None) -> None:
    """Set Django up on an installation that exists."""
    import django
    from django.db import connection

    if data:
        if not data.is_dir():
            raise BadInput(f"There is no folder {data}.")
        os.environ["INTAGLIO_DATA"] = str(data.resolve())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    if "audit_entry" not in connection.introspection.table_names():
        raise BadInput("There is no installation here. Name its folder with --data, or set DATABASE_URL.")


@click.command()
@data_option
@click.option("--head", metavar="NUMBER:HASH", help="A head printed by an earlier check and kept elsewhere.")
def check(data: Path | None, head: str | None) -> None:
    """Check every stored file and the audit trail. The exit status is 1 if anything is wrong."""
    earlier = re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", head or "")
    if head and not earlier:
        raise BadInput("--head takes an entry's number and hash, as this command prints them.")
    open_installation(data)

    from apps.oversight import integrity, ledger

    found = 0
    for fault in integrity.faults((int(earlier[1]), earlier[2]) if earlier else None, terminal_progress()):
        found += 1
        click.echo(fault)
    if found:
        raise click.ClickException(f"Faults found: {found}.")
    ledger.keep_head()
    number, digest = ledger.kept_head() or (0, "")
    click.echo("Every file matches its hash, and the audit trail is whole.")
    if number:
        click.echo(f"Keep this head elsewhere, for the next check:\n  --head {number}:{digest}")
