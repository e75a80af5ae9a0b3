"""Crops in files, listed in a table of `file`, `writer` and `character`."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from intaglio.errors import BadInput
from intaglio.handwriting.ink import Grey, as_grey, has_ink
from intaglio.handwriting.ranking import Ranker
from intaglio.handwriting.records import NO_INK
from intaglio.handwriting.samples import Samples
from intaglio.images import read_image
from intaglio.progress import Progress
from intaglio.tables import read_table

COLUMNS = ("file", "writer", "character")
BLANK = np.full((1, 1), 255, np.uint8)


@dataclass(frozen=True)
class CropTable:
    folder: Path
    files: list[str]
    writers: list[str]
    characters: list[str]


def read_labels(path: Path) -> CropTable:
    table = read_table(path)
    files, writers, characters = (table.names(column) for column in COLUMNS)
    if not files:
        raise BadInput(f"{table.name} lists no crops.")
    # Tables made on Windows part folders by backslashes.
    files = [file.replace("\\", "/") for file in files]
    first_rows: dict[str, int] = {}
    for row, cells in enumerate(zip(files, writers, characters, strict=True)):
        if "" in cells:
            raise table.fault(
                row, COLUMNS[cells.index("")], "This cell is empty. Fill it in, or delete the row."
            )
        if sum(not unicodedata.category(sign).startswith("M") for sign in cells[2]) > 1:
            raise table.fault(row, "character", "Give one letter or digit. Words cannot be ranked.")
        if (first := first_rows.setdefault(cells[0], row)) != row:
            message = f"This crop is on line {table.lines[first]} too, and would count twice. Delete one."
            raise table.fault(row, "file", message)
    return CropTable(path.parent, files, writers, characters)


def read_crops(
    table: CropTable, method: type[Ranker], progress: Progress
) -> tuple[Samples, list[dict[str, str]]]:
    """Return the usable crops, with their file names as ids, and `{file, error}` for each of the others."""
    errors = []

    def crops() -> Iterator[Grey]:
        for done, file in enumerate(table.files):
            progress(done / len(table.files), file)
            try:
                grey = as_grey(read_image(table.folder / file).grey)
                if not has_ink(grey):
                    raise BadInput(f"{table.folder / file}: {NO_INK}")
            except BadInput as error:
                errors.append({"file": file, "error": str(error)})
                grey = BLANK
            yield grey

    samples = method.describe(crops(), table.writers, table.characters)
    return replace(samples, ids=np.array(table.files)[samples.ids]), errors
