"""`intaglio identify`: rank known writers for the characters of unknown ones."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress
from intaglio.errors import BadInput
from intaglio.progress import portion

EXPLAINED = 10


@click.command()
@click.option("--known", type=FILE, required=True, help="A table of file, writer and character.")
@click.option("--questioned", type=FILE, required=True, help="The same for the unknown writers.")
@click.option("--method", type=click.Choice(["default", "vote"]), default="default", show_default=True)
@click.option("--top", type=click.IntRange(1), help="Length of each list (default: 10, and all in JSON).")
@click.option(
    "--characters",
    type=click.Choice(["all", "lower", "upper", "digits"]),
    default="all",
    help="The questioned characters to use.",
)
@json_option
def identify(
    known: Path, questioned: Path, method: str, top: int | None, characters: str, as_json: bool
) -> None:
    """Rank the known writers for each questioned writer. Files are named relative to their table."""
    from intaglio.handwriting.crop_tables import read_crops, read_labels
    from intaglio.handwriting.samples import among
    from intaglio.handwriting.search import METHODS, search

    ranker, progress = METHODS[method], terminal_progress()
    known_labels, questioned_labels = read_labels(known), read_labels(questioned)
    enrolled, errors = read_crops(known_labels, ranker, portion(progress, 0, 0.8))
    unknown, more = read_crops(questioned_labels, ranker, portion(progress, 0.8, 0.9))
    errors += more
    for error in errors:
        click.echo(f"Error: {error['error']}", err=True)
    if not len(enrolled):
        raise BadInput(f"None of the crops in {known} could be used.")
    gallery = ranker(enrolled)

    rankings, searches = {}, {}
    writers = list(dict.fromkeys(questioned_labels.writers))
    for done, writer in enumerate(writers):
        progress(0.9 + 0.1 * done / len(writers), f"Ranking for {writer}")
        samples = unknown[unknown.writers == writer]
        samples = samples[among(samples.characters, characters)]
        try:
            searches[writer] = search(
                gallery, samples, min(top or EXPLAINED, EXPLAINED) if as_json else top or EXPLAINED
            )
        except BadInput as error:
            errors.append({"file": str(questioned), "error": f"{questioned}, writer {writer}: {error}"})
            click.echo(f"Error: {errors[-1]['error']}", err=True)
            continue
        if as_json:
            rankings[writer] = [asdict(candidate) for candidate in gallery.candidates(samples)[:top]]
        else:
            _print_search(writer, searches[writer])
    if as_json:
        print_json({"method": method, "rankings": rankings, "searches": searches, "errors": errors})
    if errors:
        raise SystemExit(2)


def _print_search(writer: str, found: dict[str, Any]) -> None:
    def speaking(candidate: dict[str, Any], side: str) -> str:
        return " ".join(each["character"] for each in candidate["characters"] if each["speaks"] == side)

    click.echo(
        f"Questioned writer {writer}: {found['questioned_samples']} characters, "
        f"{found['known_writers']} known writers"
    )
    click.echo(found["standing"]["reason"])
    if found["not_compared"]:
        click.echo(f"No known writer has the character of: {', '.join(found['not_compared'])}")
    print_table(
        ["Rank", "Writer", "Score", "For", "Against"],
        [
            [
                each["rank"],
                each["writer"],
                f"{each['score']:.2f}",
                speaking(each, "for"),
                speaking(each, "against"),
            ]
            for each in found["candidates"]
        ],
    )
    click.echo("A score only orders the list. It is not a probability or a likelihood ratio.\n")
