"""What a benchmark reports."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    measured: str
    result: str
    target: str


def ratio(name: str, ours: float, theirs: float, unit: str, target: str) -> Figure:
    def short(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    return Figure(name, f"{short(ours)} against {short(theirs)} {unit}", f"{short(ours / theirs)}×", target)


def median_seconds(action: Callable[[], object], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        action()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(times))


def in_turns(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The median of each measure. They take turns, so that a change in the machine's speed touches all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]
