"""Progress goes to standard error, so that results can be piped."""

from rich.console import Console

STDERR = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    STDERR.print(message)
