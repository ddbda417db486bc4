"""The settings of a labelling loop."""

from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError

from .._data.definitions import Recipe, Strict
from .strategies import STRATEGIES

LearnerName = Literal["fast", "paper"]


class Settings(Strict):
    """In the paper, `iterations` is T, `quota` is K1 and K2, and `max_asks` is M."""

    recipe: Recipe
    learner: LearnerName = "fast"
    strategy: str = "entropy"
    warm_start: bool = False  # learn from the task's own words too. Projects of format 1 did not
    iterations: PositiveInt = 5
    quota: tuple[PositiveInt, ...] = Field((20,), min_length=1)
    max_asks: PositiveInt = 120
    annotators: int = Field(1, ge=1, le=2)
    test_size: int = Field(0, ge=0)
    seed: int = Field(0, ge=0, le=2**31)

    @field_validator("strategy")
    @classmethod
    def _known_strategy(cls, name: str) -> str:
        if name.lower() not in STRATEGIES:
            raise ValueError(f"use one of {', '.join(STRATEGIES)}")
        return name.lower()

    @field_validator("quota", mode="before")
    @classmethod
    def _quota_as_a_list(cls, quota: object) -> object:
        return str(quota).split(",") if isinstance(quota, str | int) else quota

    def quotas(self, task: Task) -> dict[str, int]:
        if len(self.quota) not in (1, len(task.labels)):
            raise InputError(f"Give one --quota for all labels, or one for each of {', '.join(task.labels)}.")
        return dict(zip(task.labels, self.quota * len(task.labels), strict=False))
