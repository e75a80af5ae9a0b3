"""WSQ, the FBI's format for fingerprints."""

import re
import subprocess
import sys

import wsq  # noqa: F401 (registers the format with Pillow)
from PIL import Image

from intaglio.images.limits import damaged
from intaglio.images.raster import Raster

_SECONDS = 60
# The package's Pillow plugin reads the header, but cannot decode under Pillow 13.1; its codec can.
_DECODE = "import sys, _wsq; sys.stdout.buffer.write(_wsq.decompress(sys.stdin.buffer.read())[0])"


class Wsq(Raster):
    def _stated_dpi(self) -> tuple[float, float]:
        self.stream.seek(0)
        stated = re.search(rb"NIST_COM[ -~\n]*?\nPPI ([0-9]{1,5})\b", self.stream.read(4096))
        dpi = float(stated[1]) if stated else 0
        return dpi, dpi

    def _decode(self) -> Image.Image:
        """In a process of its own, because the C decoder crashes on some damaged files."""
        self.stream.seek(0)
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-c", _DECODE],
                input=self.stream.read(),
                capture_output=True,
                timeout=_SECONDS,
                check=True,
            )
        except subprocess.SubprocessError as error:
            raise damaged(self.name, self.kind) from error
        if len(done.stdout) != self.image.width * self.image.height:
            raise damaged(self.name, self.kind)
        return Image.frombytes("L", self.image.size, done.stdout)
