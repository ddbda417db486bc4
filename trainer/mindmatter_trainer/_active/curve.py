"""The learning curve, and whether more labels still help."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.metrics import f1_score

from .learners import Learner
from .project import Ask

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
            stages = [[_snapshot(ask) for ask in asks] for asks in self._learner.stages()]
        prepared = self._learner.prepared()
        keys = [(prepared.sum(), *((ask.item, ask.label) for ask in [*asks, *tests])) for asks in stages]
        self._points = {
            key: self._points[key] if key in self._points else self._point(asks, tests)
            for key, asks in zip(keys, stages, strict=True)
        }
        points = [point for point in self._points.values() if point]
        return {
            "measure": "Macro F1 on the test set" if tests else "Cross-validated macro F1 (may read low: hard words)",
            "points": [[point.labels, point.score] for point in points if point.score is not None],
            "hint": plateau_hint(points) if prepared.all() else None,
        }

    def _point(self, asks: list[Ask], tests: list[Ask]) -> Point | None:
        probabilities = self._learner.probabilities(asks)
        if probabilities is None:
            return None
        names, pool = self._learner.project.task.labels, probabilities.argmax(1)
        truth = np.array([names.index(ask.label or "") for ask in tests or asks])
        chosen = pool[[ask.item for ask in tests]] if tests else self._learner.cross_validated(asks)
        score = None if chosen is None else round(float(f1_score(truth, chosen, average="macro")), 3)
        return Point(len(asks), score, pool)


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
