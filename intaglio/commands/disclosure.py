from dataclasses import asdict
from pathlib import Path

import click

from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress

VERDICTS = {
    "ok": (0, "The bundle is whole, and every finished analysis in it was computed again."),
    "failed": (1, "The bundle does NOT verify."),
    "not checked": (3, "The bundle is whole, but some results could not be computed again."),
}


@click.command()
@click.argument("bundle", type=FILE)
@json_option
def verify(bundle: Path, as_json: bool) -> None:
    """Check a disclosure bundle, and compute its results again.

    The exit status is 0 if all agrees, 1 if anything does not, and 3 if some result could not be computed again.
    """
    from intaglio.disclosure import verification

    found = verification.verify(bundle, terminal_progress())
    status, verdict = VERDICTS[found.outcome]
    if as_json:
        print_json({"outcome": found.outcome, **asdict(found)})
    else:
        rows: list[tuple[str, str, str]] = [
            (check.subject, check.outcome, check.note) for check in found.checks
        ]
        withheld = [(one["item"], "withheld", one["reason"]) for one in found.withheld]
        print_table([f"Case {found.case}", "", ""], rows + withheld)
        for title in found.findings_without_analysis:
            click.echo(f"Not computed again, since it rests on no analysis: {title}")
        click.echo(f"\n{verdict}\nIts SHA-256, to compare with the laboratory's record: {found.sha256}")
    raise SystemExit(status)
