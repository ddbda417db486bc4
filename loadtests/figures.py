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
