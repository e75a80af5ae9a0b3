"""What the network sees. Training and screening both come through here, so they cannot drift apart."""

import numpy as np
from PIL import Image

from intaglio.fingerprints.arrays import Field, Grey

WORKING_DPI = 180
"""SOCOFing's resolution, going by its ridge spacing. A ridge and its furrow take about three pixels."""
MARGIN = 4
"""Working pixels dropped all round: scanners put a frame there, and SOCOFing's gives the label away."""
WINDOW = (96, 88)
"""Height and width of a training picture, and of the fingertip from which hand and finger are read."""
CELL = 4
"""Working pixels for each point of the network's maps."""
OUTPUTS = ("altered", "kind", "maps", "place", "female")


def resize(grey: Grey, factor: float) -> Grey:
    if factor == 1:
        return grey
    size = (max(1, round(grey.shape[1] * factor)), max(1, round(grey.shape[0] * factor)))
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.LANCZOS, reducing_gap=3))


def trim(grey: Grey) -> Grey:
    return grey[MARGIN:-MARGIN, MARGIN:-MARGIN]


def tone_range(grey: Grey) -> tuple[int, int]:
    """The grey levels of ink and of paper: the 1st and the 97th percentile."""
    below = np.bincount(grey.ravel(), minlength=256).cumsum()
    black, white = np.searchsorted(below, (0.01 * grey.size, 0.97 * grey.size))
    return int(black), int(white)


def stretch(grey: Grey) -> Grey:
    black, white = tone_range(grey)
    levels = (np.arange(256) - white) * (255 / max(white - black, 16)) + 255
    return levels.clip(0, 255).round().astype(np.uint8).take(grey)


def ink(grey: Grey) -> Field:
    """0 for paper and 1 for a ridge, so that the zeros with which a convolution pads are paper."""
    return (255 - stretch(grey)).astype(np.float32) / np.float32(255)
