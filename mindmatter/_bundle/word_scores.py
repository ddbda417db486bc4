"""A word's scores from its own and its senses', so that it never has a label that none of its senses has."""

from collections.abc import Mapping, Sequence

import numpy as np

from .tasks import Head, weighted_means


def sense_weights(uses: Mapping[int, int]) -> np.ndarray:
    """Most senses have no recorded use, and then their order is the only evidence."""
    weights = np.array([count + 1 / rank for rank, count in enumerate(uses.values(), 1)])
    return weights / weights.sum()


def agreeing_scores(
    heads: Sequence[Head], own: np.ndarray, senses: np.ndarray, weights: Sequence[np.ndarray], share: float
) -> np.ndarray:
    """`own` has a row for each word, and `senses` a run of rows. `share` is the senses' part in the blend."""
    counts = np.array([len(some) for some in weights])
    starts, by_use = counts.cumsum() - counts, np.concatenate(weights)
    both = np.insert(senses, starts, own, axis=0)
    blend = np.insert(share * by_use, starts, 1 - share)
    scores = weighted_means(heads, both, blend, starts + np.arange(len(starts)))
    for head in heads:  # parents come first, so a refinement sees its parent's final label
        probabilities, chosen = head.decide(scores)
        of_senses = head.decide(senses)[1]
        agrees = np.logical_or.reduceat(of_senses == np.repeat(chosen, counts), starts)
        for word in np.flatnonzero(~agrees):
            run = np.arange(starts[word], starts[word] + counts[word])
            run = run[of_senses[run] < len(head.task.labels)]
            best = max(of_senses[run], key=probabilities[word].__getitem__)
            run = run[of_senses[run] == best]
            scores[word, head.columns] = np.average(senses[run, head.columns], axis=0, weights=by_use[run])
    return scores
