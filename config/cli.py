"""The `intaglio` command."""

import atexit
import gc
import pkgutil
from importlib import import_module
from typing import Any

import click

import intaglio.commands
from config import server, upkeep
from intaglio.errors import BadInput


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise Refusal(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="intaglio")
def main() -> None:
    """Examine forged documents, handwriting, fingerprints and banknotes."""
    # Libraries load a few hundred thousand objects. Searching them for cycles, again and again and once more
    # at the exit, is a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


FIELDS = pkgutil.iter_modules(intaglio.commands.__path__, "intaglio.commands.")
for module in [server, upkeep, *(import_module(field.name) for field in FIELDS)]:
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)

if __name__ == "__main__":
    main()
