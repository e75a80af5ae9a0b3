"""`intaglio banknotes`: explore a reference table, compare the models, and judge suspect notes."""

from pathlib import Path
from typing import Any

import click

from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress
from intaglio.errors import BadInput
from intaglio.percentages import interval, percent, probability
from intaglio.progress import portion


@click.command()
@click.argument("table", type=FILE)
@click.option("--label", metavar="COLUMN", required=True, help="The class column, by name or number.")
@click.option("--genuine", metavar="VALUE", required=True, help="The label that means genuine.")
@click.option("--classify", "new", metavar="NEW", type=FILE, help="A table of suspect notes to judge.")
@click.option(
    "--forged", metavar="VALUE", multiple=True, help="A label that means forged (default: the rest)."
)
@click.option("--feature", metavar="COLUMN", multiple=True, help="A measurement (default: numeric columns).")
@click.option("--id", "id_column", metavar="COLUMN", help="The column that names each note.")
@click.option("--group", metavar="COLUMN", help="Rows that share a value here are kept in one fold.")
@click.option(
    "--cap", metavar="PERCENTILE", default=0.0, help="Cap values at this percentile and its mirror."
)
@click.option("--clusters", type=int, multiple=True, help="A number of clusters besides 5, 10 and 20.")
@json_option
def banknotes(
    table: Path,
    label: str,
    genuine: str,
    new: Path | None,
    forged: tuple[str, ...],
    feature: tuple[str, ...],
    id_column: str | None,
    group: str | None,
    cap: float,
    clusters: tuple[int, ...],
    as_json: bool,
) -> None:
    """Explore a reference TABLE of banknotes, and judge suspect notes against it."""
    from intaglio.banknotes import explore, fit, judge, notes_from_table, reference_from_table
    from intaglio.tables import read_table

    reference = reference_from_table(
        read_table(table, header=None),
        label,
        genuine,
        forged=forged,
        features=feature,
        id_column=id_column,
        group_column=group,
    )
    notes = notes_from_table(read_table(new, header=None), reference) if new else None
    progress = terminal_progress()
    found = explore(reference, clusters, cap, progress=portion(progress, 0, 0.2))
    try:
        fitted = fit(reference, cap, portion(progress, 0.2, 0.9))
    except BadInput as fault:
        raise BadInput(f"{table.name}: {fault}") from fault
    found |= fitted.to_json()
    used = (*reference.features, reference.label)
    found["other_columns"] = [name for name in reference.columns if name not in used]
    found["classified"] = (
        judge(reference, fitted.model, notes, progress=portion(progress, 0.9, 1)) if notes else []
    )
    if as_json:
        print_json(found)
    else:
        _print_set(found)
        _print_verdicts(found)


def _figure(value: float | None, form: str = ".6g") -> str:
    return "-" if value is None else format(value, form)


def _rate(rate: dict[str, Any] | None) -> str:
    if rate is None:
        return "-"
    return f"{rate['count']} of {rate['of']}, {percent(rate['rate'])} ({interval(rate['low'], rate['high'])})"


def _section(title: str, headers: list[str], rows: list[list[Any]]) -> None:
    click.echo(f"\n{title}")
    print_table(headers, rows)


def _print_set(found: dict[str, Any]) -> None:
    click.echo(f"{found['counts']['genuine']:,} genuine and {found['counts']['forged']:,} forged notes.")
    if found["other_columns"]:
        click.echo(f"Not used as measurements: {', '.join(found['other_columns'])}.")
    statistics = ["mean", "sd", "min", "median", "max"]
    _section(
        "Measurements",
        ["", *statistics],
        [[name, *(_figure(row[key]) for key in statistics)] for name, row in found["summary"].items()],
    )
    _section(
        "Correlations (the class counts forged as 1)",
        ["", *found["correlations"]],
        [[name, *(_figure(r, ".3f") for r in row.values())] for name, row in found["correlations"].items()],
    )
    _section(
        "Clusters",
        ["count", "forged/all in each"],
        [
            [cut["count"], " ".join(f"{cluster['forged']}/{cluster['size']}" for cluster in cut["clusters"])]
            for cut in found["clusterings"]
        ],
    )


def _print_verdicts(found: dict[str, Any]) -> None:
    if found["best"]:
        _section(
            "Models on notes that they had not seen, with 95% intervals",
            ["", "accuracy", "forgeries missed", "genuine flagged"],
            [
                [name, percent(row["accuracy"]), _rate(row["forged_missed"]), _rate(row["genuine_flagged"])]
                for name, row in found["models"].items()
            ],
        )
        record = found["verdicts"]
        click.echo(f"\nThe {found['best']} model is used.")
        click.echo(
            f"Wrong verdicts: {_rate(record['wrong'])}. Inconclusive: {_rate(record['inconclusive'])}."
        )
    else:
        click.echo("\nThe set has too few forgeries to learn from, so notes are checked for novelty only.")
    if found["classified"]:
        _section(
            "Suspect notes",
            ["note", "verdict", "P(forged)", "reason"],
            [[n["id"], n["verdict"], probability(n["p_forged"]), n["reason"]] for n in found["classified"]],
        )
