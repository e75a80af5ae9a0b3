"""The commands with which an administrator looks after an installation. Django loads when one runs."""

import os
import re
import socket
from pathlib import Path

import click

from config.server import data_option
from intaglio.commands.output import FILE, terminal_progress
from intaglio.errors import BadInput


@click.command()
@data_option
@click.option("--head", metavar="NUMBER:HASH", help="A head printed by an earlier check and kept elsewhere.")
def check(data: Path | None, head: str | None) -> None:
    """Check every stored file and the audit trail.

    The exit status is 1 if anything is wrong.
    """
    from config import startup

    earlier = re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", head or "")
    if head and not earlier:
        raise BadInput("--head takes an entry's number and hash, as this command prints them.")
    startup.load_existing(data)
    _check((int(earlier[1]), earlier[2]) if earlier else None)


@click.command()
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@data_option
def backup(archive: Path, data: Path | None) -> None:
    """Write the database and the files to one archive, while in use."""
    from config import startup

    startup.load_existing(data)

    from apps.oversight import backups

    copied = backups.back_up(archive, terminal_progress())
    click.echo(f"{archive} holds {copied.rows:,} rows and {copied.files:,} files.")
    click.echo("It is not encrypted: keep it as you keep the cases.")
    if copied.faults:
        raise click.ClickException("\n".join([*copied.faults, "Copy these back from an earlier backup."]))


@click.command()
@click.argument("archive", type=FILE)
@data_option
@click.option(
    "--erasures",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The files/ledger/erasures folder of the old installation, if that has moved.",
)
def restore(archive: Path, data: Path | None, erasures: Path | None) -> None:
    """Load a backup into an empty installation, on either database."""
    from config import startup

    startup.load(data)
    startup.check_services()

    from apps.oversight import backups

    restored = backups.restore(archive, erasures, terminal_progress())
    click.echo(
        f"Restored. Cases erased since, and now erased again: {', '.join(restored.erased_again) or 'none'}."
    )
    if not restored.ledger_found:
        click.echo(
            "The old installation's ledger is out of reach, so any case erased after the backup is back. "
            "Restore anew with --erasures, or erase it again."
        )
    _check(None)


@click.command(hidden=True)
@data_option
def alive(data: Path | None) -> None:
    """A container's health check: whether a worker or scheduler on this host has been heard from."""
    from config import startup

    startup.load(data)

    from apps.analyses.health import living_workers

    if not living_workers().filter(name__endswith=f"@{socket.gethostname()}").exists():
        raise click.ClickException("No heartbeat from this host.")


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's management commands."""
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    execute_from_command_line(["intaglio manage", *arguments])


def _check(head: tuple[int, str] | None) -> None:
    from apps.oversight import integrity, ledger

    found = 0
    for fault in integrity.faults(head, terminal_progress()):
        found += 1
        click.echo(fault)
    if found:
        raise click.ClickException(f"Faults found: {found}.")
    ledger.keep_head()
    click.echo("Every file matches its hash, and the audit trail is whole.")
    if kept := ledger.kept_head():
        click.echo(f"Keep this head elsewhere, for the next check:\n  --head {kept[0]}:{kept[1]}")
