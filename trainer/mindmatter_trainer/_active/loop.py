"""The active-learning loop. Picks follow from the project's content and seed alone, so a restart changes nothing."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from mindmatter._errors import InputError

from .._progress import say
from .learners import FastLearner, new_learner
from .project import Ask, Project
from .strategies import NEEDS_MODEL, NEEDS_VECTORS, STRATEGIES, State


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
        self.learner = new_learner(project, folder)
        self._vectors = project.cached("vectors")

    def prepare(self, vectors: Path | None = None, corpus: Iterable[str] = ()) -> None:
        """Do the slow work that the first words would otherwise wait for."""
        project = self.project
        if isinstance(self.learner, FastLearner):
            _ = self.learner.features
        if vectors or (self._vectors is None and project.settings.strategy in NEEDS_VECTORS):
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
        settings = project.settings
        if iteration > settings.iterations:
            raise Finished(f"All {settings.iterations} iterations are drawn. To go on, raise --iterations.")
        candidates = np.setdiff1d(self.askable, [ask.item for ask in project.asks], assume_unique=True)
        if not len(candidates):
            raise PoolExhausted("The pool is exhausted: every word has been asked.")
        known = self.learner.training_set(iteration)
        if settings.learner == "fast":
            # CORESET counts a pick at once, or a batch would be a cluster of neighbours.
            picks = [ask for ask in project.asks if ask.purpose == "train"]
            seen = picks if settings.strategy == "coreset" else known
        else:
            seen = known
            if waiting := sum(0 < ask.iteration < iteration and not ask.settled for ask in project.asks):
                raise AwaitingAnswers(f"Iteration {iteration} starts when {waiting} more words are settled.")
        name = settings.strategy if iteration > 1 and seen else "random"
        probabilities = None
        if name in NEEDS_MODEL:
            if not wait and not self.learner.ready(known):
                raise AwaitingTraining(f"Fine-tuning on the {len(known)} labels so far.")
            probabilities = self.learner.probabilities(known)
            name = "random" if probabilities is None else name
        state = State(
            candidates,
            np.array([ask.item for ask in seen], int),
            np.empty(0) if probabilities is None else probabilities,
            np.empty(0) if self._vectors is None else self._vectors,
            np.random.default_rng([settings.seed, len(project.asks)]),
        )
        return project.add_ask(int(candidates[STRATEGIES[name](state).argmax()]), iteration)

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
            notes.append(
                f"Only one class so far ({labels[0]}), so nothing can be learnt and words are drawn at random."
            )
        return notes
