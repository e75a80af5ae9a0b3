"""The kinds of picture that pass between the steps."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
"""Dark ridges on light paper."""
Field = NDArray[np.float32]
Mask = NDArray[np.bool_]
