"""`intaglio fourier` and `intaglio lr`."""

from pathlib import Path
from typing import Any

import click

from intaglio import loops
from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress
from intaglio.errors import BadInput


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--harmonics", default=4, show_default=True, help="The highest harmonic.")
@click.option("--samples", default=128, show_default=True, help="The number of angles.")
@click.option("--dpi", type=float, help="The resolution, in place of the one that the files record.")
@click.option("--thinned", is_flag=True, help="The ink is already one pixel wide.")
@click.option("--light-ink", is_flag=True, help="The ink is light on dark.")
@click.option(
    "--close-gap", default=0, metavar="PIXELS", help="Bridge a gap up to this wide in an open loop."
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a table that `lr` reads: tab-separated, unless its name ends in .csv or .xlsx.",
)
@click.option("--writer", help="The table's writer. By default, the name of each image's folder.")
@click.option("--page", default="", help="The table's page.")
@click.option(
    "--character",
    default="",
    help="The letter that each image is a crop of. The table then takes only its main loop.",
)
@json_option
def fourier(
    images: tuple[Path, ...],
    harmonics: int,
    samples: int,
    dpi: float | None,
    thinned: bool,
    light_ink: bool,
    close_gap: int,
    output: Path | None,
    writer: str | None,
    page: str,
    character: str,
    as_json: bool,
) -> None:
    """Measure the closed loops of handwriting in IMAGES by their Fourier descriptors."""
    from intaglio.images import read_image

    procedure = loops.Procedure(harmonics, samples, thinned, light_ink)
    stated = None if dpi is None else loops.stated_dpi(dpi)
    progress = terminal_progress()
    results: list[dict[str, Any]] = []
    for done, path in enumerate(images):
        progress(done / len(images), path.name)
        try:
            scan = read_image(path)
            found = loops.measure_loops(scan.grey, procedure, close_gap)
        except BadInput as error:
            message = str(error) if path.name in str(error) else f"{path.name}: {error}"
            click.echo(f"Error: {message}", err=True)
            results.append({"file": str(path), "error": message})
        else:
            resolution = stated or loops.plausible_dpi(scan.dpi)
            results.append({"file": str(path), **loops.measurement_result(found, resolution, curves=False)})

    if output:
        _write_loops(output, results, procedure.name, writer, page, character)
    if as_json:
        print_json({"procedure": procedure.name, "images": results})
    else:
        _print_loops(results, harmonics)
    if any("error" in result for result in results):
        raise SystemExit(2)


def _write_loops(
    output: Path, results: list[dict[str, Any]], procedure: str, writer: str | None, page: str, character: str
) -> None:
    from intaglio.tables import write_csv, write_xlsx

    measured = [result for result in results if result.get("loops")]
    unsized = [result["file"] for result in measured if result["dpi"] is None]
    if 0 < len(unsized) < len(measured):
        raise BadInput(
            f"{unsized[0]} records no plausible resolution, unlike other images. State it with --dpi."
        )
    rows = [
        loops.Loop(
            f"{result['file']} #{number}",
            writer or Path(result["file"]).resolve().parent.name,
            page,
            character,
            loop["area_px" if unsized else "area_mm2"],
            loop["a"],
            loop["b"],
        )
        for result in measured
        for number, loop in enumerate(result["loops"], 1)
        if not character or _is_main(loop, result)
    ]
    if lesser := sum(len(result["loops"]) for result in measured) - len(rows):
        click.echo(f"Left out of the table, since their crop has a larger loop: {lesser}.", err=True)
    table = loops.loop_table(
        loops.LoopSet.of(rows, procedure, loops.PIXELS if unsized else loops.MILLIMETRES)
    )
    suffix = output.suffix.lower()
    try:
        output.write_bytes(
            write_xlsx(*table) if suffix == ".xlsx" else write_csv(*table, "," if suffix == ".csv" else "\t")
        )
    except OSError as error:
        raise BadInput(f"{output} cannot be written: {error.strerror}.") from error


def _is_main(loop: dict[str, Any], crop: dict[str, Any]) -> bool:
    """As in a case, so that a background made by this command is like the loops that it is used for."""
    is_open = any(remark["code"] == "open" for remark in crop["refused"])
    return not is_open and loop is max(crop["loops"], key=lambda each: each["area_px"])


def _print_loops(results: list[dict[str, Any]], harmonics: int) -> None:
    terms = [(series, k) for k in range(harmonics + 1) for series in "ab" if (series, k) != ("b", 0)]
    rows, remarks = [], []
    for result in results:
        for number, loop in enumerate(result.get("loops", []), 1):
            size = "unknown" if loop["area_mm2"] is None else f"{loop['area_mm2']:.3f}"
            values = (f"{loop[series][k]:z.4f}" for series, k in terms)
            rows.append([result["file"], number, f"{loop['area_px']:.1f}", size, *values])
            remarks += [f"{result['file']}, loop {number}: {each['reason']}" for each in loop["warnings"]]
        remarks += [f"{result['file']}, refused: {each['reason']}" for each in result.get("refused", [])]
    if rows:
        print_table(["file", "loop", "area px²", "area mm²", *(f"{series}{k}" for series, k in terms)], rows)
    for remark in remarks:
        click.echo(remark)


@click.command()
@click.option("--reference", required=True, type=FILE, help="A table of the known writers' loops.")
@click.option("--questioned", required=True, type=FILE, help="A table of the questioned loops.")
@click.option("--background", required=True, type=FILE, help="A table of the relevant population's loops.")
@click.option("--reference-writer", help="The writer, if the reference table has no such column.")
@click.option("--questioned-writer", help="A name for the questioned table, if it has no writer column.")
@click.option("--procedure", help="How the loops were measured, for tables that do not say.")
@click.option("--unit", help="The unit of length, for tables that do not say.")
@click.option("--harmonics", default=4, show_default=True, help="The highest harmonic compared.")
@click.option("--nw", type=float, help="Fix the degrees of freedom; inf is a constant W. [default: fitted]")
@click.option(
    "--step",
    "steps",
    type=(float, str),
    multiple=True,
    metavar="RATIO WORD",
    help="A step of your own verbal scale. Repeat it, in rising order.",
)
@json_option
def lr(
    reference: Path,
    questioned: Path,
    background: Path,
    reference_writer: str | None,
    questioned_writer: str | None,
    procedure: str | None,
    unit: str | None,
    harmonics: int,
    nw: float | None,
    steps: tuple[tuple[float, str], ...],
    as_json: bool,
) -> None:
    """Give a calibrated likelihood ratio for each pair of a reference writer and a questioned writer."""
    scale = loops.VerbalScale.of(steps or None)
    paths = (reference, questioned, background)
    tables = [
        loops.read_loops(path, writer=writer, procedure=procedure, unit=unit)
        for path, writer in zip(paths, (reference_writer, questioned_writer, None), strict=True)
    ]
    loops.require_alike({path.name: table for path, table in zip(paths, tables, strict=True)})
    population = loops.Background(tables[2], harmonics=harmonics, nw=nw)
    comparisons = [
        {**vars(each), "verbal": None if each.log10_lr is None else scale.verbal(each.log10_lr)}
        for each in loops.compare_writers(tables[0], tables[1], population, terminal_progress())
    ]
    if as_json:
        print_json({"comparisons": comparisons})
    else:
        print_table(
            ["reference", "questioned", "LR", "log10 LR", "bounds", "in words"], map(_row, comparisons)
        )


def _row(each: dict[str, Any]) -> list[str]:
    if (log10_lr := each["log10_lr"]) is None:
        return [each["reference"], each["questioned"], "none", "", "", each["reason"]]
    bounds = " to ".join(map(loops.ratio_text, each["bounds"]))
    figures = [loops.ratio_text(log10_lr), f"{log10_lr:z.2f}", bounds]
    return [each["reference"], each["questioned"], *figures, each["verbal"]]
