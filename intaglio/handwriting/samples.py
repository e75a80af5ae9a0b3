"""Labelled characters, each described by one method's features."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from intaglio.errors import BadInput

Labels = Sequence[Any] | NDArray[Any]

CHARACTER_SETS: dict[str, Callable[[str], bool]] = {
    "all": lambda character: True,
    "lower": str.islower,
    "upper": str.isupper,
    "digits": str.isdigit,
}


def character_array(characters: Iterable[Any]) -> NDArray[np.str_]:
    """Case is kept, and an accent typed apart from its letter gives the same character."""
    return np.array([unicodedata.normalize("NFC", str(character)) for character in characters], dtype=str)


def among(characters: NDArray[np.str_], choice: str | Sequence[str]) -> NDArray[np.bool_]:
    """Mark the characters that belong to a named set or to a list."""
    if not isinstance(choice, str):
        return np.isin(characters, character_array(choice))
    if choice not in CHARACTER_SETS:
        raise BadInput(f"Choose the characters as a list or as one of: {', '.join(CHARACTER_SETS)}.")
    return np.array([CHARACTER_SETS[choice](character) for character in characters.tolist()], dtype=bool)


@dataclass(frozen=True)
class Samples:
    """One row for each sample. Ids, writers and documents are whole numbers or text."""

    ids: NDArray[Any]
    writers: NDArray[Any]
    documents: NDArray[Any]
    characters: NDArray[np.str_]
    features: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part)] or parts
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
