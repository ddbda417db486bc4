"""A plan is a generator. It yields the work that it needs from a model, is sent the outputs, and returns its answer.

The library runs a plan at once. The service hands its work to the batcher.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from .._bundle.assets import Graphs

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Work:
    graphs: Graphs
    inputs: list[list[int]]


@dataclass(frozen=True, slots=True)
class Done(Generic[T]):
    answer: T


Outputs = list[np.ndarray]  # one for each input
Plan = Generator[Work, Outputs, T]


def advance(plan: Plan[T], outputs: Any = None) -> Work | Done[T]:
    try:
        return plan.send(outputs)
    except StopIteration as end:
        return Done(end.value)


def run_plan(plan: Plan[T], run: Callable[[Work], Outputs]) -> T:
    step = advance(plan)
    while isinstance(step, Work):
        step = advance(plan, run(step))
    return step.answer
