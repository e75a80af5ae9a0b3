"""A trained network with its card, known by the SHA-256 of its ONNX file."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np

from intaglio.errors import BadInput
from intaglio.fingerprints.arrays import Field
from intaglio.fingerprints.canvas import CELL, OUTPUTS, WINDOW
from intaglio.fingerprints.card import MISSES, NOT_CLEARED, Card
from intaglio.fingerprints.labels import FINGERS, KINDS, PLACES

CARD_KEY = "intaglio.card"
SEEN_KEY = "intaglio.seen"
MOST_BYTES = 100_000_000


@dataclass(frozen=True)
class Logits:
    altered: float
    kind: Field
    maps: Field
    """Altered skin, and friction ridge skin."""
    place: Field
    female: float


class Model:
    def __init__(self, onnx: bytes, name: str = "The file") -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        if len(onnx) > MOST_BYTES:
            raise BadInput(f"{name} is larger than {MOST_BYTES // 10**6} MB, so it is no fingerprint model.")
        self.onnx = onnx
        self.sha256 = hashlib.sha256(onnx).hexdigest()
        options = onnxruntime.SessionOptions()
        # One thread gives the same sums on every run, and a print takes milliseconds as it is.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
            metadata = self._session.get_modelmeta().custom_metadata_map
            self.card = Card.from_json(metadata[CARD_KEY])
            self.seen = frozenset(metadata[SEEN_KEY].split())
            """Short digests of the prints that trained and calibrated it, which cannot validate it."""
            self._probe()
        except Exception as error:  # onnxruntime's errors have no common base but this.
            raise BadInput(
                f"{name} is not a fingerprint model made by `intaglio fingerprint-train`, or it is damaged."
            ) from error

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls(file.read(MOST_BYTES + 1), path.name)

    @property
    def caution(self) -> str:
        """To be shown wherever it finds no alteration."""
        return f"{NOT_CLEARED} {MISSES.get(self.sha256, '')}".strip()

    def run(self, ink: Field) -> Logits:
        """Average the picture with its mirror image, in which each finger is that of the other hand."""
        altered, kind, maps, place, female = self._session.run(
            OUTPUTS, {"ink": np.stack((ink, ink[:, ::-1]))[:, None]}
        )
        return Logits(
            float(altered.mean()),
            kind.mean(0),
            (maps[0] + maps[1, :, :, ::-1]) / 2,
            (place[0] + np.roll(place[1], len(FINGERS))) / 2,
            float(female.mean()),
        )

    def _probe(self) -> None:
        logits = self.run(np.zeros(WINDOW, np.float32))
        shapes = (logits.kind.shape, logits.maps.shape, logits.place.shape)
        expected = ((len(KINDS),), (2, WINDOW[0] // CELL, WINDOW[1] // CELL), (len(PLACES),))
        if shapes != expected or not np.isfinite(logits.altered):
            raise ValueError(f"The outputs have the shapes {shapes}, and altered is {logits.altered}")


@cache
def shipped_model() -> Model:
    return Model(files(__package__).joinpath("socofing.onnx").read_bytes())
