"""What each app's `demo.populate` is given to build its part of the demonstration."""

from dataclasses import dataclass, field
from typing import Any

from apps.accounts.models import User
from apps.analyses import queue
from apps.analyses.models import Analysis


@dataclass
class Demonstration:
    officer: User
    examiner: User
    supervisor: User
    administrator: User
    other_officer: User
    """Of another unit, and without a sign-in: the owner of cases that the rest cannot open."""
    made: dict[str, Any] = field(default_factory=dict)
    """Rows that a later app builds on."""

    def finish(self, analysis: Analysis) -> Analysis:
        """Compute it now, for a later step that needs the result. Leave any other to the worker."""
        queue.run(analysis.pk)
        analysis.refresh_from_db()
        assert analysis.state == Analysis.State.DONE, analysis.failure
        return analysis
