"""The two learners. Each turns the labels so far into probabilities for the whole pool."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from .project import Ask, Project

_NEIGHBOURS, _MOST_CANDIDATES = 20, 10_000
_thread_pools = cache(ThreadpoolController)


def fit_head(features: np.ndarray, labels: Sequence[int] | np.ndarray, count: int, apply_to: np.ndarray) -> np.ndarray:
    """Logistic regression on frozen embeddings. A label that it has not seen gets no probability."""
    probabilities = np.zeros((len(apply_to), count))
    with _thread_pools().limit(limits=1):  # at this size, threads cost more than they save
        head = LogisticRegression(C=1, class_weight="balanced", max_iter=500).fit(features, labels)
        probabilities[:, head.classes_] = head.predict_proba(apply_to)
    return probabilities


def smoothed(vectors: np.ndarray) -> np.ndarray:
    """Move each embedding towards its nearest neighbours, so that one label speaks for the words around it."""
    vectors = normalize(vectors - vectors.mean(axis=0))
    others = vectors[:: 1 + len(vectors) // _MOST_CANDIDATES]
    index = NearestNeighbors(n_neighbors=1 + min(_NEIGHBOURS, len(others) // 100)).fit(others)
    return normalize(0.3 * vectors + 0.7 * (index.kneighbors_graph(vectors) @ others) / index.n_neighbors)


class Learner:
    """`folder` is where fine-tuning keeps its runs. Without one, nothing is stored."""

    def __init__(self, project: Project, folder: Path | None) -> None:
        self.project, self.folder = project, folder

    def training_set(self, iteration: int) -> list[Ask]:
        """What the model may know while it picks words for `iteration`."""
        raise NotImplementedError

    def ready(self, asks: Sequence[Ask]) -> bool:
        """Whether `probabilities` will answer at once."""
        raise NotImplementedError

    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        """None until there are labels enough of two classes."""
        raise NotImplementedError

    def finish(self) -> None:
        """Leave the model to export in `folder`."""
        raise NotImplementedError

    @cached_property
    def inputs(self) -> list[tuple[str, str]]:
        recipe, parts = self.project.settings.recipe, self.project.task.pos
        return [word.item.shown(recipe.input, parts) or (word.item.word, "") for word in self.project.pool]

    def _fine_tune(self, asks: Sequence[Ask], name: str) -> tuple:
        from .._training.train import train

        project, folder = self.project, None
        if self.folder:
            folder = self.folder / f"{name}-{_digest(asks)}"
            for stale in set(self.folder.glob(f"{name}-*")) - {folder}:  # from labels that have changed since
                shutil.rmtree(stale)
        kinds = Counter(answer.kind for ask in asks for answer in ask.answers)
        made = {
            "labels": ["a label project"],
            "note": f"People gave {kinds['person']} answers, and models {kinds['model']}.",
        }
        settings = project.settings
        # The fast learner's head weighs its labels equally, and so must its final model, or rare labels fade.
        recipe = settings.recipe.changed(balanced=settings.learner == "fast" or None)
        return train(project.labelled(asks), [project.task], recipe, seed=settings.seed, folder=folder, provenance=made)


class FastLearner(Learner):
    """Refits a head on frozen embeddings after every answer, and fine-tunes once at the end."""

    @cached_property
    def features(self) -> np.ndarray:
        stored = self.project.cached("embeddings")
        if stored is None:
            from .._training.network import frozen_embeddings

            vectors = smoothed(frozen_embeddings(self.inputs, self.project.settings.recipe))
            stored = self.project.cache("embeddings", vectors.astype(np.float16))
        return stored.astype(np.float32)

    def training_set(self, iteration: int) -> list[Ask]:
        return self.project.labels("train", settled=False)

    def ready(self, asks: Sequence[Ask]) -> bool:
        return True

    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        names = self.project.task.labels
        labels = [names.index(ask.label or "") for ask in asks]
        if len(set(labels)) < 2:
            return None
        return fit_head(self.features[[ask.item for ask in asks]], labels, len(names), self.features)

    def finish(self) -> None:
        self._fine_tune(self.project.labels("train"), "final")


class PaperLearner(Learner):
    """Fine-tunes from the base after each iteration, on the labels within their quotas."""

    def training_set(self, iteration: int) -> list[Ask]:
        return [ask for ask in self.project.labels("train", within_quota=True) if ask.iteration < iteration]

    def ready(self, asks: Sequence[Ask]) -> bool:
        return not _trainable(asks) or self.project.cached(f"probabilities-{_digest(asks)}") is not None

    def probabilities(self, asks: Sequence[Ask]) -> np.ndarray | None:
        if not _trainable(asks):
            return None
        name = f"probabilities-{_digest(asks)}"
        stored = self.project.cached(name)
        if stored is None:
            network, _ = self._fine_tune(asks, f"iteration-{asks[-1].iteration}")
            texts = [network.recipe.input.text(*one) for one in self.inputs]
            stored = self.project.cache(name, network.probabilities(texts))
        return stored

    def finish(self) -> None:
        # A strategy that needs no model has left the earlier iterations untrained.
        everything = self.project.labels("train", within_quota=True)
        for last in sorted({ask.iteration for ask in everything}):
            asks = self.training_set(last + 1)
            if _trainable(asks) or len(asks) == len(everything):
                self._fine_tune(asks, f"iteration-{last}")


def new_learner(project: Project, folder: Path | None) -> Learner:
    return (FastLearner if project.settings.learner == "fast" else PaperLearner)(project, folder)


def _trainable(asks: Sequence[Ask]) -> bool:
    return sum(count >= 2 for count in Counter(ask.label for ask in asks).values()) >= 2


def _digest(asks: Sequence[Ask]) -> str:
    return hashlib.sha256(repr([(ask.item, ask.label) for ask in asks]).encode()).hexdigest()[:10]
