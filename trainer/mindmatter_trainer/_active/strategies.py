"""Query strategies. Each scores the candidates, and the highest is asked next.

ENTROPY, CORESET and CAL are as in Yang 2023 (arXiv 2307.11767).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, rel_entr
from sklearn.metrics import pairwise_distances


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


def margin(state: State) -> np.ndarray:
    """The two likeliest labels are nearest each other (Scheffer, Decomain and Wrobel 2001)."""
    second, first = np.sort(state.probabilities[state.candidates], axis=1)[:, -2:].T
    return second - first


def rare(state: State) -> np.ndarray:
    """Draw a label, the scarcer the likelier, and seek the words on the edge of it."""
    chances = 1 / (state.counts + 1.0) ** 2
    sought = state.random.choice(len(chances), p=chances / chances.sum())
    shares = state.probabilities[state.candidates]
    own, rival = shares[:, sought], np.delete(shares, sought, axis=1).max(axis=1)
    return own / 2 - np.abs(own - rival)


def random(state: State) -> np.ndarray:
    return state.random.random(len(state.candidates))


@dataclass(frozen=True)
class Strategy:
    score: Callable[[State], np.ndarray]
    needs_model: bool = False
    needs_vectors: bool = False


STRATEGIES = {
    "margin": Strategy(margin, needs_model=True),
    "rare": Strategy(rare, needs_model=True),
    "entropy": Strategy(entropy, needs_model=True),
    "coreset": Strategy(coreset, needs_vectors=True),
    "cal": Strategy(cal, needs_model=True, needs_vectors=True),
    "random": Strategy(random),
}
