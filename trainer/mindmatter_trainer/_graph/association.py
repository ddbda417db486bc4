"""The t-score of a pair (Poesio and Almuhareb 2005, ACL W05-1003)."""

import math
import sqlite3
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


class _Margins:
    def __init__(self) -> None:
        self._left: Counter[Hashable] = Counter()
        self._right: Counter[Hashable] = Counter()
        self._total = 0

    def add(self, first: Hashable, second: Hashable, count: int) -> None:
        self._left[first] += count
        self._right[second] += count
        self._total += count

    def t_score(self, first: Hashable, second: Hashable, count: int) -> float:
        """(f(C,A)/N - f(C)·f(A)/N²) / √(f(C,A)/N²), with f(C), f(A) and N counted over the pairs themselves."""
        return (count - self._left[first] * self._right[second] / self._total) / math.sqrt(count) if count else 0.0


def t_scores(counts: Mapping[tuple[K, K], int]) -> dict[tuple[K, K], float]:
    margins = _Margins()
    for pair, count in counts.items():
        margins.add(*pair, count)
    return {pair: margins.t_score(*pair, count) for pair, count in counts.items()}


def t_scores_of(rows: Iterable[sqlite3.Row], min_count: int) -> list[tuple[sqlite3.Row, float]]:
    """The rows with enough documents, strongest first. A row begins with two words and their parts of speech."""
    margins, kept = _Margins(), []
    for row in rows:
        margins.add(row[:2], row[2:4], row["witnesses"])
        if row["count"] >= min_count:
            kept.append(row)
    scored = [(row, margins.t_score(row[:2], row[2:4], row["witnesses"])) for row in kept]
    return sorted(scored, key=lambda one: -one[1])
