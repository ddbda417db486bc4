"""Progress goes to standard error, so that results can be piped."""

from collections.abc import Callable
from contextvars import ContextVar

from rich.console import Console

STDERR = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    STDERR.print(message)


# Told of each training step: (steps done, steps in all). It may raise, to stop the training.
step_watcher: ContextVar[Callable[[int, int], None]] = ContextVar("step_watcher", default=lambda done, total: None)
