"""`intaglio fingerprint`, and the commands that train and validate its model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from intaglio import fingerprints
from intaglio.commands.output import FILE, json_option, print_json, print_table, terminal_progress
from intaglio.errors import BadInput
from intaglio.percentages import interval, percent, probability

_FOLDER_OR_TABLE = click.Path(exists=True, path_type=Path)
_model_option = click.option("--model", "model_file", type=FILE, help="A model in place of the shipped one.")
_dpi_option = click.option(
    "--dpi",
    type=click.FloatRange(1, 50_000),
    help="The resolution, in place of the one that the files record. It is checked against the ridges.",
)


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(path_type=Path))
@_dpi_option
@_model_option
@click.option(
    "--maps", type=click.Path(file_okay=False, path_type=Path), help="Draw each print's map into this folder."
)
@json_option
def fingerprint(
    images: tuple[Path, ...], dpi: float | None, model_file: Path | None, maps: Path | None, as_json: bool
) -> None:
    """Screen the fingerprints in IMAGES for alteration, and estimate hand, finger and sex."""
    model = _model(model_file)
    progress = terminal_progress()
    results: list[dict[str, Any]] = []
    for number, path in enumerate(images, 1):
        progress((number - 1) / len(images), path.name)
        try:
            drawing = maps and maps / f"{number}-{path.stem}.png"
            results.append({"file": str(path), **_screen(path, dpi, model, drawing)})
        except BadInput as error:
            click.echo(f"Error: {error}", err=True)
            results.append({"file": str(path), "error": str(error)})
    if as_json:
        print_json({"images": results, "model": fingerprints.describe_model(model)})
    else:
        _print_screenings([result for result in results if "error" not in result], model)
    if any("error" in result for result in results):
        raise SystemExit(2)


def _model(file: Path | None) -> fingerprints.Model:
    return fingerprints.Model.load(file) if file else fingerprints.shipped_model()


def _screen(path: Path, dpi: float | None, model: fingerprints.Model, drawing: Path | None) -> dict[str, Any]:
    from intaglio.images import count_pages, read_image

    if (pages := count_pages(path)) > 1:
        raise BadInput(f"{path} has {pages} pages. Save each print as a file of its own.")
    scan = read_image(path)
    try:
        screening = fingerprints.screen(scan.grey, dpi, scan.dpi, model)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    result = fingerprints.describe(screening, model)
    if drawing:
        _write(drawing, fingerprints.draw_map(scan.grey, fingerprints.describe_map(screening)))
        result["map_file"] = str(drawing)
    return result


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from error


def _print_screenings(results: list[dict[str, Any]], model: fingerprints.Model) -> None:
    if not results:
        return
    rows = [
        [
            each["file"],
            each["alteration"],
            probability(each["p_altered"]),
            "x {}, y {}".format(*each["peak"]) if each["peak"] else "",
            f"{each['hand']} {probability(each['p_hand'], 0)}",
            f"{each['finger']} {probability(each['p_finger'], 0)}",
            each["sex"] or "",
            f"{each['resolution']['dpi']:.0f} ({each['resolution']['source']})",
        ]
        for each in results
    ]
    print_table(["file", "alteration", "p altered", "where", "hand", "finger", "sex", "dpi"], rows)
    remarks = [f"{each['file']}: {note}" for each in results if (note := each["resolution"]["note"])]
    card = model.card
    remarks += [model.caution, results[0]["sex_reliability"], *card.limits]
    remarks.append(f"Model {model.sha256[:12]}. {card.terms}")
    click.echo("\n" + "\n".join(filter(None, remarks)))


@click.command("fingerprint-validate")
@click.argument("prints", type=_FOLDER_OR_TABLE)
@_dpi_option
@_model_option
@json_option
def fingerprint_validate(prints: Path, dpi: float | None, model_file: Path | None, as_json: bool) -> None:
    """Measure a model on labelled PRINTS: a folder in SOCOFing's layout, or a table.

    The table's columns are file, subject and alteration, and optionally hand, finger, sex, dpi and original.
    """
    model = _model(model_file)
    report = fingerprints.validate(model, fingerprints.read_corpus(prints, dpi), terminal_progress())
    if as_json:
        print_json(report | {"terms": model.card.terms})
        return
    _print_figures(report["figures"], model)
    click.echo(
        f"Subjects: {report['subjects']}. Left out, as known to the model: {report['subjects_left_out']}."
    )


@click.command("fingerprint-train")
@click.argument("prints", type=_FOLDER_OR_TABLE)
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--other-sensor",
    "other_sensors",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of unaltered prints from another sensor, to train on too. Repeat it for more.",
)
@_dpi_option
@click.option(
    "--steps", default=24_000, show_default=True, type=click.IntRange(1), help="Of 64 pictures each."
)
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--name", help="For the card. By default, the output's name.")
@click.option("--data", help="For the card: a sentence on whose prints these are, and how they were taken.")
@click.option(
    "--terms", help="For the card. A folder is taken to be SOCOFing, with its terms, unless you give some."
)
@json_option
def fingerprint_train(
    prints: Path,
    output: Path,
    other_sensors: tuple[Path, ...],
    dpi: float | None,
    steps: int,
    seed: int,
    name: str | None,
    data: str | None,
    terms: str | None,
    as_json: bool,
) -> None:
    """Train a model on labelled PRINTS, given as for fingerprint-validate, and write it to OUTPUT (ONNX).

    It uses a GPU if there is one. If it is interrupted, the same command goes on from OUTPUT.checkpoint.
    """
    from intaglio.fingerprints.card import DIGITAL_ONLY, LIMITS, SOCOFING_DATA, SOCOFING_TERMS
    from intaglio.fingerprints.corpus import image_files
    from intaglio.fingerprints.training.run import train

    if not output.parent.is_dir():
        raise BadInput(f"There is no folder {output.parent} for the model. Make it first.")
    labelled = fingerprints.read_corpus(prints, dpi)
    foreign = [
        fingerprints.LabelledPrint(path, "") for folder in other_sensors for path in image_files(folder)
    ]
    socofing = prints.is_dir() and not terms
    digital = socofing or all(each.original for each in labelled if each.altered)
    card = fingerprints.Card(
        name or output.stem,
        data or (SOCOFING_DATA if socofing else f"The prints in {prints.name}."),
        terms
        or (SOCOFING_TERMS if socofing else "No terms were stated. Those of its training prints apply."),
        (*LIMITS, DIGITAL_ONLY) if digital else LIMITS,
    )
    model = train(labelled, foreign, card, Path(f"{output}.checkpoint"), steps, seed, terminal_progress())
    _write(output, model.onnx)
    if as_json:
        print_json(fingerprints.describe_model(model))
    else:
        _print_figures(model.card.figures, model)


def _print_figures(figures: Mapping[str, Any], model: fingerprints.Model) -> None:
    rows = []
    for key, name in fingerprints.FIGURE_NAMES.items():
        if figure := figures.get(key):
            bounds = figure.get("interval")
            value = percent(figure["value"], 2) if bounds else f"{figure['value']:.4f}"
            rows.append([name, value, interval(*bounds) if bounds else "", figure["of"]])
    print_table(["figure", "value", "95% interval", "of"], rows)
    click.echo(f"\nModel {model.sha256[:12]}. {model.card.terms}")
