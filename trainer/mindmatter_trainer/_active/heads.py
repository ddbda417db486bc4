"""A linear head on frozen embeddings, which is fitted in a millisecond."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

_NEIGHBOURS, _MOST_CANDIDATES = 20, 10_000
_SHARPNESS = 6  # from the gap between two fitted scores to their log-odds
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class LinearHead:
    weights: np.ndarray

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        with _thread_pools().limit(limits=1):  # at this size, threads cost more than they save
            return softmax(_SHARPNESS * (features @ self.weights.T), axis=1)


def fit_head(features: np.ndarray, labels: np.ndarray, weights: np.ndarray, count: int) -> LinearHead:
    """Ridge regression onto `count` labels. A rare label is weighted up halfway to parity: more drowns the others."""
    totals = np.bincount(labels, weights, count)
    balance = np.sqrt(totals.mean() / totals[labels])
    with _thread_pools().limit(limits=1):
        fitted = Ridge(0.5, fit_intercept=False).fit(features, np.eye(count)[labels] - 1 / count, weights * balance)
    return LinearHead(fitted.coef_.astype(np.float32))


def smoothed(vectors: np.ndarray) -> np.ndarray:
    """Move each embedding towards its nearest neighbours, so that one label speaks for the words around it."""
    vectors = normalize(vectors - vectors.mean(axis=0))
    others = vectors[:: 1 + len(vectors) // _MOST_CANDIDATES]
    index = NearestNeighbors(n_neighbors=1 + min(_NEIGHBOURS, len(others) // 100)).fit(others)
    return normalize(0.3 * vectors + 0.7 * (index.kneighbors_graph(vectors) @ others) / index.n_neighbors)
