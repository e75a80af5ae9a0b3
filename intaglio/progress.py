"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the current step in a few words.

Call it at least every few seconds: the caller renews its lease there, and cancels by raising from it.
"""


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Let one step count from 0 to 1 while it fills only `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)
