"""A simulated annotator, for tests and experiments."""

from collections.abc import Iterator, Sequence

from mindmatter._bundle.labels import Labelled

from .._data.pool import identity
from .loop import Loop, NoWord
from .project import Ask


def simulate(loop: Loop, answers: Sequence[Labelled], annotator: str = "simulated") -> Iterator[Ask | NoWord]:
    """Answer from `answers`, skipping words that they lack. Yields each ask, and at last why it stopped."""
    project, task = loop.project, loop.project.task
    known = {identity(one.item, task): one.labels[task.name] for one in reversed(answers)}
    while True:
        try:
            ask = next(iter(loop.open_asks(annotator, settling=True)), None) or loop.next_ask(annotator)
        except NoWord as reason:
            yield reason
            return
        project.answer(ask, annotator, "model", known.get(identity(project.pool[ask.item].item, task)))
        yield ask
