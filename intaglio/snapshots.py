"""Frozen inputs of an analysis: named arrays in an `.npz` file, known by the file's SHA-256."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


def pack(arrays: Mapping[str, ArrayLike]) -> bytes:
    """Write an `.npz` whose bytes depend on the arrays alone (`numpy.savez` adds the time of day)."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(arrays):
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(arrays[name], order="C"), allow_pickle=False)
    return packed.getvalue()


class Snapshot(Mapping[str, NDArray[Any]]):
    """Read-only arrays, loaded on first use.

    Snapshots are equal when their hashes are, so `functools.lru_cache` can keep what is fitted on one.
    """

    def __init__(self, sha256: str, read: Callable[[], bytes]) -> None:
        self.sha256 = sha256
        self.read = read
        """The stored bytes. An input that is an original file, and no `.npz`, is read only so."""

    @classmethod
    def of(cls, **arrays: ArrayLike) -> Self:
        packed = pack(arrays)
        return cls(hashlib.sha256(packed).hexdigest(), lambda: packed)

    @cached_property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        with np.load(io.BytesIO(self.read()), allow_pickle=False) as archive:
            arrays = dict(archive)
        for array in arrays.values():
            array.flags.writeable = False
        return arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and other.sha256 == self.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)
