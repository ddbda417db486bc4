"""Query strategies (Yang 2023, arXiv 2307.11767). Each scores the candidates, and the highest is asked next."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import entr, rel_entr
from sklearn.metrics import pairwise_distances

StrategyName = Literal["entropy", "coreset", "cal", "random"]
NEEDS_VECTORS = ("coreset", "cal")
NEEDS_MODEL = ("entropy", "cal")


@dataclass(frozen=True)
class State:
    """`candidates` and `labelled` index the rows of `probabilities` and `vectors`."""

    candidates: np.ndarray
    labelled: np.ndarray
    probabilities: np.ndarray
    vectors: np.ndarray
    random: np.random.Generator
    counts: np.ndarray  # of the answers so far, by label

    def distances(self) -> np.ndarray:
        return pairwise_distances(self.vectors[self.candidates], self.vectors[self.labelled])


def entropy(state: State) -> np.ndarray:
    """With two labels, this is highest nearest 0.5."""
    return entr(state.probabilities[state.candidates]).sum(axis=1)


def coreset(state: State) -> np.ndarray:
    """The distance to the nearest labelled word."""
    return state.distances().min(axis=1)


def cal(state: State, neighbours: int = 10) -> np.ndarray:
    """The mean of KL(neighbour ‖ word) over the nearest labelled words."""
    count = min(neighbours, len(state.labelled))
    nearest = state.labelled[np.argpartition(state.distances(), count - 1, axis=1)[:, :count]]
    shares = state.probabilities.clip(1e-9)
    return rel_entr(shares[nearest], shares[state.candidates, None]).sum(axis=2).mean(axis=1)


def rare(state: State) -> np.ndarray:
    """Draw a label, the scarcer the likelier, and seek the words on the edge of it."""
    chances = 1 / (state.counts + 1.0) ** 2
    sought = state.random.choice(len(chances), p=chances / chances.sum())
    shares = state.probabilities[state.candidates]
    own, rival = shares[:, sought], np.delete(shares, sought, axis=1).max(axis=1)
    return own / 2 - np.abs(own - rival)


def random(state: State) -> np.ndarray:
    return state.random.random(len(state.candidates))


STRATEGIES: dict[str, Callable[[State], np.ndarray]] = {
    strategy.__name__: strategy for strategy in (entropy, coreset, cal, random)
}
