"""The choices in measuring a loop, and the name under which like measurements are known."""

import re
from dataclasses import dataclass
from typing import Self

from intaglio.errors import BadInput
from intaglio.loops.limits import MOST_SAMPLES


@dataclass(frozen=True)
class Procedure:
    """How loops are measured. `samples` is the number of angles; `thinned` ink is already one pixel wide."""

    harmonics: int = 4
    samples: int = 128
    thinned: bool = False
    light_ink: bool = False

    def __post_init__(self) -> None:
        if not 8 <= self.samples <= MOST_SAMPLES:
            raise BadInput(f"Take from 8 to {MOST_SAMPLES} angles; {self.samples} were asked for.")
        if not 1 <= self.harmonics <= self.samples // 2:
            raise BadInput(
                f"{self.samples} angles give from 1 to {self.samples // 2} harmonics; {self.harmonics} were "
                "asked for."
            )

    @property
    def name(self) -> str:
        """Holds all that changes a coefficient, so loops of one name can be compared."""
        return f"Intaglio centre line 1, {self.samples} angles" + (", thinned input" if self.thinned else "")

    @classmethod
    def named(cls, name: str, harmonics: int = 4) -> Self | None:
        """The procedure of that name, or None if it is another program's or another release's."""
        if not (angles := re.search(r", (\d{1,4}) angles", name)):
            return None
        found = cls(harmonics, int(angles[1]), name.endswith("thinned input"))
        return found if found.name == name else None
