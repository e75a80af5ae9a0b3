"""What every command prints: a readable table or one JSON document, with progress on standard error."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from intaglio.progress import Progress

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document, ensure_ascii=False, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells are printed as they are: an id such as `007` is not a number."""
    from tabulate import tabulate

    click.echo(tabulate(list(rows), headers, disable_numparse=True))


def terminal_progress() -> Progress:
    """Report once a second, and not at all for work that is done sooner."""
    last = time.monotonic()

    def report(done: float, step: str) -> None:
        nonlocal last
        if time.monotonic() - last >= 1:
            last = time.monotonic()
            click.echo(f"{done:4.0%}  {step}", err=True)

    return report
