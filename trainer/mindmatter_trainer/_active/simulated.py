"""A function as the annotator: the user's own oracle, or answers from a file."""

from collections.abc import Callable, Sequence

from mindmatter._bundle.labels import Labelled

from .._data.pool import identity
from .loop import Loop, NoWord
from .project import Ask, Kind, Project

Annotator = Callable[[Ask], str | None]


def answers_from(project: Project, answers: Sequence[Labelled]) -> Annotator:
    """It skips the words that `answers` lacks."""
    task = project.task
    known = {identity(one.item, task): one.labels[task.name] for one in reversed(answers)}
    return lambda ask: known.get(identity(project.pool[ask.item].item, task))


def answer_all(loop: Loop, answer: Annotator, name: str = "simulated", kind: Kind = "model") -> NoWord:
    """Returns why there is no more to answer."""
    while True:
        try:
            ask = next(iter(loop.open_asks(name, settling=True)), None) or loop.next_ask(name)
        except NoWord as reason:
            return reason
        loop.project.answer(ask, name, kind, answer(ask))
