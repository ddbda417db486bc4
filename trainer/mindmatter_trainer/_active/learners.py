"""The two learners. Each turns the labels so far into probabilities for the whole pool."""

import hashlib
import shutil
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .features import Encoding, Features
from .heads import LinearHead, fit_head
from .project import Ask, Project

if TYPE_CHECKING:
    from .._training.network import Network

_STEP, _FOLDS = 10, 4
_HINT_WEIGHT = 1.0


class Learner(ABC):
    """`folder` is where fine-tuning keeps its runs. Without one, nothing is stored."""

    recipe_name: str  # the recipe that it has by default
    strategy_name: str
    balances_labels = starts_warm = False

    def __init__(self, project: Project, folder: Path | None) -> None:
        self.project, self.folder = project, folder

    @abstractmethod
    def training_set(self, iteration: int) -> list[Ask]:
        """What the model may know while it picks words for `iteration`."""

    @abstractmethod
    def known_after(self, iteration: int) -> list[Ask]:
        """What the model that is scored for `iteration` learns from."""

    @abstractmethod
    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        """None while there is too little to learn from."""

    @abstractmethod
    def stages(self) -> list[list[Ask]]:
        """The training sets of the learning curve's points."""

    @abstractmethod
    def finish(self) -> None:
        """Leave the model to export in `folder`."""

    def prepare(self, words: int) -> bool:
        """Do the slow work for about this many words of the pool, and say whether any is left."""
        return False

    @property
    def is_preparing(self) -> bool:
        """Whether the slow work is begun and not done."""
        return False

    def prepared(self) -> np.ndarray:
        """Which words of the pool `probabilities` can speak for."""
        return np.ones(len(self.project.pool), bool)

    def ready(self, asks: Sequence[Ask]) -> bool:
        """Whether `probabilities` will answer at once."""
        return True

    def starts_at_random(self, iteration: int) -> bool:
        return iteration == 1

    def covered(self, iteration: int) -> list[Ask]:
        """The words that a strategy measures distances from."""
        return self.training_set(iteration)

    def awaited(self, iteration: int) -> list[Ask]:
        """The words that must be settled before `iteration` can start."""
        return []

    def steps(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        """The beginnings of `asks` that are cheap enough to score between iterations."""
        return []

    def cross_validated(self, asks: Sequence[Ask]) -> np.ndarray | None:
        """Each ask's label by a model that did not see it, where that is cheap."""
        return None

    @cached_property
    def inputs(self) -> list[tuple[str, str]]:
        recipe, parts = self.project.settings.recipe, self.project.task.pos
        return [word.item.shown(recipe.input, parts) or (word.item.word, "") for word in self.project.pool]

    def _fine_tune(self, asks: Sequence[Ask], name: str) -> "Network":
        from .._training.train import train

        project, settings = self.project, self.project.settings
        folder = self.folder / f"{name}-{_digest(asks)}" if self.folder else None
        kinds = Counter(answer.kind for ask in asks for answer in ask.answers)
        made = {
            "labels": ["a label project"],
            "note": f"People gave {kinds['person']} answers, and models {kinds['model']}.",
        }
        recipe = settings.recipe.changed(balanced=self.balances_labels or None)
        network, _ = train(
            project.labelled(asks), [project.task], recipe, seed=settings.seed, folder=folder, provenance=made
        )
        if folder:  # only now that there is a model to take their place
            for stale in set(folder.parent.glob(f"{name}-*")) - {folder}:
                shutil.rmtree(stale)
        return network


class FastLearner(Learner):
    """Refits a head on frozen embeddings after every answer, and fine-tunes once at the end."""

    recipe_name, strategy_name = "default", "margin"
    starts_warm = True
    balances_labels = True  # as its head does, or rare labels would fade in the final model

    @cached_property
    def _encoding(self) -> Encoding:
        return Encoding(self.project, lambda: self.inputs)

    @property
    def _features(self) -> Features:
        if self._encoding.features is None:
            self._encoding.advance(1)
        assert self._encoding.features
        return self._encoding.features

    def prepare(self, words: int) -> bool:
        self._encoding.advance(words)
        return not self._encoding.done

    @property
    def is_preparing(self) -> bool:
        return self._encoding.features is not None and not self._encoding.done

    def prepared(self) -> np.ndarray:
        return self._features.encoded

    def starts_at_random(self, iteration: int) -> bool:
        return iteration == 1 and not self.project.settings.warm_start

    def training_set(self, iteration: int) -> list[Ask]:
        return self.project.labels("train", settled=False)

    def known_after(self, iteration: int) -> list[Ask]:
        return [ask for ask in self.project.labels("train") if ask.iteration <= iteration]

    def covered(self, iteration: int) -> list[Ask]:
        # CORESET counts a pick at once, or a batch would be a cluster of neighbours.
        if self.project.settings.strategy == "coreset":
            return [ask for ask in self.project.asks if ask.purpose == "train"]
        return self.training_set(iteration)

    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        head = self._head(asks)
        return head.probabilities(self._features.pool) if head else None

    def _head(self, asks: Sequence[Ask]) -> LinearHead | None:
        features, names = self._features, self.project.task.labels
        labels = np.array([*(names.index(ask.label or "") for ask in asks), *features.hint_labels], int)
        if len(set(labels)) < 2:
            return None
        rows = np.vstack([features.pool[[ask.item for ask in asks]], features.hints])
        weights = np.where(np.arange(len(labels)) < len(asks), 1, _HINT_WEIGHT)
        return fit_head(rows, labels, weights, len(names))

    def stages(self) -> list[list[Ask]]:
        return self.steps(self.training_set(0))

    def steps(self, asks: Sequence[Ask]) -> list[list[Ask]]:
        step = _STEP * (1 + len(asks) // 500)
        return [list(asks[:size]) for size in range(step, len(asks) + 1, step)]

    def cross_validated(self, asks: Sequence[Ask]) -> np.ndarray | None:
        if not _trainable(asks):
            return None
        by_label = sorted(range(len(asks)), key=lambda place: asks[place].label or "")
        chosen = np.empty(len(asks), int)
        for held in (set(by_label[fold::_FOLDS]) for fold in range(_FOLDS)):
            head = self._head([ask for place, ask in enumerate(asks) if place not in held])
            assert head
            chosen[list(held)] = head.probabilities(self._features.pool[[asks[n].item for n in held]]).argmax(1)
        return chosen

    def finish(self) -> None:
        self._fine_tune(self.project.labels("train"), "final")


class PaperLearner(Learner):
    """Fine-tunes from the base after each iteration, on the labels within their quotas."""

    recipe_name, strategy_name = "paper", "entropy"

    def training_set(self, iteration: int) -> list[Ask]:
        return [ask for ask in self.project.labels("train", within_quota=True) if ask.iteration < iteration]

    def known_after(self, iteration: int) -> list[Ask]:
        return self.training_set(iteration + 1)

    def awaited(self, iteration: int) -> list[Ask]:
        return [ask for ask in self.project.asks if 0 < ask.iteration < iteration and not ask.settled]

    def ready(self, asks: Sequence[Ask]) -> bool:
        return not _trainable(asks) or self.project.cached(f"probabilities-{_digest(asks)}") is not None

    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        if not _trainable(asks):
            return None
        name = f"probabilities-{_digest(asks)}"
        stored = self.project.cached(name)
        if stored is None:
            network = self._fine_tune(asks, f"iteration-{asks[-1].iteration}")
            texts = [network.recipe.input.text(*one) for one in self.inputs]
            stored = self.project.cache(name, network.probabilities(texts))
        return stored

    def stages(self) -> list[list[Ask]]:
        stages = (self.known_after(n + 1) for n in range(self.project.settings.iterations))
        return [asks for asks in stages if asks and self.ready(asks)]

    def finish(self) -> None:
        # A strategy that needs no model has left the earlier iterations untrained.
        everything = self.project.labels("train", within_quota=True)
        for last in sorted({ask.iteration for ask in everything}) or [1]:
            asks = self.known_after(last)
            if _trainable(asks) or len(asks) == len(everything):
                self._fine_tune(asks, f"iteration-{last}")


LEARNERS: dict[str, type[Learner]] = {"fast": FastLearner, "paper": PaperLearner}


def _trainable(asks: Sequence[Ask]) -> bool:
    return sum(count >= 2 for count in Counter(ask.label for ask in asks).values()) >= 2


def _digest(asks: Sequence[Ask]) -> str:
    return hashlib.sha256(repr([(ask.item, ask.label) for ask in asks]).encode()).hexdigest()[:10]
