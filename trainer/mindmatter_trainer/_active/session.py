"""A labelling session: what the page may ask of a loop."""

import hashlib
import math
from typing import Any

from mindmatter._errors import InputError

from .._data.labels import scarcity
from .curve import Curve
from .jobs import Jobs
from .loop import AwaitingTraining, Finished, Loop, NoWord
from .project import Ask
from .status import glosses_of, progress

_HISTORY_SHOWN = 20
_SECONDS_A_STEP = 0.7  # of the default recipe on two cores


class Session:
    def __init__(self, loop: Loop) -> None:
        self.loop, self.project, self.curve, self.jobs = loop, loop.project, Curve(loop.learner), Jobs()
        # The same after a restart, so that an open tab goes on working.
        self.id = hashlib.sha256(repr((loop.learner.folder, self.project.task.labels)).encode()).hexdigest()[:16]

    def state(self, annotator: str, settling: bool) -> dict[str, Any]:
        with self.project.lock:
            ask, message = self._next(annotator, settling)
            return {
                "project": self.id,
                "task": self.project.task.model_dump(),
                "annotators": self.project.settings.annotators,
                "ask": ask and self._describe(ask, settling),
                "message": " ".join(filter(None, [message, self.jobs.outcome])),
                "training": self.jobs.running,
                "share_done": self.jobs.share_done,
                "seconds_left": self.jobs.seconds_left,
                "finish": self._what_finishing_does(),
                "progress": progress(self.loop),
            }

    def _next(self, annotator: str, settling: bool) -> tuple[Ask | None, str | None]:
        if self.jobs.running:
            return None, "Fine-tuning. Your labels are saved."
        if settling:
            disputes = self.loop.open_asks(annotator, settling=True)
            return (disputes[0], None) if disputes else (None, self._why_no_dispute())
        try:
            return self.loop.next_ask(annotator, wait=False), None
        except NoWord as reason:
            if self.jobs.outcome is None and isinstance(reason, AwaitingTraining):
                self.jobs.start(self._train_iteration)
            elif self.jobs.outcome is None and isinstance(reason, Finished) and not self._unsettled():
                self.finish()
            return None, str(reason)

    def _unsettled(self) -> list[Ask]:
        return [ask for ask in self.project.asks if not ask.settled]

    def _why_no_dispute(self) -> str:
        if count := sum(ask.disputed for ask in self.project.asks):
            return (
                f"You gave one of the two answers to each disputed word ({count}), so a third person must settle it, "
                "under their own name. Or change your own answer in the history."
            )
        return "No word is disputed. Untick “Settle disagreements” to label."

    def _what_finishing_does(self) -> str:
        labels, recipe = self.project.labels("train"), self.project.settings.recipe
        answered = [ask for ask in self._unsettled() if ask.answers and ask.purpose == "train"]
        disputed = sum(ask.disputed for ask in answered)
        steps = max(recipe.min_steps, recipe.epochs * math.ceil(len(labels) / recipe.batch_size))
        parts = [
            f"Train on {len(labels)} labels?",
            f"On two cores it takes about {math.ceil(steps * _SECONDS_A_STEP / 60)} min.",
            f"Left out: {disputed} disputed, and {len(answered) - disputed} with one answer." if answered else "",
            scarcity(self.project.labelled(labels), self.project.task),
        ]
        return " ".join(filter(None, parts))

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

    def history(self, annotator: str, search: str) -> dict[str, Any]:
        """The annotator's latest answers whose word or label holds `search`."""
        with self.project.lock:
            given = [(self.project.pool[ask.item].item, one, ask) for one, ask in self.project.history(annotator)]
        found = [
            {"id": ask.id, "word": item.word, "pos": item.pos, "label": answer.label}
            for item, answer, ask in given
            if search.strip().casefold() in f"{item.word}\n{answer.label or 'skip'}".casefold()
        ]
        return {"count": len(found), "answers": found[:_HISTORY_SHOWN]}

    def answer(self, annotator: str, settling: bool, ask: int, word: str | None, label: str | None) -> None:
        with self.project.lock:
            if not 0 <= ask < len(self.project.asks):
                raise InputError("That word was never asked. Reload the page.")
            asked = self.project.asks[ask]
            if word not in (None, self.project.pool[asked.item].item.word):
                raise InputError("That answer was for another word, so it was not saved. Reload the page.")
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
        if self.jobs.running:
            raise InputError("Labels cannot change while the model is being fine-tuned. Wait, or cancel it.")
        self.jobs.outcome = None

    def finish(self) -> None:
        with self.project.lock:
            self.jobs.start(self._train_final)

    def _train_iteration(self) -> None:
        self.loop.learner.probabilities(self.loop.learner.training_set(self.loop.iteration))

    def _train_final(self) -> str:
        self.loop.learner.finish()
        return f"The model is trained. Next: mindmatter export {self.loop.learner.folder} --out BUNDLE"
