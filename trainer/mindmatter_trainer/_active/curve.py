"""The learning curve, and whether more labels still help."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.metrics import f1_score

from .learners import FastLearner, Learner, fit_head
from .project import Ask

_STEP, _FOLDS = 10, 4
_STEADY_CHANGE, _STEADY_STEPS = 0.03, 3


@dataclass(frozen=True)
class Point:
    labels: int
    score: float | None
    pool: np.ndarray


class Curve:
    """Scores are macro F1: on the test set if there is one, else cross-validated."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._points: dict[tuple, Point | None] = {}

    def describe(self) -> dict[str, object]:
        project = self._learner.project
        with project.lock:
            tests = [_snapshot(ask) for ask in project.labels("test", settled=False)]
            stages = [[_snapshot(ask) for ask in asks] for asks in self._stages()]
        keys = [tuple((ask.item, ask.label) for ask in [*asks, *tests]) for asks in stages]
        self._points = {
            key: self._points[key] if key in self._points else self._point(asks, tests)
            for key, asks in zip(keys, stages, strict=True)
        }
        points = [point for point in self._points.values() if point]
        return {
            "measure": "Macro F1 on the test set" if tests else "Cross-validated macro F1 (may read low: hard words)",
            "points": [[point.labels, point.score] for point in points if point.score is not None],
            "hint": plateau_hint(points),
        }

    def _stages(self) -> list[list[Ask]]:
        learner = self._learner
        if isinstance(learner, FastLearner):
            asks = learner.training_set(0)
            step = _STEP * (1 + len(asks) // 500)
            return [asks[:size] for size in range(step, len(asks) + 1, step)]
        stages = (learner.training_set(n + 2) for n in range(learner.project.settings.iterations))
        return [asks for asks in stages if asks and learner.ready(asks)]

    def _point(self, asks: list[Ask], tests: list[Ask]) -> Point | None:
        probabilities = self._learner.probabilities(asks)
        if probabilities is None:
            return None
        names, pool = self._learner.project.task.labels, probabilities.argmax(1)
        truth = np.array([names.index(ask.label or "") for ask in tests or asks])
        chosen = pool[[ask.item for ask in tests]] if tests else self._cross_validated(asks, truth)
        score = None if chosen is None else round(float(f1_score(truth, chosen, average="macro")), 3)
        return Point(len(asks), score, pool)

    def _cross_validated(self, asks: list[Ask], truth: np.ndarray) -> np.ndarray | None:
        if not isinstance(self._learner, FastLearner) or Counter(truth).most_common(2)[1][1] < 2:
            return None
        features, chosen = self._learner.features[[ask.item for ask in asks]], np.empty_like(truth)
        folds = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS
        for fold in range(_FOLDS):
            held = folds == fold
            chosen[held] = fit_head(features[~held], truth[~held], truth.max() + 1, features[held]).argmax(1)
        return chosen


def _snapshot(ask: Ask) -> Ask:
    """A copy that an undo cannot change while the curve is computed outside the lock."""
    return Ask(ask.id, ask.item, ask.purpose, ask.iteration, ask.needed, list(ask.answers))


def plateau_hint(points: Sequence[Point]) -> str | None:
    """More labels have stopped helping when they no longer change what the model says about the pool."""
    recent = points[-_STEADY_STEPS - 1 :]
    changes = [float((before.pool != after.pool).mean()) for before, after in pairwise(recent)]
    if len(changes) < _STEADY_STEPS or max(changes) > _STEADY_CHANGE or len(set(recent[-1].pool)) < 2:
        return None
    return (
        f"More labels have stopped helping: the last {recent[-1].labels - recent[0].labels} changed the model's "
        f"answer for {(recent[0].pool != recent[-1].pool).mean():.0%} of the pool. You can finish now."
    )
