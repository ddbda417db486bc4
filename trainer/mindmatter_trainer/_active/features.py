"""The pool's frozen embeddings. A large pool is encoded in parts, so that labelling can start on the first."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mindmatter._bundle.inputs import WordAndGloss

from .heads import smoothed
from .hints import hints
from .project import Project

PART = 500


@dataclass(frozen=True)
class Features:
    """A word that is not yet `encoded` has a row of zeros."""

    pool: np.ndarray
    encoded: np.ndarray
    hints: np.ndarray
    hint_labels: np.ndarray


class Encoding:
    """Each part is kept in the project, so that a restart goes on where it stopped."""

    def __init__(self, project: Project, inputs: Callable[[], Sequence[WordAndGloss]]) -> None:
        self._project, self._inputs = project, inputs
        self._hints = hints(project.task, project.settings.recipe.input) if project.settings.warm_start else []
        self._suffix = f"-{hashlib.sha256(repr(self._hints).encode()).hexdigest()[:10]}" if self._hints else ""
        self._parts: list[np.ndarray] = []
        self.features: Features | None = None
        if (whole := project.cached(f"embeddings{self._suffix}")) is not None:
            self._publish(whole, np.arange(len(project.pool)))

    @property
    def done(self) -> bool:
        return self.features is not None and bool(self.features.encoded.all())

    def advance(self, words: int) -> None:
        """Take up what is stored, and encode about this many words more."""
        if self.done:
            return
        for start in range(len(self._parts) * PART, len(self._order), PART):
            if (part := self._project.cached(name := f"embeddings-from-{start}")) is None:
                if words <= 0:
                    break
                part = self._project.cache(name, self._embed([self._inputs()[n] for n in self._order[start:][:PART]]))
                words -= PART
            self._parts.append(part)
        count = sum(map(len, self._parts))
        # Smoothing reads every part, so it is repeated only when they have doubled.
        if self.features is None or count >= min(len(self._order), 2 * self.features.encoded.sum()):
            self._smooth(self._order[:count])

    @cached_property
    def _order(self) -> np.ndarray:
        """The test words, then the rest at random, so that each part is a fair sample."""
        project = self._project
        shuffled = np.random.default_rng(project.settings.seed).permutation(len(project.pool))
        is_test = np.isin(shuffled, [ask.item for ask in project.asks if ask.purpose == "test"])
        return np.concatenate([shuffled[is_test], shuffled[~is_test]])

    @cached_property
    def _embed(self) -> Callable[[Sequence[WordAndGloss]], np.ndarray]:
        from .._training.network import frozen_encoder  # torch is slow to import

        encode = frozen_encoder(self._project.settings.recipe)
        return lambda inputs: encode(inputs).astype(np.float16)

    def _smooth(self, rows: np.ndarray) -> None:
        vectors = np.vstack(self._parts)[np.argsort(rows)]
        if self._hints:
            if (of_hints := self._project.cached(name := f"hints{self._suffix}")) is None:
                of_hints = self._project.cache(name, self._embed([one for one, _ in self._hints]))
            vectors = np.vstack([vectors, of_hints])
        vectors = smoothed(vectors.astype(np.float32)).astype(np.float16)
        if len(rows) == len(self._order):
            self._project.cache(f"embeddings{self._suffix}", vectors)
        self._publish(vectors, np.sort(rows))

    def _publish(self, vectors: np.ndarray, rows: np.ndarray) -> None:
        count = len(self._project.pool)
        pool, encoded = np.zeros((count, vectors.shape[1]), np.float32), np.zeros(count, bool)
        pool[rows], encoded[rows] = vectors[: len(rows)], True
        labels = np.array([label for _, label in self._hints], int)
        of_hints = vectors[len(rows) :].astype(np.float32)
        if self._hints:  # a constant lets the head learn that a label is rare, and so look only near its hints
            pool, of_hints = (np.pad(one, [(0, 0), (0, 1)], constant_values=1) for one in (pool, of_hints))
        self.features = Features(pool, encoded, of_hints, labels)
