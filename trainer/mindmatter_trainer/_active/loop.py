"""The active-learning loop. Picks follow from the project's content and seed alone, so a restart changes nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from mindmatter._errors import InputError

from .._progress import say
from .learners import LEARNERS
from .project import Ask, Project
from .strategies import STRATEGIES, State


class NoWord(InputError):
    """There is no word to ask, for the reason in the message."""


class Finished(NoWord):
    pass


class PoolExhausted(Finished):
    pass


class AwaitingAnswers(NoWord):
    pass


class AwaitingTraining(NoWord):
    pass


class Loop:
    def __init__(self, project: Project, folder: Path | None = None) -> None:
        self.project = project
        self.learner = LEARNERS[project.settings.learner](project, folder)
        self._vectors = project.cached("vectors")

    def prepare_vectors(self, vectors: Path | None = None, corpus: Iterable[str] = ()) -> None:
        """Find the fastText vectors, if the strategy needs them or `vectors` gives others."""
        project = self.project
        if vectors or (self._vectors is None and STRATEGIES[project.settings.strategy].needs_vectors):
            from .vectors import read_vectors, train_vectors

            words = [word.item.word for word in project.pool]
            if vectors:
                found = read_vectors(words, vectors)
            else:
                say("Training fastText vectors.")
                glosses = (f"{word} {gloss}" for word, gloss in self.learner.inputs)
                texts = chain(corpus, glosses, (word.examples for word in project.pool))
                found = train_vectors(words, texts)
            self._vectors = project.cache("vectors", found)

    def asks_in(self, iteration: int) -> list[Ask]:
        return [ask for ask in self.project.asks if ask.iteration == iteration]

    def missing(self, iteration: int) -> dict[str, int]:
        """How many more of each label the iteration's quotas want."""
        held = Counter(ask.label for ask in self.asks_in(iteration))
        quotas = self.project.settings.quotas(self.project.task)
        return {label: quota - held[label] for label, quota in quotas.items() if held[label] < quota}

    @property
    def iteration(self) -> int:
        """The iteration that the next new word belongs to."""
        last = max(1, self.project.asks[-1].iteration) if self.project.asks else 1
        return last + (not self.missing(last) or len(self.asks_in(last)) >= self.project.settings.max_asks)

    def open_asks(self, annotator: str, settling: bool = False) -> list[Ask]:
        return [
            ask
            for ask in self.project.asks
            if (ask.disputed if settling else len(ask.answers) < ask.needed) and not ask.answer_of(annotator)
        ]

    def next_ask(self, annotator: str, wait: bool = True) -> Ask:
        """A word that is waiting for this annotator, else a new one."""
        return next(iter(self.open_asks(annotator)), None) or self.draw(wait)

    def draw(self, wait: bool = True) -> Ask:
        """Pick a new word. Without `wait`, raise AwaitingTraining instead of fine-tuning first."""
        project, iteration = self.project, self.iteration
        candidates = self._candidates(iteration)
        known, covered = self.learner.training_set(iteration), self.learner.covered(iteration)
        strategy, probabilities = STRATEGIES[project.settings.strategy], None
        if self.learner.starts_at_random(iteration) or (strategy.needs_vectors and not covered):
            strategy = STRATEGIES["random"]
        if strategy.needs_model:
            if not wait and not self.learner.ready(known):
                raise AwaitingTraining(f"Fine-tuning on the {len(known)} labels so far.")
            if (probabilities := self.learner.probabilities(known)) is None:
                strategy = STRATEGIES["random"]
        held = Counter(ask.label for ask in known)
        state = State(
            candidates,
            np.array([ask.item for ask in covered], int),
            np.empty(0) if probabilities is None else probabilities,
            np.empty(0) if self._vectors is None else self._vectors,
            np.random.default_rng([project.settings.seed, len(project.asks)]),
            np.array([held[label] for label in project.task.labels]),
        )
        return project.add_ask(int(candidates[strategy.score(state).argmax()]), iteration)

    def _candidates(self, iteration: int) -> np.ndarray:
        project, iterations = self.project, self.project.settings.iterations
        waiting = awaiting_text(project.asks)
        if iteration > iterations:
            raise Finished(f"All {iterations} iterations are drawn. {waiting or 'To go on, raise --iterations.'}")
        unasked = np.setdiff1d(self.askable, [ask.item for ask in project.asks], assume_unique=True)
        if not len(unasked):
            raise PoolExhausted(f"The pool is exhausted: every word has been asked. {waiting}".strip())
        if awaited := self.learner.awaited(iteration):
            raise AwaitingAnswers(
                f"Iteration {iteration} starts when {len(awaited)} more words are settled. {awaiting_text(awaited)}"
            )
        prepared = unasked[self.learner.prepared()[unasked]]
        return prepared if len(prepared) else unasked

    @cached_property
    def askable(self) -> np.ndarray:
        """The pool, less the test words and all that share a lemma with one."""
        pool = self.project.pool
        tests = {key for ask in self.asks_in(0) for key in pool[ask.item].item.family()}
        return np.array([n for n, word in enumerate(pool) if not tests or tests.isdisjoint(word.item.family())], int)

    def notices(self) -> list[str]:
        notes, settings = [], self.project.settings
        for iteration in range(1, self.iteration):
            asks = self.asks_in(iteration)
            if (missing := self.missing(iteration)) and all(ask.answers for ask in asks):
                short = " and ".join(f"{count} {label}" for label, count in missing.items())
                notes.append(
                    f"Iteration {iteration} missed its quota by {short} after {len(asks)} words. All are kept."
                )
        labels = [ask.label for ask in self.project.labels("train", settled=False)]
        if len(set(labels)) == 1 and len(labels) >= min(10, settings.max_asks, len(self.askable)):
            notes.append(f"Only one class so far ({labels[0]}): no model can be trained until there is another.")
        if self.learner.is_preparing:
            prepared = self.learner.prepared()
            notes.append(f"Words are picked among the {prepared.sum():,} of {len(prepared):,} that are encoded so far.")
        return notes


def awaiting_text(asks: Sequence[Ask]) -> str:
    """Who has to act next on the words that are not settled, or nothing if all are."""
    disputed = sum(ask.disputed for ask in asks)
    unanswered = sum(not ask.settled for ask in asks) - disputed
    parts = [
        f"Waiting for another annotator's answer: {unanswered}." if unanswered else "",
        f"Disputed: {disputed}. A third person settles them, under their own name." if disputed else "",
    ]
    return " ".join(filter(None, parts))
