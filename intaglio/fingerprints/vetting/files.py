"""Models and labelled prints as the arrays of a snapshot. Nothing here needs the network's runtime."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def shipped_onnx() -> bytes:
    return files("intaglio.fingerprints").joinpath("socofing.onnx").read_bytes()


def model_arrays(onnx: bytes) -> Arrays:
    return {"onnx": np.frombuffer(onnx, np.uint8)}


def pack_files(contents: Mapping[str, bytes]) -> Arrays:
    return {
        "names": np.array(list(contents)),
        "ends": np.cumsum([len(content) for content in contents.values()]),
        "bytes": np.frombuffer(b"".join(contents.values()), np.uint8),
    }


def unpack_files(arrays: Arrays) -> dict[str, memoryview]:
    contents = np.split(arrays["bytes"], arrays["ends"][:-1])
    return {str(name): content.data for name, content in zip(arrays["names"], contents, strict=True)}
