"""How an app takes part in erasing a case."""

from collections.abc import Callable
from dataclasses import dataclass

from apps.cases.models import Case


@dataclass(frozen=True)
class BeforeErasure:
    """Removes what was derived from a case but lives outside it, such as a shared snapshot.

    Rows that are `CaseContent`, and the files that only they use, are erased without it.
    """

    erase: Callable[[Case], None]
