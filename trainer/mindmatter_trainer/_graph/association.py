"""The t-score of a pair (Poesio and Almuhareb 2005, ACL W05-1003)."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def t_scores(counts: Mapping[tuple[K, K], int]) -> dict[tuple[K, K], float]:
    """(f(C,A)/N - f(C)·f(A)/N²) / √(f(C,A)/N²), with f(C), f(A) and N counted over the pairs themselves."""
    left: Counter[K] = Counter()
    right: Counter[K] = Counter()
    for (first, second), count in counts.items():
        left[first] += count
        right[second] += count
    total = left.total()
    return {(a, b): (count - left[a] * right[b] / total) / math.sqrt(count) for (a, b), count in counts.items()}
