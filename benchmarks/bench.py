"""What the timed jobs are made of, and the installation that they share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ways import Api
from tests.installation import Person, intaglio, serving, staff

Work = Callable[[], object]


@dataclass(frozen=True)
class Job:
    """One row of the table. A way that the feature lacks stays None."""

    input: str
    library: Work | None = None
    peers: Mapping[str, Work] = field(default_factory=dict)
    command: Sequence[object] | None = None
    served: Callable[[type[Api]], Work] | None = None
    """Prepares what the job needs in the installation, and returns the part to time."""


@dataclass(eq=False)
class Bench:
    folder: Path
    stack: ExitStack
    random: np.random.Generator = field(init=False)

    def seed(self) -> int:
        return int(self.random.integers(1000, 2**31))

    def hands(self, count: int) -> range:
        """The numbers of new invented writers."""
        first = self.seed()
        return range(first, first + count)

    def save(self, content: bytes, suffix: str) -> Path:
        path = self.folder / f"{self.seed()}.{suffix}"
        path.write_bytes(content)
        return path

    @cached_property
    def people(self) -> tuple[Person, Person]:
        return self.stack.enter_context(laboratory(self.folder / "data"))

    @property
    def examiner(self) -> Person:
        return self.people[0]

    @property
    def supervisor(self) -> Person:
        return self.people[1]

    def prepare(self, action: str, files: Any = None, **fields: Any) -> Any:
        """An examiner's action that is not timed, with the analyses that it starts."""
        row = self.examiner.post(action, files, **fields)
        Api(self.examiner).settle()
        return row

    def case(self) -> str:
        return Api(self.examiner).send("cases/open", title="Made up")


@contextmanager
def laboratory(folder: Path, **settings: str) -> Iterator[tuple[Person, Person]]:
    with serving(folder, INTAGLIO_SECOND_FACTOR="false", **settings) as installation:
        yield staff(installation.log.read_text())


def uploads(**paths: Path | Sequence[Path]) -> list[tuple[str, tuple[str, bytes]]]:
    several = {name: [given] if isinstance(given, Path) else given for name, given in paths.items()}
    return [(name, (path.name, path.read_bytes())) for name, given in several.items() for path in given]


def run_command(arguments: Sequence[object], **settings: str) -> None:
    done = intaglio(*arguments, **settings)
    assert done.returncode == 0, done.stderr
