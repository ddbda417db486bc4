"""Tasks, and how a model's output columns become their probabilities and labels."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from .._errors import InputError
from .._lexicon.pos import ALL_POS, Pos, pos_named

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
    seeds: dict[Name, tuple[str, ...]] = Field(default_factory=dict, description="A few words for each label")

    @model_validator(mode="after")
    def _distinct_labels(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("labels must differ from each other")
        if unknown := set(self.seeds) - set(self.labels):
            raise ValueError(f"there are seeds for {min(unknown)!r}, which is no label")
        return self


class Head:
    """One task's view of the model's output, where every task has a column for each of its own labels."""

    def __init__(self, task: Task, start: int, parent: "Head | None") -> None:
        self.task = task
        self.columns = slice(start, start + len(task.labels))
        self.labels: tuple[str, ...] = task.labels
        self.parent = parent
        if parent and task.refines:
            self.refined = parent.labels.index(task.refines.label)
            self.labels += tuple(label for label in parent.labels if label != task.refines.label)

    def decide(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities over `labels`, and the index of the label chosen, for each row of `scores`."""
        own = scores[:, self.columns].astype(np.float64)
        if self.parent is None:
            return own, own.argmax(axis=1)
        outer, outer_choice = self.parent.decide(scores)
        probabilities = np.hstack([own * outer[:, [self.refined]], np.delete(outer, self.refined, axis=1)])
        elsewhere = own.shape[1] + outer_choice - (outer_choice > self.refined)
        return probabilities, np.where(outer_choice == self.refined, own.argmax(axis=1), elsewhere)

    def lineage(self) -> list["Head"]:
        """The heads whose columns `decide` reads."""
        return [*(self.parent.lineage() if self.parent else []), self]

    def relevance(self, scores: np.ndarray) -> np.ndarray:
        """How much each row's own columns count: for a refinement, as much as its parent's label is likely."""
        return np.ones(len(scores)) if self.parent is None else self.parent.decide(scores)[0][:, self.refined]

    def parts(self, pos: str | None) -> tuple[Pos, ...]:
        """The parts of speech to search."""
        if pos is None:
            return self.task.pos
        named = pos_named(pos) if isinstance(pos, str) else None
        if named is None or named not in self.task.pos:
            raise InputError(
                f"pos {str(pos)[:40]!r} is not one that task {self.task.name!r} covers: use {', '.join(self.task.pos)}"
            )
        return (named,)


def weighted_means(heads: Iterable[Head], scores: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Scores whose probabilities are the mean of each run of rows. `starts` holds where the runs begin."""
    means = np.zeros((len(starts), scores.shape[1]))
    for head in heads:
        counted = weights * (head.relevance(scores) + 1e-9)
        sums = np.add.reduceat(scores[:, head.columns] * counted[:, None], starts)
        means[:, head.columns] = sums / np.add.reduceat(counted, starts)[:, None]
    return means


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
