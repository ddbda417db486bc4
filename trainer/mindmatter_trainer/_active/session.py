"""A labelling session: what the page may ask of a loop, and the fine-tuning that runs beside it."""

import queue
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mindmatter._errors import InputError, MindmatterError

from .._data.labels import scarcity
from .._progress import say
from .curve import Curve
from .loop import AwaitingTraining, Finished, Loop, NoWord
from .project import Ask
from .status import glosses_of, progress


class Session:
    def __init__(self, loop: Loop) -> None:
        self.loop, self.project, self.curve = loop, loop.project, Curve(loop.learner)
        self._jobs: queue.Queue[Callable[[], object]] = queue.Queue()
        self._training = False
        self._outcome: str | None = None  # of the last training, until the labels change

    def state(self, annotator: str, settling: bool) -> dict[str, Any]:
        with self.project.lock:
            ask, message = self._next(annotator, settling)
            return {
                "task": self.project.task.model_dump(),
                "annotators": self.project.settings.annotators,
                "ask": ask and self._describe(ask, settling),
                "message": " ".join(filter(None, [message, self._outcome])),
                "training": self._training,
                "progress": progress(self.loop),
            }

    def _next(self, annotator: str, settling: bool) -> tuple[Ask | None, str | None]:
        if self._training:
            return None, "Fine-tuning. Your labels are saved, and the terminal shows the progress."
        if settling:
            disputes = self.loop.open_asks(annotator, settling=True)
            return (disputes[0], None) if disputes else (None, "No disagreement is waiting for you.")
        try:
            return self.loop.next_ask(annotator, wait=False), None
        except NoWord as reason:
            if self._outcome is None and isinstance(reason, AwaitingTraining):
                known = self.loop.learner.training_set(self.loop.iteration)
                self._start(lambda: self.loop.learner.probabilities(known))
            elif self._outcome is None and isinstance(reason, Finished) and all(a.settled for a in self.project.asks):
                self.finish()
            return None, str(reason)

    def _describe(self, ask: Ask, settling: bool) -> dict[str, Any]:
        word = self.project.pool[ask.item]
        return {
            "id": ask.id,
            "word": word.item.word,
            "pos": word.item.pos,
            "test": ask.purpose == "test",
            "glosses": glosses_of(self.project, ask),
            "examples": word.examples,
            "votes": [[one.annotator, one.label or "skip"] for one in ask.answers] if settling else [],
        }

    def answer(self, annotator: str, settling: bool, ask: int, label: str | None) -> None:
        with self.project.lock:
            if not 0 <= ask < len(self.project.asks):
                raise InputError("That word was never asked. Reload the page.")
            asked = self.project.asks[ask]
            if asked.disputed != settling and not asked.answer_of(annotator) and not asked.settled:
                raise InputError("Somebody else answered that word in the meantime.")
            self._before_change()
            self.project.answer(asked, annotator, "person", label)

    def undo(self, annotator: str) -> None:
        with self.project.lock:
            self._before_change()
            if self.project.undo(annotator) is None:
                raise InputError("You have no answer to undo.")

    def _before_change(self) -> None:
        if self._training:
            raise InputError("Labels cannot change while the model is being fine-tuned. Try again after it.")
        self._outcome = None

    def finish(self) -> None:
        def job() -> None:
            self.loop.learner.finish()
            warning = scarcity(self.project.labelled(self.project.labels("train")), self.project.task)
            step = f"Next: mindmatter export {self.loop.learner.folder} --out BUNDLE"
            self._outcome = " ".join(filter(None, ["The model is trained.", warning, step]))
            say(self._outcome)

        with self.project.lock:
            if not self._training:
                self._start(job)

    def _start(self, job: Callable[[], object]) -> None:
        self._training = True
        self._jobs.put(job)

    def work(self, alive: Callable[[], bool]) -> None:
        """Run the fine-tuning jobs. On the main thread, Ctrl-C can stop one."""
        while alive():
            with suppress(queue.Empty):
                job = self._jobs.get(timeout=0.2)
                try:
                    job()
                except MindmatterError as error:
                    self._outcome = f"No model was trained. {error}"
                    say(self._outcome)
                self._training = False
