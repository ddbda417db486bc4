"""Tasks, and how a model's output columns become their probabilities and labels."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from .._errors import InputError
from .._lexicon.pos import ALL_POS, Pos

Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^\s*\w[\w -]{0,39}$")]


class Refinement(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: Name
    label: Name


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Name
    labels: tuple[Name, ...] = Field(min_length=2)
    pos: tuple[Pos, ...] = Field(ALL_POS, min_length=1)
    guideline: str = ""
    refines: Refinement | None = None

    @model_validator(mode="after")
    def _distinct_labels(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("labels must differ from each other")
        return self


class Head:
    """One task's view of the model's output, where every task has a column for each of its own labels."""

    def __init__(self, task: Task, start: int, parent: "Head | None") -> None:
        self.task = task
        self.columns = slice(start, start + len(task.labels))
        self.labels: tuple[str, ...] = task.labels
        self._parent = parent
        if parent and task.refines:
            self._refined = parent.labels.index(task.refines.label)
            self.labels += tuple(label for label in parent.labels if label != task.refines.label)

    def decide(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities over `labels`, and the index of the label chosen, for each row of `scores`."""
        own = scores[:, self.columns].astype(np.float64)
        if self._parent is None:
            return own, own.argmax(axis=1)
        outer, outer_choice = self._parent.decide(scores)
        probabilities = np.hstack([own * outer[:, [self._refined]], np.delete(outer, self._refined, axis=1)])
        elsewhere = own.shape[1] + outer_choice - (outer_choice > self._refined)
        return probabilities, np.where(outer_choice == self._refined, own.argmax(axis=1), elsewhere)

    def parts(self, pos: str | None) -> tuple[Pos, ...]:
        """The parts of speech to search."""
        if pos is None:
            return self.task.pos
        if pos not in self.task.pos:
            raise InputError(
                f"pos {str(pos)[:40]!r} is not one that task {self.task.name!r} covers: use {', '.join(self.task.pos)}"
            )
        return tuple(part for part in self.task.pos if part == pos)


def heads_of(tasks: Sequence[Task]) -> dict[str, Head]:
    heads: dict[str, Head] = {}
    start = 0
    for task in tasks:
        if task.name in heads:
            raise InputError(f"Task {task.name!r} is given twice.")
        parent = heads.get(task.refines.task) if task.refines else None
        if task.refines and (parent is None or task.refines.label not in parent.labels):
            raise InputError(
                f"Task {task.name!r} refines label {task.refines.label!r} of task {task.refines.task!r}: "
                "list that task, with that label, before it."
            )
        heads[task.name] = Head(task, start, parent)
        start += len(task.labels)
    return heads
