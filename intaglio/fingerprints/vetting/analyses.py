"""What the worker runs on a model."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from intaglio import fingerprints
from intaglio.errors import BadInput
from intaglio.fingerprints.model import Model
from intaglio.fingerprints.vetting.files import unpack_files
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress
from intaglio.tables import read_table

_TABLES = {".csv", ".tsv", ".txt", ".xlsx"}


@method(version=1)
def check(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """The card of `inputs["model"]`, once the file has proved to be a model whose card can be shown."""
    card = fingerprints.describe_model(Model(inputs["model"]["onnx"].tobytes()))
    if not all(text.strip() for text in [card["name"], card["data"], card["terms"], *card["limits"]]):
        raise BadInput("The model's card is incomplete. Make the model with `intaglio fingerprint-train`.")
    return {"model": card}


@method(version=1, tolerance=1e-3)
def validate(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Measure `inputs["model"]` on `inputs["files"]`, from `pack_files`, at an optional `parameters["dpi"]`.

    The files are pictures named as in SOCOFing, or pictures and the one table that labels them.
    """
    model = Model(inputs["model"]["onnx"].tobytes())
    with TemporaryDirectory() as folder:
        try:
            source = _lay_out(unpack_files(inputs["files"]), Path(folder))
            prints = fingerprints.read_corpus(source, parameters.get("dpi"))
            report = fingerprints.validate(model, prints, progress)
        except BadInput as error:  # Its reader knows the files by their own names.
            message = str(error).replace(folder + os.sep, "").replace(folder, "The upload")
            raise BadInput(message) from error
    return report | {"model": fingerprints.describe_model(model)}


def _lay_out(contents: Mapping[str, memoryview], folder: Path) -> Path:
    """Write the files where the corpus reader looks for them, and return what it should read."""
    tables = [name for name in contents if Path(name).suffix.lower() in _TABLES]
    if len(tables) > 1:
        raise BadInput(
            f"There are {len(tables)} tables among the files. Send one that labels all the prints."
        )
    paths = {name: name for name in tables or contents}
    if tables:
        paths |= _listed_paths(contents, tables[0])
    for name, path in paths.items():
        if _leads_outside(path):
            raise BadInput(f"{path} lies outside the table's folder. Give each file's name alone.")
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(contents[name])
        except OSError as error:
            raise BadInput(f"{path[:200]} cannot be written: {error.strerror}.") from error
    return folder / tables[0] if tables else folder


def _leads_outside(path: str) -> bool:
    parsed = PureWindowsPath(path)  # It knows both kinds of slash, and drives.
    return bool(parsed.anchor) or ".." in parsed.parts


def _listed_paths(contents: Mapping[str, memoryview], table_name: str) -> dict[str, str]:
    """A browser sends names without folders, so each path in the table is matched by its last part."""
    table = read_table(bytes(contents[table_name]), table_name)
    paths: dict[str, str] = {}
    for column in ("file", "original") if table.find("original") is not None else ("file",):
        for row, text in enumerate(table.texts(column)):
            if not text.strip():
                continue
            path = PurePosixPath(text.strip().replace("\\", "/"))
            if path.name not in contents:
                raise table.fault(row, column, f"{path.name[:200]} is not among the files. Send it too.")
            if paths.setdefault(path.name, str(path)) != str(path):
                raise table.fault(row, column, f"two files are named {path.name}. Rename one of them.")
    return paths
