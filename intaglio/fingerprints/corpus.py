"""Labelled prints, from a folder in SOCOFing's layout or from a table; and their split by subject."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from intaglio.errors import BadInput
from intaglio.fingerprints.arrays import Grey, Mask
from intaglio.fingerprints.canvas import trim
from intaglio.fingerprints.labels import FINGERS, HANDS, KINDS, PLACES, SEXES, UNALTERED
from intaglio.fingerprints.preparation import Prepared, prepare, reduce
from intaglio.images import read_image
from intaglio.tables import Table, read_table

SOCOFING_KINDS = {"Obl": "obliteration", "CR": "central_rotation", "Zcut": "z_cut"}
_NAME = re.compile(
    rf"(\d+)__([MF])_(Left|Right)_({'|'.join(FINGERS)})_finger(?:_({'|'.join(SOCOFING_KINDS)}))?",
    re.IGNORECASE,
)
_IMAGES = {".bmp", ".png", ".tif", ".tiff", ".jpg", ".jpeg", ".wsq"}
_SYNONYMS = {"unaltered": UNALTERED, "male": "m", "female": "f", "l": "left", "r": "right"}


@dataclass(frozen=True)
class LabelledPrint:
    path: Path
    subject: str
    alteration: str = UNALTERED
    hand: str | None = None
    finger: str | None = None
    sex: str | None = None
    dpi: float | None = None
    original: Path | None = None
    """The same picture before a digital alteration. It shows where the alteration lies."""

    @property
    def altered(self) -> bool:
        return self.alteration != UNALTERED

    @property
    def place(self) -> int | None:
        return PLACES.index((self.hand, self.finger)) if self.hand and self.finger else None


@dataclass(frozen=True)
class LoadedPrint:
    prepared: Prepared
    area: Mask | None
    """The altered part of the prepared picture, where the original is known."""


def read_corpus(source: Path, dpi: float | None = None) -> list[LabelledPrint]:
    """`dpi` stands for the prints that the table gives no resolution."""
    prints = _read_folder(source) if source.is_dir() else _read_rows(read_table(source), source.parent)
    return [each if each.dpi else replace(each, dpi=dpi) for each in prints]


def image_files(folder: Path) -> list[Path]:
    found = sorted(p for p in folder.rglob("*") if p.suffix.lower() in _IMAGES and not p.name.startswith("."))
    if not found:
        raise BadInput(f"{folder} holds no pictures. Name the folder that has the prints.")
    return found


def part_of(subject: str) -> str:
    """training, calibration or test. It depends on the subject alone, so adding prints moves nobody."""
    share = int.from_bytes(hashlib.sha256(subject.encode()).digest()[:4]) / 2**32
    return "test" if share < 0.125 else "calibration" if share < 0.225 else "training"


def digest(labelled: LabelledPrint) -> str:
    """Knows a picture again under any name and in any lossless format. It shows nothing of the print."""
    inner = trim(read_image(labelled.path).grey)
    return hashlib.sha256(inner.tobytes()).hexdigest()[:12]


def subjects_among(prints: Sequence[LabelledPrint], digests: frozenset[str] | set[str]) -> set[str]:
    """The subjects who have an unaltered print with one of these digests."""
    return {each.subject for each in prints if not each.altered and digest(each) in digests}


def load(labelled: LabelledPrint) -> LoadedPrint:
    """Raises Unfit for a picture that screening would refuse for its size or its lack of ridges."""
    scan = read_image(labelled.path)
    prepared = prepare(scan.grey, labelled.dpi, scan.dpi)
    if labelled.original is None:
        return LoadedPrint(prepared, None)
    original = read_image(labelled.original).grey
    if original.shape != scan.grey.shape:
        raise BadInput(f"{labelled.path} differs in size from its original, {labelled.original}.")
    return LoadedPrint(
        prepared, changed_area(prepared.grey, reduce(original, prepared.factor, prepared.inverted))
    )


def changed_area(altered: Grey, original: Grey) -> Mask:
    """Where a ridge happens to fall on a ridge nothing changes, so changed pixels are joined into an area."""
    changed = abs(altered.astype(np.int16) - original) > 10
    area: Mask = ndimage.uniform_filter(changed.astype(np.float32), 5) > 0.3
    return area


def _read_folder(folder: Path) -> list[LabelledPrint]:
    kinds = {suffix.lower(): kind for suffix, kind in SOCOFING_KINDS.items()}
    prints = []
    for path in image_files(folder):
        if not (name := _NAME.fullmatch(path.stem)):
            raise BadInput(
                f"{path} is not named as in SOCOFing, such as 12__M_Left_index_finger_Zcut.BMP. "
                "Rename or move it, or give a table of labelled files in place of the folder."
            )
        subject, sex, hand, finger, kind = (part.lower() for part in name.groups(""))
        prints.append(
            LabelledPrint(path, _subject(subject), kinds.get(kind, UNALTERED), hand, finger, sex.upper())
        )
    originals = {(each.subject, each.place): each.path for each in prints if not each.altered}
    return [
        replace(each, original=originals.get((each.subject, each.place))) if each.altered else each
        for each in prints
    ]


def _subject(text: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0, which must not put one person on both sides of the split."""
    number = re.fullmatch(r"0*([0-9]+)([.,]0*)?", text)
    return number[1] if number else text.casefold()


def _read_rows(table: Table, folder: Path) -> list[LabelledPrint]:
    def cells(column: str, required: bool = False) -> list[str]:
        if not required and table.find(column) is None:
            return [""] * len(table.rows)
        texts = [text.strip() for text in table.texts(column)]
        if required and "" in texts:
            raise table.fault(texts.index(""), column, "the cell is empty. Fill it in, or delete the row.")
        return texts

    def labels(column: str, allowed: Sequence[str], required: bool = False) -> list[str | None]:
        known = {label.lower(): label for label in allowed}
        found = []
        for row, text in enumerate(cells(column, required)):
            word = re.sub(r"[\s-]+", "_", text.lower())
            found.append(known.get(word, known.get(_SYNONYMS.get(word, ""))))
            if text and found[-1] is None:
                raise table.fault(row, column, f'"{text[:60]}" is not one of {", ".join(allowed)}.')
        return found

    def paths(column: str, required: bool = False) -> list[Path | None]:
        found = [folder / text.replace("\\", "/") if text else None for text in cells(column, required)]
        for row, path in enumerate(found):
            if path and not path.is_file():
                raise table.fault(
                    row, column, f"there is no file {path}. Paths start from the table's folder."
                )
        return found

    dpis: list[float | None] = [None] * len(table.rows)
    if stated := [row for row, text in enumerate(cells("dpi")) if text]:
        filled = replace(table, rows=[table.rows[r] for r in stated], lines=[table.lines[r] for r in stated])
        for row, dpi in zip(stated, filled.numbers("dpi").tolist(), strict=True):
            if dpi <= 0:
                raise table.fault(
                    row, "dpi", "a resolution is positive. Correct it, or leave the cell empty."
                )
            dpis[row] = dpi
    rows = zip(
        paths("file", required=True),
        map(_subject, cells("subject", required=True)),
        labels("alteration", (UNALTERED, *KINDS), required=True),
        labels("hand", HANDS),
        labels("finger", FINGERS),
        labels("sex", SEXES),
        dpis,
        paths("original"),
        strict=True,
    )
    prints: dict[Path, LabelledPrint] = {}
    for row, (path, subject, alteration, hand, finger, sex, resolution, original) in enumerate(rows):
        assert path is not None
        assert alteration is not None
        if path in prints:
            raise table.fault(row, "file", "this file is listed twice. Delete one of its rows.")
        prints[path] = LabelledPrint(path, subject, alteration, hand, finger, sex, resolution, original)
    if not prints:
        raise BadInput(f"{table.name} lists no prints.")
    return list(prints.values())
