"""Commands on a table of forger signatures."""

import functools
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

import intaglio.lattice as methods
from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress
from intaglio.errors import BadInput
from intaglio.percentages import percent

SHOWN_CONCEPTS = 1000
BATCH = 10_000

classic_option = click.option("--classic", is_flag=True, help="Use reproduced checks alone, not failed ones.")


def reads_signatures(command: Callable[..., None]) -> Callable[..., None]:
    meaning = click.Choice(["reproduced", "failed", "unexamined"])

    @click.argument("table", type=FILE)
    @click.option("--mark", type=meaning, help="What an X means in a sheet of marks.")
    @click.option("--blank", type=meaning, help="What an empty cell means.")
    @click.option("--number-repeats", is_flag=True, help="Take rows with one id as different documents.")
    @json_option
    @functools.wraps(command)
    def run(table: Path, mark: Any, blank: Any, number_repeats: bool, **options: Any) -> None:
        try:
            signatures = methods.read_signatures(table, mark=mark, blank=blank, number_repeats=number_repeats)
        except methods.AmbiguousMarks as error:
            raise BadInput(f"{error} For example: --mark reproduced --blank failed.") from error
        except methods.RepeatedIds as error:
            raise BadInput(f"{error} To number them, add --number-repeats.") from error
        try:
            command(signatures, **options)
        except BadInput as error:
            raise BadInput(f"{table.name}: {error}") from error

    return run


def named(numbers: Sequence[int], names: Sequence[str]) -> list[str]:
    return [names[number] for number in numbers]


def sides(pattern: methods.Pattern, checks: Sequence[str]) -> dict[str, list[str]]:
    return {"has": named(pattern.has, checks), "lacks": named(pattern.lacks, checks)}


def in_words(pattern: methods.Pattern, checks: Sequence[str]) -> str:
    return "; ".join(f"{side} {', '.join(names)}" for side, names in sides(pattern, checks).items() if names)


@click.command()
@reads_signatures
@classic_option
@click.option("--count", is_flag=True, help="Only count the concepts.")
@click.option("--edges", is_flag=True, help="With --count, count the edges too.")
def lattice(table: methods.SignatureTable, classic: bool, count: bool, edges: bool, as_json: bool) -> None:
    """List the concepts of a signature table: groups of documents with all that they have and lack."""
    progress = terminal_progress()
    if count and not edges:
        total = methods.count_concepts(table.cells, classic=classic, progress=progress)
        print_json({"concept_count": total}) if as_json else click.echo(f"{total:,} concepts")
        return
    build = methods.classic_concepts if classic else methods.mixed_concepts
    try:
        concepts = build(table.cells, limit=methods.MAX_WITH_EDGES, progress=progress)
    except methods.TooManyConcepts as error:
        raise BadInput(f"{error} --count on its own counts much larger lattices.") from error
    covers = concepts.edges(progress)
    if as_json and count:
        print_json({"concept_count": len(concepts), "edge_count": len(covers)})
    elif as_json:
        for piece in _lattice_json(table, concepts, covers):
            click.echo(piece.encode(), nl=False)
    else:
        click.echo(f"{len(concepts):,} concepts, {len(covers):,} edges")
        if count:
            return
        listed = zip(concepts.attributes(0, SHOWN_CONCEPTS), concepts.extents(), strict=False)
        rows = [
            (
                len(extent),
                in_words(methods.Pattern.of(intent), table.checks),
                ", ".join(named(extent[:6].tolist(), table.documents)) + ", …" * (len(extent) > 6),
            )
            for intent, extent in listed
        ]
        print_table(["Documents", "In common", "Ids"], sorted(rows, key=lambda row: -row[0]))
        if len(concepts) > SHOWN_CONCEPTS:
            click.echo(f"Only {SHOWN_CONCEPTS:,} are shown. --json lists them all.")


def _lattice_json(table: methods.SignatureTable, concepts: methods.Concepts, edges: Any) -> Iterator[str]:
    """In pieces, since millions of concepts would take gigabytes as Python objects."""
    import numpy as np

    documents, checks = (
        np.array([json.dumps(name, ensure_ascii=False) for name in names], object)
        for names in (table.documents, table.checks)
    )

    def lists(flags: Any) -> Iterator[str]:
        names = iter(checks[flags.nonzero()[1]].tolist())
        return (",".join(islice(names, size)) for size in flags.sum(axis=1).tolist())

    yield f'{{"concept_count":{len(concepts)},"edge_count":{len(edges)},"concepts":['
    extents = concepts.extents()
    batch = max(1, min(BATCH, 10_000_000 // len(documents)))
    for start in range(0, len(concepts), batch):
        flags = concepts.attributes(start, start + batch)
        yield "," * (start > 0) + ",".join(
            f'{{"extent":[{",".join(documents[extent].tolist())}],"has":[{has}],"lacks":[{lacks}]}}'
            for has, lacks, extent in zip(lists(flags[:, 0::2]), lists(flags[:, 1::2]), extents, strict=False)
        )
    yield '],"edges":['
    for start in range(0, len(edges), BATCH):
        part = edges[start : start + BATCH]
        yield "," * (start > 0) + ",".join(["[%d,%d]"] * len(part)) % tuple(part.ravel().tolist())
    yield "]}\n"


@click.command()
@reads_signatures
@classic_option
def implications(table: methods.SignatureTable, classic: bool, as_json: bool) -> None:
    """List the canonical basis: the fewest rules from which all that hold in the table follow."""
    basis = methods.canonical_basis(table.cells, classic=classic, progress=terminal_progress())
    checks = table.checks
    if as_json:
        rules = [
            {
                "if": sides(rule.premise, checks),
                "then": sides(rule.conclusion, checks),
                "support": rule.support,
            }
            for rule in basis
        ]
        print_json({"implications": rules})
        return
    click.echo(f"{len(basis):,} implications")
    rows = [
        (
            in_words(rule.premise, checks) or "(any document)",
            in_words(rule.conclusion, checks) if rule.support else "(never seen)",
            rule.support,
        )
        for rule in basis
    ]
    print_table(["If a document", "Then it", "Documents"], rows)


@click.command()
@reads_signatures
@click.option("--categories", metavar="A,B,...", help="The category of each check, to mix them in the list.")
def checklist(table: methods.SignatureTable, categories: str | None, as_json: bool) -> None:
    """Give each check's accuracy, each forgery's correctness and the shortest list that catches them all."""
    from dataclasses import asdict

    progress = terminal_progress()
    kinds = [kind.strip() for kind in categories.split(",")] if categories else None
    accuracy = dict(zip(table.checks, methods.check_accuracy(table.cells), strict=True))
    correctness = dict(zip(table.documents, methods.document_correctness(table.cells), strict=True))
    shortest = methods.shortest_checklist(table.cells, kinds, progress=progress)
    detection = methods.held_out_detection(table.cells, kinds, progress=progress)
    listed = named(shortest.checks, table.checks)
    implied = dict(zip(listed, (closure.implied for closure in shortest.implied), strict=True))
    alternatives = [named(checks, table.checks) for checks in shortest.alternatives]
    uncovered = named(shortest.uncovered, table.documents)
    if as_json:
        print_json(
            {
                "accuracy": accuracy,
                "correctness": correctness,
                "checklist": listed,
                "proven_shortest": shortest.proven,
                "implied": {check: sides(pattern, table.checks) for check, pattern in implied.items()},
                "alternatives": alternatives,
                "uncovered": uncovered,
                "held_out_detection": asdict(detection) if detection else None,
            }
        )
        return
    click.echo(
        "Shortest checklist" if shortest.proven else "Checklist (the search was cut short at its limit)"
    )
    rows = [(check, percent(accuracy[check]), in_words(implied[check], table.checks)) for check in listed]
    print_table(["Check", "Accuracy", "A forgery that fails it also"], rows)
    for checks in alternatives:
        click.echo(f"As short: {', '.join(checks)}")
    if uncovered:
        click.echo(f"No list can catch these, which fail no check: {', '.join(uncovered)}")
    if detection:
        click.echo(
            f"It catches {percent(detection.rate)} of forgeries that it was not built from "
            f"(95% interval {percent(detection.low)} to {percent(detection.high)})."
        )
    for heading, values in ((["Check", "Accuracy"], accuracy), (["Document", "Correctness"], correctness)):
        click.echo()
        print_table(heading, [(name, percent(value)) for name, value in values.items()])


@click.command()
@reads_signatures
def series(table: methods.SignatureTable, as_json: bool) -> None:
    """Group documents into series that probably have one forger each."""
    fit = methods.fit_series(table.cells, progress=terminal_progress())
    groups = [named(found.documents, table.documents) for found in fit.series]
    too_few, failing = (
        named(fit.too_few_checks, table.documents),
        named(fit.fails_everything, table.documents),
    )
    if as_json:
        links = {
            document: {
                "probability": link.probability,
                "log10_weight": link.log10_weight,
                "carrying": named(link.carrying, table.checks),
                "differing": named(link.differing, table.checks),
            }
            for document, link in zip(table.documents, fit.links, strict=True)
            if link
        }
        print_json({"series": groups, "links": links, "too_few_checks": too_few, "fails_everything": failing})
        return
    rows = [
        (number, len(ids), "".join("01?"[value] for value in found.signature), ", ".join(ids))
        for number, (found, ids) in enumerate(zip(fit.series, groups, strict=True), 1)
    ]
    print_table(["Series", "Documents", "Signature", "Ids"], rows)
    for reason, ids in (("too few checks were made", too_few), ("they fail every check", failing)):
        if ids:
            click.echo(f"Not linked, since {reason}: {', '.join(ids)}")
